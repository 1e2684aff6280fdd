#include "tuner/topology/mapping.h"

#include "tuner/topology/assignment.h"
#include "tuner/topology/cpu_split.h"

#include <stdlib.h>

enum { DEEPEST_BRIDGE = 7 };

static bool meet_in(const struct node *node, enum level level, hwloc_const_bitmap_t a, hwloc_const_bitmap_t b)
{
    for (size_t i = 0; i < node->levels[level].count; i++)
        if (hwloc_bitmap_intersects(node->levels[level].items[i], a) &&
            hwloc_bitmap_intersects(node->levels[level].items[i], b))
            return true;
    return false;
}

enum distance device_distance(const struct node *node, const struct device *device, hwloc_const_bitmap_t cpus)
{
    if (hwloc_bitmap_isincluded(cpus, device->cpus) || hwloc_bitmap_isincluded(device->cpus, cpus))
        return DISTANCE_LOCAL;
    if (hwloc_bitmap_intersects(cpus, device->cpus))
        return DISTANCE_PARTLY;
    if (meet_in(node, LEVEL_NUMA, cpus, device->cpus))
        return DISTANCE_DOMAIN;
    return meet_in(node, LEVEL_SOCKET, cpus, device->cpus) ? DISTANCE_SOCKET : DISTANCE_REMOTE;
}

/* Less, the more PCI bridges the device shares with one of the rank's GPUs. */
static int bridges_apart(const struct offer *offer, const struct share *share, const struct device *device)
{
    int most = 0;

    for (int place = -1; (place = hwloc_bitmap_next(share->gpus, place)) >= 0;) {
        int shared = 0;

        for (int bridge = -1; (bridge = hwloc_bitmap_next(device->bridges, bridge)) >= 0;)
            shared += hwloc_bitmap_isset(offer->gpus.items[place].bridges, (unsigned)bridge);
        most = shared > most ? shared : most;
    }
    return most < DEEPEST_BRIDGE ? DEEPEST_BRIDGE - most : 0;
}

/* The distance from the CPUs counts first, and one more local pair is worth a remote one. */
static int64_t pair_cost(const struct node *node, const struct offer *offer, const struct share *share,
                         const struct device *device)
{
    static const int64_t costs[] = { [DISTANCE_LOCAL] = 0,
                                     [DISTANCE_PARTLY] = 1,
                                     [DISTANCE_DOMAIN] = 2,
                                     [DISTANCE_SOCKET] = 16,
                                     [DISTANCE_REMOTE] = 20 };

    return costs[device_distance(node, device, share->cpus)] << 42 |
           (int64_t)bridges_apart(offer, share, device) << 28;
}

static void devices_deal(const struct mapping_request *request, bool of_gpus, struct mapping *mapping)
{
    const struct device_list *devices = of_gpus ? &request->offer->gpus : &request->offer->nics;
    const bool by_rank = mapping->count >= devices->count;
    const size_t items = by_rank ? mapping->count : devices->count,
                 bins = by_rank ? devices->count : mapping->count;

    if (!bins)
        return;
    int64_t *costs = xcalloc(items * bins, sizeof *costs);
    for (size_t item = 0; item < items; item++)
        for (size_t bin = 0; bin < bins; bin++) {
            /* Among equals, ranks take devices in order. */
            const int64_t disorder = (int64_t)(item * bins / items) - (int64_t)bin;

            costs[item * bins + bin] = disorder * disorder + pair_cost(request->node, request->offer,
                                                                       &mapping->items[by_rank ? item : bin],
                                                                       &devices->items[by_rank ? bin : item]);
        }
    size_t *bin_of = assignment_solve(costs, items, bins);
    for (size_t item = 0; item < items; item++) {
        const struct share *share = &mapping->items[by_rank ? item : bin_of[item]];

        hwloc_bitmap_set(of_gpus ? share->gpus : share->nics, (unsigned)(by_rank ? bin_of[item] : item));
    }
    free(bin_of);
    free(costs);
}

static struct share *share_add(struct mapping *mapping)
{
    struct share *share = ARRAY_APPEND(*mapping);

    *share = (struct share){ checked(hwloc_bitmap_alloc()), checked(hwloc_bitmap_alloc()),
                             checked(hwloc_bitmap_alloc()) };
    return share;
}

void mapping_make(const struct mapping_request *request, struct mapping *mapping)
{
    hwloc_bitmap_t *rank_cpus = xcalloc((size_t)request->ranks, sizeof(hwloc_bitmap_t));

    for (int rank = 0; rank < request->ranks; rank++)
        share_add(mapping);
    for (size_t first = 0; first < mapping->count; first++) {
        struct split_request group = { request->node, request->given[first], &request->offer->gpus, 0,
                                       request->threads };

        if (!hwloc_bitmap_iszero(mapping->items[first].cpus))
            continue;
        for (size_t rank = first; rank < mapping->count; rank++)
            if (hwloc_bitmap_isequal(request->given[rank], group.cpus))
                rank_cpus[group.ranks++] = mapping->items[rank].cpus;
        if (request->confined && group.ranks == 1)
            hwloc_bitmap_copy(rank_cpus[0], group.cpus);
        else
            cpus_split(&group, rank_cpus);
    }
    free(rank_cpus);
    devices_deal(request, true, mapping);
    devices_deal(request, false, mapping);
}

static void nearest_take(const struct node *node, const struct device_list *devices,
                         hwloc_const_bitmap_t cpus, hwloc_bitmap_t places)
{
    hwloc_bitmap_t around = checked(hwloc_bitmap_dup(cpus));
    enum distance least = DISTANCE_REMOTE;
    int nearest = 0, cores = 0, before = -1, passed = 0;

    ARRAY_FOREACH (const struct device, device, *devices)
        if (device_distance(node, device, cpus) < least)
            least = device_distance(node, device, cpus);
    ARRAY_FOREACH (const struct device, device, *devices)
        if (device_distance(node, device, cpus) == least) {
            hwloc_bitmap_or(around, around, device->cpus);
            nearest++;
        }
    for (size_t i = 0; i < node->levels[LEVEL_CORE].count; i++) {
        if (before < 0 && hwloc_bitmap_intersects(node->levels[LEVEL_CORE].items[i], cpus))
            before = cores;
        cores += hwloc_bitmap_intersects(node->levels[LEVEL_CORE].items[i], around);
    }
    const int own = node_count_touched(node, LEVEL_CORE, cpus, NULL);
    ARRAY_FOREACH (const struct device, device, *devices)
        if (cores && device_distance(node, device, cpus) == least) {
            const int first = before * nearest / cores, end = (before + own) * nearest / cores;

            if (passed == first || (passed > first && passed < end))
                hwloc_bitmap_set(places, (unsigned)(device - devices->items));
            passed++;
        }
    hwloc_bitmap_free(around);
}

void mapping_make_alone(const struct node *node, const struct offer *offer, hwloc_const_bitmap_t cpus,
                        struct mapping *mapping)
{
    const struct share *share = share_add(mapping);

    hwloc_bitmap_copy(share->cpus, cpus);
    nearest_take(node, &offer->gpus, cpus, share->gpus);
    nearest_take(node, &offer->nics, cpus, share->nics);
}

void share_follow_gpus(const struct node *node, const struct offer *offer, const struct share *share)
{
    if (!offer->gpus.count)
        return;
    hwloc_bitmap_set_range(share->gpus, 0, (int)offer->gpus.count - 1);
    const struct share at_gpu = { offer->gpus.items[0].cpus, share->gpus, NULL };
    for (size_t place = 0; hwloc_bitmap_weight(share->nics) == 1 && place < offer->nics.count; place++)
        if (pair_cost(node, offer, &at_gpu, &offer->nics.items[place]) <
            pair_cost(node, offer, &at_gpu, &offer->nics.items[hwloc_bitmap_first(share->nics)]))
            hwloc_bitmap_only(share->nics, (unsigned)place);
}

void mapping_clear(struct mapping *mapping)
{
    ARRAY_FOREACH (struct share, share, *mapping) {
        hwloc_bitmap_free(share->cpus);
        hwloc_bitmap_free(share->gpus);
        hwloc_bitmap_free(share->nics);
    }
    free(mapping->items);
    *mapping = (struct mapping){ 0 };
}
