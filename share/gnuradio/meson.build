layouts = ['aarch64.layout', 'arm.layout', 'x86_64.layout']
foreach name : layouts + ['layout.cc', 'make-layout']
  configure_file(input: name, output: name, copy: true)
endforeach
install_data(layouts, 'layout.cc', install_dir: data_dir / 'gnuradio')
install_data('make-layout', install_dir: data_dir / 'gnuradio', install_mode: 'rwxr-xr-x')
