/* Calls every blocking collective in the ways that break restricted algorithms, and checks every result.
 * It assumes nothing about the MPI library. */
#include "common/memory.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>

enum { UNTOUCHED = 0x5a5a5a5a, LARGEST_COUNT = 66001, LARGEST_COUNT_OFF_WORLD = 513, SECOND_GROUP = 1 << 20 };
enum { LONGEST_IN_PLACE_TO_ANY_ROOT = 512 };
enum { BARRIER_POLLS = 20, TAG_BARRIER = 1, TAG_DONE = 2 };

struct operation {
    const char *name;
    unsigned (*combine)(unsigned left, unsigned right);
    MPI_Op handle;
};

/* Where each peer's block lies: in elements, and in units of this rank's datatype. */
struct layout {
    int *lengths, *starts, *counts, *displacements;
    int total;
};

struct call {
    const char *collective, *comm_name;
    MPI_Comm comm;
    bool inter;
    int rank, peers;
    int self, first_peer; /* whose data; they tell the groups of an intercommunicator apart */
    int root, root_argument;
    bool is_root, is_served; /* is_served: exchanges data with the root */
    int count;
    bool in_place, uneven;
    bool mixed; /* odd ranks describe the same data as pairs */
    int width;
    MPI_Datatype type;
    const struct operation *operation;
};

static unsigned *send, *receive;
static struct layout sent, received;
static MPI_Datatype pair_type, *types;
static unsigned call_number;

static unsigned add(unsigned left, unsigned right)
{
    return left + right;
}

static unsigned add_with_carry(unsigned left, unsigned right)
{
    return left + right + 1;
}

/* Composes maps x -> ax + b, held as two halves. An odd `a` keeps every rank's share in the result. */
static unsigned compose(unsigned left, unsigned right)
{
    const unsigned a = left >> 16 | 1;

    return (a * (right >> 16 | 1)) << 16 | ((a * right + left) & 0xffff);
}

static void combine_all(unsigned (*combine)(unsigned, unsigned), const unsigned *left, unsigned *right,
                        int count)
{
    for (int i = 0; i < count; i++)
        right[i] = combine(left[i], right[i]);
}

static void user_add(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    combine_all(add_with_carry, left, right, *count);
}

static void user_compose(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    combine_all(compose, left, right, *count);
}

static unsigned datum(int owner, int position)
{
    const unsigned mixed =
        ((unsigned)owner * 7919U + (unsigned)position + call_number * 104729U) * 2654435761U;

    return mixed ^ mixed >> 15;
}

static void fill(unsigned *buffer, int length, int owner, int first_position)
{
    for (int i = 0; i < length; i++)
        buffer[i] = datum(owner, first_position + i);
}

/* One element more than the result, to catch a write past its end. */
static void receive_clear(int length)
{
    for (int i = 0; i <= length; i++)
        receive[i] = UNTOUCHED;
}

static void expect(const struct call *call, int index, unsigned wanted)
{
    if (receive[index] == wanted)
        return;
    fprintf(stderr, "WRONG: %s on %s, count %d, root %d%s%s%s%s%s: element %d of rank %d is %#x, not %#x\n",
            call->collective, call->comm_name, call->count, call->root, call->in_place ? ", in place" : "",
            call->uneven ? ", uneven" : "", call->mixed ? ", mixed datatypes" : "",
            call->operation ? ", " : "", call->operation ? call->operation->name : "", index, call->rank,
            receive[index], wanted);
    exit(EXIT_FAILURE); /* MPI_Abort can end the job before the launcher has passed the line on */
}

static void expect_block(const struct call *call, int start, int length, int owner, int first_position)
{
    for (int i = 0; i < length; i++)
        expect(call, start + i, datum(owner, first_position + i));
}

/* The reduction over the first `ranks` peers. */
static void expect_reduced(const struct call *call, int length, int ranks, int first_position)
{
    for (int i = 0; i < length; i++) {
        unsigned wanted = datum(call->first_peer, first_position + i);

        for (int peer = 1; peer < ranks; peer++)
            wanted = call->operation->combine(wanted, datum(call->first_peer + peer, first_position + i));
        expect(call, i, wanted);
    }
}

static int block_length(const struct call *call, int key)
{
    const int uneven[] = { call->count, call->count / 3 + 1, 0, call->count + 2 };

    return (call->uneven ? uneven[key % 4] : call->count) * (call->mixed ? 2 : 1);
}

static void layout_plan(struct layout *layout, const struct call *call, int first_key, int key_step)
{
    layout->total = 0;
    for (int peer = 0; peer < call->peers; peer++) {
        layout->lengths[peer] = block_length(call, first_key + peer * key_step);
        layout->starts[peer] = layout->total;
        layout->counts[peer] = layout->lengths[peer] / call->width;
        layout->displacements[peer] = layout->total / call->width;
        layout->total += layout->lengths[peer];
    }
}

/* A buffer as MPI takes it. In place, the count and type are ignored, so they are made unusable. */
struct argument {
    void *buffer;
    int count;
    MPI_Datatype type;
};

static struct argument argument_of(const struct call *call, unsigned *buffer, int length, bool in_place)
{
    return in_place ? (struct argument){ MPI_IN_PLACE, 0, MPI_DATATYPE_NULL }
                    : (struct argument){ buffer, length / call->width, call->type };
}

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

/* Names the next call, and gives it data that no earlier call had. */
static const struct call *next(struct call *call, const char *collective)
{
    call->collective = collective;
    call_number++;
    return call;
}

static void check_movements(struct call call)
{
    if (!call.uneven) {
        check_barrier(next(&call, "barrier"));
        check_bcast(next(&call, "bcast"));
        check_gather(next(&call, "gather"), false);
        check_scatter(next(&call, "scatter"), false);
        check_allgather(next(&call, "allgather"), false);
        check_alltoall(next(&call, "alltoall"), false);
    } else
        check_alltoallw(next(&call, "alltoallw"));
    check_gather(next(&call, "gatherv"), true);
    check_scatter(next(&call, "scatterv"), true);
    check_allgather(next(&call, "allgatherv"), true);
    check_alltoall(next(&call, "alltoallv"), true);
}

static void check_reductions(struct call call)
{
    if (!call.uneven) {
        check_reduce(next(&call, "reduce"));
        check_vector_reduction(next(&call, "allreduce"), MPI_Allreduce, call.peers);
    }
    if (call.inter)
        return;
    check_reduce_scatter(next(&call, "reduce_scatter"), true);
    if (!call.uneven) {
        check_reduce_scatter(next(&call, "reduce_scatter_block"), false);
        check_vector_reduction(next(&call, "scan"), MPI_Scan, call.rank + 1);
        check_vector_reduction(next(&call, "exscan"), MPI_Exscan, call.rank);
    }
}

static struct operation operations[] = {
    { .name = "MPI_SUM", .combine = add },
    { .name = "commutative user operation", .combine = add_with_carry },
    { .name = "non-commutative user operation", .combine = compose },
};

/* On an intercommunicator the root is in the first group. */
static void root_choose(struct call *call, int turn)
{
    int root_group_size = call->peers;
    const bool in_root_group = call->self < SECOND_GROUP;

    if (in_root_group)
        MPI_Comm_size(call->comm, &root_group_size);
    call->root = call->root_argument = turn % root_group_size;
    call->is_root = in_root_group && call->rank == call->root;
    call->is_served = !call->inter || !in_root_group;
    if (!call->is_served)
        call->root_argument = call->is_root ? MPI_ROOT : MPI_PROC_NULL;
}

static void check_variants(struct call call, int turn)
{
    call.width = 1;
    call.type = MPI_UNSIGNED;
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        call.operation = &operations[i];
        /* Untuned, MPICH 4.0.2 crashes in a longer MPI_Reduce in place to any root but 0. */
        root_choose(&call, call.in_place && call.count > LONGEST_IN_PLACE_TO_ANY_ROOT ? 0 : turn + (int)i);
        check_reductions(call);
    }
    call.operation = NULL;
    check_movements(call);
    /* Untuned, MPICH 4.0.2 gathers wrongly between groups whose datatypes differ. */
    if (call.inter)
        return;
    call.mixed = true;
    if (call.rank % 2) {
        call.width = 2;
        call.type = pair_type;
    }
    root_choose(&call, turn + 1);
    check_movements(call);
}

static void check_communicator(MPI_Comm comm, const char *name, bool in_second_group)
{
    /* Four bytes each: the larger ones lie just over 1, 2, 12 and 32 KiB, and 512 KiB for two ranks. */
    static const int counts[] = { 0, 1, 2, 5, 256, 257, LARGEST_COUNT_OFF_WORLD, 3073, 8193, LARGEST_COUNT };
    struct call call = { .comm = comm, .comm_name = name };
    int inter;

    MPI_Comm_test_inter(comm, &inter);
    MPI_Comm_rank(comm, &call.rank);
    (inter ? MPI_Comm_remote_size : MPI_Comm_size)(comm, &call.peers);
    call.inter = inter;
    call.self = call.rank + (in_second_group ? SECOND_GROUP : 0);
    call.first_peer = inter && !in_second_group ? SECOND_GROUP : 0;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        call.count = counts[i];
        if (comm != MPI_COMM_WORLD && call.count > LARGEST_COUNT_OFF_WORLD)
            break;
        for (int variant = 0; variant < (inter ? 2 : 4); variant++) {
            call.uneven = variant & 1;
            call.in_place = variant & 2;
            check_variants(call, (int)i + variant / 2);
        }
    }
}

static void check_subcommunicators(int rank, int size)
{
    MPI_Comm copy, half, most, bridge;

    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    check_communicator(copy, "a duplicate", false);
    MPI_Comm_split(copy, rank == 0, -rank, &most);
    check_communicator(most, "all but one rank, reversed", false);
    MPI_Comm_split(copy, rank % 2, rank, &half);
    check_communicator(half, "every second rank", false);
    if (size > 1) {
        MPI_Intercomm_create(half, 0, copy, !(rank % 2), 0, &bridge);
        check_communicator(bridge, "an intercommunicator", rank % 2);
        MPI_Comm_free(&bridge);
    }
    MPI_Comm_free(&half);
    MPI_Comm_free(&most);
    MPI_Comm_free(&copy);
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);

    if (!memory) {
        perror("correctness");
        exit(EXIT_FAILURE);
    }
    return memory;
}

static struct layout layout_create(size_t ranks)
{
    int *numbers = allocate(4 * ranks, sizeof *numbers);

    return (struct layout){ numbers, numbers + ranks, numbers + 2 * ranks, numbers + 3 * ranks, 0 };
}

int main(int argc, char **argv)
{
    int rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const size_t ranks = (size_t)size, elements = ranks * 2 * (LARGEST_COUNT + 2) + 1;
    send = allocate(elements, sizeof *send);
    receive = allocate(elements, sizeof *receive);
    types = allocate(ranks, sizeof(MPI_Datatype));
    sent = layout_create(ranks);
    received = layout_create(ranks);
    MPI_Type_contiguous(2, MPI_UNSIGNED, &pair_type);
    MPI_Type_commit(&pair_type);
    operations[0].handle = MPI_SUM;
    MPI_Op_create(user_add, true, &operations[1].handle);
    MPI_Op_create(user_compose, false, &operations[2].handle);

    check_communicator(MPI_COMM_WORLD, "MPI_COMM_WORLD", false);
    check_subcommunicators(rank, size);

    /* No rank gets here after a wrong result. Messages, unlike a barrier, do not depend on what is tested. */
    for (int peer = 1; peer < size && !rank; peer++)
        MPI_Recv(NULL, 0, MPI_BYTE, peer, TAG_DONE, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank)
        MPI_Send(NULL, 0, MPI_BYTE, 0, TAG_DONE, MPI_COMM_WORLD);
    else
        printf("every collective is correct on %d ranks\n", size);
    MPI_Op_free(&operations[1].handle);
    MPI_Op_free(&operations[2].handle);
    MPI_Type_free(&pair_type);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
