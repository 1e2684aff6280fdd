#include "tuner/judge/confirmation.h"
#include "tuner/judge/rules.h"

#include <math.h>
#include <stdlib.h>

/* One attempt on trial. */
struct attempt {
    const struct results *results;
    const struct target *target;
    size_t number;
    const struct candidate *proposed;
    struct pairs whole;
    struct confirmation *confirmation;
};

static bool is_rule(const struct setting *setting)
{
    return setting->knob == KNOB_ALGORITHM;
}

static const struct candidate *proposed_in(const struct target *target, size_t attempt)
{
    return &target->candidates.items[target->proposals.items[attempt - 1].candidate];
}

struct launch_span attempt_span(const struct target *target, size_t attempt)
{
    const struct proposal *proposal = &target->proposals.items[attempt - 1];

    return (struct launch_span){ attempt > 1 ? STAGE_RECONFIRM : STAGE_CONFIRM, proposal->first_launch,
                                 attempt < target->proposals.count ? proposal[1].first_launch
                                                                   : target->launches.count };
}

struct pairs attempt_pairs(const struct results *results, const struct target *target, size_t attempt)
{
    return pairs_between(results, target, attempt_span(target, attempt), DEFAULT_CANDIDATE,
                         target->proposals.items[attempt - 1].candidate);
}

void part_seats(const struct candidate *proposed, const struct setting *part, struct candidate *with,
                struct candidate *without)
{
    *with = is_rule(part) ? candidate_copy(proposed) : candidate_without_rules(proposed);
    *without = is_rule(part) ? candidate_without_rules(proposed)
                             : candidate_without(with, &(struct candidate){ (struct setting *)part, 1 });
}

struct candidate collective_seat(const struct candidate *proposed, const char *collective)
{
    struct candidate seat = { 0 };

    ARRAY_FOREACH (const struct setting, part, *proposed)
        if (!is_rule(part) || !same_text(part->name, collective))
            candidate_set(&seat, part);
    return seat;
}

static struct pairs part_pairs(const struct results *results, const struct target *target,
                               struct launch_span span, const struct candidate *whole,
                               const struct setting *part)
{
    struct candidate with, without;

    part_seats(whole, part, &with, &without);
    const struct pairs pairs =
        pairs_between(results, target, span, (size_t)target_find_candidate(target, &without),
                      (size_t)target_find_candidate(target, &with));

    candidate_clear(&with);
    candidate_clear(&without);
    return pairs;
}

struct pairs attempt_part_pairs(const struct results *results, const struct target *target, size_t attempt,
                                const struct setting *part)
{
    struct pairs pairs =
        part_pairs(results, target, attempt_span(target, attempt), proposed_in(target, attempt), part);

    while (!pairs.rounds && --attempt && candidate_holds(proposed_in(target, attempt), part))
        pairs =
            part_pairs(results, target, attempt_span(target, attempt), proposed_in(target, attempt), part);
    return pairs;
}

/* What the setting added in the race before this attempt, to as much of the proposal as it was tried with. */
static struct pairs race_pairs(const struct results *results, const struct target *target, size_t attempt,
                               const struct setting *part)
{
    const struct launch_span race = { STAGE_RACE, 0, attempt_span(target, attempt).first };
    struct pairs found = pairs_between(results, target, (struct launch_span){ 0 }, 0, 0);
    size_t most = 0;

    ARRAY_FOREACH (const struct candidate, with, target->candidates) {
        if (with->count <= most || !candidate_holds(with, part) ||
            !candidate_contains(proposed_in(target, attempt), with))
            continue;
        struct pairs pairs = part_pairs(results, target, race, with, part);

        if (pairs.rounds >= LEAST_TESTED_VALUES) {
            pairs_clear(&found);
            found = pairs;
            most = with->count;
        } else
            pairs_clear(&pairs);
    }
    return found;
}

/* The region and the bands in which it gained, unless it gained in the rest as well. */
static struct size_range gains_mark(const struct pairs *race, bool *mask)
{
    struct effects faster =
        pairs_weight(race, NULL) > 0 ? (struct effects){ 0 } : judge_effects(race, FASTER);
    const struct effect region = judge_best_region(race);
    struct size_range sizes = { NO_UPPER_SIZE, 0 };
    bool *rest = mask_create(race);

    mask_mark(race, rest, region.benchmark, region.sizes, true);
    if (judge_gain(race, rest).gain.median >= TIE_GAIN)
        *ARRAY_APPEND(faster) = region;
    mask_mark(race, rest, NULL, ALL_SIZES, true);
    ARRAY_FOREACH (const struct effect, effect, faster) {
        mask_mark(race, rest, effect->benchmark, effect->sizes, false);
        mask_mark(race, mask, effect->benchmark, effect->sizes, true);
        sizes.min_bytes =
            effect->sizes.min_bytes < sizes.min_bytes ? effect->sizes.min_bytes : sizes.min_bytes;
        sizes.max_bytes =
            effect->sizes.max_bytes > sizes.max_bytes ? effect->sizes.max_bytes : sizes.max_bytes;
    }
    if (!faster.count || !(judge_gain(race, rest).gain.median < TIE_GAIN))
        mask_mark(race, mask, NULL, sizes = ALL_SIZES, true);
    free(rest);
    free(faster.items);
    return sizes;
}

bool *attempt_cells(const struct results *results, const struct target *target, size_t attempt,
                    const struct setting *part, struct size_range *sizes)
{
    const struct proposal *proposal = &target->proposals.items[attempt - 1];
    const struct pairs all = { .cells = &results->cells, .cell_count = results->cells.count };
    bool *mask = mask_create(&all);

    ARRAY_FOREACH (const struct setting, setting, *proposed_in(target, attempt)) {
        struct size_range range = is_rule(setting) ? setting->sizes : proposal->scope;

        if (part && setting != part)
            continue;
        if (is_rule(setting) || !proposal->method)
            mask_mark(&all, mask, is_rule(setting) ? setting->name : NULL, range, true);
        else {
            struct pairs race = race_pairs(results, target, attempt, setting);

            range = gains_mark(&race, mask);
            pairs_clear(&race);
        }
        if (sizes)
            *sizes = range;
    }
    mask_mark(&all, mask, APPLICATION_CELL, ALL_SIZES, true);
    return mask;
}

/* Takes over `detail`. */
static void part_drop(const struct attempt *attempt, const struct setting *part, enum status status,
                      bool is_harmful, char *detail)
{
    struct confirmation *confirmation = attempt->confirmation;

    if (candidate_holds(&confirmation->barred, part)) {
        free(detail);
        return;
    }
    *ARRAY_APPEND(confirmation->dropped) =
        (struct dropped_part){ part, attempt->number, status, is_harmful, detail, { 0 } };
    setting_copy(part, ARRAY_APPEND(confirmation->barred));
    confirmation->outcome = OUTCOME_FAILED;
}

static bool rule_covers(const struct candidate *rules, const struct setting *rule, const char *benchmark,
                        struct size_range sizes)
{
    const struct size_range reach = is_rule(rule) ? rule_reach(rules, rule) : ALL_SIZES;

    return is_rule(rule) && same_text(rule->name, benchmark) &&
           reach.min_bytes <= sizes.max_bytes && sizes.min_bytes <= reach.max_bytes;
}

/* The collective's rules for those sizes, or else all of its rules. */
static void rules_drop(const struct attempt *attempt, const char *collective, struct size_range sizes,
                       enum status status, const char *detail)
{
    bool any = false;

    for (int is_wide = 0; is_wide < 2 && !any; is_wide++)
        ARRAY_FOREACH (const struct setting, rule, *attempt->proposed)
            if (rule_covers(attempt->proposed, rule, collective, is_wide ? ALL_SIZES : sizes)) {
                part_drop(attempt, rule, status, status == STATUS_OK, xstrdup(detail));
                any = true;
            }
}

/* What the failed launches of an attempt have in common. */
struct faults {
    const struct launch *last; /* NULL if there is none */
    size_t count;
    bool is_followed; /* by another round */
    struct candidate suspects;
};

static struct faults faults_gather(const struct attempt *attempt)
{
    const struct target *target = attempt->target;
    const struct launch_span span = attempt_span(target, attempt->number);
    struct faults faults = { .suspects = candidate_copy(attempt->proposed) };

    for (size_t at = span.first; at < span.end; at++) {
        const struct launch *launch = &target->launches.items[at];
        const struct candidate *seated = &target->candidates.items[launch->candidate];

        faults.is_followed |=
            faults.last && launch->round != faults.last->round && seated == attempt->proposed;
        /* A setting that applies only beside another does not apply in the seat without that one. */
        if (launch->stage != span.stage || !seated->count ||
            (seated == attempt->proposed ? status_is_usable(launch->status)
                                         : !status_is_fault(launch->status)))
            continue;
        faults.last = launch;
        faults.count++;
        for (size_t i = faults.suspects.count; i-- && candidate_overlaps(seated, &faults.suspects);)
            if (!candidate_holds(seated, &faults.suspects.items[i]))
                candidate_remove(&faults.suspects, i);
    }
    return faults;
}

/* A part is cleared by a launch that failed without it. Launch-level settings are also cleared if they work
 * alone, and fail each time with the rules. Returns whether another round must tell. */
static bool faults_judge(const struct attempt *attempt)
{
    struct faults faults = faults_gather(attempt);
    const struct launch *failed = faults.last;
    const bool is_mixed =
        failed && !is_rule(faults.suspects.items) && candidate_find(&faults.suspects, KNOB_ALGORITHM, NULL);
    const bool is_open = is_mixed && !faults.is_followed;
    const struct cell *cell = NULL;

    for (size_t i = 0; failed && i < failed->gaps.count; i++)
        cell = status_is_fault(failed->gaps.items[i].status)
                   ? &attempt->results->cells.items[failed->gaps.items[i].cell]
                   : cell;
    ARRAY_FOREACH (const struct setting, part, *attempt->proposed) {
        if (!failed || is_open || !candidate_holds(&faults.suspects, part) ||
            (is_mixed && faults.count > 1 && !is_rule(part)))
            continue;
        if (is_rule(part) && cell && candidate_find(attempt->proposed, KNOB_ALGORITHM, cell->benchmark))
            rules_drop(attempt, cell->benchmark, (struct size_range){ cell->bytes, cell->bytes },
                       failed->status, failed->detail);
        else
            part_drop(attempt, part, failed->status, false, xstrdup(failed->detail));
    }
    candidate_clear(&faults.suspects);
    return is_open;
}

/* For harm to cells that no rule covers: the collective without whose rules they did best. NULL until a round
 * has had a seat without each. */
static const char *collective_blame(const struct attempt *attempt, const bool *cells)
{
    const char *culprit = NULL;
    double best = -INFINITY;
    bool is_known = true;

    ARRAY_FOREACH (const struct setting, rule, *attempt->proposed) {
        if (!is_rule(rule))
            continue;
        struct candidate seat = collective_seat(attempt->proposed, rule->name);
        struct pairs pairs =
            pairs_between(attempt->results, attempt->target, attempt_span(attempt->target, attempt->number),
                          (size_t)target_find_candidate(attempt->target, attempt->proposed),
                          (size_t)target_find_candidate(attempt->target, &seat));
        const double relief = judge_gain(&pairs, cells).gain.median;

        is_known &= target_find_candidate(attempt->target, &seat) >= 0;
        culprit = !culprit || relief > best ? rule->name : culprit;
        best = fmax(best, relief);
        candidate_clear(&seat);
        pairs_clear(&pairs);
    }
    return is_known ? culprit : NULL;
}

/* Its launch-level settings against the default, in every round before the launch `end`. */
static struct pairs launch_level_pairs(const struct attempt *attempt, size_t end)
{
    static const enum stage stages[] = { STAGE_RACE, STAGE_CONFIRM, STAGE_RECONFIRM };
    struct candidate launch_level = candidate_without_rules(attempt->proposed);
    struct pairs all = { attempt->whole.cells, attempt->whole.cell_count, .twins = attempt->whole.twins };

    for (size_t i = 0; launch_level.count && i < COUNT_OF(stages); i++) {
        struct pairs more =
            pairs_between(attempt->results, attempt->target, (struct launch_span){ stages[i], 0, end },
                          DEFAULT_CANDIDATE, (size_t)target_find_candidate(attempt->target, &launch_level));

        pairs_append(&all, &more);
        pairs_clear(&more);
    }
    candidate_clear(&launch_level);
    return all;
}

/* The culprit is the part whose absence helps those cells most. A rule reaches cells beyond its own only
 * through a collective that calls another, so there a loss that comes and goes is not its doing. */
static void harm_blame(const struct attempt *attempt, const struct pairs *seen, const struct effect *harm)
{
    const struct setting *culprit = NULL;
    bool *cells = mask_create(&attempt->whole);
    double worst = INFINITY;

    mask_mark(&attempt->whole, cells, harm->benchmark, harm->sizes, true);
    struct pairs alone = launch_level_pairs(attempt, attempt_span(attempt->target, attempt->number).end);
    const double best_round = judge_gain(seen, cells).best_round;
    const bool needs_rules = candidate_find(attempt->proposed, KNOB_ALGORITHM, NULL) &&
                             !(judge_gain(&alone, cells).worst_round < -BAND_CHANGE);

    pairs_clear(&alone);
    ARRAY_FOREACH (const struct setting, part, *attempt->proposed) {
        struct pairs pairs = attempt_part_pairs(attempt->results, attempt->target, attempt->number, part);
        const struct estimate added = judge_gain(&pairs, cells);
        const bool is_suspect = is_rule(part)
                                    ? needs_rules || seen == &attempt->whole ||
                                          rule_covers(attempt->proposed, part, harm->benchmark, harm->sizes)
                                    : !needs_rules;

        if (is_suspect && (!culprit || added.test.mean + added.worst_round < worst)) {
            culprit = part;
            worst = fmin(worst, added.test.mean + added.worst_round);
        }
        pairs_clear(&pairs);
    }
    char *detail = same_text(harm->benchmark, APPLICATION_CELL)
                       ? xformat("the application ran at %.2fx in fresh runs", harm->speedup)
                       : xformat("%s (%s) ran at %.2fx in %sfresh launches", harm->benchmark,
                                 size_range_format(harm->sizes).text, harm->speedup,
                                 best_round > -TIE_GAIN ? "some " : "");

    if (culprit && !is_rule(culprit))
        part_drop(attempt, culprit, STATUS_OK, true, xstrdup(detail));
    else if (culprit && candidate_find(attempt->proposed, KNOB_ALGORITHM, harm->benchmark))
        rules_drop(attempt, harm->benchmark, harm->sizes, STATUS_OK, detail);
    else if (seen == &attempt->whole) {
        const char *collective = collective_blame(attempt, cells);

        attempt->confirmation->seeks_collective |= !collective;
        if (collective)
            rules_drop(attempt, collective, harm->sizes, STATUS_OK, detail);
    }
    free(detail);
    free(cells);
}

/* The attempt's rounds after all earlier ones of its launch-level settings, since a loss may need a state of
 * the machine that has passed. */
static struct pairs history_gather(const struct attempt *attempt)
{
    struct pairs history = launch_level_pairs(attempt, attempt_span(attempt->target, attempt->number).first);

    pairs_append(&history, &attempt->whole);
    return history;
}

static enum evidence harm_judge(const struct attempt *attempt, bool may_blame)
{
    struct pairs history = history_gather(attempt);
    const enum evidence fresh = judge_bands(&attempt->whole, SLOWER);
    const struct effects harms =
        fresh == EVIDENCE_SHOWN ? judge_effects(&attempt->whole, SLOWER) : judge_recurring_losses(&history);

    for (size_t i = 0; may_blame && attempt->whole.rounds && i < harms.count; i++)
        harm_blame(attempt, fresh == EVIDENCE_SHOWN ? &attempt->whole : &history, &harms.items[i]);
    free(harms.items);
    pairs_clear(&history);
    return harms.count ? EVIDENCE_SHOWN : fresh;
}

/* Before the last round, a part is proven only beyond doubt. The first look drops what plainly falls short.
 */
static void parts_judge(const struct attempt *attempt, bool is_first_look, bool is_last)
{
    const struct candidate *parts = attempt->proposed;
    struct estimate *estimates = xcalloc(parts->count, sizeof *estimates);
    bool *passes = xcalloc(parts->count, sizeof *passes);
    size_t weakest = SIZE_MAX;

    for (size_t i = 0; i < parts->count; i++) {
        struct pairs pairs =
            attempt_part_pairs(attempt->results, attempt->target, attempt->number, &parts->items[i]);
        bool *cells =
            attempt_cells(attempt->results, attempt->target, attempt->number, &parts->items[i], NULL);

        if (is_rule(&parts->items[i]))
            mask_mark(&pairs, cells, parts->items[i].name, rule_reach(parts, &parts->items[i]), true);
        estimates[i] = judge_gain(&pairs, cells);
        pairs_clear(&pairs);
        free(cells);
    }
    judge_together(estimates, parts->count, passes);
    for (size_t i = 0; i < parts->count; i++) {
        const struct setting *part = &parts->items[i];
        const double gain = estimates[i].gain.median, doubt = DOUBT * t_test_error(estimates[i].test);
        const bool has_promise = is_rule(part) && !pairs_are_of_application(&attempt->whole)
                                     ? gain >= rule_worth(attempt->target)
                                     : gain + doubt >= TIE_GAIN;

        /* A seat that gave no timings shows that the others do not apply without this part. */
        if (!estimates[i].rounds ||
            (passes[i] && gain - (is_last ? 0 : doubt) >= TIE_GAIN && (has_promise || !is_first_look)))
            candidate_set(&attempt->confirmation->proven, part);
        passes[i] = candidate_holds(&attempt->confirmation->proven, part) ||
                    (!is_last && (has_promise || !is_first_look));
        /* Two settings that do the same each look idle beside the other, so only one goes at a time. */
        if (!passes[i] && !is_rule(part) && (weakest == SIZE_MAX || gain < estimates[weakest].gain.median))
            weakest = i;
    }
    for (size_t i = 0; i < parts->count; i++)
        if (!passes[i] && (i == weakest || is_rule(&parts->items[i])))
            part_drop(attempt, &parts->items[i], STATUS_OK, false,
                      xformat("%s gain in fresh launches (%.2fx)",
                              !is_last && estimates[i].gain.median >= TIE_GAIN ? "too small a" : "no clear",
                              exp(estimates[i].gain.median)));
    free(estimates);
    free(passes);
}

/* Returns whether the whole is faster, also for the run that a profile stands for. */
static bool whole_judge(const struct attempt *attempt, const bool *cells)
{
    const struct interval gain = attempt->confirmation->whole.gain;
    const double weight = pairs_weight(&attempt->whole, cells), predicted = run_gain(weight, gain.median);

    /* Many cells that each lose too little to be harmed can still outweigh the gain. */
    if (judge_finding(attempt->confirmation->whole) != FINDING_FASTER ||
        judge_gain(&attempt->whole, NULL).gain.high < -LEAST_DEVIATION)
        return false;
    if (!(weight > 0) || predicted >= TIE_GAIN)
        return true;
    ARRAY_FOREACH (const struct setting, part, *attempt->proposed)
        part_drop(attempt, part, STATUS_OK, false,
                  xformat("%.2fx for its messages, but a tie (%.2fx) for the whole run", exp(gain.median),
                          exp(predicted)));
    return false;
}

/* An idle setting wins LEAST_ROUNDS in a row so seldom that no more are needed, however many were planned. */
static bool is_beyond_doubt(const struct attempt *attempt)
{
    if (attempt->whole.rounds < LEAST_ROUNDS || attempt->confirmation->whole.worst_round < TIE_GAIN / 2)
        return false;
    parts_judge(attempt, false, false);
    return candidate_contains(&attempt->confirmation->proven, attempt->proposed);
}

/* `before` is the proposal before this one, or NULL. */
static void attempt_judge(const struct attempt *attempt, const struct candidate *before)
{
    struct confirmation *confirmation = attempt->confirmation;
    const size_t rounds = attempt->whole.rounds,
                 wanted = (size_t)attempt->target->proposals.items[attempt->number - 1].rounds;
    bool *cells = attempt_cells(attempt->results, attempt->target, attempt->number, NULL, NULL);

    confirmation->whole = judge_gain(&attempt->whole, cells);
    confirmation->outcome = OUTCOME_UNFINISHED;
    confirmation->is_cut_short = confirmation->seeks_collective = false;
    const bool has_open_fault = faults_judge(attempt);
    const enum evidence harm = harm_judge(attempt, !has_open_fault);

    confirmation->seeks_culprit = has_open_fault || harm != EVIDENCE_NONE;
    if (confirmation->outcome == OUTCOME_FAILED || has_open_fault || confirmation->seeks_collective)
        confirmation->safe_attempt = 0;
    else if (rounds >= wanted + (harm == EVIDENCE_SUSPECTED ? 2 * RECHECK_ROUNDS : 0) ||
             (harm == EVIDENCE_NONE && is_beyond_doubt(attempt))) {
        const bool holds = whole_judge(attempt, cells);

        parts_judge(attempt, false, true);
        confirmation->safe_attempt = holds ? attempt->number : confirmation->safe_attempt;
        /* One wild round can hide the whole's gain, though each part has shown its own. It may try again
         * once. */
        ARRAY_FOREACH (const struct setting, part, *attempt->proposed)
            if (!holds && attempt->proposed == before)
                part_drop(attempt, part, STATUS_OK, false,
                          xformat("not confirmed: fresh launches disagreed or tied (%.2fx as a whole)",
                                  exp(confirmation->whole.gain.median)));
        confirmation->outcome =
            holds && confirmation->outcome != OUTCOME_FAILED ? OUTCOME_PASSED : OUTCOME_FAILED;
    } else if (rounds >= LEAST_TESTED_VALUES) {
        parts_judge(attempt,
                    rounds == LEAST_TESTED_VALUES &&
                        !(before && candidate_contains(before, attempt->proposed)),
                    false);
        confirmation->is_cut_short = confirmation->outcome == OUTCOME_FAILED;
    }
    free(cells);
}

static void vetted_drop(const struct setting *part, const struct vetting *vetting,
                        struct confirmation *confirmation)
{
    const struct effect harm = vetting->status == STATUS_OK ? vetting->effect : (struct effect){ 0 };
    char *detail = harm.benchmark ? xformat("%s (%s) ran at %.2fx", harm.benchmark,
                                            size_range_format(harm.sizes).text, harm.speedup)
                                  : xstrdup(vetting->detail);

    *ARRAY_APPEND(confirmation->dropped) =
        (struct dropped_part){ part, 0, vetting->status, harm.benchmark != NULL, detail, harm };
    setting_copy(part, ARRAY_APPEND(confirmation->barred));
    if (!harm.benchmark)
        setting_copy(part, ARRAY_APPEND(confirmation->faulty));
}

static void vettings_judge(const struct results *results, const struct target *target,
                           struct confirmation *confirmation)
{
    const struct launch *before = NULL;

    ARRAY_FOREACH (const struct launch, launch, target->vettings) {
        const struct candidate *vetted = &target->candidates.items[launch->candidate];

        if (before && before->candidate == launch->candidate && before->stage == launch->stage)
            continue;
        struct vetting vetting = vetting_judge(results, target, launch->stage, vetted);

        ARRAY_FOREACH (const struct setting, part, *vetted)
            if (candidate_holds(&vetting.suspect, part) &&
                !candidate_holds(vetting.status == STATUS_OK ? &confirmation->barred : &confirmation->faulty,
                                 part) &&
                vetting_convicts(results, target, launch->stage, &vetting))
                vetted_drop(part, &vetting, confirmation);
        vetting_clear(&vetting);
        before = launch;
    }
}

struct confirmation confirmation_judge(const struct results *results, const struct target *target)
{
    struct confirmation confirmation = { 0 };
    const struct candidate *last = NULL;

    for (size_t number = 1; number <= target->proposals.count; number++) {
        if (target->proposals.items[number - 1].method != JUDGE_VERSION)
            continue;
        struct attempt attempt = {
            results,      target, number, proposed_in(target, number), attempt_pairs(results, target, number),
            &confirmation
        };

        /* Later twins must not reopen what an attempt has settled. */
        struct pairs twins = pairs_of_twins_before(results, target, attempt_span(target, number).end);

        attempt.whole.twins = &twins;
        confirmation.attempts = number;
        attempt_judge(&attempt, last);
        last = attempt.proposed;
        pairs_clear(&attempt.whole);
        pairs_clear(&twins);
    }
    const size_t confirmed_drops = confirmation.dropped.count;

    vettings_judge(results, target, &confirmation);
    for (size_t i = confirmed_drops; last && i < confirmation.dropped.count; i++) {
        const struct setting *part = confirmation.dropped.items[i].setting;

        if (confirmation.safe_attempt &&
            candidate_holds(proposed_in(target, confirmation.safe_attempt), part))
            confirmation.safe_attempt = 0;
        if (candidate_holds(last, part)) {
            confirmation.outcome = OUTCOME_FAILED;
            confirmation.is_cut_short = false;
        }
    }
    if (last)
        confirmation.survivors = candidate_without(last, &confirmation.barred);
    return confirmation;
}

void confirmation_clear(struct confirmation *confirmation)
{
    ARRAY_FOREACH (struct dropped_part, part, confirmation->dropped)
        free(part->detail);
    free(confirmation->dropped.items);
    candidate_clear(&confirmation->survivors);
    candidate_clear(&confirmation->proven);
    candidate_clear(&confirmation->barred);
    candidate_clear(&confirmation->faulty);
}
