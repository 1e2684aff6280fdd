#include "tuner/analysis/measurements.h"

#include "tuner/judge/rejections.h"

#include <math.h>
#include <stdlib.h>

static enum topic topic_of(const struct candidate *candidate)
{
    enum topic topic = candidate->count ? TOPIC_PLACEMENT : TOPIC_OTHER;

    ARRAY_FOREACH (const struct setting, setting, *candidate)
        if (setting_picks_transport(setting))
            topic = TOPIC_TRANSPORT;
        else if (!setting_places_ranks(setting))
            return TOPIC_OTHER;
    return topic;
}

static struct pairs race_pairs(const struct results *results, const struct target *target, size_t candidate)
{
    return pairs_between(results, target, WHOLE_STAGE(STAGE_RACE), DEFAULT_CANDIDATE, candidate);
}

static void row_measure(const struct results *results, const struct target *target, size_t candidate,
                        struct candidate_row *row)
{
    if (target_is_imported(target)) {
        row->contrast = contrast_of_logs(results, target, candidate);
        row->gain = row->contrast.estimate.gain;
    } else {
        struct pairs pairs = race_pairs(results, target, candidate);

        row->contrast = contrast_of_pairs(&pairs);
        /* One value says nothing of the noise. */
        row->gain = pairs.rounds > 1 ? estimate_bounds(row->contrast.estimate) : row->contrast.estimate.gain;
        pairs_clear(&pairs);
    }
    row->finding = judge_finding(row->contrast.estimate);
    row->is_tradeoff = row->contrast.faster.count && row->contrast.slower.count;
}

/* A figure for a failure, or for a copy of another row, would only mislead. */
static void row_withhold(struct candidate_row *row, char *obstacle)
{
    contrast_clear(&row->contrast);
    *row = (struct candidate_row){ row->figures, row->topic, obstacle, .gain = { NAN, NAN, NAN } };
}

static void candidates_measure(const struct results *results, const struct advice *advice,
                               struct measurements *found)
{
    const struct target *target = advice->target;
    const size_t least_rounds = target_is_imported(target) ? ENOUGH_LOGS : LEAST_TESTED_VALUES;
    struct candidate advised = candidate_without_rules(&target->candidates.items[advice->candidate]);
    struct candidate_state *states = candidate_states(target);
    double best_gain = -INFINITY;

    for (size_t i = 0; i < target->candidates.count; i++) {
        struct candidate_row *row = &found->candidates[i];

        row->figures = figures_of(results, target, i);
        if (i == DEFAULT_CANDIDATE || !states[i].launches)
            continue;
        row->topic = topic_of(&target->candidates.items[i]);
        row->is_advised = candidate_equal(&advised, &target->candidates.items[i]);
        row->is_unverified = states[i].status != STATUS_OK;
        row_measure(results, target, i, row);
        if (advice->candidate == DEFAULT_CANDIDATE && row->contrast.estimate.rounds >= least_rounds &&
            row->gain.median > best_gain) {
            found->leader = i;
            best_gain = row->gain.median;
        }
        if (!status_is_usable(states[i].status))
            row_withhold(row, xformat("%s: %s", status_names[states[i].status], states[i].detail));
        else if (states[i].same_as != i)
            row_withhold(row, same_placement_describe(target, states[i].same_as));
    }
    candidate_clear(&advised);
    free(states);
}

/* Of confirmed advice, from the launches that confirmed it. Cells in too few logs are left out. */
static void leader_measure(const struct results *results, const struct series_list *list,
                           const struct advice *advice, struct measurements *found)
{
    if (target_is_imported(advice->target)) {
        struct estimate *estimates = estimates_of_logs(results, advice->target, found->leader);

        ARRAY_FOREACH (const struct series, series, *list)
            ARRAY_FOREACH (const uint32_t, cell, series->cells)
                if (estimates[*cell].rounds >= ENOUGH_LOGS)
                    gain_rows_add(&found->gains, series, NULL, *cell, estimates[*cell]);
        free(estimates);
        return;
    }
    struct pairs pairs = advice->confirmed ? attempt_pairs(results, advice->target, advice->verdict->attempt)
                                           : race_pairs(results, advice->target, found->leader);

    ARRAY_FOREACH (const struct series, series, *list)
        gain_rows_add_pairs(&found->gains, series, NULL, &pairs);
    pairs_clear(&pairs);
}

static void confirmation_measure(const struct results *results, const struct advice *advice,
                                 struct measurements *found)
{
    const struct launch_span span = attempt_span(advice->target, advice->verdict->attempt);
    struct target attempt = *advice->target;

    attempt.launches = (struct launches){ attempt.launches.items + span.first, 0 };
    while (span.first + attempt.launches.count < span.end &&
           attempt.launches.items[attempt.launches.count].stage == span.stage)
        attempt.launches.count++;
    found->before = figures_of(results, &attempt, DEFAULT_CANDIDATE);
    found->after = figures_of(results, &attempt, advice->candidate);
}

static void placements_measure(const struct results *results, const struct advice *advice,
                               struct measurements *found)
{
    for (size_t i = 0; i < advice->verdict->settings.count; i++) {
        const struct setting *setting = advice->verdict->settings.items[i].setting;

        if (!setting_places_ranks(setting))
            continue;
        struct pairs pairs = attempt_part_pairs(results, advice->target, advice->verdict->attempt, setting);

        found->placements[i] = contrast_of_pairs(&pairs);
        pairs_clear(&pairs);
    }
}

void measurements_add(const struct results *results, const struct series_list *list, struct advice *advice)
{
    struct measurements *found = advice->measurements = xcalloc(1, sizeof *found);

    found->candidates = xcalloc(advice->target->candidates.count, sizeof *found->candidates);
    found->leader = advice->candidate;
    candidates_measure(results, advice, found);
    if (found->leader != DEFAULT_CANDIDATE)
        leader_measure(results, list, advice, found);
    if (advice->confirmed)
        confirmation_measure(results, advice, found);
    found->placements = xcalloc(advice->verdict->settings.count, sizeof *found->placements);
    if (advice->confirmed && !advice->verdict->is_on_application)
        placements_measure(results, advice, found);
    found->algorithms = algorithm_findings_make(results, list, advice);
}

void measurements_destroy(struct advice *advice)
{
    struct measurements *found = advice->measurements;

    if (!found)
        return;
    for (size_t i = 0; i < advice->target->candidates.count; i++) {
        free(found->candidates[i].figures.items);
        free(found->candidates[i].obstacle);
        contrast_clear(&found->candidates[i].contrast);
    }
    for (size_t i = 0; i < advice->verdict->settings.count; i++)
        contrast_clear(&found->placements[i]);
    free(found->placements);
    algorithm_findings_clear(&found->algorithms);
    free(found->before.items);
    free(found->after.items);
    free(found->candidates);
    gain_rows_clear(&found->gains);
    free(found);
}
