#include "tuner/mpi/libfabric.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/memory.h"

#define LABEL "provider: "
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

/* MPICH lists every provider that it considers, and then the one that it uses, so the last counts.
 * The caller frees it. NULL if the log names none. */
static char *provider_of(const char *log)
{
    /* Open MPI 4's label, then 5's. Under the later ones, each names adapters. */
    static const char *const labels[] = { "mtl:ofi:prov: ", "mtl:ofi:provider: ", LABEL };
    const char *name = NULL;

    for (size_t i = 0; i < COUNT_OF(labels) && !name; i++)
        for (const char *at = log; at && (at = strstr(at, labels[i]));) {
            at += strlen(labels[i]);
            name = strspn(at, NAME_LETTERS) ? at : name;
        }
    return name ? xstrndup(name, strspn(name, NAME_LETTERS)) : NULL;
}

void libfabric_offer(const struct mpi_library *library, const struct shape *shape, struct strlist *settings)
{
    /* Those that reach other nodes and are meant for production. */
    static const char *const providers[] = { "cxi",  "efa",  "mlx",   "ucx", "opx",
                                             "psm2", "psm3", "verbs", "tcp", NULL };
    char *listing = shape->nodes > 1 ? library->ask(library, (const char *const[]){ "fi_info", NULL }) : NULL;

    for (const char *at = listing; at && (at = strstr(at, LABEL)); at++) {
        char *name = xstrndup(at + strlen(LABEL), strspn(at + strlen(LABEL), NAME_LETTERS)),
             *setting = xformat("FI_PROVIDER=%s", name);

        if (is_one_of(name, providers))
            strlist_add_once(settings, setting);
        free(setting);
        free(name);
    }
    free(listing);
}

static bool value_names(const char *value, const char *provider)
{
    struct strlist names = { 0 };
    bool named = false;

    strlist_split(&names, value, "^,;");
    for (size_t i = 0; i < names.count; i++)
        named |= !strcasecmp(names.items[i], provider);
    strlist_clear(&names);
    return named != (*value == '^');
}

enum status libfabric_judge(const struct mpi_launch *launch, const struct setting *setting, char **evidence)
{
    char *provider = setting->knob == KNOB_VARIABLE ? provider_of(launch->log) : NULL;
    enum status status = STATUS_IGNORED;

    if (provider && starts_with(setting->name, "UCX_") && !same_text(provider, "mlx") &&
        !same_text(provider, "ucx"))
        *evidence =
            xformat("the library uses libfabric's %s provider, which does not go through UCX", provider);
    else if (provider &&
             (same_text(setting->name, "FI_PROVIDER") || same_text(setting->name, "I_MPI_OFI_PROVIDER"))) {
        status = value_names(setting->value, provider) ? STATUS_OK : STATUS_IGNORED;
        *evidence = xformat("libfabric chose %s", provider);
    }
    free(provider);
    return status;
}
