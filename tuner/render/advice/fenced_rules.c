#include "tuner/render/advice/fenced_rules.h"

#include "common/openmpi_names.h"

#include <fnmatch.h>

#define MPICH_RULES_PATTERN "*_COLL_SELECTION_TUNING_JSON_FILE"

static bool names_rules(const struct recipe_variable *variable)
{
    return variable && variable->names_file &&
           (!fnmatch(MPICH_RULES_PATTERN, variable->name, 0) ||
            same_text(variable->name, OPENMPI_PREFIX OPENMPI_RULES_FILE));
}

bool variable_loads_rules(const struct recipe *recipe, const struct recipe_variable *variable)
{
    ARRAY_FOREACH (const struct recipe_variable, file, recipe->variables) {
        if (!names_rules(file))
            continue;
        /* MPICH's other spellings, which may name the site's own file, are unset. */
        if (starts_with(file->name, OPENMPI_PREFIX)
                ? same_text(variable->name, OPENMPI_PREFIX OPENMPI_DYNAMIC_RULES)
                : !variable->value && !fnmatch(MPICH_RULES_PATTERN, variable->name, 0))
            return true;
    }
    return names_rules(variable);
}

/* It decides which of Open MPI's components gets the collectives, on every communicator. */
static bool ranks_components(const char *name)
{
    return same_text(name, OPENMPI_PREFIX "coll") || !fnmatch(OPENMPI_PREFIX "coll_*_priority", name, 0) ||
           !fnmatch(OPENMPI_PREFIX "coll_*_enable", name, 0);
}

bool recipe_has_fenced_rules(const struct recipe *recipe)
{
    const bool is_openmpi = names_rules(recipe_find(recipe, OPENMPI_PREFIX OPENMPI_RULES_FILE));
    bool has_rules = false;

    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables) {
        if (is_openmpi && ranks_components(variable->name))
            return false;
        has_rules |= names_rules(variable);
    }
    return has_rules && !recipe->cautions.count;
}
