#include "tuner/launcher/launcher.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"
#include "tuner/topology/pinning.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static int standard_describe(const struct launch_request *request, struct recipe *recipe, struct error *err)
{
    if (request->placement.binding != BIND_DEFAULT || request->placement.over_nodes != SPREAD_DEFAULT)
        return fail(err, "mpituner does not know how this launcher places ranks");
    strlist_add(&recipe->launch, "-n");
    strlist_addf(&recipe->launch, "%d", shape_ranks(request->shape));
    return 0;
}

static const struct launcher standard_launcher = { .name = "mpiexec", .describe = standard_describe };

const struct launcher *const launchers[] = { &openmpi_launcher, &intel_hydra_launcher,
                                             &hydra_launcher,   &smpirun_launcher,
                                             &pals_launcher,    &flux_launcher,
                                             &srun_launcher,    NULL };

const struct launcher *launcher_find(const char *version_text)
{
    for (size_t i = 0; launchers[i]; i++)
        if (launchers[i]->recognise && launchers[i]->recognise(version_text))
            return launchers[i];
    return &standard_launcher;
}

const struct launcher *launcher_named(const char *program)
{
    for (size_t i = 0; launchers[i]; i++)
        for (const char *const *pattern = launchers[i]->programs; *pattern; pattern++)
            if (!fnmatch(*pattern, basename(program), 0))
                return launchers[i];
    return NULL;
}

const struct launcher *launcher_of_rank(const struct strlist *environment)
{
    for (size_t i = 0; launchers[i]; i++)
        if (launchers[i]->local_rank_variable &&
            environment_get(environment, launchers[i]->local_rank_variable) &&
            (!launchers[i]->is_imitated || environment_get(environment, launchers[i]->local_size_variable)))
            return launchers[i];
    return NULL;
}

static char *with_number(const char *options, int number)
{
    const char *mark = strchr(options, '#');

    return mark ? xformat("%.*s%d%s", (int)(mark - options), options, number, mark + 1) : xstrdup(options);
}

char *launcher_binding_options(const struct launcher *launcher, int cores_per_rank)
{
    if (launcher && launcher->bind_cores)
        return with_number(cores_per_rank > 1 ? launcher->bind_cores : launcher->bind_one_core,
                           cores_per_rank);
    return cores_per_rank > 1 ? xformat("the launcher's option for %d cores a rank", cores_per_rank)
                              : xstrdup("the launcher's option for one core a rank");
}

char *launcher_ranks_per_node_option(const struct launcher *launcher, int ranks)
{
    return launcher && launcher->ranks_per_node ? with_number(launcher->ranks_per_node, ranks)
                                                : xformat("the launcher's option for %d ranks a node", ranks);
}

int launcher_describe(const struct launcher *launcher, const struct launch_request *request,
                      struct recipe *recipe, struct error *err)
{
    struct launch_request plain = *request;
    const bool has_order = request->placement.over_nodes == SPREAD_PROFILE;

    if (has_order && !launcher->takes_order && request->shape->nodes > 1)
        return fail(err, "mpituner cannot give a rank order to this launcher");
    if (has_order) {
        char *text = rank_order_text(request->placement.order);

        recipe_set_file(recipe, RANK_ORDER_VARIABLE, "rank-order.txt", text);
        free(text);
        if (request->shape->nodes == 1)
            plain.placement.over_nodes = SPREAD_DEFAULT;
    }
    /* Simulated ranks have no sockets to be bound to. */
    if (has_order && request->platform && request->placement.binding == BIND_NEAREST)
        plain.placement.binding = BIND_DEFAULT;
    if (plain.placement.binding != BIND_NEAREST)
        return launcher->describe(&plain, recipe, err);
    if (request->placement.over_sockets == SPREAD_CYCLIC)
        return fail(err, "mpituner bind fills the sockets in order");
    plain.placement.binding = BIND_NONE;
    plain.placement.over_sockets = SPREAD_DEFAULT;
    strlist_take(&recipe->wrapper, program_self());
    strlist_split(&recipe->wrapper, has_order ? "bind --order --" : "bind --", " ");
    return launcher->describe(&plain, recipe, err);
}

void launch_follow_order(size_t first, struct recipe *recipe)
{
    struct strlist line = { 0 };

    strlist_take(&line, program_self());
    strlist_add(&line, "order");
    if (first)
        strlist_addf(&line, "--first=%zu", first);
    strlist_add(&line, "--");
    strlist_add_all(&line, &recipe->launch);
    strlist_clear(&recipe->launch);
    recipe->launch = line;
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
