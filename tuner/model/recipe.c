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
    strlist_clear(&recipe->job_options);
    free(recipe->scheduler);
    strlist_clear(&recipe->launch);
    strlist_clear(&recipe->wrapper);
    strlist_clear(&recipe->cautions);
    omissions_clear(&recipe->omissions);
    *recipe = (struct recipe){ 0 };
}

/* Names end up unquoted in scripts, and file names in paths, so a stored one is never trusted. */
static void variables_map(struct json_map *map, const char *key, bool names_file, struct recipe *recipe)
{
    cJSON *written = map->out ? cJSON_AddObjectToObject(map->out, key) : NULL;
    const cJSON *item;

    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables)
        if (written && variable->names_file == names_file)
            json_add_text(written, variable->name, variable->value);
    map->is_damaged |= !JSON_KEYS_FIT(map->in, JSON_OBJECT, key);
    cJSON_ArrayForEach (item, json_get(map->in, key)) {
        const char *value = cJSON_GetStringValue(item);

        map->is_damaged |= !item->string || !environment_name_is_valid(item->string) ||
                           (value ? names_file && strchr(value, '/') : names_file || !cJSON_IsNull(item));
        if (!map->is_damaged)
            recipe_put(recipe,
                       (struct recipe_variable){ xstrdup(item->string), xstrdup(value), names_file, NULL });
    }
}

void recipe_map(struct json_map *map, void *value)
{
    struct recipe *recipe = value;

    map_text(map, "setup", &recipe->setup, KEY_OPTIONAL);
    map_text(map, "scheduler", &recipe->scheduler, KEY_UNLESS_EMPTY);
    map_texts(map, recipe->scheduler ? "job_options" : "sbatch", &recipe->job_options, KEY_OPTIONAL);
    variables_map(map, "env", false, recipe);
    variables_map(map, "files", true, recipe);
    map_texts(map, "launch", &recipe->launch, KEY_OPTIONAL);
    map_texts(map, "wrapper", &recipe->wrapper, KEY_OPTIONAL);
    map_texts(map, "cautions", &recipe->cautions, KEY_UNLESS_EMPTY);
}

cJSON *recipe_to_json(const struct recipe *recipe)
{
    struct json_map map = { .out = checked(cJSON_CreateObject()) };

    recipe_map(&map, (struct recipe *)recipe);
    return map.out;
}

bool recipe_from_json(const cJSON *object, struct recipe *recipe)
{
    struct json_map map = { .in = object };

    recipe_map(&map, recipe);
    return cJSON_IsObject(object) && !map.is_damaged;
}
