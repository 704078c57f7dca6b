/* Cores, memory and heat, and sources that are late, disabled, slow or garbled. */
#include "collectors/board/board.h"
#include "collectors/board/formats.h"
#include "collectors/board/source.h"
#include "support/board.h"

#include <string.h>
#include <unistd.h>

#define CPU "/sys/devices/system/cpu"
#define THERMAL "/sys/class/thermal"
#define PI "/sys/bus/platform/drivers/raspberrypi-firmware/soc:firmware"

/* Two clusters, of which the second is held below its top speed. */
static void
put_clusters (void)
{
  pt_board_put (CPU "/cpufreq/policy0/related_cpus", "0 1\n");
  pt_board_put (CPU "/cpufreq/policy0/scaling_cur_freq", "600000\n");
  pt_board_put (CPU "/cpufreq/policy0/scaling_max_freq", "1800000\n");
  pt_board_put (CPU "/cpufreq/policy0/cpuinfo_max_freq", "1800000\n");
  pt_board_put (CPU "/cpufreq/policy2/related_cpus", "2\n");
  pt_board_put (CPU "/cpufreq/policy2/scaling_cur_freq", "<unknown>\n");
  pt_board_put (CPU "/cpufreq/policy2/scaling_max_freq", "1200000\n");
  pt_board_put (CPU "/cpufreq/policy2/cpuinfo_max_freq", "2400000\n");
  assert_int_equal (symlink ("../cpufreq/policy0", pt_board_path (CPU "/cpu0/cpufreq")), 0);
}

static void
put_cooling (int number, const char *type, int step)
{
  g_autofree char *type_path = g_strdup_printf (THERMAL "/cooling_device%d/type", number);
  g_autofree char *step_path = g_strdup_printf (THERMAL "/cooling_device%d/cur_state", number);

  pt_board_put (type_path, "%s\n", type);
  pt_board_put (step_path, "%d\n", step);
}

static void
clocks_go_to_each_core_of_a_policy (void **state)
{
  put_clusters ();
  assert_string_equal (pt_board_read ("cpufreq"), "cpu0 freq_mhz=600 max_freq_mhz=1800\n"
                                                  "cpu1 freq_mhz=600 max_freq_mhz=1800\n"
                                                  "cpu2 max_freq_mhz=2400\n");
}

static void
zones_give_their_first_passive_trip (void **state)
{
  pt_board_put (THERMAL "/thermal_zone2/type", "soc\n");
  pt_board_put (THERMAL "/thermal_zone2/temp", "-12500\n");
  pt_board_put (THERMAL "/thermal_zone2/trip_point_0_type", "active\n");
  pt_board_put (THERMAL "/thermal_zone2/trip_point_0_temp", "50000\n");
  pt_board_put (THERMAL "/thermal_zone2/trip_point_1_type", "passive\n");
  pt_board_put (THERMAL "/thermal_zone2/trip_point_1_temp", "85000\n");
  pt_board_put (THERMAL "/thermal_zone10/type", "soc\n");
  pt_board_put (THERMAL "/thermal_zone10/temp", "-256000\n");
  assert_string_equal (pt_board_read ("thermal"), "soc temp_c=-12.5 trip_c=85\nsoc #2\n");

  pt_board_put ("/sys/bus/pci/drivers/k10temp/0000:00:18.3/hwmon/hwmon1/temp1_input", "61250\n");
  assert_string_equal (pt_board_read ("k10temp"), "k10temp temp_c=61.25\n");
}

static void
fans_and_a_users_cap_are_not_throttling (void **state)
{
  put_clusters ();
  put_cooling (0, "pwm-fan", 4);
  put_cooling (1, "thermal-cpufreq-1", 0);
  assert_string_equal (pt_board_read ("cooling"), "");
  put_cooling (1, "thermal-cpufreq-1", 3);
  put_cooling (2, "cpufreq-cpu0", 0);
  put_cooling (3, "devfreq-fb000000.gpu", 1);
  assert_string_equal (pt_board_read ("cooling"),
                       "cpu2 throttle_step=3\ncpu0 throttle_step=0\ncpu1 throttle_step=0\n"
                       "fb000000.gpu throttle_step=1\n");
}

static void
pi_firmware_is_asked_only_on_request (void **state)
{
  put_clusters ();
  pt_board_put (PI "/get_throttled", "e0008\n");
  assert_string_equal (pt_board_read ("raspberrypi"), "");
  g_setenv (PT_ENV_INTRUSIVE, "1", TRUE);
  assert_contains (pt_board_read ("raspberrypi"), "cpu0 throttle_step=1\n");
  pt_board_put (PI "/get_throttled", "e0000\n");
  assert_string_equal (pt_board_read ("raspberrypi"), "");
  pt_board_put (PI "/raspberrypi-hwmon/hwmon/hwmon1/in0_lcrit_alarm", "1\n");
  assert_contains (pt_board_read ("raspberrypi"), "cpu0 throttle_step=1 (under-voltage");
}

static const char *
collect (PtCollector *board, double time_s)
{
  g_autoptr (PtSnapshot) snapshot = pt_snapshot_new ();

  snapshot->time_s = time_s;
  board->collect (board, snapshot);
  return pt_board_describe (snapshot);
}

static const char *
collect_until (PtCollector *board, double time_s, const char *part)
{
  const char *rows = collect (board, time_s);

  for (int tries = 0; tries < 200 && !strstr (rows, part); tries++) {
    g_usleep (100000);
    rows = collect (board, time_s);
  }
  assert_contains (rows, part);
  return rows;
}

static void
this_machine_has_cores_and_memory (void **state)
{
  g_autoptr (PtCollector) board = pt_board_collector_new ();
  g_autoptr (PtSnapshot) snapshot = pt_snapshot_new ();
  guint cores = 0;

  g_usleep (300000);
  board->collect (board, snapshot);
  PT_EACH (PtDevice, row, snapshot->devices) {
    if (row->kind == PT_DEVICE_CORE) {
      assert_between (row->v[PT_DEVICE_LOAD_PCT], 0, 100);
      cores++;
    }
  }
  assert_true (cores >= g_get_num_processors ());

  const double *ram = pt_board_find_row (snapshot, PT_DEVICE_MEMORY, 0, "ram")->v;

  assert_between (ram[PT_DEVICE_USED_BYTES], 1, ram[PT_DEVICE_TOTAL_BYTES]);
}

static void
formats_merge_into_one_row_a_device (void **state)
{
  g_setenv (PT_ENV_BOARD_ROOT, PT_TEST_FIXTURE ("boards/rk3588"), TRUE);

  g_autoptr (PtCollector) board = pt_board_collector_new ();

  collect_until (board, 1, " freq_mhz=1200 max_freq_mhz=1800 throttle_step=2\n");
  collect_until (board, 1, "\ncma used_bytes=67108864 total_bytes=268435456\n");
  collect_until (board, 1, "\nmpp (as root: echo 1000 > /proc/mpp_service/load_interval)\n");
}

static void
a_source_may_come_late_and_go (void **state)
{
  g_autoptr (PtCollector) board = pt_board_collector_new ();

  assert_null (strstr (collect (board, 1), "rknpu"));
  pt_board_put ("/sys/module/rknpu/version", "0.9.8\n");
  collect_until (board, 10, "rknpu (run pipetop as root");
  pt_board_put ("/sys/kernel/debug/rknpu/load", "NPU load: 12%%\n");
  collect_until (board, 20, "rknpu load_pct=12\n");
  unlink (pt_board_path ("/sys/kernel/debug/rknpu/load"));
  collect_until (board, 21, "rknpu (run pipetop as root");
}

static GAsyncQueue *answers;

static void
read_slowly (PtProbe *probe, const char *path)
{
  pt_probe_add_load (probe, "slow", GPOINTER_TO_INT (g_async_queue_pop (answers)));
}

static const char *
tick (PtBoardSource *source, gint64 wait_us)
{
  g_autoptr (GArray) pids = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (PtSnapshot) snapshot = pt_snapshot_new ();

  pt_board_source_start (source, pids);
  pt_board_source_finish (source, g_get_monotonic_time () + wait_us, snapshot);
  return pt_board_describe (snapshot);
}

static void
a_stuck_driver_holds_nothing_up (void **state)
{
  static const PtBoardFormat format = { .name = "slow", .patterns = { "/" }, .read = read_slowly };
  g_autoptr (PtBoardSource) source = pt_board_source_new (&format);
  const char *rows;

  answers = g_async_queue_new ();
  assert_true (pt_board_source_discover (source));
  g_async_queue_push (answers, GINT_TO_POINTER (40));
  assert_string_equal (tick (source, 60 * G_USEC_PER_SEC), "slow load_pct=40\n");
  assert_string_equal (tick (source, 1000), "slow load_pct=40?\n");
  while (strstr (rows = tick (source, 1000), "40?"))
    g_usleep (100000);
  assert_string_equal (rows, "slow (its driver has stopped answering)\n");
}

static char *
garble (GRand *random, const char *text)
{
  static const char *const pieces[] = { "-",    "1e999",   "nan",  "\n", ":",
                                        "%",    "\x1b[2J", "\xff", " ",  "99999999999999999999999",
                                        "0x10", ".",       "load", "]: " };
  GString *garbled = g_string_new (text);

  for (int edits = g_rand_int_range (random, 1, 5); edits > 0; edits--) {
    gssize at = g_rand_int_range (random, 0, (gint32) garbled->len + 1);

    if (g_rand_boolean (random))
      g_string_insert (garbled, at, pieces[g_rand_int_range (random, 0, G_N_ELEMENTS (pieces))]);
    else
      g_string_erase (garbled, at, MIN (3, (gssize) garbled->len - at));
  }
  return g_string_free (garbled, FALSE);
}

static void
garbled_files_give_a_share_or_nothing (void **state)
{
  static const char *const files[][3] = {
    { "rknpu", "/proc/rknpu/load", "NPU load:  Core0: 34%, Core1:  8%," },
    { "rga", "/proc/rkrga/load", "scheduler[0]: rga3\n load = 18%\n" },
    { "mpp", "/proc/mpp_service/load", "rkvenc load:  22.40% utilization:  21.05%\n" },
    { "mali", "/sys/kernel/debug/mali0/dvfs_utilization", "busy_time: 18 idle_time: 51" },
    { "v3d", "/sys/bus/platform/drivers/v3d/a/gpu_stats", "bin\t8100\t41\t920\n" },
    { "vivante", "/sys/kernel/debug/gc/load", "core : 0\nload : 63.5%\n" },
    { "drm", "/proc/4312/fdinfo/3", "drm-driver: msm\ndrm-engine-gpu: 902114000 ns\n" },
  };
  g_autoptr (GRand) random = g_rand_new_with_seed (8);

  g_setenv (PT_ENV_INTRUSIVE, "1", TRUE);
  pt_board_put ("/dev/dri/card0", "\n");
  pt_board_open (3, "/dev/dri/card0", "");
  for (guint i = 0; i < G_N_ELEMENTS (files) * 200; i++) {
    const char *const *file = files[i / 200];
    g_autofree char *text = garble (random, file[2]);

    unlink (pt_board_path (file[1]));
    pt_board_put (file[1], "%s", text);

    const char *rows = pt_board_read (file[0]);

    assert_true (g_utf8_validate (rows, -1, NULL) && !strchr (rows, '\x1b'));
    while ((rows = strstr (rows, "load_pct=")))
      assert_between (g_ascii_strtod (rows += strlen ("load_pct="), NULL), 0, 100);
  }
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    pt_board_test (clocks_go_to_each_core_of_a_policy),
    pt_board_test (zones_give_their_first_passive_trip),
    pt_board_test (fans_and_a_users_cap_are_not_throttling),
    pt_board_test (pi_firmware_is_asked_only_on_request),
    pt_board_test (this_machine_has_cores_and_memory),
    pt_board_test (formats_merge_into_one_row_a_device),
    pt_board_test (a_source_may_come_late_and_go),
    pt_board_test (garbled_files_give_a_share_or_nothing),
    pt_board_test (a_stuck_driver_holds_nothing_up),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
