#include "target/paths.h"

#include "config.h"
#include "model/error.h"

#include <string.h>

static const struct {
  const char *installed;
  const char *built; /* relative to the program's folder in a build tree */
} paths[] = {
  [PT_PATH_TRACER] = { PT_PLUGIN_DIR "/libgstpipetop.so", "../src/tracer/libgstpipetop.so" },
  [PT_PATH_PRELOAD] = { PT_HELPER_DIR "/libpipetop-preload.so",
                        "../src/tracer/libpipetop-preload.so" },
  [PT_PATH_RENDER] = { PT_HELPER_DIR "/pipetop-render", "../src/pipetop-render" },
  [PT_PATH_DEMO] = { PT_HELPER_DIR "/pipetop-demo", "../src/pipetop-demo" },
  [PT_PATH_LAYOUTS] = { PT_DATA_DIR "/gnuradio", "../share/gnuradio" },
};

/* Where @installed lies if the whole installation was moved so that programs are in @bin_dir. */
static char *
relocate (const char *installed, const char *bin_dir)
{
  g_auto (GStrv) from = g_strsplit (PT_BIN_DIR, "/", -1);
  g_auto (GStrv) to = g_strsplit (installed, "/", -1);
  g_autoptr (GString) relative = g_string_new (".");
  guint shared = 0;

  while (from[shared] && to[shared] && strcmp (from[shared], to[shared]) == 0)
    shared++;
  for (guint i = shared; from[i]; i++)
    g_string_append (relative, "/..");
  for (guint i = shared; to[i]; i++)
    g_string_append_printf (relative, "/%s", to[i]);
  return g_canonicalize_filename (relative->str, bin_dir);
}

char *
pt_path_find (PtPath which, GError **error)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", error);

  if (!program)
    return NULL;

  g_autofree char *bin_dir = g_path_get_dirname (program);
  g_autofree char *build_mark = g_build_filename (bin_dir, "..", "meson-private", NULL);
  g_autofree char *path = g_file_test (build_mark, G_FILE_TEST_IS_DIR)
                              ? g_canonicalize_filename (paths[which].built, bin_dir)
                              : relocate (paths[which].installed, bin_dir);

  if (!g_file_test (path, G_FILE_TEST_EXISTS)) {
    pt_fail (error, "%s is missing; install pipetop again", path);
    return NULL;
  }
  return g_steal_pointer (&path);
}
