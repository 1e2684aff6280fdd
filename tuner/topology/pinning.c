#include "tuner/topology/pinning.h"

#include <stdlib.h>

#include "common/memory.h"

static void cpus_add(hwloc_const_bitmap_t mask, struct strlist *cpus)
{
    struct text text;
    FILE *out = text_open(&text);

    for (int cpu = -1; (cpu = hwloc_bitmap_next(mask, cpu)) >= 0;)
        fprintf(out, "%s%d", cpu == hwloc_bitmap_first(mask) ? "" : ",", cpu);
    strlist_take(cpus, text_close(&text));
}

static int listed_pin(const struct node *node, const char *list, int ranks, struct strlist *cpus,
                      struct error *err)
{
    hwloc_bitmap_t mask = checked(hwloc_bitmap_alloc());
    struct strlist entries = { 0 };
    int rc = 0;

    strlist_split(&entries, list, ",");
    if (entries.count < (size_t)ranks)
        rc = fail(err, "it lists CPUs for %zu of the %d ranks of a node", entries.count, ranks);
    for (int rank = 0; rank < ranks && !rc; rank++)
        if (hwloc_bitmap_list_sscanf(mask, entries.items[rank]) ||
            !hwloc_bitmap_isincluded(mask, node->allowed))
            rc = fail(err, "the job may not use CPU %s on %s", entries.items[rank], node->host);
        else
            cpus_add(mask, cpus);
    strlist_clear(&entries);
    hwloc_bitmap_free(mask);
    return rc;
}

/* Moves the first hardware thread of up to `wanted` unused cores of `domain` from `unused` to `mask`. */
static void cores_take(const struct node *node, hwloc_const_bitmap_t domain, int wanted,
                       hwloc_bitmap_t unused, hwloc_bitmap_t mask)
{
    hwloc_bitmap_t threads = checked(hwloc_bitmap_alloc());

    for (size_t i = 0; i < node->levels[LEVEL_CORE].count && hwloc_bitmap_weight(mask) < wanted; i++) {
        hwloc_bitmap_and(threads, node->levels[LEVEL_CORE].items[i], unused);
        if (!hwloc_bitmap_intersects(threads, domain))
            continue;
        hwloc_bitmap_set(mask, (unsigned)hwloc_bitmap_first(threads));
        hwloc_bitmap_andnot(unused, unused, threads);
    }
    hwloc_bitmap_free(threads);
}

int pinning_make(const struct node *node, const struct placement *placement, const struct shape *shape,
                 struct strlist *cpus, struct error *err)
{
    const int cores = node_count_allowed(node, LEVEL_CORE),
              wanted = shape->ranks_per_node * shape->threads_per_rank;

    if (placement->binding == BIND_CPUS)
        return listed_pin(node, placement->cpus, shape->ranks_per_node, cpus, err);
    if (wanted > cores)
        return fail(err, "it needs %d cores on a node, and there are %d", wanted, cores);
    hwloc_bitmap_t unused = checked(hwloc_bitmap_dup(node->allowed)), mask = checked(hwloc_bitmap_alloc());
    for (size_t rank = 0; rank < (size_t)shape->ranks_per_node; rank++) {
        hwloc_bitmap_zero(mask);
        if (placement->over_sockets == SPREAD_CYCLIC)
            cores_take(node, node->levels[LEVEL_SOCKET].items[rank % node->levels[LEVEL_SOCKET].count],
                       shape->threads_per_rank, unused, mask);
        cores_take(node, node->allowed, shape->threads_per_rank, unused, mask);
        cpus_add(mask, cpus);
    }
    hwloc_bitmap_free(unused);
    hwloc_bitmap_free(mask);
    return 0;
}
