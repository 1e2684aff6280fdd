/* Advice as JSON. Scripts rely on its fields: add to them, but change none. */
#include "tuner/render/advice/advice_format.h"
#include "tuner/render/advice/advice_words.h"

#include <math.h>
#include <stdlib.h>

enum { ADVICE_FORMAT = 1, DIGITS = 4 };

static void figure_add(cJSON *object, const char *key, double value)
{
    cJSON_AddItemToObject(object, key, isfinite(value) ? json_rounded(value, DIGITS) : cJSON_CreateNull());
}

static void recipe_add(cJSON *object, const struct recipe *recipe, const char *tuning_directory)
{
    json_add_text(object, "setup", recipe->setup);
    cJSON_AddItemToObject(
        object, "sbatch",
        json_from_strings(recipe->scheduler ? &(struct strlist){ 0 } : &recipe->job_options));
    if (recipe->scheduler) {
        json_add_text(object, "scheduler", recipe->scheduler);
        cJSON_AddItemToObject(object, "job_options", json_from_strings(&recipe->job_options));
    }
    cJSON *env = cJSON_AddObjectToObject(object, "env"), *unset = cJSON_AddArrayToObject(object, "unset");
    cJSON *files = cJSON_AddArrayToObject(object, "files");
    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables) {
        char *value = recipe_value(variable, tuning_directory);

        if (value)
            json_add_text(env, variable->name, value);
        else
            cJSON_AddItemToArray(unset, cJSON_CreateString(variable->name));
        if (variable->names_file)
            cJSON_AddItemToArray(files, cJSON_CreateString(value));
        free(value);
    }
    cJSON_AddItemToObject(object, "launch", json_from_strings(&recipe->launch));
    cJSON_AddItemToObject(object, "wrapper", json_from_strings(&recipe->wrapper));
}

static void effects_add(cJSON *object, const char *key, const struct effects *effects)
{
    cJSON *array = cJSON_AddArrayToObject(object, key);

    ARRAY_FOREACH (const struct effect, effect, *effects) {
        cJSON *item = json_append_object(array);

        json_add_text(item, "benchmark", effect->benchmark);
        json_add_size_range(item, effect->sizes);
        figure_add(item, "speedup", effect->speedup);
    }
}

/* Returns the object that it adds. */
static cJSON *estimate_add(cJSON *object, const struct estimate *estimate)
{
    cJSON *speedup = cJSON_AddObjectToObject(object, "speedup");

    figure_add(speedup, "median", exp(estimate->gain.median));
    figure_add(speedup, "low", exp(estimate->gain.low));
    figure_add(speedup, "high", exp(estimate->gain.high));
    cJSON_AddNumberToObject(speedup, "cells", (double)estimate->cells);
    figure_add(speedup, "confidence", CONFIDENCE);
    cJSON_AddNumberToObject(speedup, "rounds", (double)estimate->rounds);
    return speedup;
}

static void speedup_add(cJSON *object, const struct advice *advice)
{
    if (advice->verdict->kind == VERDICT_CHANGE)
        figure_add(estimate_add(object, &advice->verdict->gain), "all_cells",
                   exp(advice->verdict->overall.gain.median));
    else
        cJSON_AddNullToObject(object, "speedup");
}

static void prediction_add(cJSON *object, const struct advice *advice)
{
    cJSON_AddBoolToObject(object, "on_application", advice->verdict->is_on_application);
    if (!(advice->verdict->predicted.median > 0)) {
        cJSON_AddNullToObject(object, "predicted_speedup");
        return;
    }
    cJSON *predicted = cJSON_AddObjectToObject(object, "predicted_speedup");
    figure_add(predicted, "median", exp(advice->verdict->predicted.median));
    figure_add(predicted, "low", exp(advice->verdict->predicted.low));
    figure_add(predicted, "high", exp(advice->verdict->predicted.high));
}

static void settings_add(cJSON *object, const struct advice *advice)
{
    cJSON *settings = cJSON_AddArrayToObject(object, "settings");

    ARRAY_FOREACH (const struct advised_setting, advised, advice->verdict->settings) {
        cJSON *item = json_append_object(settings);
        char *label = setting_label(advised->setting);

        json_add_text(item, "setting", label);
        json_add_text(item, "status", status_names[advised->status]);
        json_add_text(item, "evidence", advised->evidence);
        json_add_size_range(item, advised->sizes);
        figure_add(item, "speedup", advised->speedup);
        figure_add(item, "added", advised->added);
        json_add_text(item, "meaning", advised_meaning(advised));
        effects_add(item, "faster", &advised->faster);
        figure_add(item, "memory_mib", advised->memory_kib / 1024);
        free(label);
    }
}

static void others_add(cJSON *object, const struct advice *advice)
{
    cJSON *tradeoffs = cJSON_AddArrayToObject(object, "tradeoffs"),
          *rejected = cJSON_AddArrayToObject(object, "rejected");

    ARRAY_FOREACH (const struct tradeoff, tradeoff, advice->verdict->tradeoffs) {
        cJSON *item = json_append_object(tradeoffs);

        json_add_text(item, "setting", tradeoff->setting);
        effects_add(item, "faster", &tradeoff->faster);
        effects_add(item, "slower", &tradeoff->slower);
        json_add_text(item, "caveat", tradeoff->caveat);
    }
    ARRAY_FOREACH (const struct rejection, rejection, advice->verdict->rejected) {
        cJSON *item = json_append_object(rejected);

        json_add_text(item, "setting", rejection->setting);
        json_add_text(item, "status", status_names[rejection->status]);
        json_add_text(item, "detail", rejection->detail);
    }
}

static void contradictions_add(cJSON *object, const struct contradictions *found)
{
    cJSON *array = cJSON_AddArrayToObject(object, "contradictions");

    ARRAY_FOREACH (const struct contradiction, contradiction, *found) {
        cJSON *item = json_append_object(array);

        json_add_text(item, "benchmark", contradiction->benchmark);
        json_add_size_range(item, contradiction->sizes);
        json_add_text(item, "slower_than", contradiction->than);
        figure_add(item, "slowdown", contradiction->slowdown);
    }
}

static void advice_add(cJSON *object, const struct advice *advice, const char *tuning_directory)
{
    const struct survey *survey = target_survey(advice->target);

    json_add_text(object, "mpi", advice->target->mpi);
    shape_write(&advice->target->shape, object);
    cJSON *valid_for = cJSON_AddObjectToObject(object, "valid_for");
    json_add_text(valid_for, "library", survey->library);
    json_add_text(valid_for, "ucx", survey->ucx);
    json_add_text(object, "origin", origin_names[survey->origin]);
    json_add_text(object, "verdict", verdict_names[advice->verdict->kind]);
    cJSON_AddBoolToObject(object, "confirmed", advice->confirmed);
    cJSON_AddBoolToObject(object, "nearest", advice->is_nearest);
    recipe_add(object, advice->recipe, tuning_directory);
    speedup_add(object, advice);
    prediction_add(object, advice);
    figure_add(object, "detectable_gain", advice->verdict->detectable_gain);
    settings_add(object, advice);
    effects_add(object, "faster", &advice->verdict->faster);
    others_add(object, advice);
    contradictions_add(object, &advice->contradictions);
    cJSON_AddItemToObject(object, "notes", json_from_strings(&advice->notes));
}

static void choice_add(cJSON *object, const struct library_choice *choice)
{
    shape_write(choice->leader ? &choice->leader->shape : &choice->advice.items->target->shape, object);
    json_add_text(object, "leader", choice->leader ? choice->leader->mpi : NULL);
    cJSON *others = cJSON_AddArrayToObject(object, "others");
    ARRAY_FOREACH (const struct rival, rival, choice->rivals) {
        cJSON *item = json_append_object(others);

        json_add_text(item, "mpi", rival->target->mpi);
        shape_write(&rival->target->shape, item);
        cJSON_AddBoolToObject(item, "tie", !rival->is_behind);
        estimate_add(item, &rival->contrast.estimate);
        effects_add(item, "faster", &rival->contrast.faster);
        effects_add(item, "slower", &rival->contrast.slower);
    }
}

int advice_write_json(const struct selection *selection, FILE *out, struct error *err)
{
    cJSON *root = checked(cJSON_CreateObject());

    (void)err;
    cJSON_AddNumberToObject(root, "format", ADVICE_FORMAT);
    cJSON *recommendations = cJSON_AddArrayToObject(root, "recommendations");
    ARRAY_FOREACH (const struct advice, advice, selection->advice)
        advice_add(json_append_object(recommendations), advice, selection->tuning_directory);
    cJSON *libraries = cJSON_AddArrayToObject(root, "libraries");
    ARRAY_FOREACH (const struct library_choice, choice, selection->choices)
        choice_add(json_append_object(libraries), choice);
    cJSON *layouts = cJSON_AddArrayToObject(root, "layouts");
    ARRAY_FOREACH (const struct library_choice, choice, selection->layouts)
        choice_add(json_append_object(layouts), choice);
    cJSON_AddItemToObject(root, "notes", json_from_strings(&selection->notes));
    json_write_indented(root, out);
    return 0;
}
