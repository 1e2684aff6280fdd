#include "tuner/model/placement.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define CPUS_PREFIX "cpus:"
#define CPU_RANGE "[0-9]{1,4}(-[0-9]{1,4})?"

const char *const rebinding_switches[] = { "MV2_ENABLE_AFFINITY", "MVP_ENABLE_AFFINITY", NULL };

static const char *const distributions[] = {
    "block",        "cyclic",        "block:block",        "block:cyclic",
    "cyclic:block", "cyclic:cyclic", PROFILE_DISTRIBUTION, NULL,
};

/* In the order of enum binding, from BIND_NONE. */
static const char *const bindings[] = {
    "none", "core", "core-nosmt", "hwthread", "numa", "socket", "nearest", "cpus:LIST", NULL,
};

/* What Slurm and Open MPI call them, and the name of our own wrapper. */
static const char *const binding_synonyms[][2] = {
    { "cores", "core" },     { "threads", "hwthread" }, { "hwthreads", "hwthread" }, { "ldoms", "numa" },
    { "sockets", "socket" }, { "package", "socket" },   { "bind", "nearest" },
};

static char *word_normalise(const char *kind, const char *text, const char *const *names, struct error *err)
{
    for (size_t i = 0; names[i]; i++)
        if (!strcasecmp(text, names[i]))
            return xstrdup(names[i]);
    fail_unknown(err, kind, text, names);
    return NULL;
}

char *distribution_normalise(const char *text, struct error *err)
{
    return word_normalise("distribution", text, distributions, err);
}

static bool is_cpu_list(const char *text)
{
    regex_t pattern;

    if (regcomp(&pattern, "^" CPU_RANGE "(," CPU_RANGE ")*$", REG_EXTENDED | REG_NOSUB))
        return false;
    bool matches = !regexec(&pattern, text, 0, NULL, 0);
    regfree(&pattern);
    for (char *end; matches && *text; text = end + (*end == ',')) {
        const long first = strtol(text, &end, 10);

        matches = *end != '-' || strtol(end + 1, &end, 10) >= first;
    }
    return matches;
}

char *binding_normalise(const char *text, struct error *err)
{
    if (!strncasecmp(text, CPUS_PREFIX, strlen(CPUS_PREFIX))) {
        if (is_cpu_list(text + strlen(CPUS_PREFIX)))
            return xformat(CPUS_PREFIX "%s", text + strlen(CPUS_PREFIX));
        fail_input(
            err, "\"%.200s\" needs a CPU or a range for each rank of a node, as in cpus:0,2 or cpus:0-3,8-11",
            text);
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(binding_synonyms); i++)
        if (!strcasecmp(text, binding_synonyms[i][0]))
            return xstrdup(binding_synonyms[i][1]);
    return word_normalise("binding", text, bindings, err);
}

static enum spread spread_of(const char *text)
{
    return same_text(text, PROFILE_DISTRIBUTION) ? SPREAD_PROFILE
           : starts_with(text, "cyclic")         ? SPREAD_CYCLIC
                                                 : SPREAD_BLOCK;
}

struct placement placement_of(const struct candidate *candidate)
{
    const struct setting *distribution = candidate_find(candidate, KNOB_DISTRIBUTION, NULL);
    const struct setting *bind = candidate_find(candidate, KNOB_BIND, NULL);
    const char *sockets = distribution ? strchr(distribution->value, ':') : NULL;
    struct placement placement = { 0 };

    if (distribution)
        placement.over_nodes = spread_of(distribution->value);
    if (sockets)
        placement.over_sockets = spread_of(sockets + 1);
    for (int i = 0; bind && bindings[i]; i++)
        if (!strcmp(bind->value, bindings[i]))
            placement.binding = (enum binding)(BIND_NONE + i);
    if (bind && starts_with(bind->value, CPUS_PREFIX)) {
        placement.binding = BIND_CPUS;
        placement.cpus = bind->value + strlen(CPUS_PREFIX);
    }
    /* Unbound ranks are on no socket in particular. */
    if (sockets && !bind)
        placement.binding = BIND_CORE;
    /* Launchers bind a node's ranks in the order of their numbers, and only our wrapper by their slots. */
    if (placement.over_nodes == SPREAD_PROFILE && !bind)
        placement.binding = BIND_NEAREST;
    return placement;
}
