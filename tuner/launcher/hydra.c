/* Hydra: the mpiexec of MPICH and MVAPICH. */
#include <stdlib.h>
#include <string.h>

#include "tuner/launcher/launcher.h"
#include "tuner/topology/pinning.h"

static bool hydra_recognise(const char *version_text)
{
    return strstr(version_text, "HYDRA build details") != NULL;
}

/* "user:0+1,2+3" */
static int listed_binding_add(const struct launch_request *request, struct strlist *line, struct error *err)
{
    struct strlist cpus = { 0 };
    const int rc = pinning_make(request->node, &request->placement, request->shape, &cpus, err);

    for (size_t rank = 0; rank < cpus.count; rank++)
        for (char *comma = cpus.items[rank]; (comma = strchr(comma, ','));)
            *comma = '+';
    char *list = strlist_join(&cpus, ",");
    strlist_addf(line, "user:%s", list);
    free(list);
    strlist_clear(&cpus);
    return rc;
}

/* Earlier releases have the option, but number their ranks as if the map repeated. */
static bool follows_any_rankmap(const char *version_text)
{
    const char *version = strstr(version_text, "Version:");

    return version && strverscmp(version + strcspn(version, "0123456789"), "5.0.2") >= 0;
}

/* In a host file, a host that returns counts as another node: its ranks share no memory, and under Slurm the
 * job does not start. Hydra does begin again at the file's end. */
static int order_add(const struct launch_request *request, struct recipe *recipe, struct error *err)
{
    const size_t period = rank_order_period(request->placement.order);

    if (!period && !follows_any_rankmap(request->version_text))
        return fail(err, "Hydra before 5.0.2 cannot start this rank order; srun can");
    strlist_split(&recipe->launch, period ? "-f " ORDER_HOSTS : "-rankmap " ORDER_NODES, " ");
    launch_follow_order(period, recipe);
    return 0;
}

static int hydra_describe(const struct launch_request *request, struct recipe *recipe, struct error *err)
{
    static const char *const objects[] = {
        [BIND_NONE] = "none", [BIND_CORE] = "core",     [BIND_HWTHREAD] = "hwthread",
        [BIND_NUMA] = "numa", [BIND_SOCKET] = "socket",
    };
    const struct placement *placement = &request->placement;
    const struct shape *shape = request->shape;
    const bool is_narrow = placement->binding == BIND_CORE || placement->binding == BIND_HWTHREAD;
    struct strlist *line = &recipe->launch;

    strlist_add(line, "-n");
    strlist_addf(line, "%d", shape_ranks(shape));
    if (placement->over_nodes == SPREAD_PROFILE) {
        if (order_add(request, recipe, err))
            return -1;
    } else if (shape->nodes > 1) {
        strlist_add(line, "-ppn");
        strlist_addf(line, "%d", placement->over_nodes == SPREAD_CYCLIC ? 1 : shape->ranks_per_node);
    }
    if (placement->binding == BIND_DEFAULT)
        return 0;
    strlist_add(line, "-bind-to");
    if (launch_request_lists_cpus(request))
        return listed_binding_add(request, line, err);
    if (is_narrow && shape->threads_per_rank > 1)
        strlist_addf(line, "%s:%d", objects[placement->binding], shape->threads_per_rank);
    else
        strlist_add(line, objects[placement->binding]);
    /* Hydra steps by the object that it binds to, unless told otherwise. */
    if (placement->over_sockets == SPREAD_CYCLIC && placement->binding != BIND_NONE)
        strlist_split(line, "-map-by socket", " ");
    else if (placement->over_sockets == SPREAD_BLOCK && placement->binding != BIND_NONE && !is_narrow) {
        strlist_add(line, "-map-by");
        strlist_addf(line, "core:%d", shape->threads_per_rank);
    }
    return 0;
}

const struct launcher hydra_launcher = {
    .name = "hydra",
    .programs = { "mpiexec*", "mpirun*" },
    .recognise = hydra_recognise,
    .describe = hydra_describe,
    .takes_order = true,
    .local_rank_variable = "MPI_LOCALRANKID",
    .local_size_variable = "MPI_LOCALNRANKS",
    .rank_variables = { "PMI_RANK", "PMI_ID" },
    .size_variable = "PMI_SIZE",
    .bind_one_core = "-bind-to core",
    .bind_cores = "-bind-to core:#",
    .ranks_per_node = "-ppn #",
    .srun_plugin = "pmi2",
};
