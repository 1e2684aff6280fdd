#include "tuner/launcher/launcher.h"
#include "tuner/os/process.h"
#include "tuner/topology/pinning.h"

static bool standard_recognise(const char *version_text)
{
    (void)version_text;
    return true;
}

static int standard_describe(const struct launch_request *request, struct recipe *recipe, struct error *err)
{
    if (request->placement.binding != BIND_DEFAULT || request->placement.over_nodes != SPREAD_DEFAULT)
        return fail(err, "mpituner does not know how this launcher places ranks");
    strlist_add(&recipe->launch, "-n");
    strlist_addf(&recipe->launch, "%d", shape_ranks(request->shape));
    return 0;
}

static const struct launcher standard_launcher = { .name = "mpiexec",
                                                   .recognise = standard_recognise,
                                                   .describe = standard_describe };

/* The last one recognises every launcher. */
static const struct launcher *const launchers[] = { &intel_hydra_launcher, &hydra_launcher, &openmpi_launcher,
                                                    &smpirun_launcher, &standard_launcher };

const struct launcher *launcher_find(const char *version_text)
{
    size_t i = 0;

    while (i + 1 < COUNT_OF(launchers) && !launchers[i]->recognise(version_text))
        i++;
    return launchers[i];
}

int launcher_describe(const struct launcher *launcher, const struct launch_request *request,
                      struct recipe *recipe, struct error *err)
{
    struct launch_request unbound = *request;

    if (request->placement.binding != BIND_NEAREST)
        return launcher->describe(request, recipe, err);
    if (request->placement.over_sockets == SPREAD_CYCLIC)
        return fail(err, "mpituner bind fills the sockets in order");
    unbound.placement.binding = BIND_NONE;
    unbound.placement.over_sockets = SPREAD_DEFAULT;
    strlist_take(&recipe->wrapper, program_self());
    strlist_split(&recipe->wrapper, "bind --", " ");
    return launcher->describe(&unbound, recipe, err);
}

bool launch_request_lists_cpus(const struct launch_request *request)
{
    return request->placement.binding == BIND_CPUS || request->placement.binding == BIND_CORE_NOSMT;
}

int launch_request_wrap(const struct launch_request *request, const char *local_rank_variable,
                        struct recipe *recipe, struct error *err)
{
    struct strlist cpus = { 0 };
    const int rc = pinning_make(request->node, &request->placement, request->shape, &cpus, err);

    strlist_split(&recipe->wrapper, "sh -c", " ");
    strlist_addf(&recipe->wrapper, "exec taskset -c \"$(echo \"$0\" | cut -d: -f$((%s + 1)))\" \"$@\"",
                 local_rank_variable);
    strlist_take(&recipe->wrapper, strlist_join(&cpus, ":"));
    strlist_clear(&cpus);
    return rc;
}
