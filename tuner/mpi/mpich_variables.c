#include "tuner/mpi/mpich_variables.h"

#include "common/memory.h"
#include "tuner/os/environment.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *const mpich_prefixes[] = { "MPIR_CVAR_", "MPIR_PARAM_", "MPICH_", NULL };
const char *const mvapich_prefixes[] = { "MPIR_CVAR_", "MVP_", "MPICH_", NULL };

struct mpich_environment mpich_environment_of(const struct mpi_library *library,
                                              const struct strlist *entries)
{
    const bool is_mvapich = library->version_text && starts_with(library->version_text, "MVAPICH");

    return (struct mpich_environment){ entries, is_mvapich ? mvapich_prefixes : mpich_prefixes };
}

const char *mpich_variable_name(struct mpich_environment environment, const char *variable)
{
    for (const char *const *prefix = environment.prefixes; *prefix; prefix++)
        if (starts_with(variable, *prefix))
            return variable + strlen(*prefix);
    return NULL;
}

struct mpich_variable mpich_variable_get(struct mpich_environment environment, const char *name)
{
    struct mpich_variable found = { 0 };

    for (const char *const *prefix = environment.prefixes; *prefix && !found.value; prefix++) {
        char *spelling = xformat("%s%s", *prefix, name);

        if ((found.value = environment_get(environment.entries, spelling)))
            found.entry = found.value - strlen(spelling) - 1;
        free(spelling);
    }
    return found;
}

/* Switching device collectives off overrides nothing: the tree of algorithms then decides alone. */
const char *mpich_variable_overriding(struct mpich_environment environment, const char *collective)
{
    static const struct {
        const char *suffix, *neutral;
    } forcing[] = { { "INTRA_ALGORITHM", "auto" }, { "COMPOSITION", "0" } };

    for (size_t i = 0; i < COUNT_OF(forcing); i++) {
        char *name = xformat("%s_%s", collective, forcing[i].suffix);

        for (char *c = name; *c; c++)
            *c = (char)toupper((unsigned char)*c);
        const struct mpich_variable variable = mpich_variable_get(environment, name);
        free(name);
        if (variable.value && strcmp(variable.value, forcing[i].neutral) != 0)
            return variable.entry;
    }
    return NULL;
}

static bool is_switched_on(struct mpich_environment environment, const char *name)
{
    static const char *const yes[] = { "1", "yes", "YES", "true", "TRUE", "on", "ON", NULL };
    const char *value = mpich_variable_get(environment, name).value;

    return value && is_one_of(value, yes);
}

static long clique_count(struct mpich_environment environment)
{
    const char *value = mpich_variable_get(environment, "NUM_CLIQUES").value;
    const long count = value ? strtol(value, NULL, 10) : 1;

    if (count > 1)
        return count;
    return is_switched_on(environment, "ODD_EVEN_CLIQUES") || is_switched_on(environment, "EVEN_ODD_CLIQUES")
               ? 2
               : 1;
}

struct mpich_fence mpich_fence_for(struct mpich_environment environment, const struct shape *shape)
{
    struct mpich_fence fence = { shape_ranks(shape), shape->ranks_per_node };

    if (is_switched_on(environment, "NOLOCAL") || is_switched_on(environment, "NO_LOCAL"))
        fence.ranks_per_node = 1;
    else if (shape->nodes == 1)
        fence.ranks_per_node = (int)((fence.ranks - 1) / clique_count(environment)) + 1;
    return fence;
}

void mpich_variable_set_file(struct recipe *recipe, struct mpich_environment environment, const char *name,
                             const char *kind, const char *text)
{
    for (const char *const *prefix = environment.prefixes; *prefix; prefix++) {
        char *spelling = xformat("%s%s", *prefix, name);

        if (prefix == environment.prefixes)
            recipe_set_file(recipe, spelling, kind, text);
        else if (environment_get(environment.entries, spelling))
            recipe_set(recipe, spelling, NULL);
        free(spelling);
    }
}
