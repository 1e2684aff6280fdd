#include "tuner/topology/seating.h"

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

struct hall {
    ARRAY_OF(struct unit) units; /* in the order of the topology */
    int threads;
    struct span *regions; /* for each rank */
    int seated;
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

static void unit_add(const struct node *node, hwloc_const_bitmap_t cpus, struct hall *hall)
{
    struct unit *unit = ARRAY_APPEND(hall->units);

    unit->cpus = checked(hwloc_bitmap_dup(cpus));
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        node_count_touched(node, level, cpus, &unit->owners[level]);
}

static void units_list(const struct seating *seating, bool whole_cores, struct hall *hall)
{
    hwloc_bitmap_t usable = checked(hwloc_bitmap_alloc()), thread = checked(hwloc_bitmap_alloc());

    for (size_t core = 0; core < seating->node->levels[LEVEL_CORE].count; core++) {
        hwloc_bitmap_and(usable, seating->node->levels[LEVEL_CORE].items[core], seating->cpus);
        if (whole_cores && !hwloc_bitmap_iszero(usable))
            unit_add(seating->node, usable, hall);
        for (int cpu = -1; !whole_cores && (cpu = hwloc_bitmap_next(usable, cpu)) >= 0;) {
            hwloc_bitmap_only(thread, (unsigned)cpu);
            unit_add(seating->node, thread, hall);
        }
    }
    hwloc_bitmap_free(usable);
    hwloc_bitmap_free(thread);
}

static void gpu_spread(const struct device *gpu, struct hall *hall)
{
    int near = 0;

    ARRAY_FOREACH (const struct unit, unit, hall->units)
        near += hwloc_bitmap_intersects(unit->cpus, gpu->cpus);
    ARRAY_FOREACH (struct unit, unit, hall->units)
        if (hwloc_bitmap_intersects(unit->cpus, gpu->cpus))
            unit->gpus += 1.0 / near;
}

static struct parts parts_of(const struct hall *hall, struct span span, enum level level)
{
    const struct unit *units = hall->units.items;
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

static void span_slice(struct hall *hall, struct span span, int ranks)
{
    for (int rank = 0; rank < ranks; rank++)
        hall->regions[hall->seated++] =
            (struct span){ span.first + rank * span.count / ranks, span.count / ranks };
}

/* With fewer ranks than homes, each takes several whole parts. A home is a part with a GPU or, if there are
 * none, any part. False if there are enough ranks. */
static bool parts_gather(struct hall *hall, const struct parts *parts, int ranks)
{
    int with_gpus = 0, passed = 0, taken = 0;

    ARRAY_FOREACH (const struct part, part, *parts)
        with_gpus += part->gpus > 0;
    const int homes = with_gpus ? with_gpus : (int)parts->count;
    if (ranks >= homes)
        return false;
    ARRAY_FOREACH (const struct part, part, *parts) {
        const bool is_home = !with_gpus || part->gpus > 0;

        if (!taken || (is_home && passed * ranks / homes == taken))
            hall->regions[hall->seated + taken++] = (struct span){ part->span.first, 0 };
        hall->regions[hall->seated + taken - 1].count += part->span.count;
        passed += is_home;
    }
    hall->seated += ranks;
    return true;
}

/* Seats the ranks of `whole` if they cannot go to one part each. Otherwise adds the parts that got some. */
static void part_divide(struct hall *hall, const struct part *whole, enum level level, struct parts *occupied)
{
    struct parts parts = parts_of(hall, whole->span, level);

    if (!parts_gather(hall, &parts, whole->ranks)) {
        const bool fits = ranks_apportion(&parts, whole->ranks, hall->threads);

        if (!fits)
            span_slice(hall, whole->span, whole->ranks);
        ARRAY_FOREACH (const struct part, part, parts)
            if (fits && part->ranks)
                *ARRAY_APPEND(*occupied) = *part;
    }
    free(parts.items);
}

static void regions_find(struct hall *hall, const struct part *node)
{
    struct parts sockets = { 0 };

    part_divide(hall, node, LEVEL_SOCKET, &sockets);
    ARRAY_FOREACH (const struct part, socket, sockets) {
        struct parts domains = { 0 };

        part_divide(hall, socket, LEVEL_NUMA, &domains);
        ARRAY_FOREACH (const struct part, domain, domains)
            span_slice(hall, domain->span, domain->ranks);
        free(domains.items);
    }
    free(sockets.items);
}

/* Every core gets a rank, and the other ranks are spread over the hardware threads that are left. */
static void cores_crowd(struct hall *hall, const struct part *node)
{
    struct parts cores = parts_of(hall, node->span, LEVEL_CORE);
    const int more_ranks = node->ranks - (int)cores.count, spare = node->span.count - (int)cores.count;
    int passed = 0;

    ARRAY_FOREACH (const struct part, core, cores) {
        const int before = passed;

        passed += core->span.count - 1;
        span_slice(hall, core->span,
                   1 + (spare ? passed * more_ranks / spare - before * more_ranks / spare : 0));
    }
    free(cores.items);
}

/* The slowest rank sets the pace, so none gets more than the others. */
static int smallest_region(const struct hall *hall)
{
    int smallest = INT_MAX;

    for (int rank = 0; rank < hall->seated; rank++)
        if (hall->regions[rank].count < smallest)
            smallest = hall->regions[rank].count;
    return smallest;
}

/* Those near a GPU first. */
static void seat_take(const struct hall *hall, struct span region, int wanted, hwloc_bitmap_t seat)
{
    hwloc_bitmap_zero(seat);
    for (int near = 1; near >= 0; near--)
        for (int i = region.first; i < region.first + region.count && wanted; i++)
            if ((hall->units.items[i].gpus > 0) == near) {
                hwloc_bitmap_or(seat, seat, hall->units.items[i].cpus);
                wanted--;
            }
}

void seating_divide(const struct seating *seating, hwloc_bitmap_t *seats)
{
    const int cores = node_count_touched(seating->node, LEVEL_CORE, seating->cpus, NULL);
    const bool whole_cores = seating->ranks <= cores;
    struct hall hall = { .regions = xcalloc((size_t)seating->ranks, sizeof *hall.regions) };

    units_list(seating, whole_cores, &hall);
    const int units = (int)hall.units.count, seated = seating->ranks < units ? seating->ranks : units;
    const struct part node = { { 0, units }, 0, seated };
    if (seated && whole_cores) {
        hall.threads = seating->threads < units / seated ? seating->threads : units / seated;
        ARRAY_FOREACH (const struct device, gpu, *seating->gpus)
            gpu_spread(gpu, &hall);
        regions_find(&hall, &node);
    } else
        cores_crowd(&hall, &node);
    if (smallest_region(&hall) < hall.threads) {
        hall.seated = 0;
        span_slice(&hall, node.span, seated);
    }
    const int share = smallest_region(&hall);
    for (int rank = 0; seated && rank < seating->ranks; rank++)
        seat_take(&hall, hall.regions[rank * seated / seating->ranks], share, seats[rank]);
    ARRAY_FOREACH (struct unit, unit, hall.units)
        hwloc_bitmap_free(unit->cpus);
    free(hall.units.items);
    free(hall.regions);
}

void seating_layouts(const struct node *node, struct shapes *layouts)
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
            *ARRAY_APPEND(*layouts) = (struct shape){ 1, ranks, threads, 0 };
    }
    free(cores);
    hwloc_bitmap_free(usable);
}
