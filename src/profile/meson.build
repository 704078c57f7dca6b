# Generated sources and extra libraries of the profiler and the timeline.
