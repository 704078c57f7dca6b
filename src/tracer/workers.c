#include "tracer/workers.h"

#include "tracer/loaded.h"
#include "tracer/threads.h"

#include <sys/prctl.h>

typedef struct {
  PtBlock *block;
  PtFeedSerial serial;
  void *(*run_thread) (void *);
  GstTaskPoolFunction run_job;
  void *data;
} Work;

static gpointer (*original_push) (GstTaskPool *pool, GstTaskPoolFunction run, gpointer data,
                                  GError **error);

static __thread int ignoring;

void
pt_workers_ignore (bool ignore)
{
  ignoring += ignore ? 1 : -1;
}

/* Work for the block that the calling thread is in, or NULL. */
static Work *
new_work (void *data)
{
  PtThread *thread = pt_this_thread;
  PtBlock *block =
      thread && pt_load (thread->account->thread) == thread ? thread->account->block : NULL;
  Work *work = block && !ignoring && pt_load (pt_measuring) ? g_try_new0 (Work, 1) : NULL;

  if (work)
    *work = (Work){ .block = block, .serial = block->serial, .data = data };
  return work;
}

static Work
begin_work (Work *given)
{
  Work work = *given;

  g_free (given);
  if (pt_feed && pt_load (work.block->serial) == work.serial)
    pt_thread_work_for (pt_thread_self (), work.block, PT_FEED_WORKER);
  return work;
}

static void *
run_thread (void *data)
{
  Work work = begin_work (data);

  return work.run_thread (work.data);
}

/* GLib starts this thread on behalf of whoever first needs a pool, and it then serves all pools. */
static gboolean
is_pool_spawner (void)
{
  char name[16] = "";

  prctl (PR_GET_NAME, name);
  return strcmp (name, "pool-spawner") == 0;
}

int
pt_workers_create_thread (PtCreateThread *create, pthread_t *thread,
                          const pthread_attr_t *attributes, void *(*run) (void *), void *data)
{
  Work *work = pt_this_thread && !is_pool_spawner () ? new_work (data) : NULL;

  if (!work)
    return create (thread, attributes, run, data);
  work->run_thread = run;

  int failure = create (thread, attributes, run_thread, work);

  if (failure)
    g_free (work);
  return failure;
}

static void
run_job (void *data)
{
  Work work = begin_work (data);

  work.run_job (work.data);
  if (pt_this_thread)
    pt_thread_work_for (pt_this_thread, NULL, PT_FEED_WORKER);
}

/* A shared pool always runs a job for which it gave a handle. */
static gpointer
push_job (GstTaskPool *pool, GstTaskPoolFunction run, gpointer data, GError **error)
{
  Work *work = new_work (data);

  if (!work)
    return original_push (pool, run, data, error);
  work->run_job = run;

  gpointer handle = original_push (pool, run_job, work, error);

  if (!handle)
    g_free (work);
  return handle;
}

void
pt_workers_install (void)
{
  /* GStreamer has shared pools from 1.20 on. */
  GType (*get_type) (void) =
      pt_find_loaded ("libgstreamer-1.0.so.0", "gst_shared_task_pool_get_type");

  if (!get_type)
    return;

  GstTaskPoolClass *pool_class = g_type_class_ref (get_type ());

  original_push = pool_class->push;
  pt_publish (pool_class->push, push_job);
}
