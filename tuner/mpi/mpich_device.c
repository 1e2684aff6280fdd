#include "tuner/mpi/mpich_device.h"

#include "tuner/mpi/libfabric.h"
#include "tuner/mpi/mpich_builtin.h"
#include "tuner/mpi/mpich_variables.h"
#include "tuner/os/environment.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define PREFIX "MPIR_CVAR_"
#define NETMOD "CH4_NETMOD"

enum netmod { NETMOD_UNKNOWN, NETMOD_UCX, NETMOD_OFI };

struct netmods {
    enum netmod chosen;
    bool has_both;
};

static enum netmod netmod_named(const char *name)
{
    return !strcasecmp(name, "ucx") ? NETMOD_UCX : !strcasecmp(name, "ofi") ? NETMOD_OFI : NETMOD_UNKNOWN;
}

/* The version text has a line such as "MPICH Device: ch4:ucx ofi". The first module is the default. */
static struct netmods netmods_of(const struct mpi_library *library, const struct strlist *entries)
{
    const char *device = strstr(library->version_text, " Device:"),
               *wanted = mpich_variable_get(mpich_environment_of(library, entries), NETMOD).value;
    struct netmods netmods = { 0 };
    struct strlist words = { 0 };

    if (!device)
        return netmods;
    char *line = xstrndup(device, strcspn(device, "\n"));
    strlist_split(&words, line, " \t:,");
    if (words.count > 2 && same_text(words.items[1], "ch4")) {
        netmods.has_both = strlist_contains(&words, "ucx") && strlist_contains(&words, "ofi");
        netmods.chosen = netmod_named(netmods.has_both && wanted && *wanted ? wanted : words.items[2]);
    }
    strlist_clear(&words);
    free(line);
    return netmods;
}

void mpich_device_offer(const struct mpi_library *library, const struct shape *shape,
                        struct strlist *settings)
{
    const struct netmods netmods = netmods_of(library, library->environment);
    const bool is_fixed =
        mpich_variable_get(mpich_environment_of(library, library->environment), NETMOD).value;

    if (netmods.has_both && !is_fixed && shape->nodes > 1)
        strlist_addf(settings, PREFIX NETMOD "=%s", netmods.chosen == NETMOD_OFI ? "ucx" : "ofi");
    if (netmods.chosen == NETMOD_OFI || (netmods.has_both && !is_fixed))
        libfabric_offer(library, shape, settings);
}

/* What the user has set stands. */
static void default_set(struct mpich_environment environment, const char *name, const char *value,
                        struct recipe *recipe)
{
    char *variable = xformat(PREFIX "%s", name);

    if (!mpich_variable_get(environment, name).value)
        recipe_set(recipe, variable, value);
    free(variable);
}

/* The device layer takes a collective before a forced algorithm is consulted. */
static void device_collective_stop(struct mpich_environment environment, const struct setting *setting,
                                   struct recipe *recipe)
{
    const char *name = mpich_variable_name(environment, setting->name),
               *suffix = name ? strstr(name, "_INTRA_ALGORITHM") : NULL;

    if (!suffix || same_text(setting->value, "auto"))
        return;
    char *collective = xstrndup(name, (size_t)(suffix - name)),
         *device = xformat("%s_DEVICE_COLLECTIVE", collective);
    for (char *letter = collective; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    if (mpich_collective_find(collective))
        default_set(environment, device, "0", recipe);
    free(device);
    free(collective);
}

void mpich_device_complete(const struct mpi_library *library, const struct candidate *candidate,
                           struct recipe *recipe)
{
    struct strlist entries = { 0 };
    const struct mpich_environment environment = mpich_environment_of(library, &entries);

    strlist_add_all(&entries, library->environment);
    candidate_export(candidate, &entries);
    const struct netmods netmods = netmods_of(library, &entries);
    ARRAY_FOREACH (const struct setting, setting, *candidate) {
        if (setting->knob != KNOB_VARIABLE || !setting->value)
            continue;
        if (same_text(setting->name, "FI_PROVIDER") && netmods.has_both && netmods.chosen != NETMOD_OFI)
            default_set(environment, NETMOD, "ofi", recipe);
        device_collective_stop(environment, setting, recipe);
    }
    strlist_clear(&entries);
}

void mpich_device_enable_log(struct strlist *environment)
{
    environment_set(environment, PREFIX "DEBUG_SUMMARY", "1");
}

/* NULL if it cannot be read. */
static const struct mpich_builtin *builtin_of(const struct mpi_library *library)
{
    struct error unread;

    return library->file ? mpich_builtin_get(library->file, &unread) : NULL;
}

static bool bypasses_network(const struct mpi_launch *launch, struct mpich_environment environment)
{
    const struct mpich_fence fence = mpich_fence_for(environment, launch->shape);
    const struct mpich_builtin *builtin = builtin_of(launch->library);

    return builtin && builtin->has_shared_memory && fence.ranks_per_node == fence.ranks;
}

static bool lacks_shared_memory_for(const struct mpi_launch *launch, const char *name)
{
    const struct mpich_builtin *builtin = builtin_of(launch->library);

    return name && !fnmatch("CH4_@(SHM|MVP_SHM|IPC)_*", name, FNM_EXTMATCH) && builtin &&
           !builtin->has_shared_memory;
}

enum status mpich_device_judge(const struct mpi_launch *launch, const struct setting *setting,
                               char **evidence)
{
    const struct mpich_environment environment = mpich_environment_of(launch->library, launch->environment);
    const bool is_ucx = starts_with(setting->name, "UCX_"), is_libfabric = starts_with(setting->name, "FI_");

    if (lacks_shared_memory_for(launch, mpich_variable_name(environment, setting->name))) {
        *evidence = xstrdup("this build leaves messages within a node to its network module");
        return STATUS_IGNORED;
    }
    if (setting->knob != KNOB_VARIABLE ||
        !(is_ucx || is_libfabric || same_text(mpich_variable_name(environment, setting->name), NETMOD)))
        return STATUS_OK;
    if (bypasses_network(launch, environment))
        *evidence = xstrdup("within a node, this library uses shared memory of its own");
    else if (is_libfabric && netmods_of(launch->library, launch->environment).chosen == NETMOD_UCX)
        *evidence = xstrdup("the library uses UCX, not libfabric");
    return *evidence ? STATUS_IGNORED : libfabric_judge(launch, setting, evidence);
}
