/* Collectives that sum doubles. The size is that of one rank's whole input. */
#include "benchmarks/harness/bench.h"
#include "common/memory.h"

static int doubles_in(const struct cell *cell)
{
    return (int)(cell->bytes / sizeof(double));
}

static const char *vectors_lay_out(struct cell *cell, int sent, int received)
{
    if (cell->bytes % sizeof(double))
        return "sums of doubles need a multiple of 8 bytes";
    cell->count = sent;
    cell->send = (struct buffer){ .blocks = 1, .block_bytes = (size_t)sent * sizeof(double) };
    cell->receive = (struct buffer){ .blocks = 1, .block_bytes = (size_t)received * sizeof(double) };
    return NULL;
}

static const char *whole_vector_prepare(struct cell *cell)
{
    return vectors_lay_out(cell, doubles_in(cell), doubles_in(cell));
}

static struct origin sum_of_all(const struct cell *cell, int block)
{
    return (struct origin){ .ranks = cell->ranks, .block = block };
}

static const char *reduce_prepare(struct cell *cell)
{
    return vectors_lay_out(cell, doubles_in(cell), cell->rank == cell->root ? doubles_in(cell) : 0);
}

static int reduce_run(const struct cell *cell)
{
    return MPI_Reduce(cell->send.data, cell->receive.data, cell->count, MPI_DOUBLE, MPI_SUM, cell->root,
                      cell->comm);
}

const struct bench bench_reduce = {
    .name = "reduce",
    .summary = "rank 0 gets the sum of all vectors",
    .kind = BENCH_COLLECTIVE,
    .sums_doubles = true,
    .prepare = reduce_prepare,
    .run = reduce_run,
    .origin = sum_of_all,
};

static int allreduce_run(const struct cell *cell)
{
    return MPI_Allreduce(cell->send.data, cell->receive.data, cell->count, MPI_DOUBLE, MPI_SUM, cell->comm);
}

const struct bench bench_allreduce = {
    .name = "allreduce",
    .summary = "every rank gets the sum of all vectors",
    .kind = BENCH_COLLECTIVE,
    .sums_doubles = true,
    .prepare = whole_vector_prepare,
    .run = allreduce_run,
    .origin = sum_of_all,
};

/* Where a rank's share starts. The lowest ranks take one each of the elements left over. */
static int share_start(int elements, int ranks, int rank)
{
    const int left_over = elements % ranks;

    return rank * (elements / ranks) + (rank < left_over ? rank : left_over);
}

static struct origin share_of_sum(const struct cell *cell, int block)
{
    struct origin origin = sum_of_all(cell, block);

    origin.first_element = (size_t)share_start(cell->count, cell->ranks, cell->rank);
    return origin;
}

static const char *reduce_scatter_prepare(struct cell *cell)
{
    const int elements = doubles_in(cell);

    cell->counts = xcalloc((size_t)cell->ranks, sizeof *cell->counts);
    for (int rank = 0; rank < cell->ranks; rank++)
        cell->counts[rank] =
            share_start(elements, cell->ranks, rank + 1) - share_start(elements, cell->ranks, rank);
    return vectors_lay_out(cell, elements, cell->counts[cell->rank]);
}

static int reduce_scatter_run(const struct cell *cell)
{
    return MPI_Reduce_scatter(cell->send.data, cell->receive.data, cell->counts, MPI_DOUBLE, MPI_SUM,
                              cell->comm);
}

const struct bench bench_reduce_scatter = {
    .name = "reduce_scatter",
    .summary = "each rank gets a share of the sum",
    .kind = BENCH_COLLECTIVE,
    .sums_doubles = true,
    .prepare = reduce_scatter_prepare,
    .run = reduce_scatter_run,
    .origin = share_of_sum,
};

static const char *reduce_scatter_block_prepare(struct cell *cell)
{
    const int share = doubles_in(cell) / cell->ranks;

    if (cell->bytes && !share)
        return "equal shares need at least 8 bytes for each rank";
    return vectors_lay_out(cell, share * cell->ranks, share);
}

static int reduce_scatter_block_run(const struct cell *cell)
{
    return MPI_Reduce_scatter_block(cell->send.data, cell->receive.data, cell->count / cell->ranks,
                                    MPI_DOUBLE, MPI_SUM, cell->comm);
}

const struct bench bench_reduce_scatter_block = {
    .name = "reduce_scatter_block",
    .summary = "each rank gets an equal share of the sum",
    .kind = BENCH_COLLECTIVE,
    .sums_doubles = true,
    .prepare = reduce_scatter_block_prepare,
    .run = reduce_scatter_block_run,
    .origin = share_of_sum,
};

static struct origin sum_up_to_own(const struct cell *cell, int block)
{
    return (struct origin){ .ranks = cell->rank + 1, .block = block };
}

static int scan_run(const struct cell *cell)
{
    return MPI_Scan(cell->send.data, cell->receive.data, cell->count, MPI_DOUBLE, MPI_SUM, cell->comm);
}

const struct bench bench_scan = {
    .name = "scan",
    .summary = "rank a gets the sum over ranks 0 to a",
    .kind = BENCH_COLLECTIVE,
    .sums_doubles = true,
    .prepare = whole_vector_prepare,
    .run = scan_run,
    .origin = sum_up_to_own,
};

static struct origin sum_before_own(const struct cell *cell, int block)
{
    return (struct origin){ .ranks = cell->rank, .block = block };
}

static int exscan_run(const struct cell *cell)
{
    return MPI_Exscan(cell->send.data, cell->receive.data, cell->count, MPI_DOUBLE, MPI_SUM, cell->comm);
}

const struct bench bench_exscan = {
    .name = "exscan",
    .summary = "rank a gets the sum over ranks 0 to a - 1",
    .kind = BENCH_COLLECTIVE,
    .sums_doubles = true,
    .prepare = whole_vector_prepare,
    .run = exscan_run,
    .origin = sum_before_own,
};
