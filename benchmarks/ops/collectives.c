/* Collectives that move bytes. The size is that of one block. */
#include "benchmarks/ops/collective.h"

#include <limits.h>

#define BLOCKS(data) data, cell->counts, cell->displacements

enum { ROOTED = HONOURS_ROOT | HONOURS_IN_PLACE, COUNTED = HONOURS_UNEVEN | HONOURS_IN_PLACE };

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

CALLS(bcast, Bcast, BLOCK(cell->rank == cell->root ? cell->send.data : cell->receive.data), cell->root,
      cell->comm)
COLLECTIVE(bcast, "the root sends one block to all", BENCH_COLLECTIVE, HONOURS_ROOT, bcast_prepare,
           .origin = from_root);

static const char *gather_prepare(struct cell *cell)
{
    return blocks_lay_out(cell, 1, cell_may_be_root(cell) ? cell->ranks : 0);
}

CALLS(gather, Gather, BLOCK(AT_ROOT(cell->send.data)), BLOCK(cell->receive.data), cell->root, cell->comm)
COLLECTIVE(gather, "each rank sends a block to the root", BENCH_COLLECTIVE, ROOTED, gather_prepare,
           .origin = from_each_to_root);

static const char *scatter_prepare(struct cell *cell)
{
    return blocks_lay_out(cell, cell_may_be_root(cell) ? cell->ranks : 0, 1);
}

CALLS(scatter, Scatter, BLOCK(cell->send.data), BLOCK(AT_ROOT(cell->receive.data)), cell->root, cell->comm)
COLLECTIVE(scatter, "the root sends each rank a block of its own", BENCH_COLLECTIVE, ROOTED, scatter_prepare,
           .origin = own_share_from_root);

static const char *allgather_prepare(struct cell *cell)
{
    return blocks_lay_out(cell, 1, cell->ranks);
}

CALLS(allgather, Allgather, BLOCK(INPUT), BLOCK(cell->receive.data), cell->comm)
COLLECTIVE(allgather, "each rank sends one block to all", BENCH_COLLECTIVE, HONOURS_IN_PLACE,
           allgather_prepare, .origin = from_each);

static const char *allgatherv_prepare(struct cell *cell)
{
    const char *obstacle = displacements_lay_out(cell, 0, &cell->receive);

    if (obstacle)
        return obstacle;
    cell->count = cell->counts[cell->rank];
    cell->send = (struct buffer){ .blocks = 1, .block_bytes = (size_t)cell->count };
    return NULL;
}

CALLS(allgatherv, Allgatherv, BLOCK(INPUT), BLOCKS(cell->receive.data), MPI_BYTE, cell->comm)
COLLECTIVE(allgatherv, "allgather with a count for each rank", BENCH_COLLECTIVE, COUNTED, allgatherv_prepare,
           .origin = from_each);

static const char *gatherv_prepare(struct cell *cell)
{
    const char *obstacle = allgatherv_prepare(cell);

    if (!cell_may_be_root(cell))
        cell->receive.blocks = 0;
    return obstacle;
}

CALLS(gatherv, Gatherv, BLOCK(AT_ROOT(cell->send.data)), BLOCKS(cell->receive.data), MPI_BYTE, cell->root,
      cell->comm)
COLLECTIVE(gatherv, "gather with a count for each rank", BENCH_GROUP, ROOTED | COUNTED, gatherv_prepare,
           .origin = from_each_to_root);

static const char *scatterv_prepare(struct cell *cell)
{
    const char *obstacle = gatherv_prepare(cell);
    const struct buffer own = cell->send;

    cell->send = cell->receive;
    cell->receive = own;
    return obstacle;
}

CALLS(scatterv, Scatterv, BLOCKS(cell->send.data), MPI_BYTE, BLOCK(AT_ROOT(cell->receive.data)), cell->root,
      cell->comm)
COLLECTIVE(scatterv, "scatter with a count for each rank", BENCH_GROUP, ROOTED | COUNTED, scatterv_prepare,
           .origin = own_share_from_root);

static const char *alltoall_prepare(struct cell *cell)
{
    return blocks_lay_out(cell, cell->ranks, cell->ranks);
}

CALLS(alltoall, Alltoall, BLOCK(INPUT), BLOCK(cell->receive.data), cell->comm)
COLLECTIVE(alltoall, "each rank sends each rank a block of its own", BENCH_COLLECTIVE, HONOURS_IN_PLACE,
           alltoall_prepare, .origin = own_share_from_each);

/* Two ranks send each other the same amount, as a call in place requires. */
static const char *alltoallv_prepare(struct cell *cell)
{
    const char *obstacle = displacements_lay_out(cell, cell->rank, &cell->receive);

    cell->count = (int)cell->bytes;
    cell->send = cell->receive;
    return obstacle;
}

CALLS(alltoallv, Alltoallv, BLOCKS(INPUT), MPI_BYTE, BLOCKS(cell->receive.data), MPI_BYTE, cell->comm)
COLLECTIVE(alltoallv, "alltoall with a count for each rank", BENCH_COLLECTIVE, COUNTED, alltoallv_prepare,
           .origin = own_share_from_each);

static const char *alltoallw_prepare(struct cell *cell)
{
    cell->types = xcalloc((size_t)cell->ranks, sizeof(MPI_Datatype));
    for (int rank = 0; rank < cell->ranks; rank++)
        cell->types[rank] = MPI_BYTE;
    return alltoallv_prepare(cell);
}

CALLS(alltoallw, Alltoallw, BLOCKS(INPUT), cell->types, BLOCKS(cell->receive.data), cell->types, cell->comm)
COLLECTIVE(alltoallw, "alltoall with a count and a datatype for each rank", BENCH_GROUP, COUNTED,
           alltoallw_prepare, .origin = own_share_from_each);
