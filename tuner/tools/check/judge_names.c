/* Do the variables of the launcher, Slurm and OpenMP have names that this version reads? Nothing reports
 * that, since a launcher passes over what it does not know. */
#include "common/openmpi_names.h"
#include "tuner/mpi/openmpi_info.h"
#include "tuner/os/environment.h"
#include "tuner/tools/check/diagnosis.h"
#include "tuner/tools/check/spelling.h"

#include <stdlib.h>
#include <string.h>

#define PRTE_PREFIX "PRTE_MCA_"

/* Open MPI 5 has a new launcher, which renamed the parameters. */
static const struct renaming {
    const char *before, *since;
    const char *when_on; /* the new value, where a switch became part of a policy */
} renamings[] = {
    { "hwloc_base_binding_policy", "hwloc_default_binding_policy", NULL },
    { "rmaps_base_mapping_policy", "rmaps_default_mapping_policy", NULL },
    { "rmaps_base_ranking_policy", "rmaps_default_ranking_policy", NULL },
    { "hwloc_base_cpu_list", "hwloc_default_cpu_list", NULL },
    { "hwloc_base_cpu_set", "hwloc_default_cpu_list", NULL },
    { "rmaps_base_oversubscribe", "rmaps_default_mapping_policy", ":oversubscribe" },
    { "hwloc_base_use_hwthreads_as_cpus", "rmaps_default_mapping_policy", ":hwtcpus" },
};

static const struct renaming *renaming_of(const char *name)
{
    const char *parameter = starts_with(name, OPENMPI_PREFIX) ? name + strlen(OPENMPI_PREFIX)
                            : starts_with(name, PRTE_PREFIX)  ? name + strlen(PRTE_PREFIX)
                                                              : "";

    for (size_t i = 0; i < COUNT_OF(renamings); i++)
        if (same_text(parameter, renamings[i].before) || same_text(parameter, renamings[i].since))
            return &renamings[i];
    return NULL;
}

bool variable_is_for_launcher(const char *name)
{
    return starts_with(name, PRTE_PREFIX) || renaming_of(name);
}

static void rename_report(struct diagnosis *diagnosis, const struct strlist *environment, const char *name,
                          const char *why, const char *meant, const char *new_value)
{
    struct problem *problem =
        diagnosis_add(diagnosis, PROBLEM_VARIABLE, NULL, xformat("%s does not take effect: %s", name, why),
                      xformat("write %s%s%s in place of %s", meant, new_value ? "=" : "",
                              new_value ? new_value : "", name));

    problem_mend_variable(problem, name, NULL);
    problem_mend_variable(problem, meant, new_value ? new_value : environment_get(environment, name));
}

/* 0 if its launcher is not in use. */
static long openmpi_major(const struct diagnosis *diagnosis)
{
    return diagnosis->line->launcher == &openmpi_launcher && diagnosis->family == &openmpi_family
               ? strtol(diagnosis->library + strlen(openmpi_family.product), NULL, 10)
               : 0;
}

bool old_parameter_judge(struct diagnosis *diagnosis, const char *parameter, const char *value,
                         const char *place)
{
    char *name = xformat(OPENMPI_PREFIX "%s", parameter);
    const struct renaming *renaming = renaming_of(name);

    free(name);
    if (!renaming || !same_text(parameter, renaming->before) || openmpi_major(diagnosis) < 5 ||
        (renaming->when_on && !openmpi_is_on(value)))
        return false;
    char *meant = xformat(PRTE_PREFIX "%s", renaming->since);
    value = renaming->when_on ? renaming->when_on : value;
    if (!environment_get(&diagnosis->line->toolchain.environment, meant) &&
        !strlist_contains(&diagnosis->line->words, renaming->since))
        problem_mend_variable(
            diagnosis_add(diagnosis, PROBLEM_VARIABLE, NULL,
                          xformat("%s in %s does not take effect: %s knows it by another name", parameter,
                                  place, diagnosis->library),
                          xformat("set %s=%.80s", meant, value)),
            meant, value);
    free(meant);
    return true;
}

static void version_judge(struct diagnosis *diagnosis, const struct strlist *environment, const char *name)
{
    const struct renaming *renaming = renaming_of(name);

    if (!renaming || !openmpi_major(diagnosis))
        return;
    const bool is_new = openmpi_major(diagnosis) >= 5;
    if (is_new && renaming->when_on && !openmpi_is_on(environment_get(environment, name)))
        return;
    char *meant =
        is_new ? xformat(PRTE_PREFIX "%s", renaming->since) : xformat(OPENMPI_PREFIX "%s", renaming->before);
    char *why = xformat("%s knows it by another name", diagnosis->library);
    if (!environment_get(environment, meant)) /* a script for several versions sets both names */
        rename_report(diagnosis, environment, name, why, meant, is_new ? renaming->when_on : NULL);
    free(why);
    free(meant);
}

/* The launcher's parameters are too many to list, so only slips in those above are named. */
static char *launcher_name_meant(const char *name)
{
    enum { MOST_TYPOS = 2 };

    for (size_t i = 0; !renaming_of(name) && strstr(name, "_MCA_") && i < COUNT_OF(renamings); i++) {
        char *known = *name == *PRTE_PREFIX ? xformat(PRTE_PREFIX "%s", renamings[i].since)
                                            : xformat(OPENMPI_PREFIX "%s", renamings[i].before);

        if (edit_distance(name, known) <= MOST_TYPOS)
            return known;
        free(known);
    }
    return NULL;
}

static void complaints_judge(struct diagnosis *diagnosis, const struct probed_host *host, const char *name)
{
    struct strlist lines = { 0 };

    strlist_split(&lines, host->openmp_complaints ? host->openmp_complaints : "", "\n");
    for (size_t i = 0; strstr(name, "MP_") && i < lines.count; i++) {
        const char *at = strstr(lines.items[i], name);

        if (at && (at == lines.items[i] || at[-1] != 'G') && at[strlen(name)] != '_' &&
            strcasestr(lines.items[i], "invalid"))
            problem_mend_variable(
                diagnosis_add(diagnosis, PROBLEM_VARIABLE, host,
                              xformat("%s does not take effect: OpenMP refuses the value \"%.80s\"", name,
                                      environment_get(&host->environment, name)),
                              xformat("correct %s, or unset it", name)),
                name, NULL);
    }
    strlist_clear(&lines);
}

/* `host` is NULL for our own. */
static void environment_judge(struct diagnosis *diagnosis, const struct strlist *environment,
                              const struct probed_host *host)
{
    for (size_t i = 0; i < environment->count; i++) {
        char *name = xstrndup(environment->items[i], strcspn(environment->items[i], "="));
        char *meant = variable_meant(name);

        meant = meant ? meant : launcher_name_meant(name);
        /* A script's own OMP_THREADS does no harm once it has been copied. */
        if (meant && !same_text(environment_get(environment, meant), environment_get(environment, name)) &&
            (!host || !environment_get(&diagnosis->line->toolchain.environment, name)))
            rename_report(diagnosis, environment, name, "it looks misspelt", meant, NULL);
        if (host)
            complaints_judge(diagnosis, host, name);
        else
            version_judge(diagnosis, environment, name);
        free(meant);
        free(name);
    }
}

void judge_names(struct diagnosis *diagnosis)
{
    const struct strlist *words = &diagnosis->line->words;

    for (size_t i = 0; i + 2 < words->count; i++)
        if (is_one_of(words->items[i], (const char *const[]){ "--mca", "-mca", "--prtemca", NULL }))
            old_parameter_judge(diagnosis, words->items[i + 1], words->items[i + 2], "the launch line");
    environment_judge(diagnosis, &diagnosis->line->toolchain.environment, NULL);
    environment_judge(diagnosis, &diagnosis->probe->hosts.items->environment, diagnosis->probe->hosts.items);
}
