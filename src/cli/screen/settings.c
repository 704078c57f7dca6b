#include "cli/screen/settings.h"

#include "model/error.h"
#include "ui/words.h"

#include <stdlib.h>
#include <string.h>

#define GROUP "Screen"
#define BOM "\xef\xbb\xbf"
#define SHORTEST_S 0.05
#define LONGEST_S 3600.0

struct PtSettings {
  char *path;
  GKeyFile *file;
  char *unchanged; /* the text that it would save as; NULL if the file is not to be touched */
};

static gboolean
is_interval (double seconds)
{
  return seconds >= SHORTEST_S && seconds <= LONGEST_S;
}

static char *
spell (PtSettings *settings, const PtUi *ui)
{
  pt_ui_save_settings (ui, settings->file);
  return g_key_file_to_data (settings->file, NULL, NULL);
}

static gboolean
read_file (PtSettings *settings, GError **error)
{
  g_autofree char *text = NULL;

  return g_file_get_contents (settings->path, &text, NULL, error) &&
         g_key_file_load_from_data (settings->file,
                                    text + (g_str_has_prefix (text, BOM) ? strlen (BOM) : 0), -1,
                                    G_KEY_FILE_KEEP_COMMENTS | G_KEY_FILE_KEEP_TRANSLATIONS, error);
}

PtSettings *
pt_settings_load (PtUi *ui, PtOptions *options, GError **error)
{
  PtSettings *settings = g_new0 (PtSettings, 1);
  g_autoptr (GError) failure = NULL;

  settings->path = g_build_filename (g_get_user_config_dir (), "pipetop", "settings.ini", NULL);
  settings->file = g_key_file_new ();
  if (g_file_test (settings->path, G_FILE_TEST_IS_REGULAR) && !read_file (settings, &failure)) {
    pt_fail (error, "Not using %s: %s; mend or delete it", settings->path, failure->message);
    return settings;
  }

  g_autofree char *interval = g_key_file_get_string (settings->file, GROUP, "interval", NULL);
  double interval_s = pt_words_read_time (interval ? interval : "");

  /* A log is cut into intervals, and should read the same for everyone. */
  if (!options->interval_given && options->source != PT_SOURCE_LOG && is_interval (interval_s))
    options->interval_s = interval_s;
  pt_ui_load_settings (ui, settings->file);
  settings->unchanged = spell (settings, ui);
  return settings;
}

void
pt_settings_free (PtSettings *settings)
{
  g_key_file_unref (settings->file);
  g_free (settings->unchanged);
  g_free (settings->path);
  g_free (settings);
}

gboolean
pt_settings_set_interval (PtSettings *settings, double interval_s, GError **error)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (!is_interval (interval_s))
    return pt_fail (error, "Choose an interval from %g to %g seconds", SHORTEST_S, LONGEST_S);
  g_key_file_set_value (settings->file, GROUP, "interval",
                        g_ascii_formatd (text, sizeof text, "%g", interval_s));
  return TRUE;
}

gboolean
pt_settings_save (PtSettings *settings, const PtUi *ui, GError **error)
{
  g_autofree char *text = spell (settings, ui);
  g_autofree char *folder = g_path_get_dirname (settings->path);

  if (!settings->unchanged || g_str_equal (text, settings->unchanged))
    return TRUE;

  /* A link into someone's dotfiles stays a link. */
  g_autofree char *target = realpath (settings->path, NULL);

  if (target && !g_file_test (target, G_FILE_TEST_IS_REGULAR))
    return TRUE;
  g_mkdir_with_parents (folder, 0700);
  if (g_file_set_contents (target ? target : settings->path, text, -1, error))
    return TRUE;
  g_prefix_error (error, "Cannot save the settings: ");
  return FALSE;
}
