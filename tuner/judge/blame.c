#include "tuner/judge/blame.h"

#include <math.h>
#include <stdlib.h>

#include "tuner/judge/rules.h"
#include "tuner/model/tunables.h"

void part_drop(const struct attempt *attempt, const struct setting *part, enum status status, bool is_harmful,
               char *detail)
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
    const struct size_range reach = setting_is_rule(rule) ? rule_reach(rules, rule) : ALL_SIZES;

    return setting_is_rule(rule) && same_text(rule->name, benchmark) && reach.min_bytes <= sizes.max_bytes &&
           sizes.min_bytes <= reach.max_bytes;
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
 * alone, and fail each time with the rules. */
bool faults_judge(const struct attempt *attempt)
{
    struct faults faults = faults_gather(attempt);
    const struct launch *failed = faults.last;
    const bool is_mixed = failed && !setting_is_rule(faults.suspects.items) &&
                          candidate_find(&faults.suspects, KNOB_ALGORITHM, NULL);
    const bool is_open = is_mixed && !faults.is_followed;
    const struct cell *cell = NULL;

    for (size_t i = 0; failed && i < failed->gaps.count; i++)
        cell = status_is_fault(failed->gaps.items[i].status)
                   ? &attempt->results->cells.items[failed->gaps.items[i].cell]
                   : cell;
    ARRAY_FOREACH (const struct setting, part, *attempt->proposed) {
        if (!failed || is_open || !candidate_holds(&faults.suspects, part) ||
            (is_mixed && faults.count > 1 && !setting_is_rule(part)))
            continue;
        if (setting_is_rule(part) && cell &&
            candidate_find(attempt->proposed, KNOB_ALGORITHM, cell->benchmark))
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
        if (!setting_is_rule(rule))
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

/* A buffer's seats lack its threshold, so where that one loses, they timed another protocol than the advice
 * has. */
static bool its_threshold_lost(const struct attempt *attempt, const struct setting *part, const bool *cells)
{
    bool has_lost = false;

    ARRAY_FOREACH (const struct setting, other, *attempt->proposed) {
        if (!setting_shapes_threshold(part, tunable_find(other->name)))
            continue;
        struct pairs pairs = attempt_part_pairs(attempt->results, attempt->target, attempt->number, other);

        has_lost |= judge_gain(&pairs, cells).worst_round < -BAND_CHANGE;
        pairs_clear(&pairs);
    }
    return has_lost;
}

/* The culprit is the part whose absence helps those cells most or, where the loss did not come while the
 * parts had their seats, the one that changes them most. A rule reaches cells beyond its own only through a
 * collective that calls another, so there a loss that comes and goes is not its doing. */
static void harm_blame(const struct attempt *attempt, const struct pairs *seen, const struct effect *harm)
{
    const struct setting *culprit = NULL;
    bool *cells = mask_create(&attempt->whole);
    double most_suspicion = 0;

    mask_mark(&attempt->whole, cells, harm->benchmark, harm->sizes, true);
    struct pairs alone = launch_level_pairs(attempt, attempt_span(attempt->target, attempt->number).end);
    const double best_round = judge_gain(seen, cells).best_round;
    const bool needs_rules = candidate_find(attempt->proposed, KNOB_ALGORITHM, NULL) &&
                             !(judge_gain(&alone, cells).worst_round < -BAND_CHANGE);

    pairs_clear(&alone);
    ARRAY_FOREACH (const struct setting, part, *attempt->proposed) {
        struct pairs pairs = attempt_part_pairs(attempt->results, attempt->target, attempt->number, part);
        const struct estimate added = judge_gain(&pairs, cells);
        const bool is_suspect = setting_is_rule(part)
                                    ? needs_rules || seen == &attempt->whole ||
                                          rule_covers(attempt->proposed, part, harm->benchmark, harm->sizes)
                                    : !needs_rules && !its_threshold_lost(attempt, part, cells);
        const double suspicion = fmax(-2 * added.worst_round, fabs(added.gain.median));

        if (is_suspect && (!culprit || suspicion > most_suspicion)) {
            culprit = part;
            most_suspicion = fmax(most_suspicion, suspicion);
        }
        pairs_clear(&pairs);
    }
    char *detail = same_text(harm->benchmark, APPLICATION_CELL)
                       ? xformat("the application ran at %.2fx in fresh runs", harm->speedup)
                       : xformat("%s (%s) ran at %.2fx in %sfresh launches", harm->benchmark,
                                 size_range_format(harm->sizes).text, harm->speedup,
                                 best_round > -TIE_GAIN ? "some " : "");

    if (culprit && !setting_is_rule(culprit)) {
        part_drop(attempt, culprit, STATUS_OK, true, xstrdup(detail));
        *ARRAY_APPEND(attempt->confirmation->harms) = (struct harm){ culprit, harm->sizes };
    } else if (culprit && candidate_find(attempt->proposed, KNOB_ALGORITHM, harm->benchmark))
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

enum evidence harm_judge(const struct attempt *attempt, bool may_blame)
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
