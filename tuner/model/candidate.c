#include "tuner/model/candidate.h"

#include "tuner/model/known_variables.h"
#include "tuner/os/environment.h"

#include <stdlib.h>
#include <string.h>

static const char *const knob_names[] = { "distribution", "bind", "env", "hint", "build", "algorithm", NULL };

void setting_copy(const struct setting *from, struct setting *to)
{
    *to = *from;
    to->name = xstrdup(from->name);
    to->value = xstrdup(from->value);
}

void setting_clear(struct setting *setting)
{
    free(setting->name);
    free(setting->value);
    *setting = (struct setting){ 0 };
}

static bool same_knob(const struct setting *a, const struct setting *b)
{
    return a->knob == b->knob && !strcmp(a->name, b->name);
}

bool setting_equal(const struct setting *a, const struct setting *b)
{
    return same_knob(a, b) && same_text(a->value, b->value) && a->sizes.min_bytes == b->sizes.min_bytes &&
           a->sizes.max_bytes == b->sizes.max_bytes;
}

bool setting_conflicts(const struct setting *a, const struct setting *b)
{
    return same_knob(a, b) && a->sizes.min_bytes <= b->sizes.max_bytes &&
           b->sizes.min_bytes <= a->sizes.max_bytes;
}

bool setting_is_rule(const struct setting *setting)
{
    return setting->knob == KNOB_ALGORITHM;
}

bool setting_places_ranks(const struct setting *setting)
{
    return setting->knob == KNOB_DISTRIBUTION || setting->knob == KNOB_BIND;
}

bool setting_places_threads(const struct setting *setting)
{
    return setting->knob == KNOB_VARIABLE &&
           (same_text(setting->name, "OMP_PROC_BIND") || same_text(setting->name, "OMP_PLACES"));
}

bool setting_needs_application(const struct setting *setting)
{
    return setting->knob == KNOB_BUILD || setting_places_threads(setting);
}

bool setting_picks_transport(const struct setting *setting)
{
    for (const struct known_variable *row = known_variables; setting->knob == KNOB_VARIABLE && row->pattern;
         row++)
        if (row->picks_transport && same_text(row->pattern, setting->name))
            return true;
    return false;
}

char *setting_label(const struct setting *setting)
{
    if (!setting->value)
        return xformat("unset %s", setting->name);
    if (setting->knob != KNOB_ALGORITHM || size_range_is_all(setting->sizes))
        return xformat("%s=%s", setting->name, setting->value);
    return xformat("%s=%s (%s)", setting->name, setting->value, size_range_format(setting->sizes).text);
}

void setting_map(struct json_map *map, void *value)
{
    struct setting *setting = value;

    map_choice(map, "knob", &setting->knob, knob_names);
    if (!setting_places_ranks(setting))
        map_text(map, "name", &setting->name, KEY_REQUIRED);
    else if (!map->out)
        setting->name = xstrdup(knob_names[setting->knob]);
    const bool unsets = setting->knob == KNOB_VARIABLE && cJSON_IsNull(json_get(map->in, "value"));

    map_text(map, "value", &setting->value, unsets ? KEY_OPTIONAL : KEY_REQUIRED);
    if (setting->knob == KNOB_ALGORITHM)
        map_sizes(map, &setting->sizes);
}

static int setting_order(const void *left, const void *right)
{
    const struct setting *a = left, *b = right;

    if (a->knob != b->knob)
        return (int)a->knob - (int)b->knob;
    if (strcmp(a->name, b->name) != 0)
        return strcmp(a->name, b->name);
    return (a->sizes.min_bytes > b->sizes.min_bytes) - (a->sizes.min_bytes < b->sizes.min_bytes);
}

void candidate_set(struct candidate *candidate, const struct setting *setting)
{
    struct setting copy;

    setting_copy(setting, &copy);
    for (size_t i = candidate->count; i--;)
        if (setting_conflicts(&candidate->items[i], &copy))
            candidate_remove(candidate, i);
    *ARRAY_APPEND(*candidate) = copy;
    qsort(candidate->items, candidate->count, sizeof *candidate->items, setting_order);
}

void candidate_remove(struct candidate *candidate, size_t index)
{
    setting_clear(&candidate->items[index]);
    memmove(&candidate->items[index], &candidate->items[index + 1],
            (--candidate->count - index) * sizeof *candidate->items);
}

const struct setting *candidate_find(const struct candidate *candidate, enum knob knob, const char *name)
{
    ARRAY_FOREACH (const struct setting, setting, *candidate)
        if (setting->knob == knob && (!name || !strcmp(setting->name, name)))
            return setting;
    return NULL;
}

bool candidate_holds(const struct candidate *candidate, const struct setting *setting)
{
    ARRAY_FOREACH (const struct setting, held, *candidate)
        if (setting_equal(held, setting))
            return true;
    return false;
}

bool candidate_contains(const struct candidate *whole, const struct candidate *part)
{
    ARRAY_FOREACH (const struct setting, setting, *part)
        if (!candidate_holds(whole, setting))
            return false;
    return true;
}

bool candidate_overlaps(const struct candidate *whole, const struct candidate *part)
{
    ARRAY_FOREACH (const struct setting, setting, *part)
        if (candidate_holds(whole, setting))
            return true;
    return false;
}

void candidate_merge(struct candidate *candidate, const struct candidate *more)
{
    ARRAY_FOREACH (const struct setting, setting, *more)
        candidate_set(candidate, setting);
}

struct candidate candidate_without(const struct candidate *candidate, const struct candidate *part)
{
    struct candidate rest = { 0 };

    ARRAY_FOREACH (const struct setting, setting, *candidate)
        if (!candidate_holds(part, setting))
            candidate_set(&rest, setting);
    return rest;
}

bool candidate_equal(const struct candidate *a, const struct candidate *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (!setting_equal(&a->items[i], &b->items[i]))
            return false;
    return a->count == b->count;
}

struct candidate candidate_copy(const struct candidate *candidate)
{
    struct candidate copy = { 0 };

    ARRAY_FOREACH (const struct setting, setting, *candidate)
        setting_copy(setting, ARRAY_APPEND(copy));
    return copy;
}

struct candidate candidate_without_rules(const struct candidate *candidate)
{
    struct candidate copy = { 0 };

    ARRAY_FOREACH (const struct setting, setting, *candidate)
        if (setting->knob != KNOB_ALGORITHM)
            setting_copy(setting, ARRAY_APPEND(copy));
    return copy;
}

void candidate_export(const struct candidate *candidate, struct strlist *environment)
{
    ARRAY_FOREACH (const struct setting, setting, *candidate)
        if (setting->knob == KNOB_VARIABLE)
            environment_set(environment, setting->name, setting->value);
}

void candidate_clear(struct candidate *candidate)
{
    ARRAY_FOREACH (struct setting, setting, *candidate)
        setting_clear(setting);
    free(candidate->items);
    *candidate = (struct candidate){ 0 };
}

char *candidate_label(const struct candidate *candidate)
{
    struct strlist labels = { 0 };

    ARRAY_FOREACH (const struct setting, setting, *candidate)
        strlist_take(&labels, setting_label(setting));
    char *label = labels.count ? strlist_join(&labels, " ") : xstrdup("default");
    strlist_clear(&labels);
    return label;
}

char *candidate_summary(const struct candidate *candidate)
{
    struct candidate rest = candidate_without_rules(candidate);
    const size_t rules = candidate->count - rest.count;
    char *label = candidate_label(&rest);
    char *summary = rules < 2    ? candidate_label(candidate)
                    : rest.count ? xformat("%s with %zu algorithm rules", label, rules)
                                 : xformat("a set of %zu algorithm rules", rules);

    free(label);
    candidate_clear(&rest);
    return summary;
}

void candidate_map(struct json_map *map, const char *key, struct candidate *candidate)
{
    struct candidate unsorted = { 0 }, *listed = map->out ? candidate : &unsorted;

    MAP_LIST(map, key, setting_map, *listed);
    if (!map->is_damaged)
        candidate_merge(candidate, &unsorted);
    candidate_clear(&unsorted);
}
