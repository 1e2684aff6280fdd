#include "tuner/sweep/tunable_rows.h"

#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tuner/os/environment.h"

static bool is_of_other_family(const struct mpi_family *family, const struct tunable *row)
{
    const char *name = row->name;

    /* The two share their prefixes, but not their transports and collectives. */
    if (row->layer == (family == &cray_family ? LAYER_MPICH : LAYER_CRAY))
        return true;
    for (const char *const *prefix = family->variable_prefixes; *prefix; prefix++)
        if (starts_with(name, *prefix))
            return false;
    return variable_has_family(name);
}

/* NULL where the library itself tells whether it has a variable. */
static const char *version_of(enum layer layer, const struct bench_runner *surveyed)
{
    switch (layer) {
    case LAYER_UCX:
        /* Not loaded yet, it is taken to be one that has the older spellings, which later ones accept too. */
        return surveyed->survey.ucx ? surveyed->survey.ucx : "1.16";
    case LAYER_OB1:
    case LAYER_CRAY:
        return strrchr(surveyed->survey.library, ' ') + 1;
    case LAYER_GLIBC:
        return gnu_get_libc_version();
    default:
        return NULL;
    }
}

static bool has_two_adapters(const struct bench_runner *surveyed)
{
    struct strlist devices = { 0 };

    transports_device_choices(&surveyed->transports, &devices);
    const bool has_two = devices.count > 1;

    strlist_clear(&devices);
    return has_two;
}

/* What the library, its version, the shape or the plan has against the row. The caller frees it. */
static char *obstacle_find(const struct tunable *row, const struct bench_runner *surveyed)
{
    const struct plan *plan = surveyed->context->plan;
    const char *layer = layer_facts[row->layer].name;

    if (surveyed->family->is_simulated)
        return xstrdup("a simulator has no such layer");
    if (is_of_other_family(surveyed->family, row))
        return xformat("this library is not %s", layer);
    if ((row->requirement == NEEDS_GPU_BUFFERS || row->requirement == NEEDS_CUDA_BUFFERS) &&
        !surveyed->shape.buffers)
        return xstrdup("it is for GPU buffers");
    if (row->requirement == NEEDS_CUDA_BUFFERS && surveyed->shape.buffers != BUFFERS_CUDA)
        return xstrdup("it is for CUDA buffers");
    const char *version = version_of(row->layer, surveyed);

    if (version && strverscmp(version, row->since) < 0)
        return xformat("it needs %s %s", layer, row->since);
    if (version && row->before && strverscmp(version, row->before) >= 0)
        return xformat("it is for %s before %s", layer, row->before);
    if (row->reach == REACH_BETWEEN_NODES && surveyed->shape.nodes == 1)
        return xstrdup("it acts between nodes, and this job has one");
    if (row->reach == REACH_WITHIN_NODE && surveyed->shape.ranks_per_node == 1)
        return xstrdup("it acts within a node, and no ranks share one");
    if (row->requirement == NEEDS_XPMEM && access("/dev/xpmem", F_OK))
        return xstrdup("this node has no XPMEM");
    if (row->requirement == NEEDS_TWO_ADAPTERS && !has_two_adapters(surveyed))
        return xstrdup("it needs two network adapters");
    if (candidate_find(&plan->env, KNOB_VARIABLE, row->name))
        return xstrdup("the plan fixes its value");
    /* It is a list, which a value of ours would replace. */
    if (same_text(row->name, "GLIBC_TUNABLES") && environment_get(&surveyed->environment, row->name))
        return xstrdup("it is set already");
    ARRAY_FOREACH (const struct setting, setting, plan->vary.settings)
        if (same_text(setting->name, row->name))
            return xstrdup("the plan names its values");
    return NULL;
}

/* Why the default's messages pass the variable by. The caller frees it. */
static char *bypass_find(const struct tunable *row, const struct bench_runner *surveyed)
{
    struct observation seen =
        bench_runner_observe(surveyed, &surveyed->survey.recipe, &surveyed->inspected, true);
    struct shape one_node = surveyed->shape;

    one_node.nodes = 1;
    if (row->reach == REACH_WITHIN_NODE)
        seen.launch.shape = &one_node;
    char *value = row->values ? xstrndup(row->values, strcspn(row->values, " ")) : xstrdup(*row->ends);
    char *bypass = checks_bypass(&seen, &(struct setting){ KNOB_VARIABLE, (char *)row->name, value, { 0 } });

    free(value);
    return bypass;
}

struct offered_row tunable_assess(const struct tunable *row, const struct bench_runner *surveyed,
                                  const struct space *space)
{
    const struct plan *plan = surveyed->context->plan;
    struct offered_row offered = { row, .obstacle = obstacle_find(row, surveyed) };
    char *bypass = offered.obstacle ? NULL : bypass_find(row, surveyed);

    offered.is_dormant = bypass && tunable_is_chosen_by(row, &(struct candidate){ space->settings.items,
                                                                                  space->settings.count });
    if (offered.is_dormant)
        free(bypass);
    else if (bypass)
        offered.obstacle = bypass;
    if (!offered.obstacle && row->is_long_shot && plan->vary.all_that_is_sensible &&
        surveyed->shape.nodes == 1 && !surveyed->shape.buffers && !plan_has_application(plan))
        offered.obstacle = xstrdup("it seldom gains on one node; \"vary\": {\"env\": \"all\"} tries it");
    return offered;
}
