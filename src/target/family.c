#include "target/family.h"

#include "target/proc.h"

#include <stdlib.h>

struct PtFamily {
  GHashTable *seen; /* the pids of the last listing */
  GArray *relatives;
};

/* Returns the pids that the last listing did not have, in rising order. */
static GArray *
list_new_pids (PtFamily *family)
{
  g_autoptr (GDir) proc = g_dir_open ("/proc", 0, NULL);
  GArray *new_pids = g_array_new (FALSE, FALSE, sizeof (int));

  if (!proc)
    return new_pids;

  g_autoptr (GHashTable) before = family->seen;

  family->seen = g_hash_table_new (NULL, NULL);
  for (const char *name; (name = g_dir_read_name (proc));) {
    int pid = (int) strtol (name, NULL, 10);

    if (pid <= 0)
      continue;
    g_hash_table_add (family->seen, GINT_TO_POINTER (pid));
    if (!g_hash_table_contains (before, GINT_TO_POINTER (pid)))
      g_array_append_val (new_pids, pid);
  }
  return new_pids;
}

PtFamily *
pt_family_new (void)
{
  PtFamily *family = g_new0 (PtFamily, 1);

  family->seen = g_hash_table_new (NULL, NULL);
  family->relatives = g_array_new (FALSE, FALSE, sizeof (PtRelative));
  g_array_unref (list_new_pids (family));
  return family;
}

void
pt_family_free (PtFamily *family)
{
  g_hash_table_unref (family->seen);
  g_array_unref (family->relatives);
  g_free (family);
}

static gboolean
is_relative (const PtFamily *family, int pid)
{
  PT_EACH (PtRelative, relative, family->relatives) {
    if (relative->pid == pid)
      return TRUE;
  }
  return FALSE;
}

GArray *
pt_family_update (PtFamily *family, int leader)
{
  g_autoptr (GArray) new_pids = list_new_pids (family);
  PtProcStat stat;

  PT_EACH (int, pid, new_pids) {
    if (*pid != leader && pt_proc_stat (*pid, &stat) &&
        (stat.session == leader || stat.parent == leader || is_relative (family, stat.parent))) {
      PtRelative relative = { .pid = *pid, .start_ns = stat.start_ns };

      g_array_append_val (family->relatives, relative);
    }
  }
  for (guint i = family->relatives->len; i-- > 0;) {
    PtRelative *relative = &g_array_index (family->relatives, PtRelative, i);

    if (pt_proc_stat (relative->pid, &stat) && stat.start_ns == relative->start_ns &&
        !pt_proc_stat_has_ended (&stat)) {
      relative->n_threads = stat.n_threads;
      relative->in_session = stat.session == leader;
    } else {
      g_array_remove_index (family->relatives, i);
    }
  }
  return family->relatives;
}
