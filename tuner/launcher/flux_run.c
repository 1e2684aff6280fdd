/* `flux run`, within the instance of a batch job. */
#include "tuner/launcher/launcher.h"

static int flux_describe(const struct launch_request *request, struct recipe *recipe, struct error *err)
{
    const struct placement *placement = &request->placement;
    const struct shape *shape = request->shape;
    const bool lists_cpus = launch_request_lists_cpus(request);
    struct strlist *line = &recipe->launch;

    if (recipe->wrapper.count)
        return fail(err, "flux run does not tell `mpituner bind` how many ranks a node has");
    if (placement->over_nodes == SPREAD_PROFILE)
        return fail(err, "mpituner cannot give flux run a rank order");
    if (placement->over_sockets == SPREAD_CYCLIC && !lists_cpus)
        return fail(err, "flux run fills the sockets in order");
    if (placement->binding == BIND_NUMA || placement->binding == BIND_SOCKET ||
        placement->binding == BIND_HWTHREAD)
        return fail(err, "flux run binds ranks to whole cores only");
    if (shape->gpus_per_node % shape->ranks_per_node)
        return fail(err, "flux run gives each rank the same number of GPUs");
    strlist_add(line, "run");
    strlist_addf(line, "--nodes=%d", shape->nodes);
    strlist_addf(line, "--ntasks=%d", shape_ranks(shape));
    strlist_addf(line, "--cores-per-task=%d", shape->threads_per_rank);
    if (shape->gpus_per_node)
        strlist_addf(line, "--gpus-per-task=%d", shape->gpus_per_node / shape->ranks_per_node);
    if (placement->over_nodes == SPREAD_CYCLIC)
        strlist_add(line, "--taskmap=cyclic");
    if (placement->binding != BIND_DEFAULT)
        strlist_addf(line, "--setopt=cpu-affinity=%s", placement->binding == BIND_CORE ? "per-task" : "off");
    return lists_cpus ? launch_request_wrap(request, "FLUX_TASK_LOCAL_ID", recipe, err) : 0;
}

const struct launcher flux_launcher = {
    .name = "flux",
    .programs = { "flux" },
    .describe = flux_describe,
    .rank_variables = { "FLUX_TASK_RANK" },
    .size_variable = "FLUX_JOB_SIZE",
    .bind_one_core = "--setopt=cpu-affinity=per-task",
    .bind_cores = "--cores-per-task=# --setopt=cpu-affinity=per-task",
    .ranks_per_node = "--tasks-per-node=#",
};
