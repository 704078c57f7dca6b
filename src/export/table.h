/* Lays out a text table: columns first, then the cells row by row. */
#pragma once

#include "model/metrics.h"

typedef struct PtTable PtTable;

PtTable *pt_table_new (void);
void pt_table_free (PtTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtTable, pt_table_free)

/* Text is set to the left and numbers to the right. */
void pt_table_add_text_column (PtTable *table, const char *title);
void pt_table_add_number_column (PtTable *table, const char *title);

/* @text is printable UTF-8, and is copied. NULL is unknown. */
void pt_table_add_text (PtTable *table, const char *text);
void pt_table_add_integer (PtTable *table, int number);
/* As pt_format() spells it; an estimate starts with ~. */
void pt_table_add_value (PtTable *table, PtUnit unit, double value, gboolean estimated);

guint pt_table_n_rows (const PtTable *table);
/* Appends the heading and the rows, each column as wide as its widest cell. */
void pt_table_print (const PtTable *table, GString *out);
