#include "export/graph_label.h"

#include "model/format.h"

#include <string.h>

#define GREY "<FONT COLOR=\"#606060\" POINT-SIZE=\"10\">"
#define BAR_WIDTH 70
#define NAME_COLUMNS 44
#define SENTENCE_COLUMNS 110
#define MAX_TEXT_CHARS 600
#define MAX_FINDINGS 8

/* Appends outside text as text, in lines of about @columns. Graphviz expands backslashes here too,
 * and refuses a tag that holds nothing. */
static void
append_text (GString *dot, const char *text, int columns)
{
  int column = 0;

  for (int count = 0; text && *text && count < MAX_TEXT_CHARS; count++) {
    const char *next = g_utf8_next_char (text);

    if (++column > columns || (*text == ' ' && column > columns - 15 && columns > NAME_COLUMNS)) {
      g_string_append (dot, "<BR/>");
      column = 0;
    }
    if (*text == '\\')
      g_string_append (dot, "\\\\");
    else if (strchr ("<>&\"]", *text))
      g_string_append_printf (dot, "&#%d;", *text);
    else
      g_string_append_len (dot, text, next - text);
    text = next;
  }
  if (text && *text)
    g_string_append (dot, "...");
  else if (dot->str[dot->len - 1] == '>')
    g_string_append (dot, "&#160;");
}

/* Appends @lead, the value and @unit, if the value is known. */
static void
append_value (GString *dot, const char *lead, PtUnit unit, double value, const char *suffix)
{
  if (pt_known (value))
    g_string_append_printf (dot, "%s%s%s", lead, pt_format (unit, value).text, suffix);
}

void
pt_graph_label_name (GString *dot, const char *name, const char *detail)
{
  g_string_append (dot, "<B>");
  append_text (dot, name, NAME_COLUMNS);
  g_string_append (dot, "</B><BR/>" GREY);
  append_text (dot, detail, NAME_COLUMNS);
  g_string_append (dot, "</FONT>");
}

static void
append_sentence (GString *dot, const char *colour, const char *text)
{
  g_string_append_printf (dot, "<TR><TD ALIGN=\"LEFT\" BALIGN=\"LEFT\"><FONT COLOR=\"%s\">",
                          colour);
  append_text (dot, text, SENTENCE_COLUMNS);
  g_string_append (dot, "</FONT></TD></TR>");
}

void
pt_graph_label_title (GString *dot, const PtSnapshot *snapshot)
{
  g_autoptr (GString) line = g_string_new (NULL);

  g_string_append (dot, "<TABLE BORDER=\"0\" CELLSPACING=\"0\">");
  PT_EACH (PtProcess, process, snapshot->processes) {
    g_string_assign (line, process->name ? process->name : "");
    if (process->pid > 0)
      g_string_append_printf (line, " (%d)", process->pid);
    if (process->state)
      g_string_append_printf (line, ", %s", process->state);
    append_value (line, ", CPU ", PT_UNIT_PERCENT, process->v[PT_PROCESS_CPU_PCT], "%");
    append_value (line, ", at ", PT_UNIT_S, snapshot->time_s, " s");
    append_sentence (dot, "black", line->str);
  }
  for (guint i = 0; i < MIN (snapshot->findings->len, MAX_FINDINGS); i++) {
    const PtFinding *finding = &g_array_index (snapshot->findings, PtFinding, i);

    append_sentence (dot, "#b00020", finding->text);
    if (finding->cure)
      append_sentence (dot, "#606060", finding->cure);
  }
  g_string_append (dot, "<TR><TD></TD></TR></TABLE>");
}

static void
append_bar (GString *dot, double fill_pct)
{
  int filled = (int) lround (CLAMP (fill_pct, 0, 100) * BAR_WIDTH / 100);
  const struct {
    int width;
    const char *colour;
  } parts[] = { { filled, "#4a86c5" }, { BAR_WIDTH - filled, "#e4e4e4" } };

  g_string_append_printf (dot,
                          "<TR><TD><TABLE BORDER=\"0\" CELLSPACING=\"0\" CELLPADDING=\"0\""
                          " FIXEDSIZE=\"TRUE\" WIDTH=\"%d\" HEIGHT=\"7\"><TR>",
                          BAR_WIDTH);
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++) {
    if (parts[i].width > 0)
      g_string_append_printf (dot, "<TD WIDTH=\"%d\" HEIGHT=\"7\" BGCOLOR=\"%s\"></TD>",
                              parts[i].width, parts[i].colour);
  }
  g_string_append (dot, "</TR></TABLE></TD></TR>");
}

static void
append_level (GString *dot, const PtBlock *block)
{
  const double *v = block->v;

  if (pt_known (v[PT_BLOCK_QUEUE_FILL_PCT]))
    append_bar (dot, v[PT_BLOCK_QUEUE_FILL_PCT]);
  if (!pt_known (v[PT_BLOCK_QUEUE_BUFFERS]))
    return;
  append_value (dot, "<TR><TD>holds ", PT_UNIT_COUNT, v[PT_BLOCK_QUEUE_BUFFERS], "");
  append_value (dot, " (", PT_UNIT_COUNT, v[PT_BLOCK_QUEUE_FILL_PCT], "% full)");
  g_string_append (dot, "</TD></TR>");
}

void
pt_graph_label_block (GString *dot, const PtBlock *block)
{
  static const struct {
    PtBlockMetric metric;
    double least; /* smaller values are left out */
    const char *name;
    const char *suffix;
  } rows[] = {
    { PT_BLOCK_CPU_PCT, 0, "CPU ", "%" },
    { PT_BLOCK_WAIT_PCT, 1, "waits ", "%" },
    { PT_BLOCK_LATENCY_P50, 0.1, "latency ", " ms" },
    { PT_BLOCK_END_TO_END_P50, 0, "from source ", " ms" },
    { PT_BLOCK_DROPPED_PER_S, 0.01, "drops ", "/s" },
  };

  g_string_append (dot, "<TABLE BORDER=\"0\" CELLSPACING=\"0\" CELLPADDING=\"1\"><TR><TD>");
  pt_graph_label_name (dot, block->name, block->type);
  g_string_append (dot, "</TD></TR>");
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    PtBlockMetric metric = rows[i].metric;
    gboolean on_the_way = metric == PT_BLOCK_END_TO_END_P50 && !(block->roles & PT_ROLE_SINK);

    if (!(block->v[metric] >= rows[i].least) || on_the_way)
      continue;
    g_string_append_printf (dot, "<TR><TD>%s%s%s%s%s</TD></TR>", rows[i].name,
                            block->estimated & PT_METRIC_BIT (metric) ? "~" : "",
                            pt_format (pt_block_metrics[metric].unit, block->v[metric]).text,
                            rows[i].suffix,
                            block->stale & PT_METRIC_BIT (metric) ? " (stale)" : "");
  }
  append_level (dot, block);
  if (block->pending || (block->state && !g_str_equal (block->state, "PLAYING"))) {
    g_autofree char *state =
        g_strconcat (block->state ? block->state : "", block->pending ? ", going to " : NULL,
                     block->pending, NULL);

    g_string_append (dot, "<TR><TD><I>");
    append_text (dot, state, NAME_COLUMNS);
    g_string_append (dot, "</I></TD></TR>");
  }
  g_string_append (dot, "</TABLE>");
}

/* The value of the field @name in the text of @caps, or NULL. */
static char *
caps_field (const char *caps, const char *name)
{
  g_autofree char *key = g_strconcat (", ", name, "=", NULL);
  const char *value = strstr (caps, key);

  if (!value)
    return NULL;
  value += strlen (key);
  if (*value == '(' && strchr (value, ')'))
    value = strchr (value, ')') + 1;
  return g_strndup (value, strcspn (value, ",;"));
}

static void
append_caps (GString *dot, const char *caps)
{
  static const struct {
    const char *name, *before, *after;
  } fields[] = {
    { "format", " ", "" },  { "encoding-name", " ", "" }, { "stream-format", " ", "" },
    { "width", " ", "" },   { "height", "x", "" },        { "framerate", " @", "" },
    { "rate", " ", " Hz" }, { "channels", " ", " ch" },
  };
  g_autofree char *media_type = g_strndup (caps, strcspn (caps, ",;"));
  g_autoptr (GString) brief = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++) {
    g_autofree char *value = caps_field (caps, fields[i].name);

    if (value)
      g_string_append_printf (brief, "%s%s%s", fields[i].before, value, fields[i].after);
  }
  g_string_append (dot, GREY);
  append_text (dot, media_type, NAME_COLUMNS);
  if (brief->len > 0) {
    g_string_append (dot, "<BR/>");
    append_text (dot, brief->str + (brief->str[0] == ' '), NAME_COLUMNS);
  }
  g_string_append (dot, "</FONT><BR/>");
}

void
pt_graph_label_link (GString *dot, const PtLink *link, gboolean with_caps, gboolean with_pads)
{
  if (with_pads && link->from_pad && link->to_pad) {
    g_autofree char *pads = g_strconcat (link->from_pad, " to ", link->to_pad, NULL);

    g_string_append (dot, GREY);
    append_text (dot, pads, NAME_COLUMNS);
    g_string_append (dot, "</FONT><BR/>");
  }
  if (with_caps && link->caps)
    append_caps (dot, link->caps);
  g_string_append (dot, "&#160;");
  append_value (dot, "", PT_UNIT_PER_S, link->v[PT_LINK_PER_S], "/s&#160;");
  if (link->v[PT_LINK_BYTES_PER_S] > 0)
    append_value (dot, "<BR/>", PT_UNIT_BYTES_PER_S, link->v[PT_LINK_BYTES_PER_S], "bit/s");
  append_value (dot, "<BR/>", PT_UNIT_COUNT, link->v[PT_LINK_FILL_PCT], "% full");
}
