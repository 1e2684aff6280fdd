#include "tuner/analysis/confirmation.h"

#include "tuner/analysis/controls.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Parts only decide what the second attempt proposes, so their test can be laxer than that of the whole. */
#define PART_ERROR_RATE 0.2
#define HARM_ERROR_RATE 0.05
/* Plain harm ends an attempt early, which leaves time for the next. It can never make one pass. */
#define EARLY_HARM_ERROR_RATE 0.005
#define LEAST_NOISE 0.001

enum { ROUNDS_TO_SEE_HARM = 5 };

/* The evidence of one attempt. */
struct evidence {
    const struct candidate *proposed;
    const struct proposal *proposal;
    struct candidate launch_level;
    const struct pairs *whole;
    const struct pairs *launch_level_pairs; /* against the default; the same as `whole` unless separated */
    const struct pairs *rule_pairs;         /* against the launch-level settings; likewise */
};

enum stage attempt_stage(size_t attempt)
{
    return attempt ? STAGE_RECONFIRM : STAGE_CONFIRM;
}

static void rules_mark(const struct pairs *pairs, const struct candidate *candidate, bool *mask, bool flag)
{
    ARRAY_FOREACH (const struct setting, setting, *candidate)
        if (setting->knob == KNOB_ALGORITHM) {
            mask_mark(pairs, mask, setting->name, setting->sizes, flag);
            mask_mark(pairs, mask, APPLICATION_CELL, ALL_SIZES, flag);
        }
}

bool *confirmation_cells(const struct pairs *pairs, const struct candidate *candidate,
                         struct size_range scope)
{
    bool *mask = mask_create(pairs);

    if (candidate->count && candidate->items[0].knob != KNOB_ALGORITHM)
        mask_mark(pairs, mask, NULL, scope, true);
    rules_mark(pairs, candidate, mask, true);
    return mask;
}

/* Takes over `detail`. A part that is already gone stays as it is. */
static void part_drop(struct confirmation *confirmation, const struct candidate *part, enum status status,
                      bool harmful, char *detail)
{
    const size_t before = confirmation->survivors.count;

    for (size_t i = before; i--;)
        if (candidate_holds(part, &confirmation->survivors.items[i]))
            candidate_remove(&confirmation->survivors, i);
    if (confirmation->survivors.count == before)
        free(detail);
    else
        *ARRAY_APPEND(confirmation->dropped) =
            (struct dropped_part){ candidate_copy(part), status, detail, harmful };
}

/* Drops the rules for a collective, or for all if it is NULL, that hold at some of these sizes.
 * Returns whether there are any. */
static bool rules_drop(struct confirmation *confirmation, const struct candidate *proposed,
                       const char *collective, struct size_range sizes, enum status status,
                       const char *detail)
{
    bool any = false;

    ARRAY_FOREACH (struct setting, rule, *proposed)
        if (rule->knob == KNOB_ALGORITHM && (!collective || !strcmp(collective, rule->name)) &&
            rule->sizes.min_bytes <= sizes.max_bytes && sizes.min_bytes <= rule->sizes.max_bytes) {
            part_drop(confirmation, &(struct candidate){ rule, 1 }, status, false, xstrdup(detail));
            any = true;
        }
    return any;
}

/* A launch that did not work ends the attempt at once. Returns whether there was one. */
static bool faults_judge(const struct target *target, enum stage stage, const struct evidence *evidence,
                         struct confirmation *confirmation)
{
    ARRAY_FOREACH (const struct launch, launch, target->launches) {
        if (launch->stage != stage || launch->candidate == DEFAULT_CANDIDATE ||
            status_is_usable(launch->status))
            continue;
        /* Unless the same round shows the launch-level settings working alone, no part is cleared. */
        bool rules_alone = false;
        ARRAY_FOREACH (const struct launch, other, target->launches)
            rules_alone |= other->stage == stage && other->candidate != DEFAULT_CANDIDATE &&
                           other->candidate != launch->candidate &&
                           launch->candidate == evidence->proposal->candidate &&
                           status_is_usable(other->status);
        if (!rules_alone)
            part_drop(confirmation, &evidence->launch_level, launch->status, false, xstrdup(launch->detail));
        if (launch->candidate == evidence->proposal->candidate)
            rules_drop(confirmation, evidence->proposed, NULL, ALL_SIZES, launch->status, launch->detail);
    }
    return confirmation->dropped.count > 0;
}

static char *harm_detail(const struct pairs *whole, size_t index)
{
    const struct cell *cell = &whole->cells->items[index];
    const double speed = exp(whole->cell_gains[index]);

    if (cell_is_application(cell))
        return xformat("the application ran at %.2fx in fresh runs", speed);
    return xformat("%s at %s ran at %.2fx in fresh launches", cell->benchmark, bytes_format(cell->bytes).text,
                   speed);
}

static void harm_judge(const struct evidence *evidence, double error_rate, struct confirmation *confirmation)
{
    const struct pairs *whole = evidence->whole;
    const bool separated = evidence->launch_level_pairs != whole;
    bool *harmed = pairs_clear_changes(whole, SLOWER, error_rate), launch_level_blamed = false;

    for (size_t i = 0; i < whole->cell_count; i++) {
        const struct cell *cell = &whole->cells->items[i];
        const bool rules_suspect =
            !separated || evidence->rule_pairs->cell_gains[i] < evidence->launch_level_pairs->cell_gains[i];

        if (!harmed[i])
            continue;
        char *detail = harm_detail(whole, i);
        if (rules_suspect && rules_drop(confirmation, evidence->proposed, cell->benchmark,
                                        (struct size_range){ cell->bytes, cell->bytes }, STATUS_OK, detail))
            harmed[i] = false;
        else if (evidence->launch_level.count && !(separated && rules_suspect)) {
            part_drop(confirmation, &evidence->launch_level, STATUS_OK, true, xstrdup(detail));
            launch_level_blamed = true;
        }
        free(detail);
    }
    /* Collectives call each other, so another's rule can be the cause where nothing else is. */
    for (size_t i = 0; i < whole->cell_count && !launch_level_blamed; i++) {
        const struct size_range here = { whole->cells->items[i].bytes, whole->cells->items[i].bytes };
        char *detail = harmed[i] ? harm_detail(whole, i) : NULL;

        if (detail && !rules_drop(confirmation, evidence->proposed, NULL, here, STATUS_OK, detail))
            rules_drop(confirmation, evidence->proposed, NULL, ALL_SIZES, STATUS_OK, detail);
        free(detail);
    }
    free(harmed);
}

/* Having won the race flatters a gain but not a loss, so its rounds may join the search for harm. */
static void race_harm_judge(const struct results *results, const struct target *target,
                            const struct candidate *launch_level, struct confirmation *confirmation)
{
    const ptrdiff_t raced = target_find_candidate(target, launch_level);

    if (raced <= DEFAULT_CANDIDATE)
        return;
    const struct pairs *fresh = &confirmation->launch_level_pairs;
    struct pairs race =
        pairs_between(results, target, STAGE_RACE, DEFAULT_CANDIDATE, (size_t)raced, SIZE_MAX);
    pairs_add_rounds(&race, fresh);
    bool *harmed = pairs_clear_changes(&race, SLOWER, HARM_ERROR_RATE);

    for (size_t i = 0; i < race.cell_count; i++)
        if (harmed[i] && fresh->cell_gains[i] < -HARM_LOSS)
            part_drop(confirmation, launch_level, STATUS_OK, true, harm_detail(fresh, i));
    free(harmed);
    pairs_clear(&race);
}

static bool is_gain(struct estimate estimate)
{
    return estimate.gain.median >= TIE_GAIN && estimate.gain.low > 0;
}

static char *no_gain_detail(struct estimate estimate)
{
    return xformat("no clear gain in fresh launches (%.2fx)", exp(estimate.gain.median));
}

/* Takes over `mask`. A part with no cells of its own stands or falls with the whole. */
static void part_judge(const struct pairs *pairs, bool *mask, const struct candidate *part,
                       struct confirmation *confirmation)
{
    const struct estimate estimate = pairs_estimate(pairs, mask, PART_ERROR_RATE);

    /* A rule has already won within launches, which is the more exact comparison. */
    const bool is_rule = part->count && part->items[0].knob == KNOB_ALGORITHM;

    if (estimate.cells &&
        !(is_rule ? estimate.gain.median - estimate_doubt(estimate) >= TIE_GAIN : is_gain(estimate)))
        part_drop(confirmation, part, STATUS_OK, false, no_gain_detail(estimate));
    free(mask);
}

static void prediction_judge(const struct candidate *proposed, const bool *mask,
                             struct confirmation *confirmation)
{
    const double weight = pairs_weight(&confirmation->pairs, mask),
                 gain = run_gain(weight, confirmation->whole.gain.median);

    if (!confirmation->whole_holds || !(weight > 0) || gain >= TIE_GAIN)
        return;
    confirmation->whole_holds = false;
    part_drop(confirmation, proposed, STATUS_OK, false,
              xformat("%.2fx for its messages, but a tie (%.2fx) for the whole run",
                      exp(confirmation->whole.gain.median), exp(gain)));
}

static void launch_level_judge(const struct evidence *evidence, struct confirmation *confirmation)
{
    bool *mask = confirmation_cells(evidence->whole, &evidence->launch_level, evidence->proposal->scope);

    if (evidence->launch_level_pairs == evidence->whole)
        rules_mark(evidence->whole, evidence->proposed, mask, false);
    part_judge(evidence->launch_level_pairs, mask, &evidence->launch_level, confirmation);
}

static void rules_judge(const struct evidence *evidence, struct confirmation *confirmation)
{
    ARRAY_FOREACH (struct setting, setting, *evidence->proposed) {
        const struct candidate rule = { setting, 1 };

        if (setting->knob == KNOB_ALGORITHM)
            part_judge(evidence->rule_pairs, confirmation_cells(evidence->whole, &rule, ALL_SIZES), &rule,
                       confirmation);
    }
}

/* Whether the attempt before has already judged these launch-level settings. */
static bool launch_level_is_judged(const struct target *target, size_t attempt,
                                   const struct candidate *settings)
{
    if (!attempt)
        return false;
    struct candidate earlier =
        candidate_without_rules(&target->candidates.items[target->proposals.items[attempt - 1].candidate]);
    const bool same = candidate_equal(&earlier, settings);

    candidate_clear(&earlier);
    return same;
}

static struct pairs pairs_without_rules(const struct results *results, const struct target *target,
                                        size_t attempt)
{
    const struct proposal *proposal = &target->proposals.items[attempt];
    struct pairs pairs = pairs_between(results, target, attempt_stage(attempt), DEFAULT_CANDIDATE,
                                       proposal->candidate, (size_t)proposal->rounds);
    bool *ruled = mask_create(&pairs);

    rules_mark(&pairs, &target->candidates.items[proposal->candidate], ruled, true);
    pairs_forget(&pairs, ruled);
    free(ruled);
    return pairs;
}

struct confirmation confirmation_judge(const struct results *results, const struct target *target,
                                       size_t attempt)
{
    const struct proposal *proposal = &target->proposals.items[attempt];
    const struct candidate *proposed = &target->candidates.items[proposal->candidate];
    const enum stage stage = attempt_stage(attempt);
    const size_t rounds = (size_t)proposal->rounds;
    struct confirmation confirmation = { .pairs = pairs_controlled(results, target, stage, DEFAULT_CANDIDATE,
                                                                   proposal->candidate, rounds),
                                         .survivors = candidate_copy(proposed) };
    struct evidence evidence = { proposed,
                                 proposal,
                                 candidate_without_rules(proposed),
                                 &confirmation.pairs,
                                 &confirmation.pairs,
                                 &confirmation.pairs };
    const ptrdiff_t between =
        proposal->separates_rules ? target_find_candidate(target, &evidence.launch_level) : -1;
    struct pairs rule_pairs = { 0 };
    bool *mask = confirmation_cells(&confirmation.pairs, proposed, proposal->scope);

    confirmation.whole = pairs_estimate(&confirmation.pairs, mask, ATTEMPT_ERROR_RATE);
    if (between > DEFAULT_CANDIDATE) {
        confirmation.launch_level_pairs =
            pairs_between(results, target, stage, DEFAULT_CANDIDATE, (size_t)between, rounds);
        rule_pairs = pairs_controlled(results, target, stage, (size_t)between, proposal->candidate, rounds);
        evidence.launch_level_pairs = &confirmation.launch_level_pairs;
        evidence.rule_pairs = &rule_pairs;
    } else
        confirmation.launch_level_pairs = pairs_without_rules(results, target, attempt);
    if (faults_judge(target, stage, &evidence, &confirmation)) {
        confirmation.outcome = OUTCOME_FAILED;
        confirmation.is_unsafe = true;
    } else if (confirmation.pairs.rounds == rounds) {
        harm_judge(&evidence, HARM_ERROR_RATE, &confirmation);
        race_harm_judge(results, target, &evidence.launch_level, &confirmation);
        confirmation.is_unsafe = confirmation.dropped.count > 0;
        confirmation.whole_holds = !confirmation.is_unsafe && is_gain(confirmation.whole);
        prediction_judge(proposed, mask, &confirmation);
        if (!launch_level_is_judged(target, attempt, &evidence.launch_level))
            launch_level_judge(&evidence, &confirmation);
        if (!attempt)
            rules_judge(&evidence, &confirmation);
        confirmation.outcome =
            !confirmation.dropped.count && confirmation.whole_holds ? OUTCOME_PASSED : OUTCOME_FAILED;
    } else if (confirmation.pairs.rounds >= ROUNDS_TO_SEE_HARM) {
        harm_judge(&evidence, EARLY_HARM_ERROR_RATE, &confirmation);
        confirmation.is_unsafe = confirmation.dropped.count > 0;
        confirmation.outcome = confirmation.is_unsafe ? OUTCOME_FAILED : OUTCOME_UNFINISHED;
        if (confirmation.is_unsafe && !attempt)
            rules_judge(&evidence, &confirmation);
    }
    free(mask);
    pairs_clear(&rule_pairs);
    candidate_clear(&evidence.launch_level);
    return confirmation;
}

void confirmation_clear(struct confirmation *confirmation)
{
    ARRAY_FOREACH (struct dropped_part, part, confirmation->dropped) {
        candidate_clear(&part->settings);
        free(part->detail);
    }
    free(confirmation->dropped.items);
    pairs_clear(&confirmation->pairs);
    pairs_clear(&confirmation->launch_level_pairs);
    candidate_clear(&confirmation->survivors);
}

int confirmation_rounds(double gain, double noise)
{
    /* The gain that won the race is likely to be overstated. */
    const double expected = fmax(0.75 * gain, 1.5 * TIE_GAIN);
    /* Where launches repeat exactly, as in a simulator, no round will be wild. */
    int rounds = noise < LEAST_NOISE ? LEAST_ROUNDS : USUAL_ROUNDS;

    while (rounds < MOST_ROUNDS && median_interval_power(expected, fmax(noise, LEAST_NOISE), (size_t)rounds,
                                                         ATTEMPT_ERROR_RATE) < 0.95)
        rounds++;
    return rounds;
}

double confirmation_detectable_gain(double noise, size_t rounds)
{
    /* The median, whose error is 1.25 times that of a mean, must also stay above a tie nine times in ten. */
    double gain = TIE_GAIN + 1.28 * 1.25 * noise / sqrt((double)rounds);

    while (rounds >= LEAST_ROUNDS &&
           median_interval_power(gain, fmax(noise, LEAST_NOISE), rounds, ATTEMPT_ERROR_RATE) < 0.9)
        gain *= 1.02;
    return rounds >= LEAST_ROUNDS ? gain : NAN;
}
