/* The CPUs that the kernel lets a process run on. */
#include "tuner/topology/node.h"

#include <sched.h>

/* Linux has at most 8192 CPUs. */
enum { MOST_CPUS = 8192, SETS = MOST_CPUS / CPU_SETSIZE };

int affinity_narrow(pid_t process, hwloc_bitmap_t cpus, struct error *err)
{
    cpu_set_t mask[SETS];

    if (sched_getaffinity(process, sizeof mask, mask))
        return fail_errno(err, "cannot read the binding of process %ld", (long)process);
    for (int cpu = -1; (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0;)
        if (!CPU_ISSET_S((size_t)cpu, sizeof mask, mask))
            hwloc_bitmap_clr(cpus, (unsigned)cpu);
    return 0;
}

int affinity_set(hwloc_const_bitmap_t cpus, struct error *err)
{
    cpu_set_t mask[SETS];

    CPU_ZERO_S(sizeof mask, mask);
    for (int cpu = -1; (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0;)
        CPU_SET_S((size_t)cpu, sizeof mask, mask);
    return sched_setaffinity(0, sizeof mask, mask) ? fail_errno(err, "cannot bind to the chosen CPUs") : 0;
}
