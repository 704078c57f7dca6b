subdir('gnuradio')

install_man('pipetop.1')

install_data('completions/pipetop.bash', rename: 'pipetop',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions')
install_data('completions/_pipetop', install_dir: get_option('zsh_completion_dir'))
