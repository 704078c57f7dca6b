test_args = [
  '-DPT_TEST_BUILD_DIR="@0@"'.format(meson.current_build_dir() / '..'),
  '-DPT_TEST_SOURCE_DIR="@0@"'.format(meson.current_source_dir()),
]
support_lib = static_library('support',
  run_command('find', 'support', '-name', '*.c', check: true).stdout().split(),
  c_args: test_args, include_directories: includes, dependencies: [cmocka_dep, monitor_deps])
test_dep = declare_dependency(link_with: support_lib, compile_args: test_args,
  include_directories: include_directories('.'), dependencies: [cmocka_dep, monitor_dep])

# Observed programs, and GStreamer plugins (gst*.c) for them.
fixture_deps = [gst_dep, dependency('gstreamer-base-1.0'), dependency('gstreamer-app-1.0'),
  threads_dep, m_dep, dl_dep]
foreach source : run_command('find', 'fixtures', '-maxdepth', '1', '-name', '*.c',
                             check: true).stdout().split()
  name = source.split('/')[-1].split('.')[0]
  if name.startswith('gst')
    shared_module(name, source, include_directories: includes, dependencies: fixture_deps)
  else
    executable(name, source, include_directories: includes, dependencies: fixture_deps)
  endif
endforeach
subdir('fixtures/profile')
shared_library('nvidia-ml', 'fixtures/boards/nvml.c', soversion: 1)

foreach suite : ['unit', 'system']
  foreach source : run_command('find', suite, '-name', 'test_*.c', check: true).stdout().split()
    name = source.split('/')[-1].split('.')[0]
    test(name, executable(name, source, dependencies: test_dep), suite: suite, timeout: 180)
  endforeach
endforeach

foreach source : run_command('find', 'bench', '-name', 'bench_*.c', check: true).stdout().split()
  executable(source.split('/')[-1].split('.')[0], source, dependencies: test_dep)
endforeach

fuzz_sources = run_command('find', 'fuzz', '-name', 'fuzz_*.c', check: true).stdout().split()
if get_option('fuzzers')
  foreach source : fuzz_sources
    executable(source.split('/')[-1].split('.')[0], source, dependencies: test_dep,
      link_args: '-fsanitize=fuzzer')
  endforeach
else
  # Compiled all the same, so that they keep up with the code and are linted.
  static_library('fuzz', fuzz_sources, dependencies: test_dep)
endif
