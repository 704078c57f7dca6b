#include "ui/detail.h"

#include "model/format.h"
#include "ui/cells.h"
#include "ui/plots.h"

#define FIGURE_WIDTH 17
#define FIGURE_GAP 3
#define LABEL_WIDTH 12
#define PROPERTY_WIDTH 24

char *
pt_detail_title (PtUi *ui)
{
  const PtRow *row = pt_ui_current_row (ui);

  if (!row)
    return g_strdup ("Gone");

  GString *title = g_string_new (row->name);

  if (row->thread)
    g_string_append_printf (title, " (%d)", row->thread->tid);
  if (row->type)
    g_string_append_printf (title, "  %s", row->type);
  if (row->kind == PT_ROW_BLOCK && row->block->state)
    g_string_append_printf (title, "  %s", row->block->state);
  if (row->kind == PT_ROW_BLOCK && row->block->pending)
    g_string_append_printf (title, " → %s", row->block->pending);
  for (int role = 0; row->kind == PT_ROW_BLOCK && role < PT_N_ROLES; role++) {
    if ((row->block->roles & 1U << role) && g_strcmp0 (row->type, pt_role_names[role]) != 0)
      g_string_append_printf (title, "  %s", pt_role_names[role]);
  }
  return g_string_free (title, FALSE);
}

/* Every known value, as many to a line as fit. */
static void
write_figures (PtSheet *sheet, const PtRow *row, PtSubject of)
{
  PtPen line = { 0 };

  for (int metric = 0; metric < pt_subjects[of].count; metric++) {
    if (!pt_known (pt_row_value (row, of, metric)))
      continue;
    if (line.end - line.x < FIGURE_WIDTH)
      line = pt_sheet_line (sheet);

    PtPen pen = pt_pen_take (&line, FIGURE_WIDTH);

    pt_pen_printf (&pen, PT_STYLE_DIM, "%s ", pt_subjects[of].metrics[metric].title);
    pt_cell_figure (&pen, PT_STYLE_PLAIN, row, of, metric);
    line.x += FIGURE_GAP;
  }
}

static void
write_link (PtSheet *sheet, const PtSnapshot *snapshot, const PtLink *link, gboolean incoming)
{
  const PtBlock *peer = pt_snapshot_find_block (snapshot, incoming ? link->from : link->to);
  const char *pad = incoming ? link->to_pad : link->from_pad;
  const char *peer_pad = incoming ? link->from_pad : link->to_pad;
  g_autoptr (GString) text = g_string_new (incoming ? "← " : "→ ");

  g_string_append_printf (text, "%s%s%s", peer ? peer->name : "?", peer_pad ? ":" : "",
                          peer_pad ? peer_pad : "");
  for (int metric = 0; metric < PT_N_LINK_METRICS; metric++) {
    if (pt_known (link->v[metric]))
      g_string_append_printf (text, "   %s %s%s", pt_link_metrics[metric].title,
                              metric == PT_LINK_DELAY_MS ? "~" : "",
                              pt_format (pt_link_metrics[metric].unit, link->v[metric]).text);
  }
  pt_sheet_entry (sheet, pad ? pad : "", LABEL_WIDTH, PT_STYLE_PLAIN, text->str);
  if (link->caps) {
    /* The types of the fields only make them harder to read. */
    static GRegex *types;

    types = types ? types : g_regex_new ("(?<==)\\(\\w+\\)", 0, 0, NULL);

    g_autofree char *caps = g_regex_replace_literal (types, link->caps, -1, 0, "", 0, NULL);

    pt_sheet_entry (sheet, "", LABEL_WIDTH, PT_STYLE_DIM, caps ? caps : link->caps);
  }
}

static void
write_links (PtSheet *sheet, const PtSnapshot *snapshot, const PtBlock *block)
{
  int count = 0;

  for (int incoming = TRUE; incoming >= FALSE; incoming--) {
    PT_EACH (PtLink, link, snapshot->links) {
      if ((incoming ? link->to : link->from) != block->id)
        continue;
      if (count++ == 0)
        pt_sheet_title (sheet, "Pads");
      write_link (sheet, snapshot, link, incoming);
    }
  }
}

static void
write_inputs (PtSheet *sheet, const PtBlock *block)
{
  PT_EACH (PtInput, input, block->inputs) {
    g_autofree char *title =
        g_strdup_printf ("Input %s%s%s", input->pad ? input->pad : "",
                         input->flags ? ", last buffer " : "", input->flags ? input->flags : "");

    pt_sheet_title (sheet, title);
    write_figures (sheet, &(PtRow){ .v[PT_OF_INPUT] = input->v, .estimated = input->estimated },
                   PT_OF_INPUT);
  }
}

static gboolean
runs (const PtThread *thread, const PtBlock *block)
{
  PT_EACH (int, tid, block->tids) {
    if (*tid == thread->tid)
      return TRUE;
  }
  return thread->block == block->id;
}

static void
write_threads (PtSheet *sheet, const PtSnapshot *snapshot, const PtBlock *block)
{
  int count = 0;

  PT_EACH (PtThread, thread, snapshot->threads) {
    if (!runs (thread, block))
      continue;
    if (count++ == 0)
      pt_sheet_title (sheet, "Threads");

    PtPen pen = pt_sheet_line (sheet);

    pt_pen_printf (&pen, PT_STYLE_ACCENT, "%-*d", LABEL_WIDTH, thread->tid);

    PtPen name = pt_pen_take (&pen, 17);

    pt_pen_name (&name, PT_STYLE_PLAIN, thread->name);
    pt_pen_printf (&pen, PT_STYLE_PLAIN, "%-10s CPU%% %5s   RUNQ%% %5s",
                   pt_thread_role_names[thread->role],
                   pt_format (PT_UNIT_PERCENT, thread->v[PT_THREAD_CPU_PCT]).text,
                   pt_format (PT_UNIT_PERCENT, thread->v[PT_THREAD_RUNQUEUE_PCT]).text);
  }
}

static void
write_block (PtSheet *sheet, const PtSnapshot *snapshot, const PtBlock *block)
{
  write_links (sheet, snapshot, block);
  if (block->properties && block->properties->len > 0)
    pt_sheet_title (sheet, "Properties that differ from their defaults");
  PT_EACH (PtProperty, property, block->properties)
    pt_sheet_entry (sheet, property->name, PROPERTY_WIDTH, PT_STYLE_PLAIN,
                    property->value ? property->value : "");
  write_threads (sheet, snapshot, block);
  write_inputs (sheet, block);
  /* Last, because their height changes from one interval to the next. */
  pt_plots_write_histogram (sheet, "Latency in this interval", block->latency);
  pt_plots_write_histogram (sheet, "From the source to here", block->end_to_end);
}

static void
write_thread (PtSheet *sheet, const PtRows *rows, const PtThread *thread)
{
  const PtBlock *inside = pt_snapshot_find_block (rows->snapshot, thread->inside);
  g_autoptr (GString) names = g_string_new (NULL);

  PT_EACH (PtRow, row, rows->blocks) {
    if (row->kind == PT_ROW_BLOCK && runs (thread, row->block))
      g_string_append_printf (names, names->len ? ", %s" : "%s", row->name);
  }
  sheet->count++;
  if (names->len > 0)
    pt_sheet_entry (sheet, thread->role == PT_THREAD_WORKER ? "Works for" : "Runs", LABEL_WIDTH,
                    PT_STYLE_PLAIN, names->str);
  if (inside)
    pt_sheet_entry (sheet, "Is inside", LABEL_WIDTH, PT_STYLE_PLAIN, inside->name);
}

static const char *
explanation (const PtRow *row)
{
  if (row->kind == PT_ROW_UNATTRIBUTED)
    return "CPU that belongs to no block: the application's own threads, and workers whose owner "
           "is not known. With the blocks, it adds up to the process. Threads shows where it goes.";
  if (row->is_folded)
    return "The figures are those of all that the bin holds.";
  return row->device ? row->device->note : NULL;
}

void
pt_detail_write (PtUi *ui, PtSheet *sheet)
{
  const PtSnapshot *snapshot = ui->rows->snapshot;
  const PtRow *row = pt_ui_current_row (ui);

  if (!row) {
    pt_sheet_entry (sheet, "", 0, PT_STYLE_DIM, "This row no longer exists.");
    return;
  }

  const PtBlock *block = row->kind == PT_ROW_BLOCK ? row->block : NULL;

  if (explanation (row))
    pt_sheet_entry (sheet, "", 0, PT_STYLE_DIM, explanation (row));
  if (block && block->error)
    pt_sheet_entry (sheet, "error", LABEL_WIDTH, PT_STYLE_BAD, block->error);
  pt_plots_write_history (sheet, ui->series, row);
  write_figures (sheet, row, row->thread ? PT_OF_THREAD : row->device ? PT_OF_DEVICE : PT_OF_BLOCK);
  if (row->thread)
    write_thread (sheet, ui->rows, row->thread);
  if (block)
    write_block (sheet, snapshot, block);
}
