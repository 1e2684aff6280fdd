/* Intel MPI: numbered presets for each collective, chosen by I_MPI_ADJUST_* for a whole launch. */
#include "tuner/mpi/family.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/memory.h"
#include "tuner/mpi/libfabric.h"
#include "tuner/os/environment.h"

#define STARTUP "MPI startup(): "
#define ADJUST "I_MPI_ADJUST_"

enum { MOST_PRESETS = 256 };

/* With `by_size`, I_MPI_ADJUST_* measures a call as the benchmark does. */
static const struct collective {
    const char *name;
    bool by_size;
} collectives[] = {
    { "barrier", false },   { "bcast", true },          { "reduce", true },
    { "allreduce", true },  { "gather", true },         { "scatter", true },
    { "allgather", true },  { "allgatherv", true },     { "alltoall", true },
    { "alltoallv", false }, { "reduce_scatter", true }, { "reduce_scatter_block", false },
    { "scan", true },       { "exscan", true },
};

/* The presets that fail the conformance pass. */
static const struct {
    const char *collective;
    long preset;
    const char *hazard;
} faulty_presets[] = {
    { "reduce_scatter_block", 2, HAZARD_NON_COMMUTATIVE },
};

/* Why the preset that `text` starts with could give a program wrong results, or NULL. */
static const char *hazard_of(const char *collective, const char *text, bool assumes_commutative)
{
    for (size_t i = 0; i < COUNT_OF(faulty_presets); i++)
        if (!strcasecmp(faulty_presets[i].collective, collective) &&
            faulty_presets[i].preset == strtol(text, NULL, 10) &&
            !(assumes_commutative && same_text(faulty_presets[i].hazard, HAZARD_NON_COMMUTATIVE)))
            return faulty_presets[i].hazard;
    return NULL;
}

/* The same for a variable that the plan varies, such as I_MPI_ADJUST_BCAST=1:0-64;2:65-128. */
static const char *variable_hazard(const struct setting *setting, bool assumes_commutative)
{
    struct strlist entries = { 0 };
    const char *hazard = NULL;

    if (starts_with(setting->name, ADJUST) && setting->value)
        strlist_split(&entries, setting->value, ";");
    for (size_t i = 0; i < entries.count && !hazard; i++)
        hazard = hazard_of(setting->name + strlen(ADJUST), entries.items[i], assumes_commutative);
    strlist_clear(&entries);
    return hazard;
}

static void intel_complete(const struct mpi_library *library, const struct candidate *candidate,
                           struct recipe *recipe)
{
    ARRAY_FOREACH (const struct setting, setting, *candidate)
        if (library->assumes_commutative && variable_hazard(setting, false))
            caution_commutative(setting->name, setting->value, recipe);
}

static const struct collective *collective_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(collectives); i++)
        if (same_text(collectives[i].name, name))
            return &collectives[i];
    return NULL;
}

static char *variable_of(const char *collective)
{
    char *name = xformat(ADJUST "%s", collective);

    for (char *letter = name; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return name;
}

static void intel_enable_log(struct strlist *environment)
{
    environment_set(environment, "I_MPI_DEBUG", "5");
    environment_set(environment, "I_MPI_DEBUG_OUTPUT", NULL);
}

static bool log_has(const char *log, const char *before, const char *name, const char *after)
{
    char *phrase = xformat(STARTUP "%s%s%s", before, name, after);
    const bool found = log && strstr(log, phrase);

    free(phrase);
    return found;
}

/* The library goes on after each of these warnings, and may still list the variable among those it read. */
static bool log_discards(const char *log, const struct setting *setting)
{
    const char *name = setting->name;

    return log_has(log, "", name, " variable has been removed") ||
           log_has(log, "Warning: ", name, " will be ignored") ||
           log_has(log, "Warning: Invalid ", name, " value") ||
           log_has(log, "Incorrect value of ", name, "=") ||
           log_has(log, "Incorrect adjust value: ", name, "=") ||
           (starts_with(name, ADJUST) &&
            log_has(log, "Incorrect adjust value: ", name + strlen(ADJUST), "=")) ||
           (same_text(name, "I_MPI_FABRICS") && log && strstr(log, " fabric is unknown or has been removed"));
}

/* Without I_MPI_FABRICS=ofi, ranks of one node talk through the library's own shared memory. */
static bool bypasses_fabric(const struct mpi_launch *launch)
{
    return launch->shape->nodes == 1 &&
           !same_text(environment_get(launch->environment, "I_MPI_FABRICS"), "ofi");
}

static enum status intel_judge(const struct mpi_launch *launch, const struct setting *setting,
                               char **evidence)
{
    const char *name = setting->name;

    if (setting->knob == KNOB_ALGORITHM) {
        *evidence = xstrdup("the library lists this preset, but does not report which algorithm ran");
        return STATUS_UNVERIFIED;
    }
    const char *hazard = variable_hazard(setting, launch->library->assumes_commutative);
    if (hazard) {
        *evidence = xstrdup(hazard);
        return STATUS_SKIPPED;
    }
    if (bypasses_fabric(launch) &&
        (starts_with(name, "UCX_") || starts_with(name, "FI_") || starts_with(name, "I_MPI_OFI_")))
        *evidence = xstrdup("within a node, Intel MPI uses shared memory of its own");
    else if (log_has(launch->log, "", name, " environment variable is not supported"))
        *evidence = xstrdup("Intel MPI does not support a variable of this name");
    else if (starts_with(name, ADJUST) &&
             log_has(launch->log, "Incorrect algorithm: ", name + strlen(ADJUST), "="))
        *evidence = xstrdup("Intel MPI has no such preset");
    else if (log_discards(launch->log, setting))
        *evidence = xstrdup("Intel MPI warned that it ignores this setting");
    if (*evidence)
        return STATUS_IGNORED;
    const enum status status = libfabric_judge(launch, setting, evidence);
    if (*evidence || !log_has(launch->log, "", name, "="))
        return status;
    *evidence = xstrdup("Intel MPI reported reading it");
    return STATUS_OK;
}

/* impi_info gives each collective a line "range: 0-32". Preset 0 is a fixed table, and not the library's own
 * choice. */
static void intel_list_algorithms(const struct mpi_library *library, struct strlist *algorithms)
{
    static const char range[] = "range: 0-";

    for (size_t i = 0; i < COUNT_OF(collectives); i++) {
        char *variable = variable_of(collectives[i].name);
        char *answer = library->ask(library, (const char *const[]){ "impi_info", "-v", variable, NULL });
        const char *found = answer ? strstr(answer, range) : NULL;
        const long presets = found ? strtol(found + strlen(range), NULL, 10) : 0;

        for (long preset = 1; preset <= presets && preset <= MOST_PRESETS; preset++)
            strlist_addf(algorithms, "%s:%ld", collectives[i].name, preset);
        free(answer);
        free(variable);
    }
}

static struct rule_terms intel_rule_terms(const struct mpi_library *library, const struct shape *shape,
                                          const char *name, const char *preset)
{
    const struct collective *collective = collective_find(name);
    char *variable = variable_of(name);
    const bool is_set = environment_get(library->environment, variable) != NULL;

    (void)shape;
    free(variable);
    if (!collective || is_set)
        return (struct rule_terms){
            .refusal = is_set ? "its I_MPI_ADJUST variable is set already; unset it to tune this collective"
                              : "Intel MPI has no presets for it"
        };
    return (struct rule_terms){ hazard_of(name, preset, library->assumes_commutative), collective->by_size,
                                INT_MAX - 1, .allows_no_gaps = collective->by_size };
}

/* The library heeds upper bounds only, and stretches the last entry for ever. */
static char *ranges_text(const struct candidate *candidate, const struct collective *collective)
{
    struct strlist entries = { 0 };

    ARRAY_FOREACH (const struct setting, rule, *candidate) {
        if (rule->knob != KNOB_ALGORITHM || !same_text(rule->name, collective->name))
            continue;
        const size_t first = rule->sizes.min_bytes,
                     last = rule->sizes.max_bytes == NO_UPPER_SIZE ? INT_MAX : rule->sizes.max_bytes;

        if (size_range_is_all(rule->sizes))
            strlist_add(&entries, rule->value);
        else
            strlist_addf(&entries, "%s:%zu-%zu", rule->value, first, last);
    }
    char *text = entries.count ? strlist_join(&entries, ";") : NULL;
    strlist_clear(&entries);
    return text;
}

static int intel_apply_rules(const struct mpi_library *library, const struct shape *shape,
                             const struct candidate *candidate, struct recipe *recipe, struct error *err)
{
    int rc = 0;

    (void)library;
    (void)shape;
    for (size_t i = 0; i < COUNT_OF(collectives) && !rc; i++) {
        char *variable = variable_of(collectives[i].name), *ranges = ranges_text(candidate, &collectives[i]);

        if (ranges && candidate_find(candidate, KNOB_VARIABLE, variable))
            rc = fail(err, "%s is set already", variable);
        else if (ranges)
            recipe_set(recipe, variable, ranges);
        free(ranges);
        free(variable);
    }
    ARRAY_FOREACH (const struct setting, rule, *candidate)
        if (rule->knob == KNOB_ALGORITHM && hazard_of(rule->name, rule->value, false))
            caution_commutative(rule->name, rule->value, recipe);
    strlist_add(&recipe->cautions,
                "Intel MPI cannot fence its presets, so they apply to communicators of every size");
    return rc;
}

const struct mpi_family intel_family = {
    .name = "intelmpi",
    .variable_prefixes = (const char *const[]){ "I_MPI_", NULL },
    .title = "Intel(R) MPI Library ",
    .product = "Intel MPI",
    .offer = libfabric_offer,
    .complete = intel_complete,
    .enable_log = intel_enable_log,
    .judge = intel_judge,
    .list_algorithms = intel_list_algorithms,
    .rule_terms = intel_rule_terms,
    .apply_rules = intel_apply_rules,
};
