/* The screen's settings, in pipetop/settings.ini under XDG_CONFIG_HOME. */
#pragma once

#include "cli/options.h"
#include "ui/ui.h"

typedef struct PtSettings PtSettings;

/* Applies the file to @ui and @options. Never NULL: a file that cannot be read sets @error, gives
 * the defaults, and is left as it is. */
PtSettings *pt_settings_load (PtUi *ui, PtOptions *options, GError **error);
void pt_settings_free (PtSettings *settings);

gboolean pt_settings_set_interval (PtSettings *settings, double interval_s, GError **error);

/* Writes only if the user has changed something. Comments and unknown keys stay. */
gboolean pt_settings_save (PtSettings *settings, const PtUi *ui, GError **error);
