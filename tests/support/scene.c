#include "support/scene.h"

#include "model/findings/findings.h"

#include <string.h>

#define PID 100

static const char *
value_of (const char *word, const char *key)
{
  return g_str_has_prefix (word, key) && word[strlen (key)] == '=' ? word + strlen (key) + 1 : NULL;
}

static void
set_metric (const PtMetric *metrics, int count, double *values, const char *word)
{
  for (int i = 0; i < count; i++) {
    g_autofree char *key = metrics[i].group
                               ? g_strconcat (metrics[i].group, ".", metrics[i].name, NULL)
                               : g_strdup (metrics[i].name);

    if (value_of (word, key)) {
      values[i] = g_ascii_strtod (value_of (word, key), NULL);
      return;
    }
  }
  fail_msg ("\"%s\" means nothing in a scene", word);
}

static PtBlock *
block_named (PtSnapshot *snapshot, const char *name)
{
  PtBlockId bin = PT_NO_BLOCK;

  PT_EACH (PtBlock, block, snapshot->blocks) {
    if (g_str_equal (block->name, name))
      return block;
    if (block->roles & PT_ROLE_BIN)
      bin = block->id;
  }

  PtBlock *block = pt_snapshot_add_block (snapshot, PID, snapshot->blocks->len + 1, name, "thing");

  block->parent = bin;
  block->state = "PLAYING";
  return block;
}

static void
set_block (PtSnapshot *snapshot, PtBlock *block, const char *word)
{
  const struct {
    const char *key;
    const char **text;
  } texts[] = { { "state", &block->state },
                { "pending", &block->pending },
                { "error", &block->error },
                { "type", &block->type } };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++) {
    if (value_of (word, texts[i].key)) {
      *texts[i].text = pt_snapshot_text (snapshot, value_of (word, texts[i].key));
      return;
    }
  }
  for (int role = 0; role < PT_N_ROLES; role++) {
    if (g_str_equal (word, pt_role_names[role])) {
      block->roles |= 1U << role;
      return;
    }
  }
  if (value_of (word, "tid"))
    pt_block_add_tid (block, (int) g_ascii_strtoll (value_of (word, "tid"), NULL, 10));
  else
    set_metric (pt_block_metrics, PT_N_BLOCK_METRICS, block->v, word);
}

static void
add_link (PtSnapshot *snapshot, char **words)
{
  g_auto (GStrv) ends = g_strsplit (words[0], ">", 2);
  PtBlockId from = block_named (snapshot, ends[0])->id, to = block_named (snapshot, ends[1])->id;
  PtLink *link = pt_snapshot_add_link (snapshot, from, to);

  for (char **word = words + 1; *word; word++) {
    if (g_str_equal (*word, "message"))
      link->message = TRUE;
    else if (value_of (*word, "caps"))
      link->caps = pt_snapshot_text (snapshot, value_of (*word, "caps"));
    else
      set_metric (pt_link_metrics, PT_N_LINK_METRICS, link->v, *word);
  }
}

static void
add_thread (PtSnapshot *snapshot, char **words)
{
  g_autofree char *name = g_strconcat ("t", words[0] + 1, NULL);
  PtThread *thread =
      pt_snapshot_add_thread (snapshot, PID, (int) g_ascii_strtoll (words[0] + 1, NULL, 10), name);

  for (char **word = words + 1; *word; word++) {
    const char *driven = value_of (*word, "drives"), *served = value_of (*word, "works");

    if (driven || served) {
      thread->role = driven ? PT_THREAD_STREAMING : PT_THREAD_WORKER;
      thread->block = block_named (snapshot, driven ? driven : served)->id;
    } else if (value_of (*word, "inside")) {
      thread->inside = block_named (snapshot, value_of (*word, "inside"))->id;
    } else {
      set_metric (pt_thread_metrics, PT_N_THREAD_METRICS, thread->v, *word);
    }
  }
}

PtSnapshot *
pt_scene (PtProcessKind kind, double interval_s, const char *description)
{
  PtSnapshot *snapshot = pt_snapshot_new ();
  g_auto (GStrv) rows = g_strsplit (description, ";", -1);

  snapshot->interval_s = snapshot->time_s = interval_s;
  pt_snapshot_add_process (snapshot, PID, "scene")->kind = kind;
  for (char **row = rows; *row; row++) {
    g_auto (GStrv) words = NULL;

    if (!g_shell_parse_argv (*row, NULL, &words, NULL))
      continue;
    if (words[0][0] == '@') {
      add_thread (snapshot, words);
    } else if (strchr (words[0], '>')) {
      add_link (snapshot, words);
    } else {
      PtBlock *block = block_named (snapshot, words[0]);

      for (char **word = words + 1; *word; word++)
        set_block (snapshot, block, *word);
    }
  }
  return snapshot;
}

void
pt_scene_push (PtHistory *history, PtSnapshot *snapshot)
{
  pt_history_push (history, snapshot);
  pt_snapshot_unref (snapshot);
  pt_findings_derive (history);
}

const char *
pt_scene_verdict (const PtHistory *history)
{
  static char text[8192];

  text[0] = '\0';
  PT_EACH (PtFinding, finding, history->snapshots[0]->findings) {
    size_t used = strlen (text);

    g_snprintf (text + used, sizeof text - used, "%s: %s (%s)\n",
                pt_finding_kind_names[finding->kind], finding->text, finding->cure);
  }
  return text;
}
