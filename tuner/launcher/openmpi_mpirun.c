/* Open MPI's mpiexec. It takes the ranks on each node from the allocation. */
#include <string.h>
#include <unistd.h>

#include "tuner/launcher/launcher.h"

/* Up to version 4. */
static bool is_orte(const char *version_text)
{
    return strstr(version_text, "(OpenRTE)") || strstr(version_text, "(Open MPI) 4.") ||
           strstr(version_text, "(Open MPI) 3.");
}

static bool openmpi_recognise(const char *version_text)
{
    return is_orte(version_text) || strstr(version_text, "(Open MPI)");
}

/* Otherwise it would fill each slot of the first nodes with a rank. */
static bool must_count_ranks(const struct launch_request *request)
{
    return request->has_slot_per_thread && request->shape->nodes > 1 && request->shape->threads_per_rank > 1;
}

static void mapping_add(const struct launch_request *request, struct strlist *line)
{
    const struct placement *placement = &request->placement;
    const bool is_old = is_orte(request->version_text), by_socket = placement->over_sockets == SPREAD_CYCLIC;
    /* PE binds to cores, and is an error beside any wider binding. */
    const bool is_wide = request->shape->threads_per_rank > 1 &&
                         (placement->binding == BIND_DEFAULT || placement->binding == BIND_CORE ||
                          placement->binding == BIND_HWTHREAD);
    /* Version 5 refuses to bind to more than it mapped by. */
    const bool binds_upwards =
        !is_old && (placement->binding == BIND_NUMA || placement->binding == BIND_SOCKET);
    const char *object = by_socket                             ? (is_old ? "socket" : "package")
                         : is_wide || binds_upwards            ? "slot"
                         : placement->binding == BIND_HWTHREAD ? "hwthread"
                                                               : "core";
    char counted[32];

    snprintf(counted, sizeof counted, "ppr:%d:node", request->shape->ranks_per_node);
    object = must_count_ranks(request) ? counted : object;
    if (placement->binding == BIND_HWTHREAD)
        strlist_add(line, "--use-hwthread-cpus");
    if (!is_wide && object != counted && placement->over_nodes == SPREAD_DEFAULT)
        return;
    strlist_add(line, "--map-by");
    if (is_wide)
        strlist_addf(line, "%s:PE=%d", object, request->shape->threads_per_rank);
    else
        strlist_add(line, object);
    if (placement->over_nodes == SPREAD_CYCLIC && request->shape->nodes > 1)
        strlist_split(line, "--rank-by node", " ");
    else if (by_socket && !is_old) /* version 5 would number the ranks socket by socket */
        strlist_split(line, "--rank-by slot", " ");
}

static int openmpi_describe(const struct launch_request *request, struct recipe *recipe, struct error *err)
{
    static const char *const objects[] = {
        [BIND_NONE] = "none",         [BIND_CORE] = "core", [BIND_CORE_NOSMT] = "none",
        [BIND_HWTHREAD] = "hwthread", [BIND_NUMA] = "numa", [BIND_SOCKET] = "socket",
        [BIND_CPUS] = "none",
    };
    const struct shape *shape = request->shape;
    const char *object = objects[request->placement.binding];
    const bool is_crowded =
        shape->ranks_per_node * shape->threads_per_rank > node_count_allowed(request->node, LEVEL_CORE);
    struct strlist *line = &recipe->launch;

    if (!geteuid())
        strlist_add(line, "--allow-run-as-root");
    if (is_crowded)
        strlist_add(line, "--oversubscribe");
    strlist_add(line, "-n");
    strlist_addf(line, "%d", shape_ranks(shape));
    if (must_count_ranks(request) && request->placement.over_sockets == SPREAD_CYCLIC)
        return fail(err, "mpiexec cannot both count each node's ranks and deal them to the sockets");
    if (request->placement.over_nodes == SPREAD_PROFILE) {
        strlist_split(line,
                      is_orte(request->version_text) ? "--mca rmaps seq --hostfile " ORDER_HOSTS
                                                     : "--map-by seq:file=" ORDER_HOSTS,
                      " ");
        launch_follow_order(0, recipe);
    } else
        mapping_add(request, line);
    if (object) {
        strlist_add(line, "--bind-to");
        strlist_addf(line, "%s%s", object,
                     is_crowded && !same_text(object, "none") ? ":overload-allowed" : "");
    }
    return launch_request_lists_cpus(request)
               ? launch_request_wrap(request, openmpi_launcher.local_rank_variable, recipe, err)
               : 0;
}

const struct launcher openmpi_launcher = {
    .name = "openmpi",
    .programs = { "mpiexec*", "mpirun*", "orterun*", "prterun*" },
    .recognise = openmpi_recognise,
    .describe = openmpi_describe,
    .takes_order = true,
    .local_rank_variable = "OMPI_COMM_WORLD_LOCAL_RANK",
    .local_size_variable = "OMPI_COMM_WORLD_LOCAL_SIZE",
    .rank_variables = { "OMPI_COMM_WORLD_RANK" },
    .size_variable = "OMPI_COMM_WORLD_SIZE",
    .bind_one_core = "--map-by core --bind-to core",
    .bind_cores = "--map-by slot:PE=# --bind-to core",
    .ranks_per_node = "--map-by ppr:#:node",
    .srun_plugin = "pmix",
};
