/* NVIDIA's GPUs, through their management library. Starting it wakes a sleeping GPU, so it is
 * loaded only once a watched process has one open. */
#include "collectors/board/formats.h"

#include <dlfcn.h>

#define LIBRARY "libnvidia-ml.so.1"
#define MAX_PROCESSES 256
#define RETRY_NS 30e9

enum {
  SUCCESS = 0,
  NOT_FOUND = 6,
  GRAPHICS_CLOCK = 0,
  GPU_SENSOR = 0,
};
/* The reasons for a lowered clock that are heat or a failing supply, not idleness or a setting. */
#define SLOWED_BY_HEAT (0x8 | 0x20 | 0x40 | 0x80)

typedef struct {
  guint gpu_pct, memory_pct;
} Utilization;

typedef struct {
  guint64 total_bytes, free_bytes, used_bytes;
} Memory;

typedef struct {
  guint pid;
  guint64 used_bytes; /* all ones if it is not known */
  guint gpu_instance, compute_instance;
} ProcessMemory;

typedef struct {
  guint pid;
  guint64 time_us;
  guint compute_pct, memory_pct, encoder_pct, decoder_pct;
} ProcessSample;

typedef int (*Control) (void);
typedef int (*GetCount) (guint *count);
typedef int (*GetDevice) (guint index, void **device);
typedef int (*Get) (void *device, void *result);
typedef int (*GetOf) (void *device, int which, guint *result);
typedef int (*GetCodec) (void *device, guint *load_pct, guint *period_us);
typedef int (*GetProcesses) (void *device, guint *count, ProcessMemory *processes);
typedef int (*GetSamples) (void *device, ProcessSample *samples, guint *count, guint64 since_us);

typedef struct {
  void *library; /* once it has started */
  const char *failure;
  double retry_ns;
} Nvml;

static void *
find (PtProbe *probe, const char *function)
{
  return dlsym (((Nvml *) probe->state)->library, function);
}

/* Old drivers lack some functions, and each GPU supports its own subset. */
#define CALL(probe, Type, name, ...)                                                               \
  (find (probe, name) ? ((Type) find (probe, name)) (__VA_ARGS__) : -1)

static void
free_nvml (gpointer data)
{
  g_autofree Nvml *nvml = data;
  Control shutdown = nvml->library ? (Control) dlsym (nvml->library, "nvmlShutdown") : NULL;

  if (shutdown)
    shutdown ();
}

static gboolean
is_in_use (PtProbe *probe)
{
  static const char *const devices[] = { "/dev/nvidia", NULL };

  PT_EACH (int, pid, probe->pids)
    if (pt_probe_descriptors (probe, *pid, devices)->len > 0)
      return TRUE;
  return FALSE;
}

/* Returns why it has not started, or NULL. */
static const char *
start (PtProbe *probe)
{
  if (!probe->state) {
    probe->state = g_new0 (Nvml, 1);
    probe->free_state = free_nvml;
  }

  Nvml *nvml = probe->state;

  if (nvml->library || probe->now_ns < nvml->retry_ns)
    return nvml->failure;
  if (!is_in_use (probe))
    return "read once a watched process uses it";

  void *library = dlopen (LIBRARY, RTLD_NOW | RTLD_LOCAL);
  Control init = library ? (Control) dlsym (library, "nvmlInit_v2") : NULL;

  nvml->retry_ns = probe->now_ns + RETRY_NS;
  nvml->library = init && init () == SUCCESS ? library : NULL;
  nvml->failure = nvml->library ? NULL
                  : init        ? "NVML does not start; nvidia-smi tells why"
                                : "install the driver's " LIBRARY;
  return nvml->failure;
}

static double
get_of (PtProbe *probe, void *device, const char *function, int which)
{
  guint value;

  return CALL (probe, GetOf, function, device, which, &value) == SUCCESS ? value : PT_UNKNOWN;
}

static void
add_codec (PtProbe *probe, void *device, const char *function, const char *gpu, const char *codec)
{
  guint load_pct, period_us;

  if (CALL (probe, GetCodec, function, device, &load_pct, &period_us) == SUCCESS)
    pt_probe_add_load (probe, pt_probe_printf (probe, "%s %s", gpu, codec), load_pct);
}

static void
add_device (PtProbe *probe, void *device, const char *name)
{
  double *v = pt_probe_add_load (probe, name, PT_UNKNOWN)->v;
  Utilization utilization;
  Memory memory;
  guint64 reasons;

  if (CALL (probe, Get, "nvmlDeviceGetUtilizationRates", device, &utilization) == SUCCESS)
    v[PT_DEVICE_LOAD_PCT] = utilization.gpu_pct;
  if (CALL (probe, Get, "nvmlDeviceGetMemoryInfo", device, &memory) == SUCCESS) {
    v[PT_DEVICE_USED_BYTES] = (double) memory.used_bytes;
    v[PT_DEVICE_TOTAL_BYTES] = (double) memory.total_bytes;
  }
  if (CALL (probe, Get, "nvmlDeviceGetCurrentClocksThrottleReasons", device, &reasons) == SUCCESS)
    v[PT_DEVICE_THROTTLE_STEP] = (reasons & SLOWED_BY_HEAT) != 0;
  v[PT_DEVICE_FREQ_MHZ] = get_of (probe, device, "nvmlDeviceGetClockInfo", GRAPHICS_CLOCK);
  v[PT_DEVICE_MAX_FREQ_MHZ] = get_of (probe, device, "nvmlDeviceGetMaxClockInfo", GRAPHICS_CLOCK);
  v[PT_DEVICE_TEMP_C] = get_of (probe, device, "nvmlDeviceGetTemperature", GPU_SENSOR);
  add_codec (probe, device, "nvmlDeviceGetEncoderUtilization", name, "encoder");
  add_codec (probe, device, "nvmlDeviceGetDecoderUtilization", name, "decoder");
}

static gboolean
find_process (PtProbe *probe, void *device, const char *function, int pid, double *used_bytes)
{
  ProcessMemory processes[MAX_PROCESSES];
  guint count = MAX_PROCESSES;

  if (CALL (probe, GetProcesses, function, device, &count, processes) != SUCCESS)
    return FALSE;
  for (guint i = 0; i < MIN (count, MAX_PROCESSES); i++) {
    if (processes[i].pid == (guint) pid) {
      *used_bytes =
          processes[i].used_bytes == G_MAXUINT64 ? PT_UNKNOWN : (double) processes[i].used_bytes;
      return TRUE;
    }
  }
  return FALSE;
}

/* A process has no sample for a time in which it did nothing. */
static double
process_load_pct (PtProbe *probe, void *device, int pid)
{
  ProcessSample samples[MAX_PROCESSES];
  guint count = MAX_PROCESSES, n_own = 0;
  double sum_pct = 0;
  guint64 since_us = (guint64) (g_get_real_time () - (gint64) fmax (probe->elapsed_ns / 1e3, 1e6));
  int status = CALL (probe, GetSamples, "nvmlDeviceGetProcessUtilization", device, samples, &count,
                     since_us);

  if (status != SUCCESS)
    return status == NOT_FOUND ? 0 : PT_UNKNOWN;
  for (guint i = 0; i < MIN (count, MAX_PROCESSES); i++) {
    if (samples[i].pid == (guint) pid) {
      sum_pct += samples[i].compute_pct;
      n_own++;
    }
  }
  return pt_board_percent (sum_pct / MAX (n_own, 1), 100);
}

static void
add_process (PtProbe *probe, void *device, const char *name, int pid)
{
  double used_bytes;

  if (!find_process (probe, device, "nvmlDeviceGetComputeRunningProcesses_v2", pid, &used_bytes) &&
      !find_process (probe, device, "nvmlDeviceGetGraphicsRunningProcesses_v2", pid, &used_bytes))
    return;

  PtDevice *row = pt_probe_add (probe, PT_DEVICE_ACCELERATOR, pid, name);

  row->v[PT_DEVICE_USED_BYTES] = used_bytes;
  row->v[PT_DEVICE_LOAD_PCT] = process_load_pct (probe, device, pid);
}

void
pt_nvml_read (PtProbe *probe, const char *path)
{
  const char *failure = start (probe);
  guint count = 0;
  void *device;

  if (failure || CALL (probe, GetCount, "nvmlDeviceGetCount_v2", &count) != SUCCESS) {
    pt_probe_add_load (probe, "nvidia", PT_UNKNOWN)->note = failure ? failure : "NVML finds no GPU";
    return;
  }
  for (guint i = 0; i < count; i++) {
    const char *name = pt_probe_printf (probe, "nvidia%u", i);

    if (CALL (probe, GetDevice, "nvmlDeviceGetHandleByIndex_v2", i, &device) != SUCCESS)
      continue;
    add_device (probe, device, name);
    PT_EACH (int, pid, probe->pids)
      add_process (probe, device, name, *pid);
  }
}
