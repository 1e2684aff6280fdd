/* All that is known to be harmless for every job: rules in a file that fences them to the communicators
 * tested. */
#ifndef TUNER_RENDER_ADVICE_FENCED_RULES_H
#define TUNER_RENDER_ADVICE_FENCED_RULES_H

#include "tuner/model/recipe.h"

/* Whether the variable names such a file, or must be so for the library to read the recipe's. */
bool variable_loads_rules(const struct recipe *recipe, const struct recipe_variable *variable);
/* Whether it has such rules, they suit every program, and they need no other variable in order to act. */
bool recipe_has_fenced_rules(const struct recipe *recipe);

#endif
