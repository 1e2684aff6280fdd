#include "tuner/model/json_map.h"

#include <stdarg.h>

void map_require(struct json_map *map, bool holds, const char *format, ...)
{
    va_list args;

    if (holds || map->out || map->is_damaged)
        return;
    map->is_damaged = true;
    map->problem.exit_status = EXIT_BAD_INPUT;
    va_start(args, format);
    vsnprintf(map->problem.text, sizeof map->problem.text, format, args);
    va_end(args);
}

bool map_has(const struct json_map *map, const char *key, bool is_written)
{
    return map->out ? is_written : json_get(map->in, key) != NULL;
}

/* Whether we are reading, and there is a value to take. `fits` says whether the key holds the `expected`. */
static bool takes(struct json_map *map, const char *key, enum presence presence, bool fits,
                  const char *expected)
{
    const cJSON *item = json_get(map->in, key);
    const bool is_absent = !item || cJSON_IsNull(item);

    map_require(map, is_absent ? presence != KEY_REQUIRED : fits, "\"%s\" must be %s", key, expected);
    return !is_absent && !map->is_damaged;
}

void map_text(struct json_map *map, const char *key, char **text, enum presence presence)
{
    if (takes(map, key, presence, json_text(map->in, key), "a string"))
        *text = xstrdup(json_text(map->in, key));
    else if (map->out && (*text || presence != KEY_UNLESS_EMPTY))
        json_add_text(map->out, key, *text);
}

void map_texts(struct json_map *map, const char *key, struct strlist *texts, enum presence presence)
{
    if (takes(map, key, presence, JSON_KEYS_FIT(map->in, JSON_TEXTS, key), "a list of strings"))
        json_read_strings(json_get(map->in, key), texts);
    else if (map->out && (texts->count || presence != KEY_UNLESS_EMPTY))
        cJSON_AddItemToObject(map->out, key, json_from_strings(texts));
}

void map_flag(struct json_map *map, const char *key, bool *flag, enum presence presence)
{
    if (takes(map, key, presence, cJSON_IsBool(json_get(map->in, key)), "true or false"))
        *flag = cJSON_IsTrue(json_get(map->in, key));
    else if (map->out)
        cJSON_AddBoolToObject(map->out, key, *flag);
}

void map_count(struct json_map *map, const char *key, int *count, enum presence presence)
{
    const int stored = json_count(map->in, key, -1);

    if (takes(map, key, presence, stored >= 0, "a whole number"))
        *count = stored;
    else if (map->out)
        cJSON_AddNumberToObject(map->out, key, *count);
}

void map_amount(struct json_map *map, const char *key, double *amount, int digits, enum presence presence)
{
    const double stored = json_number(map->in, key, -1);

    if (takes(map, key, presence, stored >= 0 && stored <= LARGEST_AMOUNT, "a number from 0 to 1e+24"))
        *amount = stored;
    else if (map->out && (*amount > 0 || presence != KEY_UNLESS_EMPTY))
        cJSON_AddItemToObject(map->out, key,
                              digits ? json_rounded(*amount, digits) : cJSON_CreateNumber(*amount));
}

void map_choice(struct json_map *map, const char *key, unsigned *choice, const char *const *names)
{
    const char *name = json_text(map->in, key);

    if (map->out)
        json_add_text(map->out, key, names[*choice]);
    if (!takes(map, key, KEY_REQUIRED, name, "a string"))
        return;
    for (unsigned i = 0; names[i]; i++)
        if (same_text(name, names[i]))
            *choice = i;
    if (!same_text(name, names[*choice]))
        map->is_damaged = fail_unknown(&map->problem, key, name, names);
}

void map_sizes(struct json_map *map, struct size_range *sizes)
{
    map_require(map, json_size_range_is_sound(map->in), "its range of sizes is not one");
    if (map->out)
        json_add_size_range(map->out, *sizes);
    else
        *sizes = json_size_range(map->in);
}

static void map_within(struct json_map *map, cJSON *out, const cJSON *in, json_mapper *members_map,
                       void *value)
{
    cJSON *outer_out = map->out;
    const cJSON *outer_in = map->in;

    map->out = out;
    map->in = in;
    members_map(map, value);
    map->out = outer_out;
    map->in = outer_in;
}

void map_object(struct json_map *map, const char *key, json_mapper *members_map, void *value)
{
    if (takes(map, key, KEY_REQUIRED, cJSON_IsObject(json_get(map->in, key)), "an object"))
        map_within(map, NULL, json_get(map->in, key), members_map, value);
    else if (map->out)
        map_within(map, checked(cJSON_AddObjectToObject(map->out, key)), NULL, members_map, value);
}

void map_list(struct json_map *map, const char *key, json_mapper *item_map, void **items, size_t *count,
              size_t item_size)
{
    const cJSON *stored = json_get(map->in, key);
    cJSON *list = map->out ? cJSON_AddArrayToObject(map->out, key) : NULL;

    for (size_t i = 0; list && i < *count; i++)
        map_within(map, json_append_object(list), NULL, item_map, (char *)*items + i * item_size);
    if (!takes(map, key, KEY_REQUIRED, cJSON_IsArray(stored), "a list"))
        return;
    for (const cJSON *item = stored->child; item && !map->is_damaged; item = item->next) {
        *items = array_grow(*items, *count, item_size);
        map_within(map, NULL, item, item_map, (char *)*items + (*count)++ * item_size);
        if (map->is_damaged)
            fail_within(&map->problem, "%s[%zu]", key, *count - 1);
    }
}
