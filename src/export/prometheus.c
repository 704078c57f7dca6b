/* The writer behind --metrics: a file for node_exporter's textfile collector. */
#include "export/json.h"
#include "export/output.h"
#include "export/writer.h"
#include "model/schema.h"
#include "model/text.h"

#include <string.h>

typedef struct {
  PtWriter writer;
  char *path;
  char *file_label; /* sets what belongs to no process apart from the same in another pipetop's file
                     */
  GString *text;
} Prometheus;

/* Prometheus wants base units, at the end of a name. */
static const struct {
  const char *ours, *theirs;
  double scale;
} units[] = {
  [PT_UNIT_PERCENT] = { "_pct", "_ratio", 1e-2 },
  [PT_UNIT_PER_S] = { "_per_s", "_per_second", 1 },
  [PT_UNIT_BYTES_PER_S] = { "_per_s", "_per_second", 1 },
  [PT_UNIT_COUNT] = { "", "", 1 },
  [PT_UNIT_BYTES] = { "", "", 1 },
  [PT_UNIT_NS] = { "_ns", "_seconds", 1e-9 },
  [PT_UNIT_MS] = { "_ms", "_seconds", 1e-3 },
  [PT_UNIT_S] = { "_s", "_seconds", 1 },
  [PT_UNIT_MHZ] = { "_mhz", "_hertz", 1e6 },
  [PT_UNIT_CELSIUS] = { "_c", "_celsius", 1 },
};

static char *
family_name (const char *row, const PtMetric *metric)
{
  GString *name = g_string_new (NULL);
  const char *ours = units[metric->unit].ours;

  g_string_printf (name, "pipetop_%s_%s", row, pt_metric_path (metric));
  g_strdelimit (name->str, ".", '_');
  if (*ours)
    g_string_erase (name, g_strrstr (name->str, ours) - name->str, (gssize) strlen (ours));
  g_string_append (name, units[metric->unit].theirs);
  if (metric->merge == PT_MERGE_TOTAL)
    g_string_append (name, "_total");
  return g_string_free (name, FALSE);
}

/* Appends a label, unless @value is NULL or empty, which is the same to Prometheus. */
static GString *
label (GString *labels, const char *name, const char *value)
{
  if (!value || !*value)
    return labels;
  g_string_append_printf (labels, "%s%s=\"", labels->len > 0 ? "," : "", name);
  for (; *value; value++) {
    if (*value == '"' || *value == '\\')
      g_string_append_c (labels, '\\');
    g_string_append_c (labels, *value);
  }
  return g_string_append_c (labels, '"');
}

static GString *
process_labels (const PtSnapshot *snapshot, int pid)
{
  const PtProcess *process = pt_snapshot_find_process (snapshot, pid);
  char number[16];

  g_snprintf (number, sizeof number, "%d", pid);
  return label (label (g_string_new (NULL), "process", process ? process->name : NULL), "pid",
                pid ? number : NULL);
}

/* The rows of one kind. No two have the same labels, since one duplicate spoils a whole scrape. */
typedef struct {
  const PtSchema *schema;
  GPtrArray *labels;
  GArray *values;     /* the schema's, for each row in turn */
  GHashTable *places; /* from labels to their index, plus one */
} Rows;

static Rows
rows_new (const PtSchema *schema)
{
  return (Rows){ schema, g_ptr_array_new_with_free_func (g_free),
                 g_array_new (FALSE, FALSE, sizeof (double)),
                 g_hash_table_new (g_str_hash, g_str_equal) };
}

/* Takes @labels. If a row has them already, it returns that row's values and adds nothing. */
static double *
rows_add (Rows *rows, GString *labels, const double *values, PtMetricSet stale)
{
  guint width = rows->schema->n_metrics,
        place = GPOINTER_TO_UINT (g_hash_table_lookup (rows->places, labels->str));

  if (place) {
    g_string_free (labels, TRUE);
    return &g_array_index (rows->values, double, (place - 1) * width);
  }
  g_hash_table_insert (rows->places, labels->str, GUINT_TO_POINTER (rows->labels->len + 1));
  g_ptr_array_add (rows->labels, g_string_free (labels, FALSE));
  for (guint i = 0; i < width; i++)
    g_array_append_vals (rows->values,
                         &(double){ stale & PT_METRIC_BIT (i) ? PT_UNKNOWN : values[i] }, 1);
  return NULL;
}

static void
append_heading (GString *out, const char *name, const char *type, const char *help)
{
  g_string_append_printf (out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void
append_sample (GString *out, const char *name, const char *labels, double value)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (out, name);
  g_string_append_c (out, '{');
  g_string_append (out, labels);
  g_string_append (out, "} ");
  g_string_append (out, g_ascii_formatd (number, sizeof number, "%.15g", value));
  g_string_append_c (out, '\n');
}

/* Appends a family for each metric that any row knows, and frees @rows. */
static void
rows_finish (Rows *rows, const char *row_name, GString *out)
{
  for (guint m = 0; m < rows->schema->n_metrics; m++) {
    const PtMetric *metric = &rows->schema->metrics[m];
    g_autofree char *name = NULL;

    for (guint i = 0; i < rows->labels->len; i++) {
      double value = g_array_index (rows->values, double, i * rows->schema->n_metrics + m);

      if (!isfinite (value))
        continue;
      if (!name) {
        g_autofree char *help =
            g_strconcat (metric->help, metric->unit == PT_UNIT_PERCENT ? " (1 is 100%)" : "", NULL);

        name = family_name (row_name, metric);
        append_heading (out, name, metric->merge == PT_MERGE_TOTAL ? "counter" : "gauge", help);
      }
      append_sample (out, name, rows->labels->pdata[i],
                     pt_json_round (metric->unit, value) * units[metric->unit].scale);
    }
  }
  g_hash_table_unref (rows->places);
  g_ptr_array_unref (rows->labels);
  g_array_unref (rows->values);
}

static void
append_processes (GString *out, const PtSnapshot *snapshot)
{
  Rows processes = rows_new (&pt_process_schema), threads = rows_new (&pt_thread_schema);

  PT_EACH (PtProcess, process, snapshot->processes)
    rows_add (&processes, process_labels (snapshot, process->pid), process->v, 0);

  /* Threads of one name are added up: a series for each thread id would swamp the server. */
  PT_EACH (PtThread, thread, snapshot->threads) {
    double *sums =
        rows_add (&threads, label (process_labels (snapshot, thread->pid), "thread", thread->name),
                  thread->v, PT_METRIC_BIT (PT_THREAD_INSIDE_S));

    for (guint i = 0; sums && i < PT_N_THREAD_METRICS; i++) {
      if (i != PT_THREAD_INSIDE_S)
        sums[i] = pt_sum_known (sums[i], thread->v[i]);
    }
  }
  rows_finish (&processes, "process", out);
  rows_finish (&threads, "thread", out);
}

/* Returns each block's labels, in the snapshot's order. */
static GPtrArray *
append_blocks (GString *out, const PtSnapshot *snapshot)
{
  Rows blocks = rows_new (&pt_block_schema), inputs = rows_new (&pt_input_schema);
  GPtrArray *all_labels = g_ptr_array_new_with_free_func (g_free);

  PT_EACH (PtBlock, block, snapshot->blocks) {
    g_autofree char *bins = pt_block_bins (snapshot, block);
    GString *labels = process_labels (snapshot, block->pid);

    label (label (label (labels, "block", block->name), "type", block->type), "bin", bins);
    if (g_hash_table_contains (blocks.places, labels->str))
      g_string_append_printf (labels, "%sid=\"%u\"", labels->len > 0 ? "," : "", block->id);
    g_ptr_array_add (all_labels, g_strdup (labels->str));
    PT_EACH (PtInput, input, block->inputs)
      rows_add (&inputs, label (g_string_new (labels->str), "pad", input->pad), input->v, 0);
    rows_add (&blocks, labels, block->v, block->stale);
  }
  rows_finish (&blocks, "block", out);
  rows_finish (&inputs, "input", out);
  return all_labels;
}

static GString *
labels_of (const PtSnapshot *snapshot, const GPtrArray *block_labels, const PtBlock *block)
{
  return g_string_new (block_labels->pdata[pt_snapshot_block_place (snapshot, block)]);
}

static void
append_links (GString *out, const PtSnapshot *snapshot, const GPtrArray *block_labels)
{
  Rows links = rows_new (&pt_link_schema);

  PT_EACH (PtLink, link, snapshot->links) {
    const PtBlock *from = pt_snapshot_find_block (snapshot, link->from),
                  *to = pt_snapshot_find_block (snapshot, link->to);

    if (from && to) {
      GString *labels = label (labels_of (snapshot, block_labels, from), "pad", link->from_pad);

      rows_add (&links, label (label (labels, "to", to->name), "to_pad", link->to_pad), link->v, 0);
    }
  }
  rows_finish (&links, "link", out);
}

static void
append_findings (Prometheus *self, const PtSnapshot *snapshot, const GPtrArray *block_labels)
{
  g_autoptr (GHashTable) written = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  guint counts[PT_N_FINDING_KINDS] = { 0 };

  PT_EACH (PtFinding, finding, snapshot->findings) {
    const PtBlock *block = pt_snapshot_find_block (snapshot, finding->block);

    counts[finding->kind]++;
    if (!block)
      continue;

    char *labels = g_string_free (label (labels_of (snapshot, block_labels, block), "kind",
                                         pt_finding_kind_names[finding->kind]),
                                  FALSE);

    if (g_hash_table_size (written) == 0)
      append_heading (self->text, "pipetop_block_finding", "gauge",
                      "1 while a finding of this kind names the block");
    if (g_hash_table_add (written, labels))
      append_sample (self->text, "pipetop_block_finding", labels, 1);
  }
  append_heading (self->text, "pipetop_findings", "gauge",
                  "How many findings of this kind hold now");
  for (guint kind = 0; kind < PT_N_FINDING_KINDS; kind++) {
    g_autoptr (GString) labels =
        label (g_string_new (self->file_label), "kind", pt_finding_kind_names[kind]);

    append_sample (self->text, "pipetop_findings", labels->str, counts[kind]);
  }
}

static void
append_machine (Prometheus *self, const PtSnapshot *snapshot)
{
  Rows devices = rows_new (&pt_device_schema);

  PT_EACH (PtDevice, device, snapshot->devices) {
    GString *labels =
        device->pid ? process_labels (snapshot, device->pid) : g_string_new (self->file_label);

    rows_add (
        &devices,
        label (label (labels, "kind", pt_device_kind_names[device->kind]), "device", device->name),
        device->v, device->stale);
  }
  rows_finish (&devices, "device", self->text);
  if (pt_known (snapshot->unix_time_s)) {
    append_heading (self->text, "pipetop_snapshot_timestamp_seconds", "gauge",
                    "When these figures were taken; it stands still once pipetop has ended");
    append_sample (self->text, "pipetop_snapshot_timestamp_seconds", self->file_label,
                   pt_json_round (PT_UNIT_S, snapshot->unix_time_s));
  }
}

static gboolean
write_metrics (PtWriter *writer, const PtSnapshot *snapshot, GError **error)
{
  Prometheus *self = (Prometheus *) writer;

  append_processes (g_string_truncate (self->text, 0), snapshot);

  g_autoptr (GPtrArray) block_labels = append_blocks (self->text, snapshot);

  append_links (self->text, snapshot, block_labels);
  append_findings (self, snapshot, block_labels);
  append_machine (self, snapshot);
  return pt_output_replace (self->path, self->text->str, self->text->len, error);
}

static gboolean
close_metrics (PtWriter *writer, GError **error)
{
  Prometheus *self = (Prometheus *) writer;

  g_string_free (self->text, TRUE);
  g_free (self->file_label);

  g_free (self->path);
  g_free (self);
  return TRUE;
}

PtWriter *
pt_prometheus_writer_new (const char *path, GError **error)
{
  g_autofree char *name = pt_text_make_printable (path), *base = g_path_get_basename (name);

  if (!pt_output_check_replaceable (path, error))
    return NULL;

  Prometheus *self = g_new (Prometheus, 1);

  *self = (Prometheus){ { write_metrics, close_metrics },
                        g_strdup (path),
                        g_string_free (label (g_string_new (NULL), "file", base), FALSE),
                        g_string_new (NULL) };
  return &self->writer;
}
