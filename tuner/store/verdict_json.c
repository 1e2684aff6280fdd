#include "tuner/store/verdict_json.h"

#include <math.h>

enum { DIGITS = 8 };

static const char *const drawback_names[] = { "none", "looks-slower", "slower", "unsafe", NULL };

/* One that is not finite is left out, and comes back as NAN. */
static void figure_map(struct json_map *map, const char *key, double *figure)
{
    if (!map->out)
        *figure = json_number(map->in, key, NAN);
    else if (isfinite(*figure))
        cJSON_AddItemToObject(map->out, key, json_rounded(*figure, DIGITS));
}

static void gain_map(struct json_map *map, const char *key, double *gain)
{
    double speedup = exp(*gain);

    figure_map(map, key, &speedup);
    map->is_damaged |= !(speedup > 0);
    if (!map->out)
        *gain = log(speedup);
}

static void size_count_map(struct json_map *map, const char *key, size_t *count)
{
    if (map->out)
        cJSON_AddNumberToObject(map->out, key, (double)*count);
    else
        *count = (size_t)json_count(map->in, key, 0);
}

/* What is read goes among the verdict's `texts`, which are the map's context. */
static void borrowed_text_map(struct json_map *map, const char *key, const char **text,
                              enum presence presence)
{
    char *own = (char *)*text;

    map_text(map, key, &own, presence);
    if (!map->out && own) {
        strlist_take(map->context, own);
        *text = own;
    }
}

static void interval_map(struct json_map *map, void *value)
{
    struct interval *gain = value;

    gain_map(map, "low", &gain->low);
    gain_map(map, "median", &gain->median);
    gain_map(map, "high", &gain->high);
}

static void estimate_map(struct json_map *map, void *value)
{
    struct estimate *estimate = value;

    interval_map(map, &estimate->gain);
    size_count_map(map, "rounds", &estimate->rounds);
    size_count_map(map, "cells", &estimate->cells);
}

static void effect_map(struct json_map *map, void *value)
{
    struct effect *effect = value;

    borrowed_text_map(map, "benchmark", &effect->benchmark, KEY_REQUIRED);
    map_sizes(map, &effect->sizes);
    figure_map(map, "speedup", &effect->speedup);
    map->is_damaged |= !(effect->speedup > 0);
}

static void advised_map(struct json_map *map, void *value)
{
    struct advised_setting *advised = value;

    map_choice(map, "status", &advised->status, status_names);
    borrowed_text_map(map, "evidence", &advised->evidence, KEY_REQUIRED);
    map_sizes(map, &advised->sizes);
    figure_map(map, "speedup", &advised->speedup);
    figure_map(map, "added", &advised->added);
    if (map_has(map, "faster", advised->faster.count))
        MAP_LIST(map, "faster", effect_map, advised->faster);
    figure_map(map, "memory_kib", &advised->memory_kib);
    borrowed_text_map(map, "benchmarks", &advised->benchmarks, KEY_UNLESS_EMPTY);
}

static void tradeoff_map(struct json_map *map, void *value)
{
    struct tradeoff *tradeoff = value;

    map_text(map, "setting", &tradeoff->setting, KEY_REQUIRED);
    borrowed_text_map(map, "caveat", &tradeoff->caveat, KEY_OPTIONAL);
    MAP_LIST(map, "faster", effect_map, tradeoff->faster);
    MAP_LIST(map, "slower", effect_map, tradeoff->slower);
}

static void rejection_map(struct json_map *map, void *value)
{
    struct rejection *rejection = value;

    map_text(map, "setting", &rejection->setting, KEY_REQUIRED);
    map_choice(map, "status", &rejection->status, status_names);
    map_choice(map, "drawback", &rejection->drawback, drawback_names);
    map_text(map, "detail", &rejection->detail, KEY_REQUIRED);
}

/* The settings stand in the order of the proposal's. Returns false without one, or without launches. */
static bool settings_link(struct verdict *verdict, const struct target *target)
{
    if (!verdict->attempt || verdict->attempt > target->proposals.count || !target->launches.count)
        return false;
    const struct candidate *advised =
        &target->candidates.items[target->proposals.items[verdict->attempt - 1].candidate];

    for (size_t i = 0; i < verdict->settings.count && i < advised->count; i++)
        verdict->settings.items[i].setting = &advised->items[i];
    return verdict->settings.count == advised->count;
}

void verdict_map(struct json_map *map, void *value)
{
    const struct target *target = value;
    struct verdict *verdict = target->verdict;

    map->context = &verdict->texts;
    map_choice(map, "kind", &verdict->kind, verdict_names);
    map_count(map, "method", &verdict->method, KEY_OPTIONAL);
    figure_map(map, "detectable_gain", &verdict->detectable_gain);
    if (verdict->kind == VERDICT_CHANGE) {
        size_count_map(map, "attempt", &verdict->attempt);
        map_object(map, "speedup", estimate_map, &verdict->gain);
        map_object(map, "all_cells", estimate_map, &verdict->overall);
        map_object(map, "predicted", interval_map, &verdict->predicted);
        map_flag(map, "on_application", &verdict->is_on_application, KEY_OPTIONAL);
        MAP_LIST(map, "faster", effect_map, verdict->faster);
        MAP_LIST(map, "settings", advised_map, verdict->settings);
        map->is_damaged |= !map->out && !settings_link(verdict, target);
    }
    MAP_LIST(map, "tradeoffs", tradeoff_map, verdict->tradeoffs);
    MAP_LIST(map, "rejected", rejection_map, verdict->rejected);
    map_texts(map, "notes", &verdict->notes, KEY_OPTIONAL);
}
