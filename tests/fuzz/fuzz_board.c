/* Gives the same bytes to every reader of a driver's file, twice, so that rates are derived too. */
#include "collectors/board/formats.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const files[] = {
  "proc/meminfo",
  "proc/1/fdinfo/3",
  "proc/rknpu/load",
  "proc/rkrga/load",
  "proc/mpp_service/load",
  "dev/dri/card0",
  "sys/devices/system/cpu/cpufreq/policy0/related_cpus",
  "sys/devices/system/cpu/cpufreq/policy0/scaling_cur_freq",
  "sys/class/thermal/thermal_zone0/type",
  "sys/class/thermal/thermal_zone0/temp",
  "sys/class/thermal/cooling_device0/type",
  "sys/class/thermal/cooling_device0/cur_state",
  "sys/class/devfreq/gpu/cur_freq",
  "sys/class/devfreq/gpu/available_frequencies",
  "sys/class/devfreq/gpu/load",
  "sys/class/kgsl/kgsl-3d0/gpubusy",
  "sys/bus/platform/drivers/v3d/gpu/gpu_stats",
  "sys/kernel/debug/gc/version",
  "sys/kernel/debug/gc/load",
  "sys/kernel/debug/gc/idle",
  "sys/kernel/debug/gc/meminfo",
  "sys/kernel/debug/mali0/dvfs_utilization",
  "tmp/hmon_files/1",
  "tmp/nnc_utilization/nnc_utilization",
};

/* Every file is a hard link to the one that this returns. */
static int
make_board (void)
{
  g_autofree char *root = g_dir_make_tmp ("pipetop-fuzz-XXXXXX", NULL);
  g_autofree char *input = g_build_filename (root, "input", NULL);
  g_autofree char *fds = g_build_filename (root, "proc/1/fd", NULL);
  g_autofree char *descriptor = g_build_filename (fds, "3", NULL);
  int fd = open (input, O_WRONLY | O_CREAT, 0600);

  for (guint i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autofree char *path = g_build_filename (root, files[i], NULL);
    g_autofree char *folder = g_path_get_dirname (path);

    if (g_mkdir_with_parents (folder, 0700) != 0 || link (input, path) != 0)
      abort ();
  }
  if (g_mkdir_with_parents (fds, 0700) != 0 || symlink ("/dev/dri/card0", descriptor) != 0)
    abort ();
  g_setenv (PT_ENV_BOARD_ROOT, root, TRUE);
  g_setenv (PT_ENV_INTRUSIVE, "1", TRUE);
  return fd;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static int input = -1;
  g_autoptr (GArray) pids = g_array_new (FALSE, FALSE, sizeof (int));
  int pid = 1;

  if (input < 0)
    input = make_board ();
  if (pwrite (input, data, size, 0) != (ssize_t) size || ftruncate (input, (off_t) size) != 0)
    abort ();
  g_array_append_val (pids, pid);
  for (const PtBoardFormat *format = pt_board_formats; format->name; format++) {
    g_autoptr (PtProbe) probe = pt_probe_new (format);
    g_auto (GStrv) paths = pt_probe_find_paths (probe);

    for (int second = 1; second <= 2; second++) {
      g_autoptr (PtSnapshot) rows = pt_probe_run (probe, paths, pids, second * 1e9);

      PT_EACH (PtDevice, row, rows->devices)
        if (row->v[PT_DEVICE_LOAD_PCT] < 0 || row->v[PT_DEVICE_LOAD_PCT] > 100)
          abort ();
    }
  }
  return 0;
}
