/* The mpiexec of HPE's Parallel Application Launch Service. It takes its hosts from the job, in order. */
#include <fnmatch.h>
#include <stdlib.h>

#include "tuner/launcher/launcher.h"
#include "tuner/topology/pinning.h"

static bool pals_recognise(const char *version_text)
{
    return !fnmatch("*mpiexec version [0-9]*", version_text, 0);
}

/* The CPUs of a list, and the other hardware threads of their cores. The caller frees it. */
static char *whole_cores(const struct node *node, const char *list)
{
    hwloc_bitmap_t cpus = checked(hwloc_bitmap_alloc());

    cpus_parse(list, cpus);
    ARRAY_FOREACH (const hwloc_bitmap_t, core, node->levels[LEVEL_CORE])
        if (hwloc_bitmap_intersects(cpus, *core))
            hwloc_bitmap_or(cpus, cpus, *core);
    hwloc_bitmap_and(cpus, cpus, node->allowed);
    char *text = cpus_text(cpus);
    hwloc_bitmap_free(cpus);
    return text;
}

/* "list:0,1:2,3" */
static int listed_binding_add(const struct launch_request *request, struct strlist *line, struct error *err)
{
    struct strlist cpus = { 0 }, ranks = { 0 };
    const int rc = pinning_make(request->node, &request->placement, request->shape, &cpus, err);

    strlist_add(&ranks, "list");
    for (size_t rank = 0; rank < cpus.count; rank++)
        strlist_take(&ranks, request->placement.binding == BIND_CORE
                                 ? whole_cores(request->node, cpus.items[rank])
                                 : xstrdup(cpus.items[rank]));
    strlist_add(line, "--cpu-bind");
    strlist_take(line, strlist_join(&ranks, ":"));
    strlist_clear(&cpus);
    strlist_clear(&ranks);
    return rc;
}

static int pals_describe(const struct launch_request *request, struct recipe *recipe, struct error *err)
{
    /* --depth counts cores under "core", and hardware threads under "depth". */
    static const char *const objects[] = {
        [BIND_NONE] = "none", [BIND_CORE] = "core",     [BIND_HWTHREAD] = "depth",
        [BIND_NUMA] = "numa", [BIND_SOCKET] = "socket",
    };
    const struct placement *placement = &request->placement;
    const struct shape *shape = request->shape;
    const bool turns_sockets = placement->over_sockets == SPREAD_CYCLIC && placement->binding != BIND_NONE;
    enum binding binding = placement->binding;
    struct strlist *line = &recipe->launch;

    if (placement->over_nodes == SPREAD_CYCLIC && shape->nodes > 1)
        return fail(err, "PALS has no option to deal ranks to the nodes in turn");
    strlist_add(line, "-n");
    strlist_addf(line, "%d", shape_ranks(shape));
    strlist_add(line, "--ppn");
    strlist_addf(line, "%d", shape->ranks_per_node);
    if (launch_request_lists_cpus(request) || (turns_sockets && binding == BIND_CORE))
        return listed_binding_add(request, line, err);
    if (turns_sockets)
        return fail(err, "PALS can deal ranks to the sockets in turn only where they are bound to cores");
    /* Left alone, it may put all the threads of a rank on one CPU. */
    if (binding == BIND_DEFAULT && shape->threads_per_rank > 1)
        binding =
            shape->ranks_per_node * shape->threads_per_rank <= node_count_allowed(request->node, LEVEL_CORE)
                ? BIND_CORE
                : BIND_HWTHREAD;
    if (binding == BIND_CORE || binding == BIND_HWTHREAD) {
        strlist_add(line, "--depth");
        strlist_addf(line, "%d", shape->threads_per_rank);
    }
    if (binding != BIND_DEFAULT) {
        strlist_add(line, "--cpu-bind");
        strlist_add(line, objects[binding]);
    }
    return 0;
}

const struct launcher pals_launcher = {
    .name = "pals",
    .programs = { "mpiexec", "mpirun" },
    .recognise = pals_recognise,
    .describe = pals_describe,
    .local_rank_variable = "PALS_LOCAL_RANKID",
    .local_size_variable = "PALS_LOCAL_SIZE",
    .rank_variables = { "PALS_RANKID" },
    .is_imitated = true,
    .bind_one_core = "--depth 1 --cpu-bind core",
    .bind_cores = "--depth # --cpu-bind core",
    .ranks_per_node = "--ppn #",
};
