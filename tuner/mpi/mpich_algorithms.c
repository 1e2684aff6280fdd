#include "tuner/mpi/mpich_algorithms.h"

#include "common/memory.h"
#include "common/strlist.h"
#include "tuner/mpi/family.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const struct mpich_collective collectives[] = {
    { .name = "barrier" },
    { .name = "bcast", .size_test = "avg_msg_size" },
    { .name = "reduce", .size_test = "avg_msg_size" },
    { .name = "allreduce", .size_test = "avg_msg_size" },
    /* MPICH counts their elements, not bytes, and reads arguments that the root may leave undefined. */
    { .name = "gather" },
    { .name = "scatter" },
    /* Measured by the receive arguments, which hold in place too. */
    { .name = "allgather", .size_test = "total_msg_size", .size_times_ranks = true },
    { .name = "allgatherv", .size_test = "total_msg_size", .size_times_ranks = true },
    /* Measured by the send arguments, which are undefined in place. */
    { .name = "alltoall", .size_test = "avg_msg_size", .needs = NEEDS_SEND_BUFFER },
    /* Each rank knows only what it sends itself. */
    { .name = "alltoallv", .needs = NEEDS_SEND_BUFFER },
    { .name = "reduce_scatter", .size_test = "total_msg_size" },
    { .name = "reduce_scatter_block", .size_test = "total_msg_size" },
    { .name = "scan" },
    { .name = "exscan" },
};

#define IN_PLACE_ONLY "it works only in place, where it is the default already"
#define RECEXCH_PARAMETERS(COLLECTIVE)                                                                       \
    { "k", COLLECTIVE "_RECEXCH_KVAL", "2" },                                                                \
    {                                                                                                        \
        "single_phase_recv", COLLECTIVE "_RECEXCH_SINGLE_PHASE_RECV", "0"                                    \
    }

/* The algorithms of MPICH 4.0 to 5.0 and MVAPICH 4. Which of them a release has is read from the library. */
static const struct mpich_algorithm algorithms[] = {
    /* The non-blocking collective makes a choice of its own, which suits every call. */
    { .name = "nb" },

    { "barrier", .name = "dissemination" },
    { "barrier", "k_dissemination", .parameters = { { "k", "BARRIER_DISSEM_KVAL", "2" } } },
    /* MPICH does not read its single_phase_recv from a file, and leaves it uninitialised. With a radix above
     * MAX_RADIX, it can then free buffers that it never allocated. */
    { "barrier", "recexch", .largest_radix = 8, .parameters = { RECEXCH_PARAMETERS("BARRIER") } },
    { "barrier", "smp", .needs = NEEDS_SHARED_NODE },

    { "bcast", .name = "binomial" },
    { "bcast", .name = "scatter_recursive_doubling_allgather" },
    { "bcast", .name = "scatter_ring_allgather" },
    { "bcast", "smp", .needs = NEEDS_SHARED_NODE },
    /* MPICH 4.1 to 4.1.2 store is_non_blocking into k, as 0, so k must come after it. */
    { "bcast", "tree",
      .parameters = { { "tree_type", "BCAST_TREE_TYPE", "kary" },
                      { "is_non_blocking", "BCAST_IS_NON_BLOCKING", "1" },
                      { "k", "BCAST_TREE_KVAL", "2" } } },
    { "bcast", "pipelined_tree",
      .parameters = { { "tree_type", "BCAST_TREE_TYPE", "kary" },
                      { "is_non_blocking", "BCAST_IS_NON_BLOCKING", "1" },
                      { "k", "BCAST_TREE_KVAL", "2" },
                      { "chunk_size", "BCAST_TREE_PIPELINE_CHUNK_SIZE", "8192" },
                      { "recv_pre_posted", "BCAST_RECV_PRE_POST", "0" } } },

    { "reduce", .name = "binomial" },
    { "reduce", "reduce_scatter_gather", .needs = NEEDS_BUILT_IN_OPERATION | NEEDS_ELEMENT_PER_RANK },
    { "reduce", "smp", .needs = NEEDS_SHARED_NODE | NEEDS_COMMUTATIVE },

    { "allreduce", .name = "recursive_doubling" },
    { "allreduce", "reduce_scatter_allgather", .needs = NEEDS_BUILT_IN_OPERATION | NEEDS_ELEMENT_PER_RANK },
    { "allreduce", "smp", .needs = NEEDS_SHARED_NODE | NEEDS_COMMUTATIVE },
    { "allreduce", "ring", .needs = NEEDS_COMMUTATIVE },
    { "allreduce", "recursive_multiplying", .needs = NEEDS_COMMUTATIVE,
      .parameters = { { "k", "ALLREDUCE_RECURSIVE_MULTIPLYING_KVAL", "2" } } },
    { "allreduce", "recexch", .parameters = { RECEXCH_PARAMETERS("ALLREDUCE") } },
    { "allreduce", "k_reduce_scatter_allgather", .needs = NEEDS_COMMUTATIVE,
      .parameters = { RECEXCH_PARAMETERS("ALLREDUCE") } },
    { "allreduce", "tree",
      .parameters = { { "tree_type", "ALLREDUCE_TREE_TYPE", "knomial_1" },
                      { "k", "ALLREDUCE_TREE_KVAL", "2" },
                      { "chunk_size", "ALLREDUCE_TREE_PIPELINE_CHUNK_SIZE", "0" },
                      { "buffer_per_child", "ALLREDUCE_TREE_BUFFER_PER_CHILD", "0" } } },
    { "allreduce", "ccl", .refusal = "it is for GPU buffers, which a selection file cannot test for" },

    { "gather", .name = "binomial" },
    { "scatter", .name = "binomial" },

    { "allgather", .name = "brucks" },
    { "allgather", "k_brucks", .parameters = { { "k", "ALLGATHER_BRUCKS_KVAL", "2" } } },
    { "allgather", "recursive_doubling", .needs = NEEDS_POWER_OF_TWO },
    { "allgather", .name = "ring" },
    { "allgather", "recexch_doubling", .parameters = { RECEXCH_PARAMETERS("ALLGATHER") } },
    { "allgather", "recexch_halving", .parameters = { RECEXCH_PARAMETERS("ALLGATHER") } },

    { "allgatherv", .name = "brucks" },
    { "allgatherv", "recursive_doubling", .needs = NEEDS_POWER_OF_TWO },
    { "allgatherv", .name = "ring" },

    { "alltoall", .name = "brucks" },
    { "alltoall", "k_brucks", .parameters = { { "k", "ALLTOALL_BRUCKS_KVAL", "2" } } },
    { "alltoall", .name = "pairwise" },
    { "alltoall", "pairwise_sendrecv_replace", .refusal = IN_PLACE_ONLY },
    { "alltoall", .name = "scattered" },

    { "alltoallv", "pairwise_sendrecv_replace", .refusal = IN_PLACE_ONLY },
    { "alltoallv", .name = "scattered" },

    { "reduce_scatter", "noncommutative", .needs = NEEDS_POWER_OF_TWO | NEEDS_EQUAL_BLOCKS },
    /* In place, which a file cannot test here, it aborts if a block is longer than all before it together. */
    { "reduce_scatter", "pairwise", .needs = NEEDS_COMMUTATIVE | NEEDS_EQUAL_BLOCKS },
    { "reduce_scatter", .name = "recursive_doubling" },
    { "reduce_scatter", "recursive_halving", .needs = NEEDS_COMMUTATIVE },

    { "reduce_scatter_block", "noncommutative", .needs = NEEDS_POWER_OF_TWO },
    { "reduce_scatter_block", "pairwise", .needs = NEEDS_COMMUTATIVE },
    { "reduce_scatter_block", .name = "recursive_doubling" },
    { "reduce_scatter_block", "recursive_halving", .needs = NEEDS_COMMUTATIVE },

    { "scan", .name = "recursive_doubling" },
    { "scan", "smp",
      .refusal = "it needs a commutative operation, which a selection file cannot test in a scan" },
    { "exscan", .name = "recursive_doubling" },

    { "bcast", "osu_knomial", .refusal = "MVAPICH crashes when a selection file chooses it" },
    { "reduce", "osu_allreduce", .needs = NEEDS_COMMUTATIVE },
    { "gather", .name = "osu_direct" },
    { "gather", .name = "osu_direct_block" },
    { "scatter", .name = "osu_direct" },
    { "allgather", .name = "osu_direct" },
    { "allgather", .name = "osu_direct_spread" },
    { "allgather", "osu_gather_bcast", .refusal = HAZARD_IN_PLACE },
};

const struct mpich_collective *mpich_collective_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(collectives); i++)
        if (same_text(collectives[i].name, name))
            return &collectives[i];
    return NULL;
}

/* Whether `change`, such as "k=4", gives this parameter a value that MPICH can run with. */
static bool change_sets(const char *change, const struct mpich_parameter *parameter)
{
    const bool is_radix = same_text(parameter->key, "k");
    char *end;

    if ((!is_radix && !same_text(parameter->key, "chunk_size")) || !starts_with(change, parameter->key))
        return false;
    const char *rest = change + strlen(parameter->key);
    if (rest[0] != '=' || !isdigit((unsigned char)rest[1]))
        return false;
    const long value = strtol(rest + 1, &end, 10);
    return !*end && value <= INT_MAX && (!is_radix || value >= 2); /* a smaller radix hangs */
}

const struct mpich_algorithm *mpich_algorithm_find(const char *collective, const char *name,
                                                   const struct mpich_parameter **changed)
{
    const size_t length = strcspn(name, "/");

    *changed = NULL;
    for (const struct mpich_algorithm *row = algorithms; row < algorithms + COUNT_OF(algorithms); row++) {
        if ((row->collective && !same_text(row->collective, collective)) || strlen(row->name) != length ||
            !starts_with(name, row->name))
            continue;
        for (const struct mpich_parameter *parameter = row->parameters; name[length] && parameter->key;
             parameter++)
            if (change_sets(name + length + 1, parameter))
                *changed = parameter;
        return !name[length] || *changed ? row : NULL;
    }
    return NULL;
}

char *mpich_leaf_key(const char *collective, const char *algorithm)
{
    return xformat("algorithm=MPIR_%c%s_%s_%s", toupper((unsigned char)*collective), collective + 1,
                   strcmp(algorithm, "nb") ? "intra" : "allcomm", algorithm);
}
