/* Are a rank's GPUs and adapters as near as the node allows? */
#include "tuner/format/fold.h"
#include "tuner/tools/check/diagnosis.h"
#include "tuner/topology/mapping.h"

#include <stdlib.h>

/* In the order that bind goes by, so that its choice gets no complaint. Within a NUMA domain it counts for
 * little. */
enum { NEAR, SAME_DOMAIN, SAME_SOCKET = 4, OTHER_SOCKET = 8 };

static int distance_between(const struct probed_host *host, const struct probed_rank *rank,
                            const struct device *device)
{
    static const int steps[] = { [DISTANCE_LOCAL] = NEAR,
                                 [DISTANCE_PARTLY] = NEAR,
                                 [DISTANCE_DOMAIN] = SAME_DOMAIN,
                                 [DISTANCE_SOCKET] = SAME_SOCKET,
                                 [DISTANCE_REMOTE] = OTHER_SOCKET };

    return steps[device_distance(&host->node, device, rank->cpus)];
}

/* NULL if it has none. */
static const struct device *nearest_own(const struct probed_host *host, const struct probed_rank *rank,
                                        enum device_role role)
{
    const struct device *nearest = NULL;

    ARRAY_FOREACH (const struct device, device, *probed_host_devices(host, role))
        if (hwloc_bitmap_isset(rank->devices[role], (unsigned)device->index) &&
            (!nearest || distance_between(host, rank, device) < distance_between(host, rank, nearest)))
            nearest = device;
    return nearest;
}

/* Even sharing can force a far device on a rank. So a nearer one counts only if fewer ranks use it, or if one
 * of them would lose less than this rank gains by changing places. */
static bool would_be_better(const struct probed_host *host, const struct probed_rank *rank,
                            enum device_role role, const struct device *own, const struct device *other)
{
    const int gain = distance_between(host, rank, own) - distance_between(host, rank, other);
    int surplus = 0;

    if (gain <= 0 || !other->pci || other->kind != own->kind)
        return false;
    for (size_t i = 0; i < host->ranks.count; i++) {
        const struct probed_rank *user = host->ranks.items[i];
        const bool uses_other = hwloc_bitmap_isset(user->devices[role], (unsigned)other->index);

        if (uses_other && distance_between(host, user, own) - distance_between(host, user, other) < gain)
            return true;
        surplus += hwloc_bitmap_isset(user->devices[role], (unsigned)own->index) - uses_other;
    }
    return surplus > 0;
}

static bool has_idle_cpus(const struct probed_host *host, const struct device *device)
{
    for (size_t i = 0; i < host->ranks.count; i++)
        if (hwloc_bitmap_intersects(host->ranks.items[i]->cpus, device->cpus))
            return false;
    return true;
}

static char *device_label(enum device_role role, const struct device *device)
{
    return role == ROLE_GPU ? xformat("GPU %d", device->index) : xstrdup(device->name);
}

static void rank_judge(struct diagnosis *diagnosis, const struct probed_host *host,
                       const struct probed_rank *rank, enum device_role role)
{
    static const char *const fixes[ROLE_COUNT] = {
        "put `mpituner bind --` before the program, in place of your own choice of GPUs, to give each rank "
        "the nearest of the job's; on a shared node, ask Slurm for --gres-flags=enforce-binding",
        "unset UCX_NET_DEVICES; `mpituner bind --` before the program then sets it for each rank",
    };
    const struct device *own = nearest_own(host, rank, role), *better = NULL;

    if (!own)
        return;
    ARRAY_FOREACH (const struct device, other, *probed_host_devices(host, role))
        if (would_be_better(host, rank, role, own, other) &&
            (!better || distance_between(host, rank, other) < distance_between(host, rank, better)))
            better = other;
    if (!better &&
        !(role == ROLE_GPU && distance_between(host, rank, own) == OTHER_SOCKET && has_idle_cpus(host, own)))
        return;
    char *cpus = fold_numbers(rank->cpus), *near = fold_numbers(own->cpus), *label = device_label(role, own);
    char *instead = better ? device_label(role, better) : NULL;
    char *what = xformat("rank %d on %s runs on CPUs %s, but its %s is beside CPUs %s%s%s%s", rank->rank,
                         host->node.host, cpus, label, near, instead ? "; " : "", instead ? instead : "",
                         instead ? " is nearer" : "");
    hwloc_bitmap_set(diagnosis_add(diagnosis, role == ROLE_GPU ? PROBLEM_FAR_GPU : PROBLEM_FAR_NIC, host,
                                   what, xstrdup(fixes[role]))
                         ->ranks,
                     (unsigned)rank->rank);
    free(cpus);
    free(near);
    free(label);
    free(instead);
}

void judge_devices(struct diagnosis *diagnosis)
{
    for (enum device_role role = 0; role < ROLE_COUNT; role++)
        ARRAY_FOREACH (const struct probed_host, host, diagnosis->probe->hosts)
            for (size_t i = 0; i < host->ranks.count; i++)
                rank_judge(diagnosis, host, host->ranks.items[i], role);
}
