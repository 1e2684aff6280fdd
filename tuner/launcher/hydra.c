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
    if (shape->nodes > 1) {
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
    .local_rank_variable = "MPI_LOCALRANKID",
    .local_size_variable = "MPI_LOCALNRANKS",
    .rank_variables = { "PMI_RANK", "PMI_ID" },
    .size_variable = "PMI_SIZE",
    .bind_one_core = "-bind-to core",
    .bind_cores = "-bind-to core:#",
    .ranks_per_node = "-ppn #",
    .srun_plugin = "pmi2",
};
