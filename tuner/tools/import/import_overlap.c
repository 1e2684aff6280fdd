#include "tuner/tools/import/import_overlap.h"

#include <stdlib.h>

#define STORED_PRECISION 1e-9

/* A stored figure stands for one row only, since a log's repeats may print the same. */
struct claim {
    struct overlap_row *row;
    size_t owner; /* the last allocation that held it */
};

struct claims {
    struct claim *items; /* sorted */
    size_t count;
};

struct stored_launch {
    const struct target *target;
    const struct launch *launch;
};

static int figure_order(const struct overlap_row *a, const struct overlap_row *b)
{
    if (a->target != b->target)
        return (uintptr_t)a->target < (uintptr_t)b->target ? -1 : 1;
    if (a->cell != b->cell)
        return a->cell < b->cell ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

static int claim_order(const void *left, const void *right)
{
    const struct overlap_row *a = ((const struct claim *)left)->row, *b = ((const struct claim *)right)->row;

    return figure_order(a, b) ? figure_order(a, b) : (a > b) - (a < b);
}

static int allocation_order(const void *left, const void *right)
{
    const size_t a = ((const struct stored_launch *)left)->launch->allocation,
                 b = ((const struct stored_launch *)right)->launch->allocation;

    return (a > b) - (a < b);
}

static bool row_claim(const struct claims *claims, const struct stored_launch *stored, uint32_t cell,
                      double value)
{
    const struct overlap_row least = { stored->target, cell, value * (1 - STORED_PRECISION), false },
                             most = { stored->target, cell, value * (1 + STORED_PRECISION), false };
    size_t at = 0;

    for (size_t end = claims->count; at < end;) {
        const size_t middle = (at + end) / 2;

        if (figure_order(claims->items[middle].row, &least) < 0)
            at = middle + 1;
        else
            end = middle;
    }
    for (; at < claims->count && figure_order(claims->items[at].row, &most) <= 0; at++)
        if (claims->items[at].owner != stored->launch->allocation) {
            claims->items[at].owner = stored->launch->allocation;
            return true;
        }
    return false;
}

static size_t launch_claim(const struct claims *claims, const struct stored_launch *stored)
{
    size_t shared = 0;

    ARRAY_FOREACH (const struct timing, timing, stored->launch->timings)
        shared += row_claim(claims, stored, timing->cell, timing->value);
    ARRAY_FOREACH (const struct gap, gap, stored->launch->gaps)
        shared += row_claim(claims, stored, gap->cell, 0);
    return shared;
}

void overlap_find(const struct results *results, const char *mpi, const struct candidate *candidate,
                  struct overlap *overlap)
{
    ARRAY_OF(struct stored_launch) stored = { 0 };
    struct claims claims = { 0 };
    size_t most_shared = 0;

    ARRAY_FOREACH (struct target *const, target, results->targets) {
        const ptrdiff_t wanted =
            same_text((*target)->mpi, mpi) ? target_find_candidate(*target, candidate) : -1;

        ARRAY_FOREACH (const struct launch, launch, (*target)->launches)
            if ((ptrdiff_t)launch->candidate == wanted)
                *ARRAY_APPEND(stored) = (struct stored_launch){ *target, launch };
    }
    ARRAY_FOREACH (struct overlap_row, row, overlap->rows)
        *ARRAY_APPEND(claims) = (struct claim){ row, SIZE_MAX };
    if (stored.items && claims.items) {
        qsort(stored.items, stored.count, sizeof *stored.items, allocation_order);
        qsort(claims.items, claims.count, sizeof *claims.items, claim_order);
    }
    for (size_t first = 0, end = 0; first < stored.count; first = end) {
        const size_t allocation = stored.items[first].launch->allocation;
        size_t held = 0, shared = 0;

        for (; end < stored.count && stored.items[end].launch->allocation == allocation; end++) {
            held += stored.items[end].launch->timings.count + stored.items[end].launch->gaps.count;
            shared += launch_claim(&claims, &stored.items[end]);
        }
        if (shared < held && shared < claims.count)
            continue;
        ARRAY_FOREACH (const struct claim, claim, claims)
            claim->row->is_stored |= claim->owner == allocation;
        if (shared > most_shared) {
            most_shared = shared;
            overlap->allocation = results->allocations.items[allocation];
            overlap->launches = (int)(end - first);
        }
    }
    free(stored.items);
    free(claims.items);
}
