/* Hydra: the mpiexec of MPICH and MVAPICH. */
#include "tuner/launch/launcher.h"

#include <string.h>

static bool hydra_recognise(const char *version_text)
{
    return strstr(version_text, "HYDRA build details") != NULL;
}

static int hydra_describe(const struct launch_request *request, struct recipe *recipe, struct error *err)
{
    static const char *const objects[] = {
        [BIND_NONE] = "none", [BIND_CORE] = "core",     [BIND_HWTHREAD] = "hwthread",
        [BIND_NUMA] = "numa", [BIND_SOCKET] = "socket", [BIND_CPUS] = NULL,
    };
    const struct placement *placement = &request->placement;
    struct strlist *line = &recipe->launch;

    strlist_add(line, "-n");
    strlist_addf(line, "%d", shape_ranks(request->shape));
    if (placement->binding == BIND_DEFAULT)
        return 0;
    if (!objects[placement->binding])
        return fail(err, "Hydra has no such binding");
    strlist_add(line, "-bind-to");
    strlist_add(line, objects[placement->binding]);
    return 0;
}

const struct launcher hydra_launcher = { "hydra", hydra_recognise, hydra_describe };
