monitor_sources = files(
  'cli/alarm.c', 'cli/ending.c', 'cli/inspector.c', 'cli/live.c', 'cli/message.c', 'cli/options.c',
  'cli/outlet.c', 'cli/parse.c', 'cli/playback.c', 'cli/profiling.c', 'cli/session.c',
  'cli/signals.c', 'cli/targets.c', 'cli/tracing.c', 'cli/watch.c',

  'cli/commands/diff.c', 'cli/commands/graph.c', 'cli/commands/monitor.c', 'cli/commands/profile.c',
  'cli/commands/report.c', 'cli/commands/trace.c',

  'cli/doctor/board.c', 'cli/doctor/command.c', 'cli/doctor/gstreamer.c', 'cli/doctor/system.c',

  'cli/screen/output.c', 'cli/screen/pick.c', 'cli/screen/requests.c', 'cli/screen/screen.c',
  'cli/screen/settings.c',

  'collectors/board/adreno.c', 'collectors/board/board.c', 'collectors/board/cma.c',
  'collectors/board/cpufreq.c', 'collectors/board/devfreq.c', 'collectors/board/drm.c',
  'collectors/board/formats.c', 'collectors/board/hailo.c', 'collectors/board/mali.c',
  'collectors/board/numbers.c', 'collectors/board/nvml.c', 'collectors/board/probe.c',
  'collectors/board/rockchip.c', 'collectors/board/source.c', 'collectors/board/thermal.c',
  'collectors/board/throttle.c', 'collectors/board/v3d.c', 'collectors/board/vivante.c',

  'collectors/gnuradio/gnuradio.c', 'collectors/gnuradio/layout.c', 'collectors/gnuradio/memory.c',
  'collectors/gnuradio/messages.c', 'collectors/gnuradio/meter.c', 'collectors/gnuradio/process.c',
  'collectors/gnuradio/rows.c', 'collectors/gnuradio/scan.c', 'collectors/gnuradio/threads.c',
  'collectors/gnuradio/tracker.c',

  'collectors/gstreamer/accounts.c', 'collectors/gstreamer/blocks.c',
  'collectors/gstreamer/connection.c', 'collectors/gstreamer/flows.c',
  'collectors/gstreamer/gstreamer.c', 'collectors/gstreamer/mirror.c',
  'collectors/gstreamer/readings.c', 'collectors/gstreamer/times.c',
  'collectors/gstreamer/whereabouts.c',

  'collectors/input/file.c', 'collectors/input/lines.c', 'collectors/input/members.c',

  'collectors/log/core.c', 'collectors/log/gauges.c', 'collectors/log/intervals.c',
  'collectors/log/log.c', 'collectors/log/record.c', 'collectors/log/rows.c',
  'collectors/log/run.c', 'collectors/log/shark.c',

  'collectors/replay/parse.c', 'collectors/replay/replay.c',

  'collectors/threads/tasks.c', 'collectors/threads/threads.c',

  'collectors/timeline/pool.c', 'collectors/timeline/timeline.c',

  'export/comparison.c', 'export/costs.c', 'export/dot.c', 'export/filename.c', 'export/graph.c',
  'export/graph_label.c', 'export/json.c', 'export/json_writer.c', 'export/output.c',
  'export/perfetto.c', 'export/perfetto_file.c', 'export/profile_dot.c', 'export/profile_text.c',
  'export/prometheus.c', 'export/recording.c', 'export/render.c', 'export/report.c',
  'export/report_csv.c', 'export/table.c', 'export/text.c',

  'model/compare.c', 'model/filter.c', 'model/flow.c', 'model/format.c', 'model/histogram.c',
  'model/history.c', 'model/metrics.c', 'model/profile.c', 'model/rate.c', 'model/schema.c',
  'model/snapshot.c', 'model/summary.c', 'model/tally.c', 'model/text.c',

  'model/findings/appsink.c', 'model/findings/evidence.c', 'model/findings/findings.c',
  'model/findings/loss.c', 'model/findings/pace.c', 'model/findings/radio.c',
  'model/findings/stall.c', 'model/findings/suspect.c',

  'profile/event.c', 'profile/gmon.c', 'profile/image.c', 'profile/perf.c', 'profile/record.c',
  'profile/rings.c', 'profile/rules.c', 'profile/sampler.c', 'profile/space.c',

  'target/attach.c', 'target/capture.c', 'target/clock.c', 'target/descriptors.c',
  'target/environment.c', 'target/family.c', 'target/find.c', 'target/launcher.c', 'target/maps.c',
  'target/memfd.c', 'target/paths.c', 'target/proc.c', 'target/remote.c', 'target/system.c',

  'target/attach/aarch64.c', 'target/attach/arm.c', 'target/attach/borrow.c',
  'target/attach/host.c', 'target/attach/load.c', 'target/attach/other.c', 'target/attach/parked.c',
  'target/attach/x86_64.c',

  'ui/actions.c', 'ui/browse.c', 'ui/canvas.c', 'ui/cells.c', 'ui/chart.c', 'ui/columns.c',
  'ui/detail.c', 'ui/frame.c', 'ui/functions.c', 'ui/header.c', 'ui/journal.c', 'ui/keys.c',
  'ui/layout.c', 'ui/list.c', 'ui/menu.c', 'ui/pages.c', 'ui/plots.c', 'ui/prompt.c', 'ui/rows.c',
  'ui/series.c', 'ui/settings.c', 'ui/sheet.c', 'ui/strip.c', 'ui/sums.c', 'ui/terminal.c',
  'ui/terminfo.c', 'ui/tools.c', 'ui/ui.c', 'ui/view.c', 'ui/words.c',
)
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
  executable('pipetop-render', 'helpers/render.c', 'export/output.c',
    include_directories: includes, c_args: strict_args, dependencies: [glib_dep, gvc_dep],
    install: true, install_dir: helper_dir)
endif
executable('pipetop-demo', 'helpers/demo.c', include_directories: includes,
  c_args: strict_args, dependencies: gst_dep, install: true, install_dir: helper_dir)
