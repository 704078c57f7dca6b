/* The Log pane: the latest lines of the command's output, of events and of pipetop's own news. */
#pragma once

#include "ui/view.h"

#define PT_JOURNAL_LINES 2000

typedef struct PtJournal PtJournal;

PtJournal *pt_journal_new (void);
void pt_journal_free (PtJournal *journal);

/* @text is printable. @time_s is unknown for the command's output. */
void pt_journal_add (PtJournal *journal, double time_s, PtStyle style, const char *text);
/* Drops the latest lines, back to the first at or after @time_s. */
void pt_journal_rewind (PtJournal *journal, double time_s);

/* Moves by lines that pass the filter. At the end, it follows new ones. */
void pt_journal_scroll (PtJournal *journal, const PtView *view, int lines);
/* Shows and marks the nearest line that holds @text, @skip lines away or more in @direction. */
gboolean pt_journal_search (PtJournal *journal, const PtView *view, const char *text, int skip,
                            int direction);

/* Returns whether there was a line to draw. */
gboolean pt_journal_draw (PtJournal *journal, const PtView *view, PtCanvas *canvas, PtRect area);
