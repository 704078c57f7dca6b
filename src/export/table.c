#include "export/table.h"

#include "model/format.h"

#include <string.h>

#define GAP 2
/* A longer cell shifts the rest of its own row, and widens no other. */
#define WIDEST 60

typedef struct {
  const char *text;
  guint length;
  guint width; /* on a terminal */
} Cell;

typedef struct {
  gboolean right;
  guint width;
  /* Long tables repeat values, and spelling one costs more than all else. */
  PtUnit last_unit;
  double last_value;
  const char *last_text;
} Column;

struct PtTable {
  GArray *columns;
  GArray *cells; /* the headings first */
  GStringChunk *strings;
};

PtTable *
pt_table_new (void)
{
  PtTable *table = g_new (PtTable, 1);

  table->columns = g_array_new (FALSE, FALSE, sizeof (Column));
  table->cells = g_array_new (FALSE, FALSE, sizeof (Cell));
  table->strings = g_string_chunk_new (4096);
  return table;
}

void
pt_table_free (PtTable *table)
{
  g_array_unref (table->columns);
  g_array_unref (table->cells);
  g_string_chunk_free (table->strings);
  g_free (table);
}

static guint
width_of (const char *text)
{
  guint width = 0;

  for (; *text; text = g_utf8_next_char (text)) {
    gunichar c = (guchar) *text < 0x80 ? 0 : g_utf8_get_char (text);

    width += c == 0 ? 1 : g_unichar_iszerowidth (c) ? 0 : 1 + g_unichar_iswide (c);
  }
  return width;
}

static Column *
next_column (const PtTable *table)
{
  return &g_array_index (table->columns, Column, table->cells->len % table->columns->len);
}

/* @text lives as long as the table. */
static void
add_cell (PtTable *table, const char *text)
{
  Cell cell = { text, strlen (text), width_of (text) };
  Column *column = next_column (table);

  if (cell.width <= WIDEST)
    column->width = MAX (column->width, cell.width);
  g_array_append_val (table->cells, cell);
}

void
pt_table_add_text (PtTable *table, const char *text)
{
  add_cell (table, text ? g_string_chunk_insert (table->strings, text) : "-");
}

static void
add_column (PtTable *table, const char *title, gboolean right)
{
  Column column = { .right = right, .last_value = PT_UNKNOWN };

  g_array_append_val (table->columns, column);
  pt_table_add_text (table, title);
}

void
pt_table_add_text_column (PtTable *table, const char *title)
{
  add_column (table, title, FALSE);
}

void
pt_table_add_number_column (PtTable *table, const char *title)
{
  add_column (table, title, TRUE);
}

void
pt_table_add_integer (PtTable *table, int number)
{
  char text[16];

  g_snprintf (text, sizeof text, "%d", number);
  pt_table_add_text (table, text);
}

void
pt_table_add_value (PtTable *table, PtUnit unit, double value, gboolean estimated)
{
  Column *column = next_column (table);

  if (!isfinite (value)) {
    pt_table_add_text (table, NULL);
    return;
  }
  if (value != column->last_value || unit != column->last_unit) {
    char marked[sizeof (PtFormatted) + 1] = "~";

    g_strlcat (marked, pt_format (unit, value).text, sizeof marked);
    column->last_unit = unit;
    column->last_value = value;
    column->last_text = g_string_chunk_insert (table->strings, marked);
  }
  add_cell (table, estimated ? column->last_text : column->last_text + 1);
}

guint
pt_table_n_rows (const PtTable *table)
{
  return table->cells->len / table->columns->len - 1;
}

void
pt_table_print (const PtTable *table, GString *out)
{
  const Cell *cell = (const Cell *) (gpointer) table->cells->data;

  for (guint row = 0; row <= pt_table_n_rows (table); row++) {
    guint spaces = 0;

    for (guint i = 0; i < table->columns->len; i++, cell++) {
      const Column *column = &g_array_index (table->columns, Column, i);
      guint slack = column->width - MIN (cell->width, column->width);
      gsize at = out->len;

      spaces += column->right ? slack : 0;
      if (cell->length > 0) {
        g_string_set_size (out, at + spaces + cell->length);
        memset (out->str + at, ' ', spaces);
        memcpy (out->str + at + spaces, cell->text, cell->length);
        spaces = 0;
      }
      spaces += GAP + (column->right ? 0 : slack);
    }
    g_string_append_c (out, '\n');
  }
}
