#include "tracer/attach/workers.h"

#include "tracer/attach/libraries.h"
#include "tracer/threads.h"

#include <string.h>
#include <unistd.h>

#define OUTER_FRAMES_SIZE 8192
#define CONTEXT_WORDS 12
/* A worker's owner may not have had a buffer yet. */
#define MAX_TRIES 10

typedef struct {
  GstElement *element;
  PtBlock *block;
  const PtLibrary *plugin;
  GPtrArray *callers; /* the names of the threads that run it; NULL until asked for */
} Owner;

typedef struct {
  GArray *libraries;
  GPtrArray *elements;
  GArray *owners;
  GArray *heaps;
  char *process_name;
} Survey;

static gboolean
has_any_prefix (const char *text, const char *const *prefixes)
{
  while (*prefixes && !g_str_has_prefix (text, *prefixes))
    prefixes++;
  return *prefixes != NULL;
}

static char *
read_thread_name (int tid)
{
  g_autofree char *path = g_strdup_printf ("/proc/self/task/%d/comm", tid);
  char *name = NULL;

  return g_file_get_contents (path, &name, NULL, NULL) ? name : g_strdup ("");
}

/* The library of the outermost frame that does more than start threads for others. */
static const PtLibrary *
find_home (const Survey *survey, GArray *stack)
{
  static const char *const runtimes[] = {
    "libc.so",      "libc-2",   "libpthread", "ld-",        "libgcc_s",
    "libstdc++",    "libc++",   "libasan",    "libtsan",    "libglib-2",
    "libgobject-2", "libgio-2", "linux-",     "libpipetop", NULL,
  };

  for (guint i = stack->len; i > 0; i--) {
    const PtLibrary *library =
        pt_memory_find_range (survey->libraries, g_array_index (stack, guintptr, i - 1));

    if (library && !has_any_prefix (library->name, runtimes))
      return library;
  }
  return NULL;
}

static GPtrArray *
list_callers (const PtBlock *block)
{
  g_autoptr (GArray) tids = g_array_new (FALSE, FALSE, sizeof (pid_t));
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  pt_registry_lock ();
  for (const PtAccount *account = block->accounts; account; account = account->next) {
    if (account->thread && !account->thread->adopted)
      g_array_append_val (tids, account->thread->tid);
  }
  pt_registry_unlock ();
  for (guint i = 0; i < tids->len; i++)
    g_ptr_array_add (names, read_thread_name (g_array_index (tids, pid_t, i)));
  return names;
}

/* A worker inherits the name of the thread that made it, which is one that runs its owner. */
static const Owner *
choose_by_name (GPtrArray *candidates, const char *name)
{
  const Owner *chosen = NULL;

  for (guint i = 0; i < candidates->len; i++) {
    Owner *owner = candidates->pdata[i];

    if (!owner->callers)
      owner->callers = list_callers (owner->block);
    if (owner->callers->len == 0)
      return NULL;
    if (g_ptr_array_find_with_equal_func (owner->callers, name, g_str_equal, NULL)) {
      if (chosen)
        return NULL;
      chosen = owner;
    }
  }
  return chosen;
}

/* A codec's worker has its context on its stack, and a context begins with pointers such as the one
 * to the user's data, which is the element. */
static const Owner *
choose_by_context (const Survey *survey, GPtrArray *candidates, GArray *stack)
{
  g_autoptr (GHashTable) pointers = g_hash_table_new (NULL, NULL);
  const Owner *chosen = NULL;

  for (guint i = 0; i < stack->len; i++) {
    guintptr word = g_array_index (stack, guintptr, i);
    gpointer context[CONTEXT_WORDS];

    if (word % sizeof word != 0 || !pt_memory_find_range (survey->heaps, word) ||
        !pt_memory_read (word, context, sizeof context))
      continue;
    for (guint j = 0; j < CONTEXT_WORDS; j++)
      g_hash_table_add (pointers, context[j]);
  }
  for (guint i = 0; i < candidates->len; i++) {
    const Owner *owner = candidates->pdata[i];

    if (g_hash_table_contains (pointers, owner->element)) {
      if (chosen)
        return NULL;
      chosen = owner;
    }
  }
  return chosen;
}

/* Returns FALSE if it is worth another try. */
static gboolean
place (const Survey *survey, int tid)
{
  /* These work for whoever asks. */
  static const char *const shared_threads[] = { "pool", "gmain\n", "gdbus\n", "pipetop", NULL };
  g_autofree char *name = read_thread_name (tid);
  gboolean has_own_name = strcmp (name, survey->process_name) != 0;

  if (has_own_name && has_any_prefix (name, shared_threads))
    return TRUE;

  g_autoptr (GArray) stack = pt_memory_copy_stack (tid, OUTER_FRAMES_SIZE);
  const PtLibrary *home = find_home (survey, stack);

  if (!home)
    return FALSE;
  /* A streaming thread, or one of a task pool. */
  if (g_str_has_prefix (home->name, "libgstreamer-"))
    return TRUE;

  g_autoptr (GPtrArray) candidates = g_ptr_array_new ();

  for (guint i = 0; i < survey->owners->len; i++) {
    Owner *owner = &g_array_index (survey->owners, Owner, i);

    if (pt_library_uses (owner->plugin, home))
      g_ptr_array_add (candidates, owner);
  }
  if (candidates->len == 0)
    return TRUE;
  if (candidates->len == 1 && !pt_libraries_program_uses (survey->libraries, home)) {
    pt_thread_adopt (tid, ((Owner *) candidates->pdata[0])->block);
    return TRUE;
  }

  /* The threads of GStreamer's own libraries, such as that for OpenGL, serve several elements. */
  const Owner *owner = g_str_has_prefix (home->name, "libgst")
                           ? NULL
                           : choose_by_context (survey, candidates, stack);

  if (!owner && has_own_name)
    owner = choose_by_name (candidates, name);
  if (owner)
    pt_thread_adopt (tid, owner->block);
  return owner != NULL;
}

static const PtLibrary *
find_plugin (GArray *libraries, GstElement *element)
{
  GstElementFactory *factory = gst_element_get_factory (element);
  GstPlugin *plugin = factory ? gst_plugin_feature_get_plugin (GST_PLUGIN_FEATURE (factory)) : NULL;

  if (!plugin)
    return NULL;

  const char *path = gst_plugin_get_filename (plugin);
  const PtLibrary *library = path ? pt_libraries_find_path (libraries, path) : NULL;

  gst_object_unref (plugin);
  return library;
}

static void
clear_owner (gpointer data)
{
  g_clear_pointer (&((Owner *) data)->callers, g_ptr_array_unref);
}

static void
survey_begin (Survey *survey)
{
  survey->elements = pt_registry_list_elements ();
  survey->libraries = pt_libraries_list ();
  survey->heaps = pt_memory_list_heaps ();
  survey->owners = g_array_new (FALSE, FALSE, sizeof (Owner));
  survey->process_name = read_thread_name (getpid ());
  g_array_set_clear_func (survey->owners, clear_owner);
  for (guint i = 0; i < survey->elements->len; i++) {
    GstElement *element = survey->elements->pdata[i];
    Owner owner = { .element = element,
                    .block = pt_registry_find (element),
                    .plugin = find_plugin (survey->libraries, element) };

    if (owner.block && owner.plugin)
      g_array_append_val (survey->owners, owner);
  }
}

static void
survey_end (Survey *survey)
{
  g_clear_pointer (&survey->owners, g_array_unref);
  g_clear_pointer (&survey->heaps, g_array_unref);
  g_clear_pointer (&survey->libraries, g_array_unref);
  g_clear_pointer (&survey->elements, g_ptr_array_unref);
  g_free (survey->process_name);
}

void
pt_workers_place (void)
{
  static GMutex lock;       /* an inspector that was given up for stuck may still come by */
  static GHashTable *tried; /* how often, by tid */
  static guint32 measuring; /* the spell that `tried` belongs to */

  if (!g_mutex_trylock (&lock))
    return;

  g_autoptr (GArray) tids = pt_memory_list_threads ();
  g_autoptr (GHashTable) before = tried;
  gboolean remember = before && measuring == pt_load (pt_measuring);
  Survey survey = { 0 };

  measuring = pt_load (pt_measuring);
  tried = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < tids->len; i++) {
    int tid = g_array_index (tids, int, i);
    int tries =
        remember ? GPOINTER_TO_INT (g_hash_table_lookup (before, GINT_TO_POINTER (tid))) : 0;

    if (tries < MAX_TRIES && (tid == getpid () || pt_thread_is_known (tid)))
      tries = MAX_TRIES;
    if (tries < MAX_TRIES) {
      if (!survey.owners)
        survey_begin (&survey);
      tries = place (&survey, tid) ? MAX_TRIES : tries + 1;
    }
    g_hash_table_insert (tried, GINT_TO_POINTER (tid), GINT_TO_POINTER (tries));
  }
  survey_end (&survey);
  g_mutex_unlock (&lock);
}
