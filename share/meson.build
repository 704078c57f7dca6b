subdir('gnuradio')
