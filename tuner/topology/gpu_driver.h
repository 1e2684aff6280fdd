/* What the kernel's GPU drivers say, read from /proc and /sys, since starting a runtime takes seconds. */
#ifndef TUNER_TOPOLOGY_GPU_DRIVER_H
#define TUNER_TOPOLOGY_GPU_DRIVER_H

#include "tuner/topology/devices.h"

/* Matches this machine's GPUs with the driver's by PCI address, and orders and numbers them as the runtime
 * will. Those that this process may not open, as under Slurm's ConstrainDevices, come last. Without a driver,
 * nothing changes. Like hwloc, it looks under HWLOC_FSROOT. */
void gpu_driver_consult(struct device_list *gpus);

#endif
