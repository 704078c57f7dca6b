/* Each accelerator's format, on files laid out as its driver lays them out. */
#include "support/board.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#define GC "/sys/kernel/debug/gc"
#define assert_reads(format, rows) assert_string_equal (pt_board_read (format), rows)

static void
allow_intrusive_reads (void)
{
  g_setenv (PT_ENV_INTRUSIVE, "1", TRUE);
}

static void
assert_unopened (const char *format, const char *path)
{
  char events[256];
  int watch = inotify_init1 (IN_NONBLOCK);

  assert_true (inotify_add_watch (watch, pt_board_path (path), IN_OPEN) >= 0);
  pt_board_read (format);
  assert_int_equal (read (watch, events, sizeof events), -1);
  close (watch);
}

static void
open_i915 (int fd, int client, int render_ms, int video_ms)
{
  g_autofree char *info = g_strdup_printf (
      "drm-driver:\ti915\ndrm-pdev:\t0000:00:02.0\ndrm-client-id:\t%d\n"
      "drm-engine-render:\t%d000000 ns\ndrm-engine-video:\t%d000000 ns\n"
      "drm-engine-capacity-video:\t2\ndrm-total-system0:\t9 MiB\ndrm-resident-system0:\t2 KiB\n",
      client, render_ms, video_ms);

  pt_board_open (fd, "/dev/dri/renderD128", info);
}

static void
drm_counts_each_client_once (void **state)
{
  pt_board_put ("/dev/dri/card0", "\n");
  for (int fd = 3; fd <= 5; fd++)
    open_i915 (fd, fd == 5 ? 8 : 7, 1000, 1000);
  assert_reads ("drm", "4312:i915 render\n4312:i915 video\n4312:i915 used_bytes=4096\n");
  open_i915 (3, 7, 1250, 1800);
  open_i915 (4, 7, 1250, 1800);
  open_i915 (5, 8, 1100, 1000);
  assert_reads ("drm", "4312:i915 render load_pct=35\n4312:i915 video load_pct=40\n"
                       "4312:i915 used_bytes=4096\n");
}

static void
drm_holds_a_counter_that_steps_back (void **state)
{
  pt_board_put ("/dev/dri/card0", "\n");
  open_i915 (3, 7, 1000, 0);
  pt_board_read ("drm");
  open_i915 (3, 7, 700, 0);
  assert_contains (pt_board_read ("drm"), "render load_pct=0\n");
  open_i915 (3, 7, 1100, 0);
  assert_contains (pt_board_read ("drm"), "render load_pct=10\n");
}

static void
drm_reads_cycles_codecs_and_memory_alone (void **state)
{
  static const struct {
    const char *device, *before, *after, *rows;
  } cases[] = {
    { "/dev/dri/card1", "drm-driver: xe\ndrm-cycles-rcs: 10\ndrm-total-cycles-rcs: 1000\n",
      "drm-driver: xe\ndrm-cycles-rcs: 60\ndrm-total-cycles-rcs: 1200\n",
      "4312:xe rcs load_pct=25\n" },
    { "/dev/video1", "media-driver: hantro\nmedia-engine-usage: 0 ns\n",
      "media-driver: hantro\nmedia-engine-usage: 730000000 ns\nmedia-curfreq: 400000000 Hz\n",
      "4312:hantro usage load_pct=73 freq_mhz=400\n" },
    { "/dev/dri/card1", "", "drm-driver: amdgpu\ndrm-memory-vram: 1 MiB\ndrm-memory-gtt: 1 KiB\n",
      "4312:amdgpu used_bytes=1049600\n" },
    { "/dev/dri/card1", "", "drm-driver: etnaviv\ndrm-total-memory: 512\n",
      "4312:etnaviv used_bytes=512 (this driver tells memory only)\n" },
  };

  pt_board_put ("/dev/dri/card0", "\n");
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    pt_board_open (3, cases[i].device, cases[i].before);
    pt_board_read ("drm");
    pt_board_open (3, cases[i].device, cases[i].after);
    assert_reads ("drm", cases[i].rows);
  }
}

static void
panthor_says_how_to_enable_it (void **state)
{
  const char *path = "/sys/bus/platform/drivers/panthor/fb000000.gpu/profiling";

  pt_board_put (path, "1\n");
  assert_contains (pt_board_read ("panfrost"), "panthor (as root: echo 3 > ");
  pt_board_put (path, "3\n");
  assert_reads ("panfrost", "");
}

static void
v3d_uses_its_own_clock (void **state)
{
  const char *path = "/sys/bus/platform/drivers/v3d/fec00000.v3d/gpu_stats";

  pt_board_put (path, "queue\ttimestamp\tjobs\truntime\nrender\t81000000000\t4100\t9200000000\n");
  assert_reads ("v3d", "v3d render\n");
  pt_board_put (path, "queue\ttimestamp\tjobs\truntime\nrender\t83000000000\t4160\t9700000000\n");
  assert_reads ("v3d", "v3d render load_pct=25\n");
}

static void
vivante_disturbs_nothing_by_default (void **state)
{
  pt_board_put (GC "/version", "6.4.11.p2.745085 built at host\n");
  pt_board_put (GC "/load", "core      : 0\nload      : 7%%\n\ncore      : 1\nload      : 63%%\n");
  pt_board_put (GC "/meminfo", "VIDEO MEMORY:\n  POOL SYSTEM:\n    Free :  3 B\n    Used :  1 B\n"
                               "    MaxUsed :  2 B\n    Total :  4 B\n  POOL VIRTUAL:\n");
  pt_board_put (GC "/idle", "On:  4,000,000,000 ns\nOff:  9,000 ns\nIdle:  0 ns\nSuspend: 0 ns\n");
  assert_unopened ("vivante", GC "/load");
  pt_board_put (GC "/idle",
                "On:  4,000,003,000 ns\nOff: 15,000 ns\nIdle:  0 ns\nSuspend: 1,000 ns");
  assert_contains (pt_board_read ("vivante"), "vivante powered load_pct=30 (time powered on; set");

  allow_intrusive_reads ();
  assert_reads ("vivante", "vivante core0 load_pct=7\nvivante core1 load_pct=63\n"
                           "vivante used_bytes=1 total_bytes=4\n");
  pt_board_put (GC "/load", "GPU load\ndevice        : 1\n    core  : 0\n    load  : 63.5%%\n");
  assert_contains (pt_board_read ("vivante"), "vivante1 core0 load_pct=63.05\n");
  pt_board_put (GC "/load", "The cycle counter is not supported\n");
  assert_contains (pt_board_read ("vivante"), "vivante powered");
}

static void
old_vivante_keeps_its_counters (void **state)
{
  pt_board_put (GC "/version", "6.2.4.150331 built at host\n");
  pt_board_put (GC "/idle",
                "Start: 1 ns\nEnd: 9 ns\nOn: 2 ns\nOff: 6 ns\nIdle: 0 ns\nSuspend: 0 ns");
  assert_unopened ("vivante", GC "/idle");
  allow_intrusive_reads ();
  assert_contains (pt_board_read ("vivante"), "vivante powered load_pct=25 ");
}

static void
vivante_that_is_always_on_has_no_figure (void **state)
{
  pt_board_put (GC "/version", "6.4.3.p2.336687\n");
  pt_board_put ("/sys/module/galcore/parameters/powerManagement", "0\n");
  assert_contains (pt_board_read ("vivante"), "vivante powered (always on");
}

static void
mali_survives_a_wrap_and_a_reset (void **state)
{
  const char *path = "/sys/kernel/debug/mali0/dvfs_utilization";

  pt_board_put (path, "busy_time: 4294967196 idle_time: 5000 protm_time: 0\n");
  assert_reads ("mali", "mali0\n");
  pt_board_put (path, "busy_time: 200 idle_time: 5700 protm_time: 0\n");
  assert_reads ("mali", "mali0 load_pct=30\n");
  pt_board_put (path, "busy_time: 10 idle_time: 10\n");
  assert_reads ("mali", "mali0\n");
}

static void
adreno_load_must_be_asked_for (void **state)
{
  pt_board_put ("/sys/class/kgsl/kgsl-3d0/gpuclk", "587000000\n");
  pt_board_put ("/sys/class/kgsl/kgsl-3d0/gpubusy", "  41200 1000000\n");
  assert_unopened ("adreno", "/sys/class/kgsl/kgsl-3d0/gpubusy");
  assert_contains (pt_board_read ("adreno"), "adreno freq_mhz=587 (set PIPETOP_INTRUSIVE=1");
  allow_intrusive_reads ();
  assert_reads ("adreno", "adreno load_pct=4.12 freq_mhz=587\n");
}

static void
jetson_load_is_in_tenths (void **state)
{
  pt_board_put ("/sys/class/devfreq/17000000.gpu/cur_freq", "306000000\n");
  pt_board_put ("/sys/class/devfreq/17000000.gpu/available_frequencies", "624750000 306000000\n");
  pt_board_put ("/sys/class/devfreq/17000000.gpu/device/of_node/name", "ga10b%c", 0);
  pt_board_put ("/sys/class/devfreq/17000000.gpu/device/load", "473\n");
  assert_reads ("devfreq", "17000000.gpu load_pct=47.3 freq_mhz=306 max_freq_mhz=624.75\n");
}

static void
rockchip_devfreq_load_is_not_for_the_npu (void **state)
{
  pt_board_put ("/sys/class/devfreq/dmc/load", "27@600000000Hz\n");
  pt_board_put ("/sys/class/devfreq/fdab0000.npu/load", "100@600000000Hz\n");
  assert_unopened ("devfreq", "/sys/class/devfreq/dmc/load");
  allow_intrusive_reads ();
  assert_reads ("devfreq", "dmc load_pct=27\n");
}

static void
rockchip_npu_rga_and_mpp (void **state)
{
  pt_board_put ("/sys/kernel/debug/rknpu/load", "NPU load:  Core0: 34%%, Core1: 108%%,\n");
  assert_reads ("rknpu", "rknpu core0 load_pct=34\nrknpu core1 load_pct=100\n");
  pt_board_put ("/proc/rknpu/load", "NPU load: 12%%\n");
  assert_reads ("rknpu", "rknpu load_pct=12\n");

  pt_board_put ("/proc/rkrga/load", "num of scheduler = 2\n===== load =====\nscheduler[0]: rga3\n"
                                    "\t load = 18%%\n-----\nscheduler[1]: rga3\n\t load = 0%%\n"
                                    "\t process 77: load = 5%%\n");
  assert_reads ("rga", "rga3 load_pct=18\nrga3 #2 load_pct=0\n");

  pt_board_put ("/proc/mpp_service/load", "please set load_interval first\n");
  assert_reads ("mpp", "");
  pt_board_put ("/proc/mpp_service/load",
                "fdbd0000.rkvenc  load:  22.40%% utilization:  21.05%%\n");
  assert_reads ("mpp", "fdbd0000.rkvenc load_pct=22.4\n");
}

/* Process 4312 runs "yolo" at 30 frames/s and 25%, and leaves "idle" unused; device "pci" is at
 * 50%. */
static const char hailo_message[] =
    "\x0a\x04"
    "4312"
    "\x12\x18\x0a\x04yolo\x11\0\0\0\0\0\0\x3e\x40\x19\0\0\0\0\0\0\x39\x40"
    "\x12\x06\x0a\x04idle"
    "\x1a\x02\x18\x05"
    "\x22\x0e\x0a\x03pci\x11\0\0\0\0\0\0\x49\x40";

static void
put_hailo_message (const char *path, gsize size)
{
  unlink (pt_board_path (path));
  assert_true (g_file_set_contents (pt_board_path (path), hailo_message, size, NULL));
}

static void
hailo_reads_whole_fresh_messages (void **state)
{
  const char *path = "/tmp/hmon_files/4312AbCdEf";
  const char *rows =
      "4312:hailo yolo load_pct=25\n4312:hailo idle load_pct=0\nhailo pci load_pct=50\n";

  put_hailo_message ("/tmp/hmon_files/4312.tmp", sizeof hailo_message - 1);
  for (gsize size = 0; size < sizeof hailo_message; size++) {
    put_hailo_message (path, size);
    assert_true (g_str_has_prefix (rows, pt_board_read ("hailo")));
  }
  assert_reads ("hailo", rows);
  assert_int_equal (utime (pt_board_path (path), &(struct utimbuf){ 1, 1 }), 0);
  assert_reads ("hailo", "");

  pt_board_put ("/tmp/nnc_utilization/nnc_utilizationXy", "57.312500");
  assert_reads ("hailo", "hailo load_pct=57.3125\n");
  pt_board_put ("/tmp/nnc_utilization/nnc_utilizationXy", "%s", "");
  assert_reads ("hailo", "hailo\n");
}

static void
hailo_ignores_links_and_pipes (void **state)
{
  put_hailo_message ("/secret", sizeof hailo_message - 1);
  assert_int_equal (symlink (pt_board_path ("/secret"), pt_board_path ("/tmp/hmon_files/1")), 0);
  assert_int_equal (mkfifo (pt_board_path ("/tmp/hmon_files/2"), 0600), 0);
  assert_reads ("hailo", "");
}

static void
nvml_starts_only_for_a_user_of_the_gpu (void **state)
{
  assert_non_null (dlopen (PT_TEST_BUILT ("libnvidia-ml.so.1"), RTLD_NOW));
  pt_board_put ("/dev/nvidiactl", "\n");
  assert_reads ("nvidia", "nvidia (read once a watched process uses it)\n");

  g_setenv ("NVML_MOCK_BROKEN", "1", TRUE);
  pt_board_open (3, "/dev/nvidia0", "");
  for (int second = 0; second < 5; second++)
    pt_board_read ("nvidia");
  assert_contains (pt_board_read ("nvidia"), "NVML does not start");

  g_unsetenv ("NVML_MOCK_BROKEN");
  for (int second = 0; second < 30; second++)
    pt_board_read ("nvidia");
  assert_reads ("nvidia", "nvidia0 load_pct=64 temp_c=71 used_bytes=5000000000 "
                          "total_bytes=8000000000 throttle_step=0\n"
                          "nvidia0 encoder load_pct=25\n"
                          "4312:nvidia0 load_pct=30 used_bytes=1024\n");
  g_setenv ("NVML_MOCK_HOT", "1", TRUE);
  assert_contains (pt_board_read ("nvidia"), "throttle_step=1");
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    pt_board_test (drm_counts_each_client_once),
    pt_board_test (drm_holds_a_counter_that_steps_back),
    pt_board_test (drm_reads_cycles_codecs_and_memory_alone),
    pt_board_test (panthor_says_how_to_enable_it),
    pt_board_test (v3d_uses_its_own_clock),
    pt_board_test (vivante_disturbs_nothing_by_default),
    pt_board_test (old_vivante_keeps_its_counters),
    pt_board_test (vivante_that_is_always_on_has_no_figure),
    pt_board_test (mali_survives_a_wrap_and_a_reset),
    pt_board_test (adreno_load_must_be_asked_for),
    pt_board_test (jetson_load_is_in_tenths),
    pt_board_test (rockchip_devfreq_load_is_not_for_the_npu),
    pt_board_test (rockchip_npu_rga_and_mpp),
    pt_board_test (hailo_reads_whole_fresh_messages),
    pt_board_test (hailo_ignores_links_and_pipes),
    pt_board_test (nvml_starts_only_for_a_user_of_the_gpu),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
