monitor_sources = files(run_command('find', 'cli', 'ui', 'export', 'profile', 'collectors', 'target',
  'model', '-name', '*.c', check: true).stdout().split())
monitor_deps = [glib_dep, curses_dep, jansson_dep, zlib_dep, proc_dep, dw_dep, protobuf_dep, m_dep,
  dl_dep, threads_dep]
# Adds its generated sources to monitor_sources, and its libraries to monitor_deps.
subdir('profile')

monitor_lib = static_library('pipetop', monitor_sources,
  include_directories: includes, c_args: strict_args, dependencies: monitor_deps)
monitor_dep = declare_dependency(link_with: monitor_lib, include_directories: includes,
  dependencies: monitor_deps)
pipetop = executable('pipetop', 'main.c', c_args: strict_args, dependencies: monitor_dep,
  install: true)

subdir('tracer')

# Programs that pipetop runs, so that their libraries stay out of its own memory.
if gvc_dep.found()
  executable('pipetop-render', 'helpers/render.c', include_directories: includes,
    c_args: strict_args, dependencies: [glib_dep, gvc_dep], install: true, install_dir: helper_dir)
endif
executable('pipetop-demo', 'helpers/demo.c', include_directories: includes,
  c_args: strict_args, dependencies: gst_dep, install: true, install_dir: helper_dir)
