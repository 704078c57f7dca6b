/* Two ways into a process: as the tracer plugin "pipetop", and through the launch preload. */
#define GST_USE_UNSTABLE_API

#include "config.h"
#include "tracer/tracer.h"
#include "tracer/workers.h"

#include <gst/gsttracer.h>

PT_EXPORT PtCreateThreadHook *
pipetop_tracer_launch (void)
{
  return pt_tracer_start (PT_TRACER_LAUNCHED) ? pt_workers_create_thread : NULL;
}

/* It registers no hook: its being made is all that matters. */
static void
tracer_init (GTypeInstance *instance, gpointer tracer_class)
{
  /* The plugin scanner inherits GST_TRACERS, and under the preload that one has the last word. */
  if (g_strcmp0 (g_get_prgname (), "gst-plugin-scanner") != 0)
    pt_tracer_start (g_getenv (PT_ENV_TRACER) ? PT_TRACER_LAUNCHED : PT_TRACER_PLUGIN);
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  GType type = g_type_from_name ("GstPipetopTracer")
                   ?: g_type_register_static_simple (GST_TYPE_TRACER, "GstPipetopTracer",
                                                     sizeof (GstTracerClass), NULL,
                                                     sizeof (GstTracer), tracer_init, 0);

  return gst_tracer_register (plugin, "pipetop", type);
}

/* GST_PLUGIN_DEFINE would ask for the GStreamer that it was built with; any from 1.14 on will do.
 */
PT_EXPORT const GstPluginDesc *gst_plugin_pipetop_get_desc (void);

const GstPluginDesc *
gst_plugin_pipetop_get_desc (void)
{
  static const GstPluginDesc description = {
    .major_version = 1,
    .minor_version = 14,
    .name = "pipetop",
    .description = "Measures pipelines for pipetop",
    .plugin_init = plugin_init,
    .version = PT_VERSION,
    .license = "MIT/X11",
    .source = "pipetop",
    .package = "pipetop",
    .origin = "pipetop",
  };

  return &description;
}
