/* Collectives that move bytes. The size is that of one block. */
#include "benchmarks/ops/arguments.h"
#include "common/memory.h"

#include <limits.h>

static const char *blocks_lay_out(struct cell *cell, int sent, int received)
{
    cell->count = (int)cell->bytes;
    cell->send = (struct buffer){ .blocks = sent, .block_bytes = cell->bytes };
    cell->receive = (struct buffer){ .blocks = received, .block_bytes = cell->bytes };
    return NULL;
}

/* Where share `index` starts, if the shares grow as 1, 2, 3 and so on. */
static size_t uneven_start(size_t room_bytes, int shares, int index)
{
    return (size_t)((double)room_bytes * ((double)index * (index + 1) / ((double)shares * (shares + 1))));
}

/* A block for each rank. If they are uneven, rank 0 has share number `turn`. */
static const char *displacements_lay_out(struct cell *cell, int turn, struct buffer *buffer)
{
    const size_t room_bytes = cell->bytes * (size_t)cell->ranks;

    if (room_bytes > INT_MAX)
        return "the blocks together overflow MPI's int counts";
    cell->counts = xcalloc((size_t)cell->ranks, sizeof *cell->counts);
    cell->displacements = xcalloc((size_t)cell->ranks, sizeof *cell->displacements);
    for (int rank = 0, at = 0; rank < cell->ranks; at += cell->counts[rank++]) {
        const int share = (rank + turn) % cell->ranks;

        cell->counts[rank] = (int)(cell->method.is_uneven ? uneven_start(room_bytes, cell->ranks, share + 1) -
                                                                uneven_start(room_bytes, cell->ranks, share)
                                                          : cell->bytes);
        cell->displacements[rank] = at;
    }
    *buffer = (struct buffer){ .blocks = cell->ranks,
                               .block_bytes = cell->bytes,
                               .counts = cell->counts,
                               .displacements = cell->displacements };
    return NULL;
}

static struct origin from_root(const struct cell *cell, int block)
{
    return (struct origin){ .rank = cell->root, .ranks = cell->rank != cell->root, .block = block };
}

static struct origin own_share_from_root(const struct cell *cell, int block)
{
    const bool stays = cell->method.is_in_place && cell->rank == cell->root;

    (void)block;
    return (struct origin){ .rank = cell->root, .ranks = !stays, .block = cell->rank };
}

static struct origin from_each_to_root(const struct cell *cell, int block)
{
    return (struct origin){ .rank = block, .ranks = cell->rank == cell->root };
}

static struct origin from_each(const struct cell *cell, int block)
{
    (void)cell;
    return (struct origin){ .rank = block, .ranks = 1 };
}

static struct origin own_share_from_each(const struct cell *cell, int block)
{
    return (struct origin){ .rank = block, .ranks = 1, .block = cell->rank };
}

static const char *bcast_prepare(struct cell *cell)
{
    return blocks_lay_out(cell, cell_may_be_root(cell),
                          cell->method.rotates_root || cell->rank != cell->root);
}

static int bcast_run(const struct cell *cell)
{
    return MPI_Bcast(BCAST_ARGUMENTS);
}

const struct bench bench_bcast = {
    .name = "bcast",
    .summary = "the root sends one block to all",
    .kind = BENCH_COLLECTIVE,
    .honours = HONOURS_LOOP | HONOURS_ROOT,
    .prepare = bcast_prepare,
    .run = bcast_run,
    .origin = from_root,
};

static const char *gather_prepare(struct cell *cell)
{
    return blocks_lay_out(cell, 1, cell_may_be_root(cell) ? cell->ranks : 0);
}

static int gather_run(const struct cell *cell)
{
    return MPI_Gather(GATHER_ARGUMENTS);
}

const struct bench bench_gather = {
    .name = "gather",
    .summary = "each rank sends a block to the root",
    .kind = BENCH_COLLECTIVE,
    .honours = HONOURS_LOOP | HONOURS_ROOT | HONOURS_IN_PLACE,
    .prepare = gather_prepare,
    .run = gather_run,
    .origin = from_each_to_root,
};

static const char *scatter_prepare(struct cell *cell)
{
    return blocks_lay_out(cell, cell_may_be_root(cell) ? cell->ranks : 0, 1);
}

static int scatter_run(const struct cell *cell)
{
    return MPI_Scatter(SCATTER_ARGUMENTS);
}

const struct bench bench_scatter = {
    .name = "scatter",
    .summary = "the root sends each rank a block of its own",
    .kind = BENCH_COLLECTIVE,
    .honours = HONOURS_LOOP | HONOURS_ROOT | HONOURS_IN_PLACE,
    .prepare = scatter_prepare,
    .run = scatter_run,
    .origin = own_share_from_root,
};

static const char *allgather_prepare(struct cell *cell)
{
    return blocks_lay_out(cell, 1, cell->ranks);
}

static int allgather_run(const struct cell *cell)
{
    return MPI_Allgather(ALL_ARGUMENTS);
}

const struct bench bench_allgather = {
    .name = "allgather",
    .summary = "each rank sends one block to all",
    .kind = BENCH_COLLECTIVE,
    .honours = HONOURS_LOOP | HONOURS_IN_PLACE,
    .prepare = allgather_prepare,
    .run = allgather_run,
    .origin = from_each,
};

static const char *allgatherv_prepare(struct cell *cell)
{
    const char *obstacle = displacements_lay_out(cell, 0, &cell->receive);

    if (obstacle)
        return obstacle;
    cell->count = cell->counts[cell->rank];
    cell->send = (struct buffer){ .blocks = 1, .block_bytes = (size_t)cell->count };
    return NULL;
}

static int allgatherv_run(const struct cell *cell)
{
    return MPI_Allgatherv(ALLGATHERV_ARGUMENTS);
}

const struct bench bench_allgatherv = {
    .name = "allgatherv",
    .summary = "allgather with a count for each rank",
    .kind = BENCH_COLLECTIVE,
    .honours = HONOURS_LOOP | HONOURS_IN_PLACE | HONOURS_UNEVEN,
    .prepare = allgatherv_prepare,
    .run = allgatherv_run,
    .origin = from_each,
};

static const char *alltoall_prepare(struct cell *cell)
{
    return blocks_lay_out(cell, cell->ranks, cell->ranks);
}

static int alltoall_run(const struct cell *cell)
{
    return MPI_Alltoall(ALL_ARGUMENTS);
}

const struct bench bench_alltoall = {
    .name = "alltoall",
    .summary = "each rank sends each rank a block of its own",
    .kind = BENCH_COLLECTIVE,
    .honours = HONOURS_LOOP | HONOURS_IN_PLACE,
    .prepare = alltoall_prepare,
    .run = alltoall_run,
    .origin = own_share_from_each,
};

/* Two ranks send each other the same amount, as a call in place requires. */
static const char *alltoallv_prepare(struct cell *cell)
{
    const char *obstacle = displacements_lay_out(cell, cell->rank, &cell->receive);

    cell->count = (int)cell->bytes;
    cell->send = cell->receive;
    return obstacle;
}

static int alltoallv_run(const struct cell *cell)
{
    return MPI_Alltoallv(ALLTOALLV_ARGUMENTS);
}

const struct bench bench_alltoallv = {
    .name = "alltoallv",
    .summary = "alltoall with a count for each rank",
    .kind = BENCH_COLLECTIVE,
    .honours = HONOURS_LOOP | HONOURS_IN_PLACE | HONOURS_UNEVEN,
    .prepare = alltoallv_prepare,
    .run = alltoallv_run,
    .origin = own_share_from_each,
};
