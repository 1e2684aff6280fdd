/* The CPUs that the kernel lets a process run on. */
#ifndef TUNER_TOPOLOGY_AFFINITY_H
#define TUNER_TOPOLOGY_AFFINITY_H

#include "common/error.h"

#include <hwloc.h>

/* Takes from `cpus` those that `process` (0 for this one) is not bound to. */
int affinity_narrow(pid_t process, hwloc_bitmap_t cpus, struct error *err);
/* Binds this process. */
int affinity_set(hwloc_const_bitmap_t cpus, struct error *err);

#endif
