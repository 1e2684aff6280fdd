/* HPE Cray MPICH. Variables steer its own collectives and transports, and it lists their values on request.
 */
#include "tuner/mpi/family.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tuner/os/environment.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-"

static void cray_enable_log(struct strlist *environment)
{
    environment_set(environment, "MPICH_ENV_DISPLAY", "1");
}

/* From a line "PE 0:   NAME    = value", for the caller to free. NULL if there is none. */
static char *listed_value(const char *log, const char *name)
{
    char *start = xformat("PE 0:   %s ", name);
    const char *at = log ? strstr(log, start) : NULL;

    if (at) {
        at += strlen(start);
        at += strspn(at, " =");
    }
    free(start);
    return at ? xstrndup(at, strcspn(at, " \r\n")) : NULL;
}

static bool is_word(const char *text)
{
    return *text && !text[strspn(text, LETTERS)];
}

/* The library lists a value in its own spelling, so only two numbers or two words can be said to differ. */
static enum status values_compare(const char *listed, const char *wanted)
{
    struct error no_number;
    size_t listed_number, wanted_number;

    if (!strcasecmp(listed, wanted))
        return STATUS_OK;
    if (!bytes_parse(listed, &listed_number, &no_number) && !bytes_parse(wanted, &wanted_number, &no_number))
        return listed_number == wanted_number ? STATUS_OK : STATUS_IGNORED;
    return is_word(listed) && is_word(wanted) ? STATUS_IGNORED : STATUS_UNVERIFIED;
}

/* Why messages pass the variable by, for the caller to free; or NULL. */
static char *bypass_find(const struct mpi_launch *launch, const char *name)
{
    char *provider = listed_value(launch->log, "MPICH_OFI_USE_PROVIDER"), *why = NULL;

    if (starts_with(name, "FI_") && launch->shape->nodes == 1 &&
        !same_text(environment_get(launch->environment, "MPICH_SINGLE_HOST_ENABLED"), "0"))
        why = xstrdup("within a node, Cray MPICH uses shared memory of its own");
    else if (starts_with(name, "FI_CXI_") && provider && !same_text(provider, "cxi"))
        why = xformat("Cray MPICH uses libfabric's %s provider, not cxi", provider);
    free(provider);
    return why;
}

static enum status cray_judge(const struct mpi_launch *launch, const struct setting *setting, char **evidence)
{
    if (setting->knob != KNOB_VARIABLE || !setting->value)
        return STATUS_OK;
    if ((*evidence = bypass_find(launch, setting->name)))
        return STATUS_IGNORED;
    /* The default's launch is asked too, about values that it did not have. */
    char *listed = same_text(environment_get(launch->environment, setting->name), setting->value)
                       ? listed_value(launch->log, setting->name)
                       : NULL;
    const enum status status = listed ? values_compare(listed, setting->value) : STATUS_OK;

    if (listed)
        *evidence = status == STATUS_OK ? xstrdup("Cray MPICH lists this value among its settings")
                                        : xformat("Cray MPICH lists its value as %.40s", listed);
    free(listed);
    return status;
}

const struct mpi_family cray_family = {
    .name = "cray",
    .variable_prefixes = (const char *const[]){ "MPICH_", "MPIR_CVAR_", NULL },
    .title = "MPI VERSION    : CRAY MPICH version",
    .product = "Cray MPICH",
    .enable_log = cray_enable_log,
    .judge = cray_judge,
};
