if protobuf_dep.found()
  protoc = find_program('protoc-c')
  perfetto_messages = custom_target('perfetto-messages',
    input: '../export/perfetto.proto',
    output: ['perfetto.pb-c.c', 'perfetto.pb-c.h'],
    command: [protoc, '--proto_path', meson.current_source_dir() / '..' / 'export',
              '--c_out', meson.current_build_dir(), 'perfetto.proto'])
  monitor_sources += perfetto_messages[0]
  monitor_deps += declare_dependency(sources: perfetto_messages[1],
    include_directories: include_directories('.'))
endif
