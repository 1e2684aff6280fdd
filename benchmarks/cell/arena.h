/* The memory behind every cell's buffers. */
#ifndef BENCHMARKS_CELL_ARENA_H
#define BENCHMARKS_CELL_ARENA_H

#include "benchmarks/cell/bench.h"
#include "benchmarks/ranks/gpu.h"

struct arena {
    char *data;
    size_t bytes;
    double rank_limit_bytes, node_limit_bytes;
    double node_free_bytes;    /* when the job began */
    double largest_need_bytes; /* of a cell, on this rank */
    const struct gpu *gpu;
    char *gpu_data;         /* NULL, or as long as `data` */
    double gpu_limit_bytes; /* for this rank */
};

/* Finds the limits, unless `rank_limit_bytes` is above 0. Borrows `gpu`. */
struct arena arena_create(size_t rank_limit_bytes, const struct gpu *gpu);
/* Gives the cell's buffers their addresses, or sets STATUS_SKIPPED. All ranks of `node` call it, the idle
 * ones with empty buffers. */
void arena_place(struct arena *arena, struct cell *cell, const struct team *node, struct outcome *outcome);
/* How many jobs like this one, at their largest so far, the tightest node or GPU holds. Every rank
 * calls it. */
double arena_copies_that_fit(const struct arena *arena, const struct world *world);
void arena_release(struct arena *arena);

#endif
