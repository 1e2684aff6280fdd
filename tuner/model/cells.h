/* What is measured. Cells are kept once per sweep and known elsewhere by their index. */
#ifndef TUNER_MODEL_CELLS_H
#define TUNER_MODEL_CELLS_H

#include "common/memory.h"

#include <stdbool.h>
#include <stdint.h>

#define TIME_UNIT "us"
/* The cell of a plan's application, and its unit where the figure is one that it printed. */
#define APPLICATION_CELL "application"
#define METRIC_UNIT "metric"

struct cell {
    const char *benchmark;
    const char *parameters; /* "buffers=rewritten locality=intra-node", or "" */
    size_t bytes;           /* 0 where there is no size */
    const char *unit;       /* of its values */
    bool higher_is_better;
    double messages; /* how many times `bytes` move in the time given; 0 if a rate would mean nothing */
    double weight;   /* its share of a profiled run; 0 in a sweep without a profile */
};

/* All zeroes is an empty table. */
struct cells {
    struct cell *items;
    size_t count;
    uint32_t *slots; /* an open hash table of index + 1 */
    size_t slot_count;
};

/* The index of the cell with this benchmark, parameters and size, which is copied in if it is new. */
uint32_t cells_intern(struct cells *cells, const struct cell *cell);
void cells_clear(struct cells *cells);
/* Indexes in the order of the catalog, then by parameters and size. The caller frees them. */
uint32_t *cells_sorted(const struct cells *cells);
/* Whether they differ in size alone. */
bool cell_same_series(const struct cell *a, const struct cell *b);
/* Whether it is the plan's application, which has no size. */
/* Whether it is of a pair of ranks on one node. */
bool cell_is_within_node(const struct cell *cell);
bool cell_is_application(const struct cell *cell);
/* Whether some rank had its buffers in a GPU. */
bool cell_is_on_gpu(const struct cell *cell);
/* MB is 10^6 bytes. NAN for a cell that has no rate. */
double cell_mb_per_s(const struct cell *cell, double time_us);

#endif
