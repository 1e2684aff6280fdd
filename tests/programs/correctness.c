/* Calls every blocking collective in the ways that break restricted algorithms, and checks every result.
 * It assumes nothing about the MPI library. */
#include "tests/programs/correctness_checks.h"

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
        /* Untuned, MVAPICH 4.1 aborts in an empty reduction whose operation is not commutative. */
        if (!call.count && call.operation->combine == compose)
            continue;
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
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        expected[i] = allocate(elements, sizeof *expected[i]);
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
