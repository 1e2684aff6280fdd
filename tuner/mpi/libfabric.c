#include "tuner/mpi/libfabric.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/memory.h"
#include "tuner/os/environment.h"

#define LABEL "provider: "
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

/* libfabric's own lines name every provider that it has. */
static bool is_in_own_log(const char *log, const char *at)
{
    const char *line_end = memrchr(log, '\n', (size_t)(at - log));

    return starts_with(line_end ? line_end + 1 : log, "libfabric:");
}

/* MPICH lists every provider that it considers, and then the one that it uses, so the last counts.
 * NULL if the log names none. */
static const char *provider_find(const char *log)
{
    /* Open MPI 4's label, then 5's. Under the later ones, each names adapters. */
    static const char *const labels[] = { "mtl:ofi:prov: ", "mtl:ofi:provider: ", LABEL };
    const char *name = NULL;

    for (size_t i = 0; i < COUNT_OF(labels) && !name; i++)
        for (const char *at = log; at && (at = strstr(at, labels[i]));) {
            at += strlen(labels[i]);
            name = strspn(at, NAME_LETTERS) && !is_in_own_log(log, at) ? at : name;
        }
    return name;
}

/* "verbs" of "verbs;ofi_rxm". The caller frees it. */
static char *provider_of(const char *log)
{
    const char *name = provider_find(log);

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

void rxm_log_enable(struct strlist *environment)
{
    for (size_t i = 0; i < environment->count; i++)
        if (starts_with(environment->items[i], RXM_PREFIX)) {
            environment_set(environment, "FI_LOG_LEVEL", "info");
            environment_set(environment, "FI_LOG_PROV", "ofi_rxm");
            return;
        }
}

enum status rxm_log_judge(const char *log, const struct setting *setting, char **evidence)
{
    const char *provider = provider_find(log);
    char *reading = xformat(" var %s=", setting->name + strlen(RXM_PREFIX));
    const bool was_read = strcasestr(log, reading) != NULL;

    free(reading);
    /* It reads its variables even where it is not used. */
    if (!provider || !starts_with(provider + strspn(provider, NAME_LETTERS), ";ofi_rxm")) {
        *evidence = xstrdup("the library does not send through libfabric's ofi_rxm");
        return STATUS_IGNORED;
    }
    *evidence = xstrdup(was_read ? "libfabric reported reading it"
                                 : "every rank saw it, but libfabric's log does not mention it");
    return was_read ? STATUS_OK : STATUS_UNVERIFIED;
}
