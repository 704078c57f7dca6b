support_sources = [
  'support/board.c', 'support/burn.c', 'support/cases.c', 'support/feed.c', 'support/follow.c',
  'support/host.c', 'support/perfetto.c', 'support/recordings.c', 'support/run.c',
  'support/scene.c', 'support/tmux.c',
]
unit_tests = [
  'test_accelerators', 'test_board', 'test_compare', 'test_feed', 'test_findings', 'test_flow',
  'test_gnuradio_parts', 'test_graph', 'test_json', 'test_layout', 'test_log', 'test_manual',
  'test_model', 'test_output', 'test_playback', 'test_proc', 'test_profile_views',
  'test_prometheus', 'test_rate', 'test_recording', 'test_remote', 'test_screen_output',
  'test_summary', 'test_text_output', 'test_timeline_events', 'test_ui', 'test_unwind_rules',
]
system_tests = [
  'test_attach', 'test_attach_loader', 'test_cases_counts', 'test_cases_time', 'test_command_line',
  'test_completion', 'test_doctor', 'test_gnuradio', 'test_graph_command', 'test_hostile_names',
  'test_launcher', 'test_log_tracers', 'test_perf', 'test_profile', 'test_report', 'test_screen',
  'test_screen_live', 'test_threads', 'test_trace', 'test_tracer', 'test_watch',
]
benchmarks = [
  'bench_board', 'bench_reads', 'bench_seek',
]
fuzz_targets = [
  'fuzz_board', 'fuzz_feed', 'fuzz_gnuradio', 'fuzz_gprof', 'fuzz_log', 'fuzz_output', 'fuzz_proc',
  'fuzz_recording', 'fuzz_samples', 'fuzz_symbols', 'fuzz_timeline',
]
# Programs for the tests to observe, and GStreamer plugins for them.
fixture_programs = [
  'branches', 'crowd', 'lifecycle', 'parked', 'probed', 'service', 'timed',
]
fixture_plugins = [
  'gstemptyhooks', 'gstpttest', 'gststandin',
]

test_args = [
  '-DPT_TEST_BUILD_DIR="@0@"'.format(meson.current_build_dir() / '..'),
  '-DPT_TEST_SOURCE_DIR="@0@"'.format(meson.current_source_dir()),
]
support_lib = static_library('support', support_sources,
  c_args: test_args, include_directories: includes, dependencies: [cmocka_dep, monitor_deps])
test_dep = declare_dependency(link_with: support_lib, compile_args: test_args,
  include_directories: include_directories('.'), dependencies: [cmocka_dep, monitor_dep])

fixture_deps = [gst_dep, dependency('gstreamer-base-1.0'), dependency('gstreamer-app-1.0'),
  threads_dep, m_dep, dl_dep]
foreach name : fixture_programs
  executable(name, 'fixtures' / name + '.c', include_directories: includes,
    dependencies: fixture_deps)
endforeach
foreach name : fixture_plugins
  shared_module(name, 'fixtures' / name + '.c', include_directories: includes,
    dependencies: fixture_deps)
endforeach
subdir('fixtures/profile')
shared_library('nvidia-ml', 'fixtures/boards/nvml.c', soversion: 1)

foreach suite, names : {'unit': unit_tests, 'system': system_tests}
  foreach name : names
    test(name, executable(name, suite / name + '.c', dependencies: test_dep), suite: suite,
      timeout: 180)
  endforeach
endforeach

foreach name : benchmarks
  executable(name, 'bench' / name + '.c', dependencies: test_dep)
endforeach

fuzz_sources = []
foreach name : fuzz_targets
  fuzz_sources += 'fuzz' / name + '.c'
  if get_option('fuzzers')
    executable(name, fuzz_sources[-1], dependencies: test_dep, link_args: '-fsanitize=fuzzer')
  endif
endforeach
if not get_option('fuzzers')
  # Compiled all the same, so that they keep up with the code and are linted.
  static_library('fuzz', fuzz_sources, dependencies: test_dep)
endif
