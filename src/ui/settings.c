/* The part of the screen's state that outlasts a run. A pane's group names columns by title. */
#include "ui/state.h"

#include <string.h>

#define GROUP "Screen"

static const struct {
  const char *key;
  gsize offset;
} switches[] = {
  { "zoomed", G_STRUCT_OFFSET (PtUi, zoomed) },
  { "call-graphs", G_STRUCT_OFFSET (PtUi, call_graphs) },
};

static guint32
load_columns (GKeyFile *settings, const PtPane *pane, const char *key)
{
  g_auto (GStrv) titles = g_key_file_get_string_list (settings, pane->title, key, NULL, NULL);
  guint32 columns = 0;

  for (char **title = titles; title && *title; title++) {
    int column = pt_pane_find_column (pane, g_strstrip (*title));

    columns |= column < 0 ? 0 : (guint32) 1 << column;
  }
  return columns;
}

void
pt_ui_load_settings (PtUi *ui, GKeyFile *settings)
{
  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++)
    G_STRUCT_MEMBER (gboolean, ui, switches[i].offset) =
        g_key_file_get_boolean (settings, GROUP, switches[i].key, NULL);
  for (PtList *list = ui->lists; list < ui->lists + PT_N_PANES; list++) {
    const PtPane *pane = list->pane;
    g_autofree char *sort = g_key_file_get_string (settings, pane->title, "sort", NULL);
    int column = sort ? pt_pane_find_column (pane, g_strstrip (sort)) : PT_OWN_ORDER;

    if (column >= 0 || g_strcmp0 (sort, "none") == 0)
      list->sort = column;
    list->reversed = g_key_file_get_boolean (settings, pane->title, "inverted", NULL);
    list->hidden = load_columns (settings, pane, "hide");
    list->pinned = load_columns (settings, pane, "show");
  }
  pt_ui_outdate (ui);
}

/* Only what differs from the default is kept; for that, @value is NULL. */
static void
save (GKeyFile *settings, const char *group, const char *key, const char *value)
{
  if (value)
    g_key_file_set_value (settings, group, key, value);
  else
    g_key_file_remove_key (settings, group, key, NULL);
}

static void
save_columns (GKeyFile *settings, const PtPane *pane, const char *key, guint32 columns)
{
  g_autoptr (GString) titles = g_string_new (NULL);

  for (int i = 0; i < pane->n_columns; i++) {
    if (columns & (guint32) 1 << i)
      g_string_append_printf (titles, "%s;", pt_column_title (&pane->columns[i]));
  }
  save (settings, pane->title, key, columns ? titles->str : NULL);
}

void
pt_ui_save_settings (const PtUi *ui, GKeyFile *settings)
{
  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++)
    save (settings, GROUP, switches[i].key,
          G_STRUCT_MEMBER (const gboolean, ui, switches[i].offset) ? "true" : NULL);
  for (const PtList *list = ui->lists; list < ui->lists + PT_N_PANES; list++) {
    const PtPane *pane = list->pane;
    const char *sort = list->sort < 0 ? "none" : pt_column_title (&pane->columns[list->sort]);

    save (settings, pane->title, "sort",
          list->sort == pt_pane_find_column (pane, pane->sort) ? NULL : sort);
    save (settings, pane->title, "inverted", list->reversed ? "true" : NULL);
    save_columns (settings, pane, "hide", list->hidden);
    save_columns (settings, pane, "show", list->pinned);
  }
}
