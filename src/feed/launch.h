/* How a launched process and the monitor that launched it find each other.
 *
 * The monitor preloads libpipetop-preload.so and sets the two variables below. When a process
 * first builds a pipeline, its tracer writes its pid, as an int32_t, to the monitor's pipe, and
 * waits until the feed is watched, for PT_LAUNCH_WAIT_MS at most. */
#pragma once

/* The path of the tracer, for the preload. */
#define PT_ENV_TRACER "PIPETOP_TRACER"

/* "PID:FD:INODE" in decimal: the pipe is /proc/PID/fd/FD, provided that it has this inode. */
#define PT_ENV_MONITOR "PIPETOP_MONITOR"

#define PT_LAUNCH_WAIT_MS 1000

/* The feed's name: a traced process has a descriptor that links to "/memfd:pipetop (deleted)". */
#define PT_FEED_NAME "pipetop"
