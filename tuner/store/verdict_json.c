#include "tuner/store/verdict_json.h"

#include <math.h>
#include <stdlib.h>

enum { DIGITS = 8 };

static const char *const drawback_names[] = { "none", "looks-slower", "slower", "unsafe", NULL };

static void figure_add(cJSON *object, const char *key, double value)
{
    if (isfinite(value))
        cJSON_AddItemToObject(object, key, json_rounded(value, DIGITS));
}

static cJSON *interval_add(cJSON *parent, const char *key, struct interval gain)
{
    cJSON *object = cJSON_AddObjectToObject(parent, key);

    figure_add(object, "low", exp(gain.low));
    figure_add(object, "median", exp(gain.median));
    figure_add(object, "high", exp(gain.high));
    return object;
}

static void estimate_add(cJSON *parent, const char *key, const struct estimate *estimate)
{
    cJSON *object = interval_add(parent, key, estimate->gain);

    cJSON_AddNumberToObject(object, "rounds", (double)estimate->rounds);
    cJSON_AddNumberToObject(object, "cells", (double)estimate->cells);
}

static void effects_add(cJSON *parent, const char *key, const struct effects *effects)
{
    cJSON *array = cJSON_AddArrayToObject(parent, key);

    ARRAY_FOREACH (const struct effect, effect, *effects) {
        cJSON *object = json_append_object(array);

        json_add_text(object, "benchmark", effect->benchmark);
        json_add_size_range(object, effect->sizes);
        figure_add(object, "speedup", effect->speedup);
    }
}

static void change_add(cJSON *root, const struct verdict *verdict)
{
    cJSON_AddNumberToObject(root, "attempt", (double)verdict->attempt);
    estimate_add(root, "speedup", &verdict->gain);
    estimate_add(root, "all_cells", &verdict->overall);
    interval_add(root, "predicted", verdict->predicted);
    cJSON_AddBoolToObject(root, "on_application", verdict->is_on_application);
    effects_add(root, "faster", &verdict->faster);
    cJSON *settings = cJSON_AddArrayToObject(root, "settings");

    ARRAY_FOREACH (const struct advised_setting, advised, verdict->settings) {
        cJSON *object = json_append_object(settings);

        json_add_text(object, "status", status_names[advised->status]);
        json_add_text(object, "evidence", advised->evidence);
        json_add_size_range(object, advised->sizes);
        figure_add(object, "speedup", advised->speedup);
        figure_add(object, "added", advised->added);
        if (advised->benchmarks)
            json_add_text(object, "benchmarks", advised->benchmarks);
    }
}

cJSON *verdict_to_json(const struct verdict *verdict)
{
    cJSON *root = checked(cJSON_CreateObject());

    json_add_text(root, "kind", verdict_names[verdict->kind]);
    cJSON_AddNumberToObject(root, "method", verdict->method);
    figure_add(root, "detectable_gain", verdict->detectable_gain);
    if (verdict->kind == VERDICT_CHANGE)
        change_add(root, verdict);
    cJSON *tradeoffs = cJSON_AddArrayToObject(root, "tradeoffs"),
          *rejected = cJSON_AddArrayToObject(root, "rejected");

    ARRAY_FOREACH (const struct tradeoff, tradeoff, verdict->tradeoffs) {
        cJSON *object = json_append_object(tradeoffs);

        json_add_text(object, "setting", tradeoff->setting);
        json_add_text(object, "caveat", tradeoff->caveat);
        effects_add(object, "faster", &tradeoff->faster);
        effects_add(object, "slower", &tradeoff->slower);
    }
    ARRAY_FOREACH (const struct rejection, rejection, verdict->rejected) {
        cJSON *object = json_append_object(rejected);

        json_add_text(object, "setting", rejection->setting);
        json_add_text(object, "status", status_names[rejection->status]);
        json_add_text(object, "drawback", drawback_names[rejection->drawback]);
        json_add_text(object, "detail", rejection->detail);
    }
    cJSON_AddItemToObject(root, "notes", json_from_strings(&verdict->notes));
    return root;
}

/* A reader notes any damage, and goes on with a harmless value. */
struct reader {
    struct verdict *verdict;
    bool is_damaged;
};

static const char *text_read(struct reader *reader, const cJSON *object, const char *key)
{
    struct strlist *texts = &reader->verdict->texts;
    const char *text = json_text(object, key);

    reader->is_damaged |= !text;
    strlist_add(texts, text ? text : "");
    return texts->items[texts->count - 1];
}

static int choice_read(struct reader *reader, const cJSON *object, const char *key, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (same_text(json_text(object, key), names[i]))
            return i;
    reader->is_damaged = true;
    return 0;
}

static double speedup_read(struct reader *reader, const cJSON *object, const char *key)
{
    const double speedup = json_number(object, key, 0);

    reader->is_damaged |= !(speedup > 0);
    return speedup;
}

static struct size_range sizes_read(struct reader *reader, const cJSON *object)
{
    reader->is_damaged |= !json_size_range_is_sound(object);
    return json_size_range(object);
}

static const cJSON *array_read(struct reader *reader, const cJSON *object, const char *key)
{
    reader->is_damaged |= !cJSON_IsArray(json_get(object, key));
    return json_get(object, key);
}

static struct estimate estimate_read(struct reader *reader, const cJSON *object)
{
    return (struct estimate){ .gain = { log(speedup_read(reader, object, "low")),
                                        log(speedup_read(reader, object, "median")),
                                        log(speedup_read(reader, object, "high")) },
                              .rounds = (size_t)json_count(object, "rounds", 0),
                              .cells = (size_t)json_count(object, "cells", 0) };
}

static struct effects effects_read(struct reader *reader, const cJSON *parent, const char *key)
{
    const cJSON *array = array_read(reader, parent, key), *object;
    struct effects effects = { 0 };

    cJSON_ArrayForEach (object, array)
        *ARRAY_APPEND(effects) =
            (struct effect){ text_read(reader, object, "benchmark"), sizes_read(reader, object),
                             speedup_read(reader, object, "speedup") };
    return effects;
}

/* The settings stand in the order of the proposal's. */
static void change_read(struct reader *reader, const cJSON *root, const struct target *target)
{
    struct verdict *verdict = reader->verdict;
    const cJSON *settings = array_read(reader, root, "settings"), *object;

    verdict->attempt = (size_t)json_count(root, "attempt", 0);
    const struct candidate *advised =
        verdict->attempt && verdict->attempt <= target->proposals.count
            ? &target->candidates.items[target->proposals.items[verdict->attempt - 1].candidate]
            : NULL;

    if (!advised || (size_t)cJSON_GetArraySize(settings) != advised->count) {
        reader->is_damaged = true;
        return;
    }
    verdict->gain = estimate_read(reader, json_get(root, "speedup"));
    verdict->overall = estimate_read(reader, json_get(root, "all_cells"));
    verdict->predicted = estimate_read(reader, json_get(root, "predicted")).gain;
    verdict->is_on_application = cJSON_IsTrue(json_get(root, "on_application"));
    verdict->faster = effects_read(reader, root, "faster");
    cJSON_ArrayForEach (object, settings) {
        const struct advised_setting setting = {
            &advised->items[verdict->settings.count],
            (enum status)choice_read(reader, object, "status", status_names),
            text_read(reader, object, "evidence"),
            sizes_read(reader, object),
            json_number(object, "speedup", NAN),
            json_number(object, "added", NAN),
            json_text(object, "benchmarks") ? text_read(reader, object, "benchmarks") : NULL
        };

        *ARRAY_APPEND(verdict->settings) = setting;
    }
}

struct verdict *verdict_from_json(const cJSON *object, const struct target *target)
{
    struct verdict *verdict = verdict_create();
    struct reader reader = { verdict, !JSON_KEYS_FIT(object, JSON_TEXTS, "notes") };
    const cJSON *tradeoffs = array_read(&reader, object, "tradeoffs"),
                *rejected = array_read(&reader, object, "rejected"), *item;

    verdict->kind = (enum verdict_kind)choice_read(&reader, object, "kind", verdict_names);
    verdict->method = json_count(object, "method", 0);
    verdict->detectable_gain = json_number(object, "detectable_gain", NAN);
    if (verdict->kind == VERDICT_CHANGE)
        change_read(&reader, object, target);
    cJSON_ArrayForEach (item, tradeoffs)
        *ARRAY_APPEND(verdict->tradeoffs) =
            (struct tradeoff){ xstrdup(text_read(&reader, item, "setting")),
                               json_text(item, "caveat") ? text_read(&reader, item, "caveat") : NULL,
                               effects_read(&reader, item, "faster"), effects_read(&reader, item, "slower"),
                               NULL };
    cJSON_ArrayForEach (item, rejected)
        *ARRAY_APPEND(verdict->rejected) =
            (struct rejection){ xstrdup(text_read(&reader, item, "setting")),
                                (enum status)choice_read(&reader, item, "status", status_names),
                                (enum drawback)choice_read(&reader, item, "drawback", drawback_names),
                                xstrdup(text_read(&reader, item, "detail")) };
    json_read_strings(json_get(object, "notes"), &verdict->notes);
    if (!reader.is_damaged)
        return verdict;
    verdict_destroy(verdict);
    return NULL;
}
