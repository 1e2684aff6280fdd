/* Collectives that move bytes. The size is that of one block. */
#include "benchmarks/harness/bench.h"
#include "common/memory.h"

#include <limits.h>

static const char *blocks_lay_out(struct cell *cell, int sent, int received)
{
    cell->count = (int)cell->bytes;
    cell->send = (struct buffer){ .blocks = sent, .block_bytes = cell->bytes };
    cell->receive = (struct buffer){ .blocks = received, .block_bytes = cell->bytes };
    return NULL;
}

static const char *displacements_lay_out(struct cell *cell, int sent)
{
    if (cell->bytes * (size_t)cell->ranks > INT_MAX)
        return "the blocks together overflow MPI's int counts";
    cell->counts = xcalloc((size_t)cell->ranks, sizeof *cell->counts);
    cell->displacements = xcalloc((size_t)cell->ranks, sizeof *cell->displacements);
    for (int rank = 0; rank < cell->ranks; rank++) {
        cell->counts[rank] = (int)cell->bytes;
        cell->displacements[rank] = rank * (int)cell->bytes;
    }
    return blocks_lay_out(cell, sent, cell->ranks);
}

static struct origin from_root(const struct cell *cell, int block)
{
    return (struct origin){ .rank = cell->root, .ranks = 1, .block = block };
}

static struct origin own_share_from_root(const struct cell *cell, int block)
{
    (void)block;
    return from_root(cell, cell->rank);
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
    return blocks_lay_out(cell, cell->rank == cell->root, cell->rank != cell->root);
}

static int bcast_run(const struct cell *cell)
{
    return MPI_Bcast(cell->rank == cell->root ? cell->send.data : cell->receive.data, cell->count, MPI_BYTE,
                     cell->root, cell->comm);
}

const struct bench bench_bcast = {
    .name = "bcast",
    .summary = "rank 0 sends one block to all",
    .kind = BENCH_COLLECTIVE,
    .prepare = bcast_prepare,
    .run = bcast_run,
    .origin = from_root,
};

static const char *gather_prepare(struct cell *cell)
{
    return blocks_lay_out(cell, 1, cell->rank == cell->root ? cell->ranks : 0);
}

static int gather_run(const struct cell *cell)
{
    return MPI_Gather(cell->send.data, cell->count, MPI_BYTE, cell->receive.data, cell->count, MPI_BYTE,
                      cell->root, cell->comm);
}

const struct bench bench_gather = {
    .name = "gather",
    .summary = "each rank sends a block to rank 0",
    .kind = BENCH_COLLECTIVE,
    .prepare = gather_prepare,
    .run = gather_run,
    .origin = from_each,
};

static const char *scatter_prepare(struct cell *cell)
{
    return blocks_lay_out(cell, cell->rank == cell->root ? cell->ranks : 0, 1);
}

static int scatter_run(const struct cell *cell)
{
    return MPI_Scatter(cell->send.data, cell->count, MPI_BYTE, cell->receive.data, cell->count, MPI_BYTE,
                       cell->root, cell->comm);
}

const struct bench bench_scatter = {
    .name = "scatter",
    .summary = "rank 0 sends each rank a block of its own",
    .kind = BENCH_COLLECTIVE,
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
    return MPI_Allgather(cell->send.data, cell->count, MPI_BYTE, cell->receive.data, cell->count, MPI_BYTE,
                         cell->comm);
}

const struct bench bench_allgather = {
    .name = "allgather",
    .summary = "each rank sends one block to all",
    .kind = BENCH_COLLECTIVE,
    .prepare = allgather_prepare,
    .run = allgather_run,
    .origin = from_each,
};

static const char *allgatherv_prepare(struct cell *cell)
{
    return displacements_lay_out(cell, 1);
}

static int allgatherv_run(const struct cell *cell)
{
    return MPI_Allgatherv(cell->send.data, cell->count, MPI_BYTE, cell->receive.data, cell->counts,
                          cell->displacements, MPI_BYTE, cell->comm);
}

const struct bench bench_allgatherv = {
    .name = "allgatherv",
    .summary = "allgather with a count for each rank, all equal",
    .kind = BENCH_COLLECTIVE,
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
    return MPI_Alltoall(cell->send.data, cell->count, MPI_BYTE, cell->receive.data, cell->count, MPI_BYTE,
                        cell->comm);
}

const struct bench bench_alltoall = {
    .name = "alltoall",
    .summary = "each rank sends each rank a block of its own",
    .kind = BENCH_COLLECTIVE,
    .prepare = alltoall_prepare,
    .run = alltoall_run,
    .origin = own_share_from_each,
};

static const char *alltoallv_prepare(struct cell *cell)
{
    return displacements_lay_out(cell, cell->ranks);
}

static int alltoallv_run(const struct cell *cell)
{
    return MPI_Alltoallv(cell->send.data, cell->counts, cell->displacements, MPI_BYTE, cell->receive.data,
                         cell->counts, cell->displacements, MPI_BYTE, cell->comm);
}

const struct bench bench_alltoallv = {
    .name = "alltoallv",
    .summary = "alltoall with a count for each rank, all equal",
    .kind = BENCH_COLLECTIVE,
    .prepare = alltoallv_prepare,
    .run = alltoallv_run,
    .origin = own_share_from_each,
};
