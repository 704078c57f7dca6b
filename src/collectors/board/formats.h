/* The formats in which kernels and vendors publish clocks, heat and load, and their readers. */
#pragma once

#include "collectors/board/numbers.h"
#include "collectors/board/probe.h"

#define PT_ASK_INTRUSIVE "set " PT_ENV_INTRUSIVE "=1"

/* Ends with an entry that has no name. */
extern const PtBoardFormat pt_board_formats[];

void pt_cma_read (PtProbe *probe, const char *path);
void pt_cpufreq_read (PtProbe *probe, const char *path);
void pt_devfreq_read (PtProbe *probe, const char *path);
void pt_thermal_read_zone (PtProbe *probe, const char *path);
void pt_thermal_read_k10temp (PtProbe *probe, const char *path);
void pt_throttle_read_cooling (PtProbe *probe, const char *path);
void pt_throttle_read_pi (PtProbe *probe, const char *path);
void pt_drm_read_clients (PtProbe *probe, const char *path);
void pt_drm_read_profiling (PtProbe *probe, const char *path);
void pt_v3d_read (PtProbe *probe, const char *path);
void pt_vivante_read (PtProbe *probe, const char *path);
void pt_mali_read (PtProbe *probe, const char *path);
void pt_adreno_read (PtProbe *probe, const char *path);
void pt_rockchip_read_npu (PtProbe *probe, const char *path);
void pt_rockchip_read_rga (PtProbe *probe, const char *path);
void pt_rockchip_read_mpp (PtProbe *probe, const char *path);
void pt_hailo_read (PtProbe *probe, const char *path);
void pt_nvml_read (PtProbe *probe, const char *path);

/* Gives @metric this value, or keeps a higher one, on each core that the cpufreq policy at @path
 * governs. */
void pt_cpufreq_set (PtProbe *probe, const char *path, PtDeviceMetric metric, double value);
