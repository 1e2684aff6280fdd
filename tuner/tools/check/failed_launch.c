#include "tuner/tools/check/failed_launch.h"

#include "tuner/mpi/ucx_log.h"
#include "tuner/os/environment.h"
#include "tuner/tools/check/diagnosis.h"
#include "tuner/tools/check/spelling.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool reaches_other_nodes(const char *transports)
{
    static const char *const local[] = { "sm",       "shm",  "mm",        "posix",    "sysv",      "xpmem",
                                         "cma",      "knem", "self",      "cuda",     "cuda_copy", "cuda_ipc",
                                         "gdr_copy", "rocm", "rocm_copy", "rocm_ipc", NULL };
    struct strlist names = { 0 };
    bool reaches = false;

    strlist_split(&names, transports, ",");
    for (size_t i = 0; i < names.count; i++)
        reaches |= !is_one_of(names.items[i], local);
    strlist_clear(&names);
    return reaches;
}

/* What is wrong with a value on its face, for the caller to free; or NULL. */
static char *value_fault(const struct failed_launch *launch, char *name, char *value)
{
    const struct setting setting = { KNOB_VARIABLE, name, value, ALL_SIZES };
    char *why = NULL;

    if (!fnmatch("*@(_JSON_FILE|_TUNING_BIN|_rules_filename)", name, FNM_EXTMATCH) && *value &&
        access(value, R_OK))
        return xformat(
            "%s names the file \"%.200s\", which cannot be read (%s); correct the path, or unset it", name,
            value, strerror(errno));
    if (same_text(name, "UCX_TLS") && launch->host_count > 1 && !reaches_other_nodes(value))
        return xformat(
            "UCX_TLS=%.200s has no transport between nodes; add one, such as rc or tcp, or unset it", value);
    if (!same_text(name, "UCX_NET_DEVICES") || ucx_log_judge(launch->log, &setting, &why) != STATUS_IGNORED ||
        !strstr(why, "not available")) {
        free(why);
        return NULL;
    }
    char *fault = xformat("%s=%.200s is at fault: %s; correct it, or unset it", name, value, why);
    free(why);
    return fault;
}

/* Launchers add variables of their own. A site's choice of interfaces is not ours to lift. */
static bool is_suspect(const struct failed_launch *launch, const char *name)
{
    char *words = strlist_join(&launch->line->words, " ");
    const char *parameter = strstr(name, "_MCA_");
    const bool is_users =
        getenv(name) || !starts_with(name, "OMPI_") ||
        (parameter && strlist_contains(&launch->line->words, parameter + strlen("_MCA_"))) ||
        strstr(words, name);

    free(words);
    return is_users && !variable_is_for_site(name) &&
           (variable_has_family(name) || starts_with(name, "UCX_") || starts_with(name, "FI_"));
}

/* By halves, once a launch has worked without all of them. Leaving out the first N mends it, but not N-1. */
static const char *culprit_seek(const struct failed_launch *launch, const struct strlist *suspects)
{
    size_t failing = 0, working = suspects->count;

    if (!working || !launch->works_without(suspects->items, working, launch->context))
        return NULL;
    while (working - failing > 1) {
        const size_t middle = (failing + working) / 2;

        *(launch->works_without(suspects->items, middle, launch->context) ? &working : &failing) = middle;
    }
    /* So far only the first launch has failed, which may have been by chance. */
    if (!failing && launch->works_without(suspects->items, 0, launch->context))
        return NULL;
    return suspects->items[working - 1];
}

/* What it was meant to set may be what the launch lacks. The caller frees the text; NULL if there is none. */
static char *slip_find(const struct strlist *environment)
{
    char *why = NULL;

    for (size_t i = 0; !why && i < environment->count; i++) {
        char *name = xstrndup(environment->items[i], strcspn(environment->items[i], "="));
        char *meant = variable_meant(name);

        if (meant && !environment_get(environment, meant))
            why = xformat("%s looks misspelt; write %s in its place", name, meant);
        free(meant);
        free(name);
    }
    return why;
}

char *failed_launch_explain(const struct failed_launch *launch, char **culprit)
{
    struct strlist suspects = { 0 };
    char *why = NULL;

    for (size_t i = 0; !why && i < launch->environment.count; i++) {
        char *value = xstrdup(launch->environment.items[i]), *name = strsep(&value, "=");

        if (value && (why = value_fault(launch, name, value)))
            *culprit = xstrdup(name);
        else if (is_suspect(launch, name))
            strlist_add(&suspects, name);
        free(name);
    }
    const char *found = why ? NULL : culprit_seek(launch, &suspects);
    if (found) {
        *culprit = xstrdup(found);
        why = xformat("%s=%.200s makes the launch fail, which worked without it; correct it, or unset it",
                      found, environment_get(&launch->environment, found));
    }
    strlist_clear(&suspects);
    return why ? why : slip_find(&launch->environment);
}
