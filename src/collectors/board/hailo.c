/* The files that HailoRT writes under /tmp when an application runs with HAILO_MONITOR=1. */
#include "collectors/board/formats.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

/* A file that is older has outlived its process. */
#define MAX_AGE_S 5

enum {
  WIRE_VARINT = 0,
  WIRE_64_BITS = 1,
  WIRE_BYTES = 2,
  WIRE_32_BITS = 5,
};

/* The numbers of the fields of HailoRT's monitor message. A network and a device both keep their
 * name in field 1. */
enum {
  MONITOR_PID = 1,
  MONITOR_NETWORK = 2,
  MONITOR_DEVICE = 4,
  ENTRY_NAME = 1,
  DEVICE_UTILIZATION = 2,
  NETWORK_UTILIZATION = 3,
};

typedef struct {
  const guint8 *data;
  gsize size;
} Bytes;

static gboolean
take_varint (Bytes *bytes, guint64 *value)
{
  *value = 0;
  for (int shift = 0; shift < 64 && bytes->size > 0; shift += 7) {
    guint8 byte = *bytes->data++;

    bytes->size--;
    *value |= (guint64) (byte & 0x7f) << shift;
    if (!(byte & 0x80))
      return TRUE;
  }
  return FALSE;
}

/* protobuf-c is optional in a build, and these few fields must be read without it. */
static gboolean
take_field (Bytes *message, guint64 *number, Bytes *value)
{
  Bytes rest = *message;
  guint64 tag, size = 0;

  if (!take_varint (&rest, &tag))
    return FALSE;
  switch (tag & 7) {
  case WIRE_VARINT:
  case WIRE_BYTES:
    if (!take_varint (&rest, &size))
      return FALSE;
    size = (tag & 7) == WIRE_BYTES ? size : 0;
    break;
  case WIRE_64_BITS:
    size = 8;
    break;
  case WIRE_32_BITS:
    size = 4;
    break;
  default:
    return FALSE;
  }
  if (size > rest.size)
    return FALSE;
  *number = tag >> 3;
  *value = (Bytes){ rest.data, size };
  *message = (Bytes){ rest.data + size, rest.size - size };
  return TRUE;
}

static const char *
as_text (PtProbe *probe, Bytes value)
{
  return pt_probe_printf (probe, "%.*s", (int) value.size, (const char *) value.data);
}

static void
add_entry (PtProbe *probe, int pid, Bytes entry, guint64 utilization_field)
{
  const char *name = "";
  double load_pct = 0; /* protobuf leaves a zero out */
  guint64 number, bits;
  Bytes value;

  while (take_field (&entry, &number, &value)) {
    if (number == ENTRY_NAME) {
      name = as_text (probe, value);
    } else if (number == utilization_field && value.size == sizeof bits) {
      memcpy (&bits, value.data, sizeof bits);
      bits = GUINT64_FROM_LE (bits);
      memcpy (&load_pct, &bits, sizeof load_pct);
    }
  }
  if (entry.size == 0)
    pt_probe_add (probe, PT_DEVICE_ACCELERATOR, pid, pt_probe_printf (probe, "hailo %.100s", name))
        ->v[PT_DEVICE_LOAD_PCT] = pt_board_percent (load_pct, 100);
}

static int
watched_pid (PtProbe *probe, const char *text)
{
  PT_EACH (int, pid, probe->pids)
    if (pt_board_number (text, NULL) == *pid)
      return *pid;
  return 0;
}

static void
read_monitor (PtProbe *probe, const char *path)
{
  Bytes message = { 0 }, value;
  guint64 number;
  int pid = 0;

  message.data = (const guint8 *) pt_probe_bytes (probe, path, NULL, &message.size);
  while (message.data && take_field (&message, &number, &value)) {
    if (number == MONITOR_PID)
      pid = watched_pid (probe, as_text (probe, value));
    else if (number == MONITOR_NETWORK && pid)
      add_entry (probe, pid, value, NETWORK_UTILIZATION);
    else if (number == MONITOR_DEVICE)
      add_entry (probe, 0, value, DEVICE_UTILIZATION);
  }
}

/* It is rewritten in place, so it may be empty for a moment. */
static void
read_utilization (PtProbe *probe, const char *path)
{
  double load_pct = pt_board_number (pt_probe_text (probe, path, NULL), NULL);

  pt_probe_add_load (probe, "hailo", pt_board_percent (load_pct, 100));
}

static void
read_fresh (PtProbe *probe, const char *pattern, void (*read) (PtProbe *, const char *))
{
  g_auto (GStrv) paths = pt_board_glob (probe->root, pattern);
  struct stat status;

  for (char **path = paths; *path; path++)
    if (!g_str_has_suffix (*path, ".tmp") && lstat (*path, &status) == 0 &&
        S_ISREG (status.st_mode) && fabs (difftime (time (NULL), status.st_mtime)) <= MAX_AGE_S)
      read (probe, *path);
}

void
pt_hailo_read (PtProbe *probe, const char *path)
{
  read_fresh (probe, "/tmp/hmon_files/[0-9]*", read_monitor);
  if (!probe->rows->devices->len)
    read_fresh (probe, "/tmp/nnc_utilization/nnc_utilization*", read_utilization);
}
