#include "ui/prompt.h"

#include "ui/words.h"

#include <string.h>

#define MOST_BYTES 200

struct PtPromptKind {
  const char *label;
  const char *hint;
  const char *complaint;
  /* Each may be NULL. They return FALSE if the text will not do. */
  gboolean (*change) (PtUi *ui, const char *text);
  gboolean (*accept) (PtUi *ui, const char *text);
};

static gboolean
search_from (PtUi *ui, const char *text, int skip, int direction)
{
  if (!*text)
    return TRUE;
  if (ui->pane == PT_PANE_LOG)
    return pt_journal_search (ui->journal, &ui->view, text, skip, -direction);

  PtList *list = pt_ui_list (ui, ui->pane);
  int count = (int) list->rows->len;

  for (int i = skip; i < count + skip; i++) {
    int index = (MAX (list->selected, 0) + direction * i + count) % count;
    const PtRow *row = list->rows->pdata[index];

    if (row->kind != PT_ROW_HEADING &&
        (strcasestr (row->name, text) || (row->type && strcasestr (row->type, text)) ||
         (row->block && strcasestr (row->block->name, text)))) {
      pt_list_select (list, index, 1);
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean
search (PtUi *ui, const char *text)
{
  return search_from (ui, text, 0, 1);
}

/* A pattern that is half typed leaves the last whole one in force. */
static gboolean
filter (PtUi *ui, const char *text)
{
  g_autoptr (GRegex) regex = *text ? g_regex_new (text, G_REGEX_CASELESS, 0, NULL) : NULL;

  if (*text && !regex)
    return FALSE;
  pt_ui_set_filter (ui, regex);
  return TRUE;
}

static gboolean
ask_for_time (PtUi *ui, PtRequestKind kind, const char *text)
{
  double seconds = pt_words_read_time (text);

  if (pt_known (seconds))
    pt_ui_ask (ui, (PtRequest){ .kind = kind, .number = seconds });
  return pt_known (seconds) || !*text;
}

static gboolean
set_interval (PtUi *ui, const char *text)
{
  return ask_for_time (ui, PT_REQUEST_INTERVAL, text);
}

static gboolean
go_to_time (PtUi *ui, const char *text)
{
  return ask_for_time (ui, PT_REQUEST_SEEK, text);
}

static const PtPromptKind kinds[] = {
  [PT_PROMPT_SEARCH] = { "Search", "F3 Next  Enter Done", "not found", search, NULL },
  [PT_PROMPT_FILTER] = { "Filter", "Enter Done  Esc Clear", "not a regex", filter, filter },
  [PT_PROMPT_INTERVAL] = { "Interval in seconds", "Enter Set  Esc Cancel", "not a number", NULL,
                           set_interval },
  [PT_PROMPT_TIME] = { "Go to [[h:]m:]s", "Enter Go  Esc Cancel", "not a time", NULL, go_to_time },
};

void
pt_prompt_open (PtUi *ui, int id)
{
  gboolean has_filter = id == PT_PROMPT_FILTER && ui->view.filter;

  if (kinds[id].change)
    ui->page = PT_PAGE_NONE;
  ui->prompt = &kinds[id];
  ui->typed_is_bad = FALSE;
  g_string_assign (ui->typed, has_filter ? g_regex_get_pattern (ui->view.filter) : "");
}

static gboolean
edit (GString *typed, int key)
{
  if (key == PT_KEY_CONTROL ('u') || key == PT_KEY_ESCAPE)
    g_string_truncate (typed, 0);
  else if (key == PT_KEY_BACKSPACE && typed->len > 0)
    g_string_truncate (typed, g_utf8_prev_char (typed->str + typed->len) - typed->str);
  else if (key < PT_KEY_UP && g_unichar_isprint (key) && typed->len < MOST_BYTES)
    g_string_append_unichar (typed, key);
  else
    return FALSE;
  return TRUE;
}

gboolean
pt_prompt_press (PtUi *ui, int key)
{
  const PtPromptKind *kind = ui->prompt;
  gboolean searching = kind == &kinds[PT_PROMPT_SEARCH];

  if (key == PT_KEY_ENTER) {
    ui->typed_is_bad = kind->accept && !kind->accept (ui, ui->typed->str);
    ui->prompt = ui->typed_is_bad ? kind : NULL;
  } else if (searching && (key == PT_KEY_F (3) || key == PT_KEY_DOWN || key == PT_KEY_UP)) {
    gboolean back = key == (ui->pane == PT_PANE_LOG ? PT_KEY_DOWN : PT_KEY_UP);

    search_from (ui, ui->typed->str, 1, back ? -1 : 1);
  } else if (edit (ui->typed, key)) {
    ui->typed_is_bad = kind->change && !kind->change (ui, ui->typed->str);
    ui->prompt = key == PT_KEY_ESCAPE ? NULL : kind;
  } else if (key >= PT_KEY_UP && key != PT_KEY_BACKSPACE) {
    ui->prompt = pt_key_lines (key, 1) ? kind : NULL;
    return FALSE;
  }
  return TRUE;
}

void
pt_prompt_draw (const PtUi *ui, PtPen pen)
{
  const char *text = ui->typed->str;

  pt_pen_printf (&pen, PT_STYLE_BOLD, " %s: ", ui->prompt->label);
  while (*text && pt_text_width (text) >= pen.end - pen.x)
    text = g_utf8_next_char (text);
  pt_pen_text (&pen, ui->typed_is_bad ? PT_STYLE_BAD : PT_STYLE_PLAIN, text);
  pt_pen_put (&pen, PT_STYLE_SELECTED, ' ');
  if (ui->typed_is_bad)
    pt_pen_printf (&pen, PT_STYLE_BAD, " (%s)", ui->prompt->complaint);
  if (pt_text_width (ui->prompt->hint) + 2 < pen.end - pen.x) {
    pen.end--;
    pt_pen_right (&pen, PT_STYLE_DIM, ui->prompt->hint);
  }
}
