#include "tuner/sweep/hopeless.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/mpi/libfabric.h"

/* Of one node. Adapters fail to make more: https://github.com/openucx/ucx/issues/7978 */
#define MOST_CONNECTIONS 65536.0
/* In a step that moves less, the time goes on latency. */
#define LEAST_STEP_BYTES 1024.0

/* From here, a step for each rank makes 32 times as many as a tree takes. */
enum { MANY_RANKS = 256 };

static bool matches(const char *pattern, const char *text)
{
    return text && !fnmatch(pattern, text, FNM_EXTMATCH);
}

static bool libfabric_chose(const char *log, const char *providers)
{
    char *evidence = NULL;
    const struct setting setting = { KNOB_VARIABLE, "FI_PROVIDER", (char *)providers, { 0 } };
    const bool chose =
        libfabric_judge(&(struct mpi_launch){ .log = log }, &setting, &evidence) == STATUS_OK && evidence;

    free(evidence);
    return chose;
}

static bool default_uses_rdma(const struct transports *transports, const char *log)
{
    if (libfabric_chose(log, "cxi,efa,mlx,opx,psm2,verbs"))
        return true;
    return transports_have_rdma(transports) && !libfabric_chose(log, "tcp,sockets") &&
           !(log && (strstr(log, " tag(tcp/") || strstr(log, "] selected ob1 ")));
}

const char *setting_hopelessness(const struct setting *setting, const struct shape *shape,
                                 const struct transports *transports, const char *default_log)
{
    const char *name = setting->name, *value = setting->value;
    const bool is_transport = same_text(name, "UCX_TLS");

    if (shape->nodes == 1)
        return NULL;
    if (((is_transport && matches("self,sm,tcp?(,*)", value)) ||
         (same_text(name, "FI_PROVIDER") && same_text(value, "tcp")) ||
         (same_text(name, "OMPI_MCA_pml") && same_text(value, "ob1"))) &&
        default_uses_rdma(transports, default_log))
        return "it would pass by the RDMA adapter that the default uses";
    if (is_transport && matches("self,sm,rc_[xv]?(,*)", value) &&
        (double)shape->ranks_per_node * (shape_ranks(shape) - shape->ranks_per_node) > MOST_CONNECTIONS)
        return "it needs a connection for each pair of ranks, which is too many for an adapter";
    return NULL;
}

enum weakness { ROOT_SERVES_ALL, STEP_PER_SHARE, STEP_PER_BLOCK, BARRIER_PER_STEP, GATHERS_ALL_BLOCKS };

/* By the names of Open MPI, MPICH and SMPI. Intel MPI's are numbers, and are all screened. */
static const struct {
    const char *collectives, *names;
    enum weakness weakness;
} weak_algorithms[] = {
    { "@(barrier|bcast|reduce|allreduce)", "@(linear|*basic_linear|flat?(_)tree*|arrival_*)",
      ROOT_SERVES_ALL },
    { "barrier", "*double?(_)ring", STEP_PER_SHARE },
    { "@(bcast|reduce)", "@(NTSL*|scatter_LR_allgather|scatter_ring_allgather|scatter_allgather_ring)",
      STEP_PER_SHARE },
    { "@(allreduce|reduce_scatter*)", "@(lr|rab[12]|?(ompi_|segmented_)ring*|pairwise|mpich_pair)",
      STEP_PER_SHARE },
    { "@(allgather|alltoall)", "@(ring*|pair*|NTSLR*|*neighbor*)", STEP_PER_BLOCK },
    { "alltoall", "*_mpi_barrier", BARRIER_PER_STEP },
    { "alltoall", "@([23]dmesh|rdb)", GATHERS_ALL_BLOCKS },
};

const char *algorithm_hopelessness(const struct algorithm_choice *choice, const struct shape *shape,
                                   const struct sizes *sizes)
{
    /* Where it cannot be confined to the large sizes, it must not lose at the smallest. */
    const double bytes = same_text(choice->collective, "barrier")
                             ? 0
                             : (double)sizes->items[choice->by_size ? sizes->count - 1 : 0];

    if (shape_is_large(shape) && matches("*two_proc?(s)", choice->name))
        return "it works on two ranks only";
    for (size_t i = 0; shape_ranks(shape) >= MANY_RANKS && i < COUNT_OF(weak_algorithms); i++) {
        const enum weakness weakness = weak_algorithms[i].weakness;

        if (!matches(weak_algorithms[i].collectives, choice->collective) ||
            !matches(weak_algorithms[i].names, choice->name))
            continue;
        if (weakness == ROOT_SERVES_ALL)
            return "one rank would serve all the others in turn, which cannot win on so many";
        if (weakness == GATHERS_ALL_BLOCKS)
            return "each rank would hold the whole buffers of many others, which cannot win on so many";
        if (weakness == BARRIER_PER_STEP ||
            bytes / (weakness == STEP_PER_SHARE ? shape_ranks(shape) : 1) < LEAST_STEP_BYTES)
            return "it takes a step for each rank, which cannot win on so many at these sizes";
    }
    return NULL;
}
