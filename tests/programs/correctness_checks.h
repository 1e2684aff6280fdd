/* Part of correctness.c: one checked call of each collective. */
#ifndef TESTS_PROGRAMS_CORRECTNESS_CHECKS_H
#define TESTS_PROGRAMS_CORRECTNESS_CHECKS_H

#include "tests/programs/correctness_data.h"

/* A barrier that lets a rank through early shows as a message that arrives before the barrier was entered. */
static void check_barrier(const struct call *call)
{
    const int late_rank = call->root, early_rank = (late_rank + 1) % call->peers;
    const bool watched = !call->inter && call->peers > 1;
    int arrived = false;

    if (watched && call->rank == late_rank) {
        for (int i = 0; i < BARRIER_POLLS && !arrived; i++)
            MPI_Iprobe(early_rank, TAG_BARRIER, call->comm, &arrived, MPI_STATUS_IGNORE);
        receive[0] = (unsigned)arrived;
        expect(call, 0, false);
    }
    MPI_Barrier(call->comm);
    if (watched && call->rank == early_rank)
        MPI_Send(NULL, 0, MPI_BYTE, late_rank, TAG_BARRIER, call->comm);
    if (watched && call->rank == late_rank)
        MPI_Recv(NULL, 0, MPI_BYTE, early_rank, TAG_BARRIER, call->comm, MPI_STATUS_IGNORE);
}

static void check_bcast(const struct call *call)
{
    const int length = block_length(call, 0);

    receive_clear(length);
    if (call->is_root)
        fill(receive, length, call->self, 0);
    MPI_Bcast(receive, length / call->width, call->type, call->root_argument, call->comm);
    if (call->is_served)
        expect_block(call, 0, length, call->first_peer + call->root, 0);
    expect(call, length, UNTOUCHED);
}

static struct argument gather_prepare(const struct call *call, bool in_place)
{
    const int length = block_length(call, call->rank);

    layout_plan(&received, call, 0, 1);
    receive_clear(received.total);
    fill(in_place ? receive + received.starts[call->rank] : send, length, call->self, 0);
    return argument_of(call, send, length, in_place);
}

static void expect_gathered(const struct call *call, int first_position)
{
    for (int peer = 0; peer < call->peers; peer++)
        expect_block(call, received.starts[peer], received.lengths[peer], call->first_peer + peer,
                     first_position);
    expect(call, received.total, UNTOUCHED);
}

static void check_gather(const struct call *call, bool vector)
{
    const struct argument own = gather_prepare(call, call->in_place && call->is_root);

    if (vector)
        MPI_Gatherv(own.buffer, own.count, own.type, receive, received.counts, received.displacements,
                    call->type, call->root_argument, call->comm);
    else
        MPI_Gather(own.buffer, own.count, own.type, receive, received.counts[0], call->type,
                   call->root_argument, call->comm);
    if (call->is_root)
        expect_gathered(call, 0);
}

static void check_allgather(const struct call *call, bool vector)
{
    const struct argument own = gather_prepare(call, call->in_place);

    if (vector)
        MPI_Allgatherv(own.buffer, own.count, own.type, receive, received.counts, received.displacements,
                       call->type, call->comm);
    else
        MPI_Allgather(own.buffer, own.count, own.type, receive, received.counts[0], call->type, call->comm);
    expect_gathered(call, 0);
}

/* Each peer's block has positions of its own, so that a block sent to the wrong peer shows. */
static void fill_blocks(unsigned *buffer, const struct call *call)
{
    for (int peer = 0; peer < call->peers; peer++)
        fill(buffer + sent.starts[peer], sent.lengths[peer], call->self, peer * 3);
}

static void check_scatter(const struct call *call, bool vector)
{
    const bool in_place = call->in_place && call->is_root;
    const int length = block_length(call, call->rank);
    const struct argument own = argument_of(call, receive, length, in_place);

    layout_plan(&sent, call, 0, 1);
    fill_blocks(send, call);
    receive_clear(length);
    if (vector)
        MPI_Scatterv(send, sent.counts, sent.displacements, call->type, own.buffer, own.count, own.type,
                     call->root_argument, call->comm);
    else
        MPI_Scatter(send, sent.counts[0], call->type, own.buffer, own.count, own.type, call->root_argument,
                    call->comm);
    if (call->is_served && !in_place)
        expect_block(call, 0, length, call->first_peer + call->root, call->rank * 3);
    expect(call, length, UNTOUCHED);
}

static struct argument alltoall_prepare(const struct call *call)
{
    /* In place, two ranks must send each other the same amount. */
    const int sender_weight = call->in_place ? 1 : 2;

    layout_plan(&sent, call, call->rank * sender_weight, 1);
    layout_plan(&received, call, call->rank, sender_weight);
    receive_clear(received.total);
    fill_blocks(call->in_place ? receive : send, call);
    return argument_of(call, send, sent.lengths[0], call->in_place);
}

static void check_alltoall(const struct call *call, bool vector)
{
    const struct argument own = alltoall_prepare(call);

    if (vector)
        MPI_Alltoallv(own.buffer, sent.counts, sent.displacements, own.type, receive, received.counts,
                      received.displacements, call->type, call->comm);
    else
        MPI_Alltoall(own.buffer, own.count, own.type, receive, received.counts[0], call->type, call->comm);
    expect_gathered(call, call->rank * 3);
}

static void check_alltoallw(const struct call *call)
{
    const struct argument own = alltoall_prepare(call);

    for (int peer = 0; peer < call->peers; peer++) {
        types[peer] = call->type;
        sent.displacements[peer] = sent.starts[peer] * (int)sizeof *send;
        received.displacements[peer] = received.starts[peer] * (int)sizeof *receive;
    }
    MPI_Alltoallw(own.buffer, sent.counts, sent.displacements, types, receive, received.counts,
                  received.displacements, types, call->comm);
    expect_gathered(call, call->rank * 3);
}

static void *reduction_prepare(const struct call *call, int length, bool in_place)
{
    receive_clear(length);
    fill(in_place ? receive : send, length, call->self, 0);
    return in_place ? MPI_IN_PLACE : send;
}

static void check_reduce(const struct call *call)
{
    MPI_Reduce(reduction_prepare(call, call->count, call->in_place && call->is_root), receive, call->count,
               call->type, call->operation->handle, call->root_argument, call->comm);
    if (call->is_root)
        expect_reduced(call, call->count, call->peers, 0);
    expect(call, call->count, UNTOUCHED);
}

typedef int vector_reduction(const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm);

static void check_vector_reduction(const struct call *call, vector_reduction *reduce, int ranks)
{
    reduce(reduction_prepare(call, call->count, call->in_place), receive, call->count, call->type,
           call->operation->handle, call->comm);
    if (ranks)
        expect_reduced(call, call->count, ranks, 0);
    expect(call, call->count, UNTOUCHED);
}

static void check_reduce_scatter(const struct call *call, bool vector)
{
    layout_plan(&received, call, 0, 1);
    const void *own = reduction_prepare(call, received.total, call->in_place);

    if (vector)
        MPI_Reduce_scatter(own, receive, received.counts, call->type, call->operation->handle, call->comm);
    else
        MPI_Reduce_scatter_block(own, receive, call->count, call->type, call->operation->handle, call->comm);
    expect_reduced(call, received.lengths[call->rank], call->peers, received.starts[call->rank]);
    expect(call, call->in_place ? received.total : received.lengths[call->rank], UNTOUCHED);
}

#endif
