#include "tuner/analysis/effects.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int strongest_first(const void *left, const void *right)
{
    const struct effect *a = left, *b = right;
    const double difference = fabs(log(b->speedup)) - fabs(log(a->speedup));

    return difference != 0 ? (difference > 0) - (difference < 0) : strcmp(a->benchmark, b->benchmark);
}

void effects_sort(struct effects *effects)
{
    if (effects->count)
        qsort(effects->items, effects->count, sizeof *effects->items, strongest_first);
}

struct effects effects_find(const struct pairs *pairs, enum direction direction, double error_rate)
{
    bool *changed = pairs_clear_changes(pairs, direction, error_rate);
    struct effects effects = { 0 };

    for (size_t first = 0; first < pairs->cell_count; first++) {
        struct effect effect = { pairs->cells->items[first].benchmark, { SIZE_MAX, 0 }, 0 };

        if (!changed[first])
            continue;
        for (size_t i = first; i < pairs->cell_count; i++) {
            const struct cell *cell = &pairs->cells->items[i];

            if (!changed[i] || strcmp(cell->benchmark, effect.benchmark) != 0)
                continue;
            effect.sizes.min_bytes =
                cell->bytes < effect.sizes.min_bytes ? cell->bytes : effect.sizes.min_bytes;
            effect.sizes.max_bytes =
                cell->bytes > effect.sizes.max_bytes ? cell->bytes : effect.sizes.max_bytes;
        }
        /* Over the whole range, so that the cells between the clear ones count too. */
        bool *range = mask_create(pairs);
        mask_mark(pairs, range, effect.benchmark, effect.sizes, true);
        mask_mark(pairs, changed, effect.benchmark, ALL_SIZES, false);
        effect.speedup = exp(pairs_gain(pairs, range));
        if (!effect.sizes.max_bytes)
            effect.sizes = ALL_SIZES;
        if (direction * log(effect.speedup) > 0)
            *ARRAY_APPEND(effects) = effect;
        free(range);
    }
    effects_sort(&effects);
    free(changed);
    return effects;
}
