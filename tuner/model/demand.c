#include "tuner/model/demand.h"

#include "common/strlist.h"

#include <stdlib.h>

double demand_weight(const struct demand *demand, const char *benchmark, size_t bytes)
{
    ARRAY_FOREACH (const struct demand_cell, cell, demand->cells)
        if (cell->bytes == bytes && same_text(cell->benchmark, benchmark))
            return cell->weight;
    return 0;
}

double demand_total_weight(const struct demand *demand)
{
    double total = 0;

    ARRAY_FOREACH (const struct demand_cell, cell, demand->cells)
        total += cell->weight;
    return total;
}

void demand_clear(struct demand *demand)
{
    ARRAY_FOREACH (struct demand_cell, cell, demand->cells)
        free(cell->benchmark);
    free(demand->cells.items);
    free(demand->flows.items);
    free(demand->pattern);
    *demand = (struct demand){ 0 };
}
