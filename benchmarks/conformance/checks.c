/* One checked call of each collective. */
#include "benchmarks/conformance/call.h"

enum { BARRIER_POLLS = 20, TAG_BARRIER = 1 };

#define CALL(blocking, non_blocking, ...)                                                                    \
    do {                                                                                                     \
        MPI_Request request;                                                                                 \
                                                                                                             \
        if (call->traits & NON_BLOCKING) {                                                                   \
            non_blocking(__VA_ARGS__, call->comm, &request);                                                 \
            MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */        \
        } else                                                                                               \
            blocking(__VA_ARGS__, call->comm);                                                               \
    } while (0)

/* A barrier that lets a rank through early shows as a message that arrives before the barrier was entered. */
static void barrier_check(const struct call *call)
{
    const int late_rank = call->root, early_rank = (late_rank + 1) % call->peers;
    const bool is_watched = !(call->traits & INTERCOMMUNICATOR) && call->peers > 1;
    int arrived = false;

    if (is_watched && call->rank == late_rank) {
        for (int i = 0; i < BARRIER_POLLS && !arrived; i++)
            MPI_Iprobe(early_rank, TAG_BARRIER, call->comm, &arrived, MPI_STATUS_IGNORE);
        call->space->receive[0] = (unsigned)arrived;
        expect(call, 0, false);
    }
    MPI_Barrier(call->comm);
    if (is_watched && call->rank == early_rank)
        MPI_Send(NULL, 0, MPI_BYTE, late_rank, TAG_BARRIER, call->comm);
    if (is_watched && call->rank == late_rank)
        MPI_Recv(NULL, 0, MPI_BYTE, early_rank, TAG_BARRIER, call->comm, MPI_STATUS_IGNORE);
}

static void bcast_check(const struct call *call)
{
    const int length = block_length(call, 0);

    receive_clear(call, length);
    if (call->is_root)
        fill(call, call->space->receive, length, call->self, 0);
    CALL(MPI_Bcast, MPI_Ibcast, call->space->receive, length / call->width, call->type, call->root_argument);
    if (call->is_served)
        expect_block(call, 0, length, call->first_peer + call->root, 0);
    expect(call, length, UNTOUCHED);
}

static struct argument gather_prepare(const struct call *call, bool gathers)
{
    struct workspace *space = call->space;
    const int length = block_length(call, call->rank);
    const bool in_place = gathers && call->traits & IN_PLACE;

    blocks_plan(&space->received, call, 0, 1);
    receive_clear(call, gathers ? space->received.total : 0);
    fill(call, in_place ? space->receive + space->received.starts[call->rank] : space->send, length,
         call->self, 0);
    return argument_of(call, space->send, length, in_place);
}

static void expect_gathered(const struct call *call, int first_position)
{
    const struct blocks *received = &call->space->received;

    for (int peer = 0; peer < call->peers; peer++)
        expect_block(call, received->starts[peer], received->lengths[peer], call->first_peer + peer,
                     first_position);
    expect(call, received->total, UNTOUCHED);
}

static void gather_check(const struct call *call)
{
    const struct argument own = gather_prepare(call, call->is_root);
    const struct workspace *space = call->space;

    if (call->has_counts)
        CALL(MPI_Gatherv, MPI_Igatherv, own.buffer, own.count, own.type, space->receive,
             space->received.counts, space->received.displacements, call->type, call->root_argument);
    else /* What counts only at the root is left empty elsewhere, as programs do. */
        CALL(MPI_Gather, MPI_Igather, own.buffer, own.count, own.type, space->receive,
             call->is_root ? space->received.counts[0] : 0, call->type, call->root_argument);
    if (call->is_root)
        expect_gathered(call, 0);
}

static void allgather_check(const struct call *call)
{
    const struct argument own = gather_prepare(call, true);
    const struct workspace *space = call->space;

    if (call->has_counts)
        CALL(MPI_Allgatherv, MPI_Iallgatherv, own.buffer, own.count, own.type, space->receive,
             space->received.counts, space->received.displacements, call->type);
    else
        CALL(MPI_Allgather, MPI_Iallgather, own.buffer, own.count, own.type, space->receive,
             space->received.counts[0], call->type);
    expect_gathered(call, 0);
}

/* Each peer's block has positions of its own, so that a block sent to the wrong peer shows. */
static void blocks_fill(unsigned *buffer, const struct call *call)
{
    const struct blocks *sent = &call->space->sent;

    for (int peer = 0; peer < call->peers; peer++)
        fill(call, buffer + sent->starts[peer], sent->lengths[peer], call->self, peer * 3);
}

static void scatter_check(const struct call *call)
{
    struct workspace *space = call->space;
    const int length = block_length(call, call->rank);
    const struct argument own =
        argument_of(call, space->receive, length, call->is_root && call->traits & IN_PLACE);

    blocks_plan(&space->sent, call, 0, 1);
    if (call->is_root)
        blocks_fill(space->send, call);
    receive_clear(call, length);
    if (call->has_counts)
        CALL(MPI_Scatterv, MPI_Iscatterv, space->send, space->sent.counts, space->sent.displacements,
             call->type, own.buffer, own.count, own.type, call->root_argument);
    else
        CALL(MPI_Scatter, MPI_Iscatter, space->send, call->is_root ? space->sent.counts[0] : 0, call->type,
             own.buffer, own.count, own.type, call->root_argument);
    if (call->is_served && own.buffer != MPI_IN_PLACE)
        expect_block(call, 0, length, call->first_peer + call->root, call->rank * 3);
    expect(call, length, UNTOUCHED);
}

static struct argument alltoall_prepare(const struct call *call)
{
    struct workspace *space = call->space;
    const bool in_place = call->traits & IN_PLACE;
    /* In place, two ranks must send each other the same amount. */
    const int sender_weight = in_place ? 1 : 2;

    blocks_plan(&space->sent, call, call->rank * sender_weight, 1);
    blocks_plan(&space->received, call, call->rank, sender_weight);
    receive_clear(call, space->received.total);
    blocks_fill(in_place ? space->receive : space->send, call);
    return argument_of(call, space->send, space->sent.lengths[0], in_place);
}

static void alltoall_check(const struct call *call)
{
    const struct argument own = alltoall_prepare(call);
    const struct workspace *space = call->space;

    if (call->has_counts)
        CALL(MPI_Alltoallv, MPI_Ialltoallv, own.buffer, space->sent.counts, space->sent.displacements,
             own.type, space->receive, space->received.counts, space->received.displacements, call->type);
    else
        CALL(MPI_Alltoall, MPI_Ialltoall, own.buffer, own.count, own.type, space->receive,
             space->received.counts[0], call->type);
    expect_gathered(call, call->rank * 3);
}

static void alltoallw_check(const struct call *call)
{
    const struct argument own = alltoall_prepare(call);
    struct workspace *space = call->space;

    for (int peer = 0; peer < call->peers; peer++) {
        space->types[peer] = call->type;
        space->sent.displacements[peer] = space->sent.starts[peer] * (int)sizeof(unsigned);
        space->received.displacements[peer] = space->received.starts[peer] * (int)sizeof(unsigned);
    }
    CALL(MPI_Alltoallw, MPI_Ialltoallw, own.buffer, space->sent.counts, space->sent.displacements,
         space->types, space->receive, space->received.counts, space->received.displacements, space->types);
    expect_gathered(call, call->rank * 3);
}

static const void *reduction_prepare(const struct call *call, int length, bool receives)
{
    const bool in_place = receives && call->traits & IN_PLACE;

    receive_clear(call, length);
    fill(call, in_place ? call->space->receive : call->space->send, length, call->self, 0);
    return in_place ? MPI_IN_PLACE : call->space->send;
}

static void expect_vector(const struct call *call, int ranks)
{
    if (ranks)
        expect_reduced(call, call->count, ranks, 0);
    expect(call, call->count, UNTOUCHED);
}

static void reduce_check(const struct call *call)
{
    CALL(MPI_Reduce, MPI_Ireduce, reduction_prepare(call, call->count, call->is_root), call->space->receive,
         call->count, call->type, call->operation, call->root_argument);
    expect_vector(call, call->is_root ? call->peers : 0);
}

static void allreduce_check(const struct call *call)
{
    CALL(MPI_Allreduce, MPI_Iallreduce, reduction_prepare(call, call->count, true), call->space->receive,
         call->count, call->type, call->operation);
    expect_vector(call, call->peers);
}

static void scan_check(const struct call *call)
{
    CALL(MPI_Scan, MPI_Iscan, reduction_prepare(call, call->count, true), call->space->receive, call->count,
         call->type, call->operation);
    expect_vector(call, call->rank + 1);
}

static void exscan_check(const struct call *call)
{
    CALL(MPI_Exscan, MPI_Iexscan, reduction_prepare(call, call->count, true), call->space->receive,
         call->count, call->type, call->operation);
    expect_vector(call, call->rank);
}

/* The count is that of the whole input. An odd one is rounded up, so that sizes on both sides of a threshold
 * stay there. */
static void reduce_scatter_check(const struct call *whole)
{
    struct call share = *whole;
    const struct call *call = &share;
    struct workspace *space = call->space;
    const struct blocks *received = &space->received;

    share.count = (whole->count + (whole->count % 2) * (call->peers - 1)) / call->peers;
    blocks_plan(&space->received, call, 0, 1);
    const void *own = reduction_prepare(call, received->total, true);

    if (call->has_counts)
        CALL(MPI_Reduce_scatter, MPI_Ireduce_scatter, own, space->receive, received->counts, call->type,
             call->operation);
    else
        CALL(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, own, space->receive, call->count,
             call->type, call->operation);
    expect_reduced(call, received->lengths[call->rank], call->peers, received->starts[call->rank]);
    expect(call, own == MPI_IN_PLACE ? received->total : received->lengths[call->rank], UNTOUCHED);
}

enum {
    MOVES = IN_PLACE | MIXED_DATATYPES | NON_BLOCKING | INTERCOMMUNICATOR,
    REDUCES = IN_PLACE | USER_OPERATION | NON_COMMUTATIVE | NON_BLOCKING,
};

const struct check all_checks[] = {
    { "barrier", barrier_check, NO_SIZE, OTHER_ROOT | INTERCOMMUNICATOR },
    { "bcast", bcast_check, WHOLE_MESSAGE, (MOVES & ~IN_PLACE) | OTHER_ROOT },
    { "gather", gather_check, EACH_BLOCK, MOVES | OTHER_ROOT },
    { "gatherv", gather_check, EACH_BLOCK, MOVES | OTHER_ROOT | UNEVEN },
    { "scatter", scatter_check, EACH_BLOCK, MOVES | OTHER_ROOT },
    { "scatterv", scatter_check, EACH_BLOCK, MOVES | OTHER_ROOT | UNEVEN },
    { "allgather", allgather_check, EACH_BLOCK, MOVES },
    { "allgatherv", allgather_check, EACH_BLOCK, MOVES | UNEVEN },
    { "alltoall", alltoall_check, EACH_BLOCK, MOVES },
    { "alltoallv", alltoall_check, EACH_BLOCK, MOVES | UNEVEN },
    { "alltoallw", alltoallw_check, EACH_BLOCK, MOVES | UNEVEN },
    { "reduce", reduce_check, WHOLE_MESSAGE, REDUCES | OTHER_ROOT | INTERCOMMUNICATOR },
    { "allreduce", allreduce_check, WHOLE_MESSAGE, REDUCES | INTERCOMMUNICATOR },
    { "reduce_scatter", reduce_scatter_check, WHOLE_MESSAGE, REDUCES | UNEVEN },
    { "reduce_scatter_block", reduce_scatter_check, WHOLE_MESSAGE, REDUCES },
    { "scan", scan_check, WHOLE_MESSAGE, REDUCES },
    { "exscan", exscan_check, WHOLE_MESSAGE, REDUCES },
    { 0 },
};
