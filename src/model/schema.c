#include "model/schema.h"

#define FIELD(Row, member, kind)                                                                   \
  {                                                                                                \
    .name = #member, .type = PT_FIELD_##kind, .offset = offsetof (Row, member)                     \
  }
#define SPELLED(Row, member, kind, spellings)                                                      \
  {                                                                                                \
#member, PT_FIELD_##kind, offsetof(Row, member), spellings, G_N_ELEMENTS(spellings)            \
  }

static const PtField process_fields[] = {
  FIELD (PtProcess, pid, PID),
  FIELD (PtProcess, name, NAME),
  SPELLED (PtProcess, kind, CHOICE, pt_process_kind_names),
  FIELD (PtProcess, traced, BOOLEAN),
  FIELD (PtProcess, state, TEXT),
  FIELD (PtProcess, note, TEXT),
};

static const PtField thread_fields[] = {
  FIELD (PtThread, tid, PID),     FIELD (PtThread, pid, PID),
  FIELD (PtThread, name, NAME),   SPELLED (PtThread, role, CHOICE, pt_thread_role_names),
  FIELD (PtThread, block, BLOCK), FIELD (PtThread, inside, BLOCK),
};

static const PtField block_fields[] = {
  FIELD (PtBlock, id, BLOCK),      FIELD (PtBlock, pid, PID),
  FIELD (PtBlock, name, NAME),     FIELD (PtBlock, type, TEXT),
  FIELD (PtBlock, parent, BLOCK),  SPELLED (PtBlock, roles, FLAGS, pt_role_names),
  FIELD (PtBlock, state, TEXT),    FIELD (PtBlock, pending, TEXT),
  FIELD (PtBlock, error, TEXT),    FIELD (PtBlock, estimated, METRICS),
  FIELD (PtBlock, stale, METRICS),
};

static const PtField input_fields[] = {
  FIELD (PtInput, pad, NAME),
  FIELD (PtInput, flags, TEXT),
  FIELD (PtInput, estimated, METRICS),
};

static const PtField link_fields[] = {
  FIELD (PtLink, from, BLOCK),  FIELD (PtLink, to, BLOCK),     FIELD (PtLink, from_pad, TEXT),
  FIELD (PtLink, to_pad, TEXT), FIELD (PtLink, message, MARK),
};

static const PtField finding_fields[] = {
  SPELLED (PtFinding, kind, CHOICE, pt_finding_kind_names),
  FIELD (PtFinding, block, BLOCK),
  FIELD (PtFinding, text, NAME),
  FIELD (PtFinding, cure, TEXT),
};

static const PtField event_fields[] = {
  FIELD (PtEvent, block, BLOCK),
  FIELD (PtEvent, text, NAME),
};

static const PtField device_fields[] = {
  SPELLED (PtDevice, kind, CHOICE, pt_device_kind_names),
  FIELD (PtDevice, name, NAME),
  FIELD (PtDevice, pid, PID),
  FIELD (PtDevice, note, TEXT),
  FIELD (PtDevice, stale, METRICS),
};

#define ROWS(key, Row, list)                                                                       \
  .name = (key), .row_size = sizeof (Row), .fields = (list), .n_fields = G_N_ELEMENTS (list)
#define VALUES(Row, table)                                                                         \
  .metrics = (table), .n_metrics = G_N_ELEMENTS (table), .values_offset = offsetof (Row, v)

const PtSchema pt_process_schema = { ROWS ("processes", PtProcess, process_fields),
                                     VALUES (PtProcess, pt_process_metrics) };
const PtSchema pt_thread_schema = { ROWS ("threads", PtThread, thread_fields),
                                    VALUES (PtThread, pt_thread_metrics) };
const PtSchema pt_block_schema = { ROWS ("blocks", PtBlock, block_fields),
                                   VALUES (PtBlock, pt_block_metrics) };
const PtSchema pt_input_schema = { ROWS ("inputs", PtInput, input_fields),
                                   VALUES (PtInput, pt_input_metrics) };
const PtSchema pt_link_schema = { ROWS ("links", PtLink, link_fields),
                                  VALUES (PtLink, pt_link_metrics) };
const PtSchema pt_finding_schema = { ROWS ("findings", PtFinding, finding_fields) };
const PtSchema pt_event_schema = { ROWS ("events", PtEvent, event_fields) };
const PtSchema pt_device_schema = { ROWS ("devices", PtDevice, device_fields),
                                    VALUES (PtDevice, pt_device_metrics) };

const char *
pt_metric_path (const PtMetric *metric)
{
  if (!metric->group)
    return metric->name;

  g_autofree char *path = g_strconcat (metric->group, ".", metric->name, NULL);

  return g_intern_string (path);
}

guint
pt_link_hash (gconstpointer link)
{
  const PtLink *self = link;

  return (self->from * 65599 + self->to) * 31 + (self->to_pad ? g_str_hash (self->to_pad) : 0) * 7 +
         (self->from_pad ? g_str_hash (self->from_pad) : 0);
}

gboolean
pt_link_equal (gconstpointer a, gconstpointer b)
{
  const PtLink *one = a, *other = b;

  return one->from == other->from && one->to == other->to && one->message == other->message &&
         g_strcmp0 (one->from_pad, other->from_pad) == 0 &&
         g_strcmp0 (one->to_pad, other->to_pad) == 0;
}

GHashTable *
pt_link_set_new (const PtSnapshot *snapshot)
{
  GHashTable *set = g_hash_table_new (pt_link_hash, pt_link_equal);

  if (snapshot) {
    PT_EACH (PtLink, link, snapshot->links)
      g_hash_table_add (set, link);
  }
  return set;
}

char *
pt_block_bins (const PtSnapshot *snapshot, const PtBlock *block)
{
  GString *path = g_string_new (NULL);

  /* The observed process has the say over parents, so they may form a circle. */
  for (guint depth = 0; depth < 32 && (block = pt_snapshot_find_block (snapshot, block->parent));
       depth++)
    g_string_prepend (depth > 0 ? g_string_prepend_c (path, '/') : path, block->name);
  return g_string_free (path, FALSE);
}
