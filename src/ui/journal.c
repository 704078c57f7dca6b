#include "ui/journal.h"

#include "ui/words.h"

#include <string.h>

#define MOST_CHARACTERS 1000

typedef struct {
  double time_s;
  PtStyle style;
  char *text;
} Line;

struct PtJournal {
  GQueue lines;
  GList *bottom; /* the lowest line in view; NULL to follow the end */
  const GList *found;
  int page; /* how many lines were last in view */
};

PtJournal *
pt_journal_new (void)
{
  return g_new0 (PtJournal, 1);
}

static void
drop (PtJournal *journal, GList *link)
{
  Line *line = link->data;

  if (journal->bottom == link)
    journal->bottom = link->next;
  if (journal->found == link)
    journal->found = NULL;
  g_queue_delete_link (&journal->lines, link);
  g_free (line->text);
  g_free (line);
}

void
pt_journal_free (PtJournal *journal)
{
  while (journal->lines.head)
    drop (journal, journal->lines.head);
  g_free (journal);
}

void
pt_journal_add (PtJournal *journal, double time_s, PtStyle style, const char *text)
{
  g_autofree char *start = g_utf8_strlen (text, -1) > MOST_CHARACTERS
                               ? g_utf8_substring (text, 0, MOST_CHARACTERS)
                               : NULL;
  Line *line = g_new (Line, 1);

  *line = (Line){ time_s, style,
                  g_strconcat (pt_known (time_s) ? pt_words_clock (time_s).text : "",
                               pt_known (time_s) ? " " : "", start ? start : text, start ? "…" : "",
                               NULL) };
  g_queue_push_tail (&journal->lines, line);
  if (journal->lines.length > PT_JOURNAL_LINES)
    drop (journal, journal->lines.head);
}

void
pt_journal_rewind (PtJournal *journal, double time_s)
{
  while (journal->lines.tail && ((Line *) journal->lines.tail->data)->time_s >= time_s)
    drop (journal, journal->lines.tail);
}

static const char *
text_of (const GList *link)
{
  return ((const Line *) link->data)->text;
}

/* @link, or the nearest from it in @direction that passes the filter. */
static GList *
admitted (GList *link, const PtView *view, int direction)
{
  while (link && !pt_filter_matches (view->filter, text_of (link)))
    link = direction > 0 ? link->next : link->prev;
  return link;
}

static GList *
step (const GList *link, const PtView *view, int direction)
{
  return admitted (direction > 0 ? link->next : link->prev, view, direction);
}

static GList *
lowest (const PtJournal *journal, const PtView *view)
{
  GList *link = admitted (journal->bottom ? journal->bottom : journal->lines.tail, view, -1);

  return link ? link : admitted (journal->lines.head, view, 1);
}

void
pt_journal_scroll (PtJournal *journal, const PtView *view, int lines)
{
  GList *link = lowest (journal, view);

  /* Wrapped lines make a page hold fewer of them. */
  if (ABS (lines) > journal->page && ABS (lines) < PT_JOURNAL_LINES)
    lines = lines > 0 ? MAX (journal->page, 1) : -MAX (journal->page, 1);
  for (GList *next; link && lines != 0 && (next = step (link, view, lines)); link = next)
    lines += lines > 0 ? -1 : 1;
  journal->bottom = link && step (link, view, 1) ? link : NULL;
  journal->found = NULL;
}

gboolean
pt_journal_search (PtJournal *journal, const PtView *view, const char *text, int skip,
                   int direction)
{
  GList *link = journal->found ? (GList *) journal->found : lowest (journal, view);

  for (guint i = 0; link && i <= journal->lines.length; i++) {
    if ((int) i >= skip && strcasestr (text_of (link), text) &&
        pt_filter_matches (view->filter, text_of (link))) {
      journal->found = journal->bottom = link;
      return TRUE;
    }
    link = direction > 0 ? link->next : link->prev;
    link = link ? link : direction > 0 ? journal->lines.head : journal->lines.tail;
  }
  return FALSE;
}

gboolean
pt_journal_draw (PtJournal *journal, const PtView *view, PtCanvas *canvas, PtRect area)
{
  GList *top = lowest (journal, view), *last = top;
  int height = top ? pt_text_height (text_of (top), area.width) : 0;

  for (GList *above; top && height < area.height && (above = step (top, view, -1)); top = above)
    height += pt_text_height (text_of (above), area.width);
  journal->page = 0;
  for (int y = top == last ? 0 : MIN (0, area.height - height); top && y < area.height;
       top = step (top, view, 1)) {
    PtStyle style = top == journal->found ? PT_STYLE_SELECTED : ((Line *) top->data)->style;

    journal->page += y >= 0;
    for (const char *text = text_of (top); text; y++) {
      PtPen pen = pt_pen_in (canvas, area, y);

      text = pt_pen_words (&pen, style, text);
    }
    /* Scrolling up ends where the first line reaches the top. */
    if (journal->bottom && height < area.height && y <= area.height)
      journal->bottom = top->next ? top : NULL;
  }
  return last != NULL;
}
