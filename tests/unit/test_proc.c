/* The readers of /proc. */
#include "model/snapshot.h"
#include "support/test.h"
#include "target/maps.h"
#include "target/proc.h"
#include "target/system.h"

#include <string.h>
#include <unistd.h>

#define AFTER_NAME ") S 1 42 43 0 -1 4194304 90 0 0 0 7 3 0 0 20 0 5 0 12345 5636096 200"

static void
any_name_leaves_the_fields_in_place (void **state)
{
  static const char alphabet[] = "() 1RZ\n\xff-";
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int round = 0; round < 2000; round++) {
    char name[16] = "";
    PtProcStat stat;

    for (int i = g_rand_int_range (rand, 0, sizeof name); i-- > 0;)
      name[i] = alphabet[g_rand_int_range (rand, 0, sizeof alphabet - 1)];

    g_autofree char *line = g_strconcat ("42 (", name, AFTER_NAME "\n", NULL);

    assert_true (pt_proc_stat_parse (line, &stat));
    assert_string_equal (stat.name, name);
    assert_int_equal (stat.state, 'S');
    assert_int_equal (stat.parent, 1);
    assert_int_equal (stat.session, 43);
    assert_int_equal (stat.n_threads, 5);
    assert_int_equal (stat.cpu_ns, G_GUINT64_CONSTANT (10000000000) / sysconf (_SC_CLK_TCK));
    assert_int_equal (stat.rss_bytes, 200 * sysconf (_SC_PAGESIZE));
  }
}

static void
a_cut_stat_line_is_refused (void **state)
{
  static const char line[] = "42 (name" AFTER_NAME;
  PtProcStat stat;

  for (gsize length = 0; length <= strlen (line) - strlen ("200"); length++) {
    g_autofree char *cut = g_strndup (line, length);

    assert_false (pt_proc_stat_parse (cut, &stat));
  }
}

static void
mappings_keep_their_paths (void **state)
{
  g_autoptr (PtMaps) maps =
      pt_maps_parse (g_strdup ("1000-2000 r-xp 0000a000 fe:00 77      /my libs/libx.so.1\n"
                               "not a mapping\n"
                               "3000-4000 rw-s 00000000 00:01 9       /memfd:feed (deleted)\n"
                               "ffffffffff600000-ffffffffff601000 ---p 00000000 00:00 0 \n"));

  assert_int_equal (maps->n_mappings, 3);
  assert_ptr_equal (pt_maps_find_file (maps, "libx."), &maps->mappings[0]);
  assert_null (pt_maps_find_file (maps, "my"));
  assert_string_equal (maps->mappings[0].path, "/my libs/libx.so.1");
  assert_int_equal (maps->mappings[0].offset, 0xa000);
  assert_int_equal (maps->mappings[0].inode, 77);
  assert_true (maps->mappings[0].executable && !maps->mappings[0].writable);
  assert_string_equal (maps->mappings[1].path, "/memfd:feed");
  assert_true (maps->mappings[1].deleted && maps->mappings[1].shared);
  assert_string_equal (maps->mappings[2].path, "");
  assert_ptr_equal (pt_maps_find_address (maps, 0x3fff), &maps->mappings[1]);
  assert_null (pt_maps_find_address (maps, 0x2000));
}

static void
this_process_is_read_as_it_is (void **state)
{
  g_autoptr (PtMaps) maps = pt_maps_read (getpid (), NULL);
  g_autoptr (GArray) processes = pt_system_processes (NULL);
  guint n_found = 0;

  assert_string_equal (pt_maps_find_address (maps, (guintptr) &n_found)->path, "[stack]");
  assert_int_equal (pt_proc_status_number (getpid (), getpid (), "PPid"), getppid ());
  assert_int_equal (pt_proc_status_number (getpid (), getpid (), "Nothing"), -1);
  PT_EACH (PtSystemProcess, process, processes) {
    if (process->pid != getpid ())
      continue;
    n_found++;
    assert_int_equal (process->parent, getppid ());
    assert_int_equal (process->uid, geteuid ());
    assert_string_equal (process->name, "test_proc");
    assert_contains (process->command, "test_proc");
  }
  assert_int_equal (n_found, 1);
}

static void
totals_agree_with_the_c_library (void **state)
{
  g_autoptr (PtSystem) system = pt_system_new ();
  g_autoptr (GArray) cores = pt_system_cores (system);
  PtMemoryTotals memory;

  assert_true (cores->len >= g_get_num_processors ());
  PT_EACH (PtCoreTimes, core, cores)
    assert_between (core->busy_ticks, 0, core->total_ticks);
  assert_true (pt_system_memory (system, &memory));
  assert_between (memory.total_bytes, memory.available_bytes,
                  (double) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE));
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (any_name_leaves_the_fields_in_place),
    cmocka_unit_test (a_cut_stat_line_is_refused),
    cmocka_unit_test (mappings_keep_their_paths),
    cmocka_unit_test (this_process_is_read_as_it_is),
    cmocka_unit_test (totals_agree_with_the_c_library),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
