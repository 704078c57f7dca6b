/* Each bin orders its own children, by the links between them or between their descendants. A lane
 * is a run of children at one indentation: a fork opens a lane for each branch, and a block with
 * several inputs returns to the lane that holds them all. */
#include "model/flow.h"

#include <string.h>

/* A block under more bins than this, as in a cycle of parents, counts as outermost. */
#define MAX_NESTING 64

typedef struct Node Node;
typedef struct Edge Edge;

/* A block, a process (which holds the outermost blocks) or a lane. */
struct Node {
  const PtBlock *block; /* NULL for a process or a lane */
  Node *parent;         /* of a lane: the lane around it */
  guint depth;
  Node *first_child, *sibling;
  Edge *edges; /* to siblings, last link first */
  guint n_inputs, n_outputs, n_waiting;
  gboolean streams, placed;
  const Node *counted_by;
  Node *lane;
  Node *first_item, *last_item, *next_item; /* the blocks and lanes in a bin or a lane */
};

struct Edge {
  Node *to;
  Edge *next;
};

typedef struct {
  const PtSnapshot *snapshot;
  Node *blocks;
  Edge *edges;
  GPtrArray *processes, *lanes;
  GPtrArray *ready; /* a stack of blocks whose inputs are all placed */
  GQueue reached;   /* blocks with some inputs placed: where to enter a cycle */
} Flow;

static Node *
find_node (const Flow *flow, PtBlockId id)
{
  const PtBlock *block = id == PT_NO_BLOCK ? NULL : pt_snapshot_find_block (flow->snapshot, id);

  return block ? &flow->blocks[pt_snapshot_block_place (flow->snapshot, block)] : NULL;
}

static void
build_tree (Flow *flow)
{
  g_autoptr (GHashTable) by_pid = g_hash_table_new (NULL, NULL);
  guint count = flow->snapshot->blocks->len;

  for (guint i = 0; i < count; i++) {
    flow->blocks[i].block = &g_array_index (flow->snapshot->blocks, PtBlock, i);
    flow->blocks[i].parent = find_node (flow, flow->blocks[i].block->parent);
  }
  for (guint i = 0; i < count; i++) {
    Node *node = &flow->blocks[i];

    for (Node *up = node; up && node->depth <= MAX_NESTING; up = up->parent)
      node->depth++;
  }
  for (guint i = 0; i < count; i++) {
    Node *node = &flow->blocks[i];
    gpointer pid = GINT_TO_POINTER (node->block->pid);

    if (node->parent && node->depth <= MAX_NESTING)
      continue;
    node->depth = 1;
    node->parent = g_hash_table_lookup (by_pid, pid);
    if (!node->parent) {
      node->parent = g_new0 (Node, 1);
      g_hash_table_insert (by_pid, pid, node->parent);
      g_ptr_array_add (flow->processes, node->parent);
    }
  }
  for (guint i = count; i-- > 0;) {
    flow->blocks[i].sibling = flow->blocks[i].parent->first_child;
    flow->blocks[i].parent->first_child = &flow->blocks[i];
  }
}

/* Climbs from both until they have one parent. */
static void
climb_to_siblings (Node **a, Node **b)
{
  while ((*a)->parent != (*b)->parent) {
    Node **deeper = (*a)->depth > (*b)->depth ? a : b;

    g_assert ((*deeper)->parent);

    *deeper = (*deeper)->parent;
  }
}

static void
add_edges (Flow *flow, gboolean messages)
{
  for (guint i = 0; i < flow->snapshot->links->len; i++) {
    const PtLink *link = &g_array_index (flow->snapshot->links, PtLink, i);
    Node *from = find_node (flow, link->from), *to = find_node (flow, link->to);

    /* Messages often run against the stream, so they place only blocks that carry none. */
    if (!from || !to || !link->message != !messages || (messages && to->streams))
      continue;
    if (!messages)
      from->streams = to->streams = TRUE;
    climb_to_siblings (&from, &to);
    if (from == to || !from->block || !to->block)
      continue;
    flow->edges[i] = (Edge){ to, from->edges };
    from->edges = &flow->edges[i];
  }
}

/* Counts the edges of @node, and keeps one to each neighbour. */
static void
count_edges (Node *node)
{
  for (Edge **at = &node->edges; *at;) {
    Node *to = (*at)->to;

    if (to->counted_by == node) {
      *at = (*at)->next;
      continue;
    }
    to->counted_by = node;
    to->n_waiting = ++to->n_inputs;
    node->n_outputs++;
    at = &(*at)->next;
  }
}

static void
append_item (Node *lane, Node *item)
{
  *(lane->last_item ? &lane->last_item->next_item : &lane->first_item) = item;
  lane->last_item = item;
}

/* A new lane within @outer, or @outer itself if that is too deep. */
static Node *
new_lane (Flow *flow, Node *outer)
{
  if (outer && outer->depth >= PT_FLOW_MAX_INDENT)
    return outer;

  Node *lane = g_new0 (Node, 1);

  lane->parent = outer;
  lane->depth = outer ? outer->depth + 1 : 0;
  g_ptr_array_add (flow->lanes, lane);
  return lane;
}

static Node *
common_lane (Node *a, Node *b)
{
  climb_to_siblings (&a, &b);
  return a == b ? a : a->parent;
}

/* Places @start and all that becomes ready after it, depth first. */
static void
place_from (Flow *flow, Node *start)
{
  g_ptr_array_add (flow->ready, start);
  while (flow->ready->len > 0) {
    Node *node = g_ptr_array_remove_index (flow->ready, flow->ready->len - 1);

    node->placed = TRUE;
    if (node->lane->parent && !node->lane->first_item)
      append_item (node->lane->parent, node->lane);
    append_item (node->lane, node);
    for (Edge *edge = node->edges; edge; edge = edge->next) {
      Node *to = edge->to;

      if (to->placed)
        continue;
      if (to->n_inputs == 1 && node->n_outputs > 1)
        to->lane = new_lane (flow, node->lane);
      else
        to->lane = to->lane ? common_lane (to->lane, node->lane) : node->lane;
      if (--to->n_waiting == 0)
        g_ptr_array_add (flow->ready, to);
      else
        g_queue_push_tail (&flow->reached, to);
    }
  }
}

static gboolean
is_head (const Node *node)
{
  return node->n_inputs == 0 && node->n_outputs > 0;
}

/* Returns the outermost lane of the children of @bin. */
static Node *
place_children (Flow *flow, Node *bin)
{
  Node *lane = new_lane (flow, NULL);
  guint n_heads = 0;

  for (Node *node = bin->first_child; node; node = node->sibling)
    n_heads += is_head (node);
  for (Node *node = bin->first_child; node; node = node->sibling) {
    if (is_head (node)) {
      node->lane = n_heads > 1 ? new_lane (flow, lane) : lane;
      place_from (flow, node);
    }
  }
  for (Node *rest = bin->first_child; rest;) {
    Node *node = g_queue_pop_head (&flow->reached);

    if (!node) {
      node = rest;
      rest = rest->sibling;
    }
    if (!node->placed) {
      node->lane = node->lane ? node->lane : lane;
      place_from (flow, node);
    }
  }
  g_queue_clear (&flow->reached);
  return lane;
}

/* @row has the depth and the indentation of the next row; its branch goes on after that one. */
static void
write_lane (Flow *flow, const Node *lane, PtFlowRow *row, GArray *rows)
{
  gsize length = strlen (row->branch);

  for (Node *item = lane->first_item; item; item = item->next_item) {
    const Node *inner = item;
    char letter = item->next_item && !item->next_item->block ? '+' : 'L';

    if (item->block) {
      row->block = item->block;
      g_array_append_val (rows, *row);
      g_strdelimit (row->branch, "+", '|');
      g_strdelimit (row->branch, "L", ' ');
      if (!item->first_child)
        continue;
      inner = place_children (flow, item);
      letter = row->depth > 0 ? ' ' : '\0';
    }
    if (length < PT_FLOW_MAX_INDENT)
      row->branch[length] = letter;
    row->depth += item->block != NULL;
    write_lane (flow, inner, row, rows);
    row->depth -= item->block != NULL;
    row->branch[length] = '\0';
  }
}

GArray *
pt_flow_order (const PtSnapshot *snapshot)
{
  guint count = snapshot->blocks->len;
  GArray *rows = g_array_sized_new (FALSE, FALSE, sizeof (PtFlowRow), count);
  g_autofree Node *blocks = g_new0 (Node, count);
  g_autofree Edge *edges = g_new (Edge, snapshot->links->len);
  g_autoptr (GPtrArray) processes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) lanes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) ready = g_ptr_array_new ();
  Flow flow = { snapshot, blocks, edges, processes, lanes, ready, G_QUEUE_INIT };

  build_tree (&flow);
  add_edges (&flow, FALSE);
  add_edges (&flow, TRUE);
  for (guint i = 0; i < count; i++)
    count_edges (&blocks[i]);
  for (guint i = 0; i < processes->len; i++) {
    PtFlowRow row = { 0 };

    write_lane (&flow, place_children (&flow, processes->pdata[i]), &row, rows);
  }
  return rows;
}
