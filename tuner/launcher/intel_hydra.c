/* Intel MPI's mpiexec, which takes its binding from variables. Its ranks get Hydra's variables. */
#include <stdio.h>
#include <string.h>

#include "tuner/launcher/launcher.h"

static bool intel_recognise(const char *version_text)
{
    return strstr(version_text, "Intel(R) MPI Library") != NULL;
}

static void domain_set(const struct launch_request *request, struct recipe *recipe)
{
    static const char *const domains[] = {
        [BIND_CORE] = "core", [BIND_NUMA] = "numa", [BIND_SOCKET] = "socket"
    };
    const enum binding binding = request->placement.binding;
    const int threads = request->shape->threads_per_rank;
    const int cpus_per_core =
        hwloc_bitmap_weight(request->node->allowed) / node_count_allowed(request->node, LEVEL_CORE);
    const bool is_counted = binding == BIND_HWTHREAD || (binding == BIND_CORE && threads > 1);
    char counted[32];

    snprintf(counted, sizeof counted, "%d:compact", binding == BIND_CORE ? threads * cpus_per_core : threads);
    recipe_set(recipe, "I_MPI_PIN_DOMAIN", is_counted ? counted : domains[binding]);
    if (request->placement.over_sockets != SPREAD_DEFAULT)
        recipe_set(recipe, "I_MPI_PIN_ORDER",
                   request->placement.over_sockets == SPREAD_CYCLIC ? "scatter" : "compact");
}

static int intel_describe(const struct launch_request *request, struct recipe *recipe, struct error *err)
{
    const struct placement *placement = &request->placement;

    strlist_add(&recipe->launch, "-n");
    strlist_addf(&recipe->launch, "%d", shape_ranks(request->shape));
    /* Otherwise Slurm's task counts outrank ours. */
    if (request->shape->nodes > 1)
        recipe_set(recipe, "I_MPI_JOB_RESPECT_PROCESS_PLACEMENT", "0");
    if (placement->over_nodes == SPREAD_PROFILE) {
        /* Given a file, it would reach the nodes by ssh. */
        if (request->bootstrap) {
            strlist_add(&recipe->launch, "-bootstrap");
            strlist_add(&recipe->launch, request->bootstrap);
        }
        strlist_split(&recipe->launch, "-machinefile " ORDER_HOSTS, " ");
        launch_follow_order(0, recipe);
    } else if (request->shape->nodes > 1) {
        strlist_add(&recipe->launch, "-ppn");
        strlist_addf(&recipe->launch, "%d",
                     placement->over_nodes == SPREAD_CYCLIC ? 1 : request->shape->ranks_per_node);
    }
    if (placement->binding == BIND_NONE || launch_request_lists_cpus(request))
        recipe_set(recipe, "I_MPI_PIN", "0");
    else if (placement->binding != BIND_DEFAULT)
        domain_set(request, recipe);
    /* I_MPI_PIN_PROCESSOR_LIST does not keep the order of its list. */
    return launch_request_lists_cpus(request)
               ? launch_request_wrap(request, hydra_launcher.local_rank_variable, recipe, err)
               : 0;
}

const struct launcher intel_hydra_launcher = {
    .name = "intel-hydra",
    .programs = { "mpiexec*", "mpirun*" },
    .recognise = intel_recognise,
    .describe = intel_describe,
    .takes_order = true,
    .bind_one_core = "-genv I_MPI_PIN=1 -genv I_MPI_PIN_DOMAIN=core",
    .bind_cores = "-genv I_MPI_PIN=1 -genv I_MPI_PIN_DOMAIN=#:scatter",
    .ranks_per_node = "-ppn #",
    .srun_plugin = "pmi2",
    .pmi_library_variable = "I_MPI_PMI_LIBRARY",
};
