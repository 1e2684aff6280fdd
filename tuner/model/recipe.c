#include "tuner/model/recipe.h"

#include "common/hash.h"
#include "tuner/os/environment.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void variable_clear(struct recipe_variable *variable)
{
    free(variable->name);
    free(variable->value);
    free(variable->file_text);
}

const struct recipe_variable *recipe_find(const struct recipe *recipe, const char *name)
{
    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables)
        if (!strcmp(variable->name, name))
            return variable;
    return NULL;
}

static void recipe_put(struct recipe *recipe, struct recipe_variable variable)
{
    const struct recipe_variable *earlier = recipe_find(recipe, variable.name);
    struct recipe_variable *slot = earlier ? &recipe->variables.items[earlier - recipe->variables.items]
                                           : ARRAY_APPEND(recipe->variables);

    variable_clear(slot);
    *slot = variable;
}

void recipe_set(struct recipe *recipe, const char *name, const char *value)
{
    recipe_put(recipe, (struct recipe_variable){ .name = xstrdup(name), .value = xstrdup(value) });
}

void recipe_set_file(struct recipe *recipe, const char *name, const char *kind, const char *text)
{
    char *file = xformat("%010" PRIx64 "-%s", hash_text(text) >> 24, kind);

    recipe_put(recipe, (struct recipe_variable){ xstrdup(name), file, true, xstrdup(text) });
}

char *recipe_value(const struct recipe_variable *variable, const char *tuning_directory)
{
    return variable->names_file ? xformat("%s/%s", tuning_directory, variable->value)
                                : xstrdup(variable->value);
}

static bool same_words(const struct strlist *a, const struct strlist *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (!same_text(a->items[i], b->items[i]))
            return false;
    return a->count == b->count;
}

bool recipe_runs_within(const struct recipe *recipe, const struct recipe *trusted)
{
    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables) {
        const struct recipe_variable *known = recipe_find(trusted, variable->name);

        if (!known || known->names_file != variable->names_file ||
            (!known->names_file && !same_text(known->value, variable->value)))
            return false;
    }
    return same_text(recipe->setup, trusted->setup) && same_words(&recipe->launch, &trusted->launch) &&
           same_words(&recipe->wrapper, &trusted->wrapper);
}

void recipe_clear(struct recipe *recipe)
{
    ARRAY_FOREACH (struct recipe_variable, variable, recipe->variables)
        variable_clear(variable);
    free(recipe->variables.items);
    free(recipe->setup);
    strlist_clear(&recipe->sbatch);
    strlist_clear(&recipe->launch);
    strlist_clear(&recipe->wrapper);
    strlist_clear(&recipe->cautions);
    omissions_clear(&recipe->omissions);
    *recipe = (struct recipe){ 0 };
}

cJSON *recipe_to_json(const struct recipe *recipe)
{
    cJSON *object = checked(cJSON_CreateObject());

    json_add_text(object, "setup", recipe->setup);
    cJSON_AddItemToObject(object, "sbatch", json_from_strings(&recipe->sbatch));
    cJSON *env = cJSON_AddObjectToObject(object, "env"), *files = cJSON_AddObjectToObject(object, "files");
    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables)
        json_add_text(variable->names_file ? files : env, variable->name, variable->value);
    cJSON_AddItemToObject(object, "launch", json_from_strings(&recipe->launch));
    cJSON_AddItemToObject(object, "wrapper", json_from_strings(&recipe->wrapper));
    if (recipe->cautions.count)
        cJSON_AddItemToObject(object, "cautions", json_from_strings(&recipe->cautions));
    return object;
}

/* Names end up unquoted in scripts, and file names in paths, so a stored one is never trusted. */
static bool variables_read(const cJSON *object, bool names_file, struct recipe *recipe)
{
    const cJSON *item;

    cJSON_ArrayForEach (item, object) {
        const char *value = cJSON_GetStringValue((cJSON *)item);

        if (!item->string || !environment_name_is_valid(item->string) || (!value && !cJSON_IsNull(item)) ||
            (names_file && (!value || strchr(value, '/'))))
            return false;
        recipe_put(recipe,
                   (struct recipe_variable){ xstrdup(item->string), xstrdup(value), names_file, NULL });
    }
    return true;
}

bool recipe_from_json(const cJSON *object, struct recipe *recipe)
{
    recipe->setup = xstrdup(json_text(object, "setup"));
    json_read_strings(json_get(object, "sbatch"), &recipe->sbatch);
    json_read_strings(json_get(object, "launch"), &recipe->launch);
    json_read_strings(json_get(object, "wrapper"), &recipe->wrapper);
    json_read_strings(json_get(object, "cautions"), &recipe->cautions);
    return cJSON_IsObject(object) && JSON_KEYS_FIT(object, JSON_TEXT, "setup") &&
           JSON_KEYS_FIT(object, JSON_TEXTS, "sbatch", "launch", "wrapper", "cautions") &&
           JSON_KEYS_FIT(object, JSON_OBJECT, "env", "files") &&
           variables_read(json_get(object, "env"), false, recipe) &&
           variables_read(json_get(object, "files"), true, recipe);
}
