/* gatherv, scatterv and alltoallw, which take their counts from allgatherv and alltoallv. */
#include "benchmarks/ops/arguments.h"
#include "common/memory.h"

extern const struct bench bench_allgatherv, bench_alltoallv, bench_gather, bench_scatter;

static const char *gatherv_prepare(struct cell *cell)
{
    const char *obstacle = bench_allgatherv.prepare(cell);

    if (!cell_may_be_root(cell))
        cell->receive.blocks = 0;
    return obstacle;
}

static int gatherv_run(const struct cell *cell)
{
    return MPI_Gatherv(GATHERV_ARGUMENTS);
}

static struct origin gatherv_origin(const struct cell *cell, int block)
{
    return bench_gather.origin(cell, block);
}

const struct bench bench_gatherv = {
    .name = "gatherv",
    .summary = "gather with a count for each rank",
    .kind = BENCH_GROUP,
    .honours = HONOURS_LOOP | HONOURS_IN_PLACE | HONOURS_UNEVEN | HONOURS_ROOT,
    .prepare = gatherv_prepare,
    .run = gatherv_run,
    .origin = gatherv_origin,
};

static const char *scatterv_prepare(struct cell *cell)
{
    const char *obstacle = gatherv_prepare(cell);
    const struct buffer own = cell->send;

    cell->send = cell->receive;
    cell->receive = own;
    return obstacle;
}

static int scatterv_run(const struct cell *cell)
{
    return MPI_Scatterv(SCATTERV_ARGUMENTS);
}

static struct origin scatterv_origin(const struct cell *cell, int block)
{
    return bench_scatter.origin(cell, block);
}

const struct bench bench_scatterv = {
    .name = "scatterv",
    .summary = "scatter with a count for each rank",
    .kind = BENCH_GROUP,
    .honours = HONOURS_LOOP | HONOURS_IN_PLACE | HONOURS_UNEVEN | HONOURS_ROOT,
    .prepare = scatterv_prepare,
    .run = scatterv_run,
    .origin = scatterv_origin,
};

static const char *alltoallw_prepare(struct cell *cell)
{
    cell->types = xcalloc((size_t)cell->ranks, sizeof(MPI_Datatype));
    for (int rank = 0; rank < cell->ranks; rank++)
        cell->types[rank] = MPI_BYTE;
    return bench_alltoallv.prepare(cell);
}

static int alltoallw_run(const struct cell *cell)
{
    return MPI_Alltoallw(ALLTOALLW_ARGUMENTS);
}

static struct origin alltoallw_origin(const struct cell *cell, int block)
{
    return bench_alltoallv.origin(cell, block);
}

const struct bench bench_alltoallw = {
    .name = "alltoallw",
    .summary = "alltoall with a count and a datatype for each rank",
    .kind = BENCH_GROUP,
    .honours = HONOURS_LOOP | HONOURS_IN_PLACE | HONOURS_UNEVEN,
    .prepare = alltoallw_prepare,
    .run = alltoallw_run,
    .origin = alltoallw_origin,
};
