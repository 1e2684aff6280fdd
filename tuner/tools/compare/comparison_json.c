#include "tuner/tools/compare/comparison.h"

#include "tuner/format/numbers.h"

#include <math.h>

enum { DIGITS = 4 };

static const char *const gate_names[] = { "no-regression", "cannot-tell", "regression" };
static const char *const basis_names[] = { "none", "interleaved", "reference", "allocations" };
static const char *const fate_names[] = { "none", "not-measured", "helps", "unclear", "harms", "broken" };

static void ratio_add(cJSON *object, const char *key, double ratio)
{
    cJSON_AddItemToObject(object, key,
                          isfinite(ratio) && ratio > 0 ? json_rounded(ratio, DIGITS) : cJSON_CreateNull());
}

static void interval_add(cJSON *object, const char *key, struct interval ratios)
{
    cJSON *interval = cJSON_AddObjectToObject(object, key);

    ratio_add(interval, "estimate", ratios.median);
    ratio_add(interval, "low", ratios.low);
    ratio_add(interval, "high", ratios.high);
}

static void changes_add(cJSON *object, const char *key, const struct changes *changes)
{
    cJSON *array = cJSON_AddArrayToObject(object, key);

    ARRAY_FOREACH (const struct change, change, *changes) {
        cJSON *item = json_append_object(array);

        json_add_text(item, "benchmark", change->first->benchmark);
        json_add_text(item, "parameters", change->first->parameters);
        cJSON_AddNumberToObject(item, "min_bytes", (double)change->first->bytes);
        cJSON_AddNumberToObject(item, "max_bytes", (double)change->max_bytes);
        interval_add(item, "time_ratio", change->slowdown);
    }
}

static void advice_add(cJSON *object, const struct old_advice *advice)
{
    json_add_text(object, "status", fate_names[advice->fate]);
    json_add_text(object, "settings", advice->settings);
    json_add_text(object, "detail", advice->detail);
    if (advice->estimate.rounds)
        interval_add(object, "speedup", speedup_of(advice->estimate.gain));
    else
        cJSON_AddNullToObject(object, "speedup");
}

static void application_add(cJSON *object, const struct application_figures *figures)
{
    json_add_text(object, "unit", figures->cell->unit);
    cJSON_AddItemToObject(object, "old", json_rounded(figures->medians[SIDE_OLD], DIGITS));
    cJSON_AddItemToObject(object, "new", json_rounded(figures->medians[SIDE_NEW], DIGITS));
    interval_add(object, "time_ratio", figures->slowdown);
}

static void matchup_add(cJSON *object, const struct matchup *matchup)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct target *target = side_latest(&matchup->sides[side]);
        cJSON *item = cJSON_AddObjectToObject(object, side == SIDE_OLD ? "old" : "new");

        json_add_text(item, "mpi", target->mpi);
        json_add_text(item, "library", target_survey(target)->library);
        json_add_text(item, "origin", origin_names[target_survey(target)->origin]);
        cJSON_AddNumberToObject(item, "samples", (double)matchup->sample_counts[side]);
    }
    shape_write(&side_latest(&matchup->sides[SIDE_OLD])->shape, object);
    json_add_text(object, "verdict", gate_names[matchup->gate]);
    json_add_text(object, "basis", basis_names[matchup->basis]);
    cJSON_AddNumberToObject(object, "cells", (double)matchup->cell_count);
    ratio_add(object, "ruled_out", matchup->ruled_out);
    if (matchup->application.cell)
        application_add(cJSON_AddObjectToObject(object, "application"), &matchup->application);
    changes_add(object, "slower", &matchup->slower);
    changes_add(object, "faster", &matchup->faster);
    cJSON_AddItemToObject(object, "failures", json_from_strings(&matchup->failures));
    cJSON_AddItemToObject(object, "doubts", json_from_strings(&matchup->doubts));
    cJSON_AddItemToObject(object, "stack", json_from_strings(&matchup->stack));
    advice_add(cJSON_AddObjectToObject(object, "old_advice"), &matchup->advice);
}

void comparison_write_json(const struct comparison *comparison, FILE *out)
{
    cJSON *root = checked(cJSON_CreateObject());

    cJSON_AddNumberToObject(root, "format", 1);
    json_add_text(root, "verdict", gate_names[comparison->gate]);
    ratio_add(root, "threshold", comparison->threshold);
    json_add_text(root, "reference", comparison->reference);
    cJSON *matchups = cJSON_AddArrayToObject(root, "comparisons");
    ARRAY_FOREACH (const struct matchup, matchup, comparison->matchups)
        matchup_add(json_append_object(matchups), matchup);
    cJSON_AddItemToObject(root, "unmatched", json_from_strings(&comparison->unmatched));
    json_add_text(root, "remedy", comparison->remedy);
    json_write_indented(root, out);
}
