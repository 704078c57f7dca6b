# The tracer and the launch preload.
