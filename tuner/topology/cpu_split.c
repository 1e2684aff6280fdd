#include "tuner/topology/cpu_split.h"

#include <limits.h>
#include <stdlib.h>

/* Places [first, first + count) among the units. */
struct span {
    int first;
    int count;
};

/* A core, or a hardware thread if cores are too few. */
struct unit {
    hwloc_bitmap_t cpus;
    int owners[LEVEL_COUNT];
    double gpus; /* its part of the GPUs that it is near */
};

struct split {
    ARRAY_OF(struct unit) units; /* in the order of the topology */
    int threads;
    struct span *regions; /* for each rank */
    int placed;
};

/* A core, NUMA domain or socket, or the whole node. */
struct part {
    struct span span;
    double gpus;
    int ranks;
};

struct parts {
    struct part *items;
    size_t count;
};

static void unit_add(const struct node *node, hwloc_const_bitmap_t cpus, struct split *split)
{
    struct unit *unit = ARRAY_APPEND(split->units);

    unit->cpus = checked(hwloc_bitmap_dup(cpus));
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        node_count_touched(node, level, cpus, &unit->owners[level]);
}

static void units_list(const struct split_request *request, bool whole_cores, struct split *split)
{
    hwloc_bitmap_t usable = checked(hwloc_bitmap_alloc()), thread = checked(hwloc_bitmap_alloc());

    for (size_t core = 0; core < request->node->levels[LEVEL_CORE].count; core++) {
        hwloc_bitmap_and(usable, request->node->levels[LEVEL_CORE].items[core], request->cpus);
        if (whole_cores && !hwloc_bitmap_iszero(usable))
            unit_add(request->node, usable, split);
        for (int cpu = -1; !whole_cores && (cpu = hwloc_bitmap_next(usable, cpu)) >= 0;) {
            hwloc_bitmap_only(thread, (unsigned)cpu);
            unit_add(request->node, thread, split);
        }
    }
    hwloc_bitmap_free(usable);
    hwloc_bitmap_free(thread);
}

static void gpu_spread(const struct device *gpu, struct split *split)
{
    int near = 0;

    ARRAY_FOREACH (const struct unit, unit, split->units)
        near += hwloc_bitmap_intersects(unit->cpus, gpu->cpus);
    ARRAY_FOREACH (struct unit, unit, split->units)
        if (hwloc_bitmap_intersects(unit->cpus, gpu->cpus))
            unit->gpus += 1.0 / near;
}

static struct parts parts_of(const struct split *split, struct span span, enum level level)
{
    const struct unit *units = split->units.items;
    struct parts parts = { 0 };

    for (int i = span.first; i < span.first + span.count; i++) {
        if (!parts.count || units[i].owners[level] != units[i - 1].owners[level])
            ARRAY_APPEND(parts)->span.first = i;
        parts.items[parts.count - 1].span.count++;
        parts.items[parts.count - 1].gpus += units[i].gpus;
    }
    return parts;
}

/* Whether one more rank would have more of a GPU in `a` than in `b` or, failing that, more cores. */
static bool is_roomier(const struct part *a, const struct part *b)
{
    const double rounding = 1e-9, more_gpus = a->gpus / (a->ranks + 1) - b->gpus / (b->ranks + 1);

    if (more_gpus > rounding || more_gpus < -rounding)
        return more_gpus > 0;
    return a->span.count * (b->ranks + 1) > b->span.count * (a->ranks + 1);
}

/* False if the parts cannot hold the ranks. */
static bool ranks_apportion(struct parts *parts, int ranks, int threads)
{
    for (int rank = 0; rank < ranks; rank++) {
        struct part *best = NULL;

        ARRAY_FOREACH (struct part, part, *parts)
            if ((part->ranks + 1) * threads <= part->span.count && (!best || is_roomier(part, best)))
                best = part;
        if (!best)
            return false;
        best->ranks++;
    }
    return true;
}

static void span_slice(struct split *split, struct span span, int ranks)
{
    for (int rank = 0; rank < ranks; rank++)
        split->regions[split->placed++] =
            (struct span){ span.first + rank * span.count / ranks, span.count / ranks };
}

/* With fewer ranks than parts, each takes several whole parts. If any parts have a GPU, only those count.
 * False if there are enough ranks. */
static bool parts_gather(struct split *split, const struct parts *parts, int ranks)
{
    int with_gpus = 0, passed = 0, taken = 0;

    ARRAY_FOREACH (const struct part, part, *parts)
        with_gpus += part->gpus > 0;
    const int counted = with_gpus ? with_gpus : (int)parts->count;
    if (ranks >= counted)
        return false;
    ARRAY_FOREACH (const struct part, part, *parts) {
        const bool counts = !with_gpus || part->gpus > 0;

        if (!taken || (counts && passed * ranks / counted == taken))
            split->regions[split->placed + taken++] = (struct span){ part->span.first, 0 };
        split->regions[split->placed + taken - 1].count += part->span.count;
        passed += counts;
    }
    split->placed += ranks;
    return true;
}

/* Places the ranks of `whole` if they cannot go to one part each. Otherwise adds the parts that got some. */
static void part_divide(struct split *split, const struct part *whole, enum level level,
                        struct parts *occupied)
{
    struct parts parts = parts_of(split, whole->span, level);

    if (!parts_gather(split, &parts, whole->ranks)) {
        const bool fits = ranks_apportion(&parts, whole->ranks, split->threads);

        if (!fits)
            span_slice(split, whole->span, whole->ranks);
        ARRAY_FOREACH (const struct part, part, parts)
            if (fits && part->ranks)
                *ARRAY_APPEND(*occupied) = *part;
    }
    free(parts.items);
}

static void regions_find(struct split *split, const struct part *node)
{
    struct parts sockets = { 0 };

    part_divide(split, node, LEVEL_SOCKET, &sockets);
    ARRAY_FOREACH (const struct part, socket, sockets) {
        struct parts domains = { 0 };

        part_divide(split, socket, LEVEL_NUMA, &domains);
        ARRAY_FOREACH (const struct part, domain, domains)
            span_slice(split, domain->span, domain->ranks);
        free(domains.items);
    }
    free(sockets.items);
}

/* Every core gets a rank, and the other ranks are spread over the hardware threads that are left. */
static void cores_share(struct split *split, const struct part *node)
{
    struct parts cores = parts_of(split, node->span, LEVEL_CORE);
    const int more_ranks = node->ranks - (int)cores.count, spare = node->span.count - (int)cores.count;
    int passed = 0;

    ARRAY_FOREACH (const struct part, core, cores) {
        const int before = passed;

        passed += core->span.count - 1;
        span_slice(split, core->span,
                   1 + (spare ? passed * more_ranks / spare - before * more_ranks / spare : 0));
    }
    free(cores.items);
}

/* The slowest rank sets the pace, so none gets more than the others. */
static int smallest_region(const struct split *split)
{
    int smallest = INT_MAX;

    for (int rank = 0; rank < split->placed; rank++)
        if (split->regions[rank].count < smallest)
            smallest = split->regions[rank].count;
    return smallest;
}

/* Those near a GPU first. */
static void cpus_take(const struct split *split, struct span region, int wanted, hwloc_bitmap_t cpus)
{
    hwloc_bitmap_zero(cpus);
    for (int near = 1; near >= 0; near--)
        for (int i = region.first; i < region.first + region.count && wanted; i++)
            if ((split->units.items[i].gpus > 0) == near) {
                hwloc_bitmap_or(cpus, cpus, split->units.items[i].cpus);
                wanted--;
            }
}

void cpus_split(const struct split_request *request, hwloc_bitmap_t *rank_cpus)
{
    const int cores = node_count_touched(request->node, LEVEL_CORE, request->cpus, NULL);
    const bool whole_cores = request->ranks <= cores;
    struct split split = { .regions = xcalloc((size_t)request->ranks, sizeof *split.regions) };

    units_list(request, whole_cores, &split);
    const int units = (int)split.units.count, placed = request->ranks < units ? request->ranks : units;
    const struct part node = { { 0, units }, 0, placed };
    if (placed && whole_cores) {
        split.threads = request->threads < units / placed ? request->threads : units / placed;
        ARRAY_FOREACH (const struct device, gpu, *request->gpus)
            gpu_spread(gpu, &split);
        regions_find(&split, &node);
    } else
        cores_share(&split, &node);
    if (smallest_region(&split) < split.threads) {
        split.placed = 0;
        span_slice(&split, node.span, placed);
    }
    const int share = smallest_region(&split);
    for (int rank = 0; placed && rank < request->ranks; rank++)
        cpus_take(&split, split.regions[rank * placed / request->ranks], share, rank_cpus[rank]);
    ARRAY_FOREACH (struct unit, unit, split.units)
        hwloc_bitmap_free(unit->cpus);
    free(split.units.items);
    free(split.regions);
}

void numa_layouts(const struct node *node, struct shapes *layouts)
{
    const size_t domains = node->levels[LEVEL_NUMA].count;
    hwloc_bitmap_t usable = checked(hwloc_bitmap_alloc());
    int *cores = xcalloc(domains, sizeof *cores), smallest = 0;

    for (size_t domain = 0; domain < domains; domain++) {
        hwloc_bitmap_and(usable, node->levels[LEVEL_NUMA].items[domain], node->allowed);
        cores[domain] = node_count_touched(node, LEVEL_CORE, usable, NULL);
        if (cores[domain] && (!smallest || cores[domain] < smallest))
            smallest = cores[domain];
    }
    for (int threads = smallest; threads; threads--) {
        int ranks = 0;

        for (size_t domain = 0; domain < domains; domain++)
            ranks += cores[domain] / threads;
        if (smallest % threads == 0)
            *ARRAY_APPEND(*layouts) = (struct shape){ 1, ranks, threads, 0, BUFFERS_HOST };
    }
    free(cores);
    hwloc_bitmap_free(usable);
}
