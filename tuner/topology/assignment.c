/* Successive shortest paths: each new item enters the bin from which the cheapest chain of moves leads to a
 * bin with room. The assignment so far stays the cheapest, so no chain can go round at a gain. */
#include "tuner/topology/assignment.h"

#include "common/memory.h"

#include <stdbool.h>
#include <stdlib.h>

#define NO_ITEM SIZE_MAX

struct bin {
    size_t load;
    int64_t cost;   /* of the cheapest chain that adds an item here */
    size_t arrival; /* the item that this chain moves here, or NO_ITEM for the new one */
};

static void chains_find(const int64_t *costs, const size_t *bin_of, size_t item, struct bin *bins,
                        size_t count)
{
    for (size_t bin = 0; bin < count; bin++) {
        bins[bin].cost = costs[item * count + bin];
        bins[bin].arrival = NO_ITEM;
    }
    for (bool improved = true; improved;) {
        improved = false;
        for (size_t moved = 0; moved < item; moved++) {
            const int64_t *row = &costs[moved * count];
            const int64_t leaving = bins[bin_of[moved]].cost - row[bin_of[moved]];

            for (size_t bin = 0; bin < count; bin++)
                if (leaving + row[bin] < bins[bin].cost) {
                    bins[bin].cost = leaving + row[bin];
                    bins[bin].arrival = moved;
                    improved = true;
                }
        }
    }
}

size_t *assignment_solve(const int64_t *costs, size_t items, size_t bins)
{
    size_t *bin_of = xcalloc(items, sizeof *bin_of);
    struct bin *state = xcalloc(bins, sizeof *state);
    const size_t even_load = items / bins;

    for (size_t item = 0; item < items; item++) {
        /* Every bin is filled to the even load before any takes one more. */
        const size_t room = even_load + (item >= even_load * bins);
        size_t bin = 0;

        chains_find(costs, bin_of, item, state, bins);
        for (size_t other = 1; other < bins; other++)
            if (state[other].load < room && (state[bin].load >= room || state[other].cost < state[bin].cost))
                bin = other;
        state[bin].load++;
        while (state[bin].arrival != NO_ITEM) {
            const size_t moved = state[bin].arrival, from = bin_of[moved];

            bin_of[moved] = bin;
            bin = from;
        }
        bin_of[item] = bin;
    }
    free(state);
    return bin_of;
}
