/* Which blocks there are, and what they are. */
#include "collectors/gstreamer/mirror.h"

/* GstState */
enum {
  STATE_NULL = 1,
  STATE_PLAYING = 4
};

/* Bins nest less deeply than this, unless the feed is damaged. */
#define MAX_DEPTH 256

static const char *
state_name (guint32 state)
{
  static const char *const names[] = { NULL, "NULL", "READY", "PAUSED", "PLAYING" };

  return state < G_N_ELEMENTS (names) ? names[state] : NULL;
}

PtMirrorBlock *
pt_mirror_read_block (PtMirror *mirror, guint slot)
{
  PtMirrorBlock *block = &g_array_index (mirror->tables[PT_FEED_BLOCKS], PtMirrorBlock, slot);
  const PtFeedIdentity *record = &mirror->feed->blocks[slot].identity;
  PtFeedIdentity identity;

  if (pt_load (record->sequence) == block->identity.sequence ||
      !pt_read_record (&identity, record, sizeof identity) ||
      !pt_mirror_claim (mirror, PT_FEED_BLOCKS, slot, identity.serial))
    return block;
  identity.name[sizeof identity.name - 1] = identity.type[sizeof identity.type - 1] = '\0';
  block->identity = identity;
  if (!block->id) {
    block->id = pt_block_id_new ();
    block->seen_ns = mirror->end_ns;
  }
  return block;
}

guint
pt_mirror_roles (const PtMirrorBlock *block)
{
  static const guint pairs[][2] = {
    { PT_FEED_BIN, PT_ROLE_BIN },     { PT_FEED_SOURCE, PT_ROLE_SOURCE },
    { PT_FEED_SINK, PT_ROLE_SINK },   { PT_FEED_QUEUE, PT_ROLE_QUEUE },
    { PT_FEED_MIXER, PT_ROLE_MIXER }, { PT_FEED_LIVE, PT_ROLE_LIVE },
    { PT_FEED_PACER, PT_ROLE_PACER }, { PT_FEED_LEAKY, PT_ROLE_LEAKY },
  };
  guint roles = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++)
    roles |= block->identity.flags & pairs[i][0] ? pairs[i][1] : 0;
  return roles;
}

static gboolean
is_at_work (const PtMirror *mirror, const PtMirrorBlock *block)
{
  return !mirror->abandoned && !(block->identity.flags & PT_FEED_DEAD) &&
         MAX (block->identity.state, block->identity.pending) > STATE_NULL;
}

/* A block that has stopped gets one more row, so that its last work is counted. A pipeline that
 * has failed stays until another starts, so that its error is not gone before anyone has read it.
 */
static void
choose_blocks (PtMirror *mirror)
{
  GArray *blocks = mirror->tables[PT_FEED_BLOCKS];
  gboolean any_failed = FALSE, any_at_work = FALSE;

  for (guint slot = 0; slot < blocks->len; slot++) {
    PtMirrorBlock *block = pt_mirror_read_block (mirror, slot);

    block->was_shown = block->now.shown;
    memset (&block->now, 0, sizeof block->now);
    any_failed = any_failed || (block->was_shown && block->error);
    any_at_work = any_at_work || is_at_work (mirror, block);
  }
  PT_EACH (PtMirrorBlock, block, blocks) {
    gboolean at_work = is_at_work (mirror, block);
    gboolean came_and_went = block->identity.starts != block->starts_shown;
    gboolean lingers = block->was_shown && any_failed && !any_at_work;
    PtMirrorBlock *shown = at_work || block->was_at_work || came_and_went || lingers ? block : NULL;

    block->starts_shown = block->identity.starts;
    block->was_at_work = at_work;
    for (; shown && shown->serial && !shown->now.shown;
         shown = pt_mirror_find (mirror, PT_FEED_BLOCKS, shown->identity.parent))
      shown->now.shown = TRUE;
  }
}

static void
read_texts (PtMirror *mirror, PtMirrorBlock *block)
{
  const PtFeedTexts *record = &mirror->feed->blocks[PT_FEED_SLOT (block->serial)].texts;
  PtFeedTexts texts;

  if (pt_load (record->sequence) == block->texts_sequence ||
      !pt_read_record (&texts, record, sizeof texts))
    return;
  texts.error[sizeof texts.error - 1] = texts.properties[sizeof texts.properties - 1] = '\0';
  block->texts_sequence = texts.sequence;
  g_free (block->error);
  g_strfreev (block->properties);
  block->error = texts.error[0] ? g_strdup (texts.error) : NULL;

  /* Each line becomes a name, a terminator and a value. */
  block->properties = g_strsplit (texts.properties, "\n", -1);
  for (char **line = block->properties; *line; line++) {
    char *equals = strchr (*line, '=');

    *(equals ?: *line) = '\0';
  }
}

static PtBlockId
parent_of (const PtMirror *mirror, const PtMirrorBlock *block)
{
  const PtMirrorBlock *parent = pt_mirror_find (mirror, PT_FEED_BLOCKS, block->identity.parent);
  const PtMirrorBlock *ancestor = parent;

  for (int depth = 0; ancestor && depth < MAX_DEPTH; depth++)
    ancestor = pt_mirror_find (mirror, PT_FEED_BLOCKS, ancestor->identity.parent);
  return parent && !ancestor ? parent->id : PT_NO_BLOCK;
}

static void
add_row (PtMirror *mirror, PtMirrorBlock *block)
{
  PtSnapshot *snapshot = mirror->snapshot;
  const PtFeedIdentity *identity = &block->identity;
  PtBlock *row =
      pt_snapshot_add_block (snapshot, mirror->pid, block->id, identity->name, identity->type);

  read_texts (mirror, block);
  row->parent = parent_of (mirror, block);
  row->roles = pt_mirror_roles (block);
  row->state =
      mirror->abandoned || identity->flags & PT_FEED_DEAD ? "gone" : state_name (identity->state);
  row->pending = block->was_at_work ? state_name (identity->pending) : NULL;
  row->error = pt_snapshot_text (snapshot, block->error);
  for (char **line = block->properties; line && *line; line++) {
    if (**line)
      pt_block_add_property (snapshot, row, *line, *line + strlen (*line) + 1);
  }
}

void
pt_mirror_add_blocks (PtMirror *mirror)
{
  PtProcess *process = pt_snapshot_find_process (mirror->snapshot, mirror->pid);
  GArray *blocks = mirror->tables[PT_FEED_BLOCKS];
  guint32 state = 0;

  choose_blocks (mirror);
  PT_EACH (PtMirrorBlock, block, blocks) {
    if (block->now.shown)
      add_row (mirror, block);
  }
  /* Only now do the rows stay where they are. */
  PT_EACH (PtMirrorBlock, block, blocks) {
    block->now.row = block->now.shown ? pt_snapshot_find_block (mirror->snapshot, block->id) : NULL;
    if (block->was_at_work && block->now.row && !block->now.row->parent)
      state = MAX (state, MIN (block->identity.state, STATE_PLAYING));
  }
  if (process && !process->state)
    process->state = state_name (state);
}
