/* Each watched process's use of GPUs, NPUs and V4L2 codecs, from /proc/PID/fdinfo. */
#include "collectors/board/formats.h"

#include <string.h>

/* One open file. */
typedef struct {
  PtProbe *probe;
  int pid;
  GHashTable *fields;
  const char *device; /* the name of its rows */
  const char *key;    /* tells it from every other client */
} Client;

static GHashTable *
parse_fields (char **lines)
{
  GHashTable *fields = g_hash_table_new (g_str_hash, g_str_equal);

  for (char **line = lines; *line; line++) {
    char *colon = strchr (*line, ':');

    if (colon) {
      *colon = '\0';
      g_hash_table_insert (fields, *line, g_strchug (colon + 1));
    }
  }
  return fields;
}

static const char *
field (const Client *client, const char *prefix, const char *suffix)
{
  const char *key = pt_probe_printf (client->probe, "%s%s", prefix, suffix);
  const char *value = g_hash_table_lookup (client->fields, key);

  return value ? value : "";
}

static double
quantity (const char *text)
{
  static const struct {
    const char *unit;
    double scale;
  } units[] = { { "", 1 },   { "ns", 1 },    { "KiB", 1024 }, { "MiB", 1024 * 1024 },
                { "Hz", 1 }, { "KHz", 1e3 }, { "MHz", 1e6 } };
  const char *unit;
  double value = pt_board_number (text, &unit);

  for (guint i = 0; value >= 0 && i < G_N_ELEMENTS (units); i++)
    if (strcmp (unit, units[i].unit) == 0)
      return value * units[i].scale;
  return PT_UNKNOWN;
}

static double
growth (const Client *client, const char *prefix, const char *engine)
{
  const char *key = pt_probe_printf (client->probe, "%s %s%s", client->key, prefix, engine);

  return pt_probe_growth (client->probe, key, quantity (field (client, prefix, engine)), 0);
}

/* Adds to what the process's other clients have given. */
static PtDevice *
accumulate (const Client *client, const char *name, PtDeviceMetric metric, double value)
{
  PtProbe *probe = client->probe;
  const char *printable = pt_snapshot_text (probe->rows, name);
  PtDevice *row = pt_board_find_row (probe->rows, PT_DEVICE_ACCELERATOR, client->pid, printable);

  if (!row)
    row = pt_probe_add (probe, PT_DEVICE_ACCELERATOR, client->pid, printable);
  if (pt_known (value))
    row->v[metric] = fmax (row->v[metric], 0) + value;
  return row;
}

static void
add_engine (const Client *client, const char *engine, double busy, double total, double hz)
{
  const char *name = pt_probe_printf (client->probe, "%s %s", client->device, engine);
  double capacity = fmax (quantity (field (client, "drm-engine-capacity-", engine)), 1);
  PtDevice *row =
      accumulate (client, name, PT_DEVICE_LOAD_PCT, pt_board_percent (busy, total * capacity));

  row->v[PT_DEVICE_LOAD_PCT] = pt_board_percent (row->v[PT_DEVICE_LOAD_PCT], 100);
  row->v[PT_DEVICE_FREQ_MHZ] = hz / 1e6;
  row->v[PT_DEVICE_MAX_FREQ_MHZ] = quantity (field (client, "drm-maxfreq-", engine)) / 1e6;
}

static const char *
after (const char *text, const char *prefix)
{
  return g_str_has_prefix (text, prefix) ? text + strlen (prefix) : NULL;
}

/* Returns whether @key is an engine's counter. */
static gboolean
read_engine (const Client *client, const char *key)
{
  double elapsed_ns = client->probe->elapsed_ns;
  const char *engine;

  if ((engine = after (key, "drm-engine-")) && !after (engine, "capacity-"))
    add_engine (client, engine, growth (client, "drm-engine-", engine), elapsed_ns,
                quantity (field (client, "drm-curfreq-", engine)));
  else if ((engine = after (key, "media-engine-")))
    add_engine (client, engine, growth (client, "media-engine-", engine), elapsed_ns,
                fmax (quantity (field (client, "media-curfreq", "")),
                      quantity (field (client, "media-curfreq-", engine))));
  else if ((engine = after (key, "drm-total-cycles-")) && !*field (client, "drm-engine-", engine))
    add_engine (client, engine, growth (client, "drm-cycles-", engine),
                growth (client, "drm-total-cycles-", engine), PT_UNKNOWN);
  else
    return FALSE;
  return TRUE;
}

/* A region may be told three ways; drm-memory is amdgpu's old name for drm-resident. */
static void
read_memory (const Client *client, const char *key)
{
  static const char *const prefixes[] = { "drm-resident-", "drm-memory-", "drm-total-" };

  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++) {
    const char *region = after (key, prefixes[i]);

    if (!region || after (region, "cycles-"))
      continue;
    for (guint better = 0; better < i; better++)
      if (*field (client, prefixes[better], region))
        return;
    accumulate (client, client->device, PT_DEVICE_USED_BYTES, quantity (field (client, key, "")));
  }
}

/* @seen holds the process's clients so far, and the bus address of each driver's first device. */
static void
read_client (PtProbe *probe, int pid, int fd, GHashTable *seen)
{
  const char *path = pt_probe_printf (probe, "%s/proc/%d/fdinfo/%d", probe->root, pid, fd);
  char **keys = pt_probe_lines (probe, pt_probe_text (probe, path, NULL));
  g_autoptr (GHashTable) fields = parse_fields (keys);
  Client client = { .probe = probe, .pid = pid, .fields = fields };
  const char *driver =
      field (&client, *field (&client, "drm-", "driver") ? "drm-" : "media-", "driver");
  const char *address = field (&client, "drm-pdev", "");
  const char *id = field (&client, "drm-client-id", "");
  gboolean has_engine = FALSE;

  client.key = pt_probe_printf (probe, "%d %s %s %s", pid, driver, address, *id ? id : path);
  if (!*driver || !g_hash_table_add (seen, (char *) client.key))
    return;
  if (!g_hash_table_contains (seen, driver))
    g_hash_table_insert (seen, (char *) driver, (char *) address);
  client.device = strcmp (g_hash_table_lookup (seen, driver), address) == 0
                      ? driver
                      : pt_probe_printf (probe, "%s %s", driver, address);
  for (char **key = keys; *key; key++) {
    has_engine |= read_engine (&client, *key);
    read_memory (&client, *key);
  }
  if (!has_engine && strcmp (driver, "etnaviv") == 0)
    accumulate (&client, client.device, PT_DEVICE_USED_BYTES, PT_UNKNOWN)->note =
        "this driver tells memory only";
}

void
pt_drm_read_clients (PtProbe *probe, const char *path)
{
  static const char *const devices[] = { "/dev/dri/", "/dev/accel/", "/dev/video", NULL };

  PT_EACH (int, pid, probe->pids) {
    g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
    const GArray *fds = pt_probe_descriptors (probe, *pid, devices);

    PT_EACH (int, fd, fds)
      read_client (probe, *pid, *fd, seen);
  }
}

/* panfrost's switch is 0 or 1; panthor's is a mask, in which 2 stands for time. */
void
pt_drm_read_profiling (PtProbe *probe, const char *path)
{
  gboolean panthor = strstr (path, "/panthor/") != NULL;
  const char *value = pt_probe_text (probe, path, NULL);

  if (!*value || g_ascii_strtoull (value, NULL, 10) & (panthor ? 2 : 1))
    return;
  pt_probe_note (probe, pt_probe_add_load (probe, panthor ? "panthor" : "panfrost", PT_UNKNOWN),
                 pt_probe_printf (probe, "as root: echo %d > %s", panthor ? 3 : 1, path));
}
