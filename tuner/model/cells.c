#include "tuner/model/cells.h"

#include "benchmarks/ops/catalog.h"
#include "common/hash.h"
#include "common/random.h"
#include "common/strlist.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool cell_same_series(const struct cell *a, const struct cell *b)
{
    return !strcmp(a->benchmark, b->benchmark) && !strcmp(a->parameters, b->parameters);
}

static uint32_t *slot_for(const struct cells *cells, const struct cell *cell)
{
    struct random mixer = { hash_text(cell->benchmark) + 3 * hash_text(cell->parameters) + cell->bytes };

    for (size_t at = random_next(&mixer);; at++) {
        uint32_t *slot = &cells->slots[at % cells->slot_count];

        if (!*slot || (cells->items[*slot - 1].bytes == cell->bytes &&
                       cell_same_series(&cells->items[*slot - 1], cell)))
            return slot;
    }
}

uint32_t cells_intern(struct cells *cells, const struct cell *cell)
{
    if (2 * cells->count >= cells->slot_count) {
        free(cells->slots);
        cells->slot_count = 4 * cells->count + 64;
        cells->slots = xcalloc(cells->slot_count, sizeof *cells->slots);
        for (uint32_t i = 0; i < cells->count; i++)
            *slot_for(cells, &cells->items[i]) = i + 1;
    }
    uint32_t *slot = slot_for(cells, cell);
    if (!*slot) {
        struct cell copy = *cell;

        copy.benchmark = xstrdup(cell->benchmark);
        copy.parameters = xstrdup(cell->parameters);
        copy.unit = xstrdup(cell->unit ? cell->unit : TIME_UNIT);
        *ARRAY_APPEND(*cells) = copy;
        *slot = (uint32_t)cells->count;
    }
    /* A cell first seen without a timing does not know its rate. */
    if (cell->messages > 0)
        cells->items[*slot - 1].messages = cell->messages;
    if (cell->weight > 0)
        cells->items[*slot - 1].weight = cell->weight;
    return *slot - 1;
}

void cells_clear(struct cells *cells)
{
    ARRAY_FOREACH (struct cell, cell, *cells) {
        free((char *)cell->benchmark);
        free((char *)cell->parameters);
        free((char *)cell->unit);
    }
    free(cells->items);
    free(cells->slots);
    *cells = (struct cells){ 0 };
}

static int catalog_position(const char *benchmark)
{
#define NAME_OF(name, in_default_set) #name,
    static const char *const names[] = { BENCHMARK_CATALOG(NAME_OF) };
    int position = 0;

    while (position < (int)COUNT_OF(names) && strcmp(names[position], benchmark) != 0)
        position++;
    return position;
}

static int cell_order(const void *left, const void *right, void *table)
{
    const struct cell *items = table, *a = &items[*(const uint32_t *)left],
                      *b = &items[*(const uint32_t *)right];
    const int by_name = strcmp(a->benchmark, b->benchmark),
              by_parameters = strverscmp(a->parameters, b->parameters);

    if (by_name) {
        const int by_position = catalog_position(a->benchmark) - catalog_position(b->benchmark);

        return by_position ? by_position : by_name;
    }
    return by_parameters ? by_parameters : (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

uint32_t *cells_sorted(const struct cells *cells)
{
    uint32_t *order = xcalloc(cells->count, sizeof *order);

    for (uint32_t i = 0; i < cells->count; i++)
        order[i] = i;
    qsort_r(order, cells->count, sizeof *order, cell_order, cells->items);
    return order;
}

bool cell_is_within_node(const struct cell *cell)
{
    return strstr(cell->parameters, "locality=intra-node") != NULL;
}

bool cell_is_on_gpu(const struct cell *cell)
{
    return strstr(cell->parameters, "memory=") != NULL;
}

bool cell_is_application(const struct cell *cell)
{
    return same_text(cell->benchmark, APPLICATION_CELL);
}

double cell_mb_per_s(const struct cell *cell, double time_us)
{
    return cell->messages > 0 ? cell->messages * (double)cell->bytes / time_us : NAN;
}
