tracer_sources = files(
  'booking.c', 'calls.c', 'describe.c', 'drops.c', 'entries.c', 'hooks.c', 'inspector.c',
  'latency.c', 'pads.c', 'readings.c', 'registry.c', 'roles.c', 'service.c', 'sharing.c',
  'slots.c', 'threads.c', 'thunks.c', 'tracer.c', 'workers.c',
  'attach/claim.c', 'attach/entry.c', 'attach/libraries.c', 'attach/memory.c',
  'attach/search.c', 'attach/stuck.c', 'attach/workers.c', 'timeline/spans.c',
  'timeline/timeline.c',
)

# Pads and classes keep pointers into both libraries, so neither may ever be unloaded.
tracer = shared_library('gstpipetop', tracer_sources,
  include_directories: includes,
  c_args: [strict_args, '-DG_DISABLE_CAST_CHECKS', cc.get_supported_arguments('-fno-plt')],
  link_args: '-Wl,-z,nodelete',
  gnu_symbol_visibility: 'hidden',
  dependencies: [gst_dep, dl_dep, threads_dep],
  install: true, install_dir: plugin_dir)

# It enters programs that are not built with sanitizers.
preload = shared_library('pipetop-preload', 'preload.c',
  include_directories: includes,
  c_args: strict_args,
  link_args: '-Wl,-z,nodelete',
  gnu_symbol_visibility: 'hidden',
  override_options: ['b_sanitize=none'],
  dependencies: [dl_dep, threads_dep],
  install: true, install_dir: helper_dir)
