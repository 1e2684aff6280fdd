#include "tuner/launch/launcher.h"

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

static const struct launcher standard_launcher = { "mpiexec", standard_recognise, standard_describe };

/* The last one recognises every launcher. */
static const struct launcher *const launchers[] = { &hydra_launcher, &standard_launcher };

const struct launcher *launcher_find(const char *version_text)
{
    size_t i = 0;

    while (i + 1 < sizeof launchers / sizeof launchers[0] && !launchers[i]->recognise(version_text))
        i++;
    return launchers[i];
}
