project('pipetop', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.53',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', '-Wno-unused-parameter',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56', '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_64',
  language: 'c')
strict_args = cc.get_supported_arguments(
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2', '-Wundef', '-Wvla',
  '-Wpointer-arith', '-Wwrite-strings', '-Wimplicit-fallthrough')

glib_dep = dependency('glib-2.0', version: '>= 2.64')
gst_dep = dependency('gstreamer-1.0', version: '>= 1.14')
curses_dep = dependency('ncursesw')
jansson_dep = dependency('jansson')
zlib_dep = dependency('zlib')
threads_dep = dependency('threads')
m_dep = cc.find_library('m')
dl_dep = cc.find_library('dl')
proc_dep = dependency('libproc2', required: false)
have_libproc2 = proc_dep.found()
if not have_libproc2
  proc_dep = dependency('libprocps')
endif
gvc_dep = dependency('libgvc', required: get_option('graphviz'))
dw_dep = dependency('libdw', required: get_option('libdw'))
protoc = find_program('protoc-c', native: true, required: get_option('perfetto'))
protobuf_dep = dependency(protoc.found() ? 'libprotobuf-c' : '', required: get_option('perfetto'))
cmocka_dep = dependency('cmocka', required: get_option('tests'))

helper_dir = get_option('libdir') / 'pipetop'
plugin_dir = get_option('libdir') / 'gstreamer-1.0'
data_dir = get_option('datadir') / 'pipetop'

config = configuration_data()
config.set_quoted('PT_VERSION', meson.project_version())
config.set_quoted('PT_BIN_DIR', get_option('prefix') / get_option('bindir'))
config.set_quoted('PT_HELPER_DIR', get_option('prefix') / helper_dir)
config.set_quoted('PT_PLUGIN_DIR', get_option('prefix') / plugin_dir)
config.set_quoted('PT_DATA_DIR', get_option('prefix') / data_dir)
config.set10('PT_HAVE_LIBPROC2', have_libproc2)
config.set10('PT_HAVE_GRAPHVIZ', gvc_dep.found())
config.set10('PT_HAVE_LIBDW', dw_dep.found())
config.set10('PT_HAVE_PERFETTO', protobuf_dep.found())
configure_file(output: 'config.h', configuration: config)
includes = include_directories('.', 'src')

install_headers('include/pipetop-span.h')

subdir('src')
subdir('share')
if cmocka_dep.found()
  subdir('tests')
endif
