#include "cli/alarm.h"

static gboolean
dispatch (GSource *alarm, GSourceFunc ring, gpointer data)
{
  g_source_set_ready_time (alarm, -1);
  ring (data);
  return G_SOURCE_CONTINUE;
}

GSource *
pt_alarm_new (GSourceFunc ring, gpointer data)
{
  static GSourceFuncs functions = { .dispatch = dispatch };
  GSource *alarm = g_source_new (&functions, sizeof (GSource));

  g_source_set_callback (alarm, ring, data, NULL);
  g_source_attach (alarm, NULL);
  return alarm;
}

void
pt_alarm_free (GSource *alarm)
{
  g_source_destroy (alarm);
  g_source_unref (alarm);
}
