/* Collectives that reduce vectors. The size is that of one rank's whole input. */
#include "benchmarks/ops/collective.h"

#define ARITHMETIC method_datatype(&cell->method), method_operation(&cell->method)

enum { REDUCING = HONOURS_ARITHMETIC | HONOURS_IN_PLACE };

static int elements_in(const struct cell *cell)
{
    return (int)(cell->bytes / datatype_bytes(cell->method.datatype));
}

static const char *vectors_lay_out(struct cell *cell, int sent, int received)
{
    const size_t element_bytes = datatype_bytes(cell->method.datatype);
    /* In place, the receive buffer first holds the whole input. */
    const int room = cell->method.is_in_place ? sent : received;

    if (cell->bytes % element_bytes)
        return element_bytes == sizeof(double) ? "this datatype needs a multiple of 8 bytes"
                                               : "this datatype needs a multiple of 4 bytes";
    if (!reduction_is_exact((struct reduction){ cell->method.datatype, cell->method.operation, cell->ranks }))
        return "on so many ranks, a sum in this datatype cannot be checked exactly";
    cell->count = sent;
    cell->send = (struct buffer){ .blocks = 1, .block_bytes = (size_t)sent * element_bytes };
    cell->receive = (struct buffer){ .blocks = 1,
                                     .block_bytes = (size_t)room * element_bytes,
                                     .spare_bytes = (size_t)(room - received) * element_bytes };
    return NULL;
}

static const char *whole_vector_prepare(struct cell *cell)
{
    return vectors_lay_out(cell, elements_in(cell), elements_in(cell));
}

static struct origin sum_of_all(const struct cell *cell, int block)
{
    return (struct origin){ .ranks = cell->ranks, .block = block };
}

static struct origin sum_at_root(const struct cell *cell, int block)
{
    return (struct origin){ .ranks = cell->rank == cell->root ? cell->ranks : 0, .block = block };
}

static const char *reduce_prepare(struct cell *cell)
{
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40000000 && MPICH_NUMVERSION < 40200000
    /* https://github.com/pmodels/mpich/issues/6540 */
    if (cell->method.is_in_place && cell->method.rotates_root && cell->bench->kind == BENCH_COLLECTIVE)
        return "MPICH 4.0 and 4.1 can crash when a root other than 0 reduces in place";
#endif
    return vectors_lay_out(cell, elements_in(cell), cell_may_be_root(cell) ? elements_in(cell) : 0);
}

CALLS(reduce, Reduce, AT_ROOT(cell->send.data), cell->receive.data, cell->count, ARITHMETIC, cell->root,
      cell->comm)
COLLECTIVE(reduce, "the root gets the sum of all vectors", BENCH_COLLECTIVE, REDUCING | HONOURS_ROOT,
           reduce_prepare, .origin = sum_at_root, .reduces = true);

CALLS(allreduce, Allreduce, INPUT, cell->receive.data, cell->count, ARITHMETIC, cell->comm)
COLLECTIVE(allreduce, "every rank gets the sum of all vectors", BENCH_COLLECTIVE, REDUCING,
           whole_vector_prepare, .origin = sum_of_all, .reduces = true);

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
    const int elements = elements_in(cell);

    cell->counts = xcalloc((size_t)cell->ranks, sizeof *cell->counts);
    for (int rank = 0; rank < cell->ranks; rank++)
        cell->counts[rank] =
            share_start(elements, cell->ranks, rank + 1) - share_start(elements, cell->ranks, rank);
    return vectors_lay_out(cell, elements, cell->counts[cell->rank]);
}

CALLS(reduce_scatter, Reduce_scatter, INPUT, cell->receive.data, cell->counts, ARITHMETIC, cell->comm)
COLLECTIVE(reduce_scatter, "each rank gets a share of the sum", BENCH_COLLECTIVE, REDUCING,
           reduce_scatter_prepare, .origin = share_of_sum, .reduces = true);

static const char *reduce_scatter_block_prepare(struct cell *cell)
{
    const int share = elements_in(cell) / cell->ranks;

    if (cell->bytes && !share)
        return "equal shares need an element for each rank";
    return vectors_lay_out(cell, share * cell->ranks, share);
}

CALLS(reduce_scatter_block, Reduce_scatter_block, INPUT, cell->receive.data, cell->count / cell->ranks,
      ARITHMETIC, cell->comm)
COLLECTIVE(reduce_scatter_block, "each rank gets an equal share of the sum", BENCH_COLLECTIVE, REDUCING,
           reduce_scatter_block_prepare, .origin = share_of_sum, .reduces = true);

static struct origin sum_up_to_own(const struct cell *cell, int block)
{
    return (struct origin){ .ranks = cell->rank + 1, .block = block };
}

CALLS(scan, Scan, INPUT, cell->receive.data, cell->count, ARITHMETIC, cell->comm)
COLLECTIVE(scan, "rank a gets the sum over ranks 0 to a", BENCH_COLLECTIVE, REDUCING, whole_vector_prepare,
           .origin = sum_up_to_own, .reduces = true);

static struct origin sum_before_own(const struct cell *cell, int block)
{
    return (struct origin){ .ranks = cell->rank, .block = block };
}

CALLS(exscan, Exscan, INPUT, cell->receive.data, cell->count, ARITHMETIC, cell->comm)
COLLECTIVE(exscan, "rank a gets the sum over ranks 0 to a - 1", BENCH_COLLECTIVE, REDUCING,
           whole_vector_prepare, .origin = sum_before_own, .reduces = true);
