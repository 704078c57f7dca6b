#include "support/test.h"
#include "target/maps.h"
#include "target/remote.h"

#include <dlfcn.h>
#include <unistd.h>

static guint64
base_of (const char *prefix)
{
  g_autoptr (PtMaps) maps = pt_maps_read (getpid (), NULL);

  return pt_maps_find_file (maps, prefix)->start;
}

static void
finds_what_dlsym_finds (void **state)
{
  static const char *const names[] = { "g_once_impl", "glib_major_version", "g_free", "g_strdup" };
  guint64 glib = base_of ("libglib-2.0.so");

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    assert_int_equal (pt_remote_symbol (getpid (), glib, names[i]),
                      (guintptr) dlsym (RTLD_DEFAULT, names[i]));
  assert_int_equal (pt_remote_symbol (getpid (), glib, "g_fre"), 0);
  assert_int_equal (pt_remote_symbol (getpid (), glib, "malloc"), 0); /* imported */
  assert_int_equal (pt_remote_symbol (getpid (), glib + 8, "g_free"), 0);
  assert_int_equal (pt_remote_symbol (getpid (), 0, "g_free"), 0);
}

static void
survives_damaged_headers (void **state)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (4);
  guint64 glib = base_of ("libglib-2.0.so");
  guint8 copy[1024];

  for (int round = 0; round < 200; round++) {
    assert_true (pt_remote_read (getpid (), glib, copy, sizeof copy));
    for (int i = 0; i < 20; i++)
      copy[g_rand_int_range (random, 4, sizeof copy)] = g_rand_int (random);
    assert_int_equal (pt_remote_symbol (getpid (), (guintptr) copy, "no_such_symbol"), 0);
  }
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (finds_what_dlsym_finds),
    cmocka_unit_test (survives_damaged_headers),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
