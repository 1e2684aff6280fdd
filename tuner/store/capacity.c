#include "tuner/store/capacity.h"

#include <string.h>

enum {
    MOST_MEMBERS = 4096, /* keys of an object, settings of a candidate, exclusions: each is found by search */
    MOST_TARGETS = 4096,
    MOST_ALLOCATIONS = 16384,
    MOST_CELLS = 65536,
    MOST_CANDIDATES = 4096,
    MOST_LAUNCHES = 32768,
    MOST_LAUNCHES_BY_CELLS = 1 << 25, /* the analysis keeps tables of this size */
};
/* Upper estimates, with malloc's overhead and the slack of growing arrays. A timing is two numbers. */
enum { NUMBER_BYTES = 16, TEXT_BYTES = 48, OBJECT_BYTES = 128 };

/* json_parse() bounds the depth. */
static bool item_charge(const cJSON *item, size_t *bytes) /* NOLINT(misc-no-recursion) */
{
    const bool is_searched =
        cJSON_IsObject(item) || same_text(item->string, "candidate") || same_text(item->string, "exclusions");
    const cJSON *member;

    *bytes += cJSON_IsString(item)   ? TEXT_BYTES + strlen(item->valuestring)
              : cJSON_IsObject(item) ? OBJECT_BYTES
                                     : NUMBER_BYTES;
    cJSON_ArrayForEach (member, item)
        if (!item_charge(member, bytes))
            return false;
    return !is_searched || cJSON_GetArraySize(item) <= MOST_MEMBERS;
}

int capacity_charge(struct results *results, const cJSON *record, struct error *err)
{
    return item_charge(record, &results->held_bytes)
               ? 0
               : fail_input(err, "a record with more keys or settings than the limit of %d", MOST_MEMBERS);
}

int capacity_check(const struct results *results, struct error *err)
{
    size_t candidates = 0, launches = 0;

    ARRAY_FOREACH (struct target *const, target, results->targets) {
        candidates = (*target)->candidates.count > candidates ? (*target)->candidates.count : candidates;
        launches = (*target)->launches.count > launches ? (*target)->launches.count : launches;
    }
    const struct {
        size_t count, most;
        const char *what;
    } limits[] = {
        { (results->held_bytes + (1 << 20) - 1) >> 20, MOST_RESULTS_BYTES >> 20, "MiB" },
        { results->targets.count, MOST_TARGETS, "pairs of a library and a shape" },
        { results->allocations.count, MOST_ALLOCATIONS, "allocations" },
        { results->algorithms.count - 1, MOST_ALGORITHMS, "algorithms" },
        { results->cells.count, MOST_CELLS, "cells" },
        { candidates, MOST_CANDIDATES, "candidates for one library and shape" },
        { launches, MOST_LAUNCHES, "launches for one library and shape" },
        { launches * results->cells.count, MOST_LAUNCHES_BY_CELLS, "launches times cells" },
    };

    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if (limits[i].count > limits[i].most)
            return fail_input(err, "the results pass the limit of %zu %s; divide the work among directories",
                              limits[i].most, limits[i].what);
    return 0;
}
