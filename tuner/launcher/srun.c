/* Slurm's srun. The line spells out what versions and sites default differently. */
#include <stdlib.h>

#include "tuner/launcher/launcher.h"
#include "tuner/topology/pinning.h"

/* Slurm reads a mask as one long hexadecimal number, where hwloc would write commas. */
static int masks_add(const struct launch_request *request, struct strlist *line, struct error *err)
{
    hwloc_bitmap_t mask = checked(hwloc_bitmap_alloc());
    struct strlist cpus = { 0 }, masks = { 0 };
    const int rc = pinning_make(request->node, &request->placement, request->shape, &cpus, err);

    for (size_t rank = 0; rank < cpus.count; rank++) {
        char *hexadecimal = NULL;

        hwloc_bitmap_list_sscanf(mask, cpus.items[rank]);
        hwloc_bitmap_taskset_asprintf(&hexadecimal, mask);
        strlist_take(&masks, checked(hexadecimal));
    }
    char *list = strlist_join(&masks, ",");
    strlist_addf(line, "--cpu-bind=mask_cpu:%s", list);
    free(list);
    strlist_clear(&cpus);
    strlist_clear(&masks);
    hwloc_bitmap_free(mask);
    return rc;
}

static int srun_describe(const struct launch_request *request, struct recipe *recipe, struct error *err)
{
    static const char *const spreads[] = {
        [SPREAD_DEFAULT] = "*", [SPREAD_BLOCK] = "block", [SPREAD_CYCLIC] = "cyclic"
    };
    static const char *const objects[] = {
        [BIND_NONE] = "none",        [BIND_CORE] = "cores", [BIND_CORE_NOSMT] = "threads",
        [BIND_HWTHREAD] = "threads", [BIND_NUMA] = "ldoms", [BIND_SOCKET] = "sockets",
    };
    const struct placement *placement = &request->placement;
    const struct shape *shape = request->shape;
    const int cpus = hwloc_bitmap_weight(request->node->allowed),
              cores = node_count_allowed(request->node, LEVEL_CORE);
    const int wanted = shape->ranks_per_node * shape->threads_per_rank;
    /* The default gets whole cores too, while there are enough. */
    const bool takes_cores = wanted <= cores && shape->threads_per_rank > 1 &&
                             (placement->binding == BIND_CORE || placement->binding == BIND_DEFAULT);
    /* A CPU is a core or a hardware thread, as the site and the job's --hint have it, unless the step says.
     */
    const bool counts_cores = placement->binding == BIND_CORE_NOSMT || (takes_cores && cpus > cores);
    const enum binding binding = takes_cores && counts_cores ? BIND_CORE : placement->binding;
    /* --cpus-per-task confines the step to that many CPUs, which a wider binding could not leave. */
    const bool is_narrow = takes_cores || binding == BIND_CORE_NOSMT || binding == BIND_HWTHREAD;
    const bool has_order = placement->over_nodes == SPREAD_PROFILE;
    struct strlist *line = &recipe->launch;

    strlist_addf(line, "--mpi=%s", request->plugin);
    /* Slurm 23.11 refuses a count of nodes beside a list of each task's. */
    if (!has_order)
        strlist_addf(line, "--nodes=%d", shape->nodes);
    strlist_addf(line, "--ntasks=%d", shape_ranks(shape));
    if (!has_order)
        strlist_addf(line, "--ntasks-per-node=%d", shape->ranks_per_node);
    if (wanted > cpus)
        strlist_add(line, "--overcommit");
    else if (is_narrow) /* some versions take it from the job, and some do not */
        strlist_addf(line, "--cpus-per-task=%d", shape->threads_per_rank);
    if (shape->threads_per_rank > 1 && (!is_narrow || wanted > cpus)) {
        recipe_set(recipe, "SLURM_CPUS_PER_TASK", NULL);
        recipe_set(recipe, "SLURM_TRES_PER_TASK", NULL);
    }
    if (shape->gpus_per_node)
        strlist_addf(line, "--gres=gpu:%d", shape->gpus_per_node);
    strlist_split(line, "--export=ALL --kill-on-bad-exit=1", " ");
    /* SLURM_HOSTFILE would do the same, but to every later srun and sbatch too. */
    if (has_order) {
        strlist_split(line, "--distribution=arbitrary --nodelist=" ORDER_HOSTS, " ");
        launch_follow_order(0, recipe);
    } else if (placement->over_sockets != SPREAD_DEFAULT)
        strlist_addf(line, "--distribution=%s:%s", spreads[placement->over_nodes],
                     spreads[placement->over_sockets]);
    else if (placement->over_nodes != SPREAD_DEFAULT || shape->nodes > 1)
        strlist_addf(line, "--distribution=%s", placement->over_nodes == SPREAD_CYCLIC ? "cyclic" : "block");
    if (placement->binding == BIND_CPUS)
        return masks_add(request, line, err);
    if (counts_cores)
        strlist_add(line, "--threads-per-core=1");
    if (binding != BIND_DEFAULT)
        strlist_addf(line, "--cpu-bind=%s", objects[binding]);
    return 0;
}

const struct launcher srun_launcher = {
    .name = "srun",
    .programs = { "srun" },
    .describe = srun_describe,
    .takes_order = true,
    .local_rank_variable = "SLURM_LOCALID",
    .local_size_variable = "SLURM_STEP_TASKS_PER_NODE",
    .rank_variables = { "PMIX_RANK", "SLURM_PROCID" },
    .size_variable = "SLURM_STEP_NUM_TASKS",
    .bind_one_core = "--cpu-bind=cores --threads-per-core=1",
    .bind_cores = "--cpus-per-task=# --cpu-bind=cores --threads-per-core=1",
    .ranks_per_node = "--ntasks-per-node=#",
};
