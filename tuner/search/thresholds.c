#include "tuner/search/thresholds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/judge/crossing.h"

enum { ALL_LONG, ALL_SHORT };

static struct setting setting_of(const struct tunable *row, const char *value)
{
    return (struct setting){ KNOB_VARIABLE, (char *)row->name, (char *)value, { 0 } };
}

/* Many programs send before they receive, and count on being buffered. Only the program itself can show that
 * it does not. */
static bool may_fall(const struct search *search, const struct tunable *row)
{
    return row->may_fall || plan_has_application(search->plan);
}

/* The first with the protocol for short messages at every size. NULL before there is one. */
static const struct launch *first_launch(const struct target *target, const struct tunable *row)
{
    const struct setting end = setting_of(row, row->ends[ALL_SHORT]);

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if (launch->stage == STAGE_RACE &&
            candidate_holds(&target->candidates.items[launch->candidate], &end))
            return launch;
    return NULL;
}

/* The curves are timed once, under the base of that moment. The caller clears it. */
static struct candidate reference_of(const struct target *target, const struct tunable *row,
                                     const struct candidate *base)
{
    const struct launch *first = first_launch(target, row);
    struct setting end = setting_of(row, row->ends[ALL_SHORT]);

    return candidate_without(first ? &target->candidates.items[first->candidate] : base,
                             &(struct candidate){ &end, 1 });
}

/* Adds the end to `next` unless it has had its rounds, or has failed. */
static struct pairs curve_of(struct search *search, const struct candidate *reference, struct setting end,
                             struct round *next)
{
    const struct target *target = search->target;
    struct candidate seat = candidate_copy(reference);
    int launches = 0;

    candidate_set(&seat, &end);
    const size_t index = (size_t)target_find_candidate(target, &seat);
    const struct pairs pairs = pairs_between(search->results, target, WHOLE_STAGE(STAGE_RACE),
                                             (size_t)target_find_candidate(target, reference), index);

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if (launch->candidate == index)
            launches += status_is_usable(launch->status) ? 1 : MOST_RACE_ROUNDS;
    if (pairs.rounds < CURVE_ROUNDS && launches < MOST_RACE_ROUNDS) {
        if (!round_has(next, reference))
            round_add(next, search, reference);
        round_add(next, search, &seat);
    }
    candidate_clear(&seat);
    return pairs;
}

/* Within the row's ends; 0 if the value in force is as good. */
static size_t value_in(const struct search *search, const struct tunable *row, const struct curves *curves,
                       enum reach reach)
{
    bool *mask = mask_create(&curves->all_short);

    /* On several nodes, a cell that is not of one pair counts as between them. */
    for (size_t cell = 0; cell < curves->all_short.cell_count; cell++) {
        const bool is_within =
            search->target->shape.nodes == 1 || cell_is_within_node(&search->results->cells.items[cell]);

        mask[cell] = reach == REACH_EVERYWHERE || is_within == (reach == REACH_WITHIN_NODE);
    }
    const double bytes = (double)crossing_find(curves, mask), least = strtod(row->ends[ALL_LONG], NULL),
                 most = strtod(row->ends[ALL_SHORT], NULL);

    free(mask);
    return bytes > 0 ? (size_t)fmin(fmax(bytes, least), most) : 0;
}

/* NULL if the value in force is as good. The caller frees it. */
static char *value_derive(const struct search *search, const struct tunable *row, struct curves curves)
{
    /* Later rounds of an end that is also raced must not move the value. */
    curves.all_long.rounds = (size_t)fmin((double)curves.all_long.rounds, CURVE_ROUNDS);
    curves.all_short.rounds = (size_t)fmin((double)curves.all_short.rounds, CURVE_ROUNDS);
    if (!row->is_split) {
        const size_t bytes = value_in(search, row, &curves, REACH_EVERYWHERE);

        return bytes ? xformat("%zu", bytes) : NULL;
    }
    const size_t within = value_in(search, row, &curves, REACH_WITHIN_NODE),
                 between = value_in(search, row, &curves, REACH_BETWEEN_NODES);

    return within && between ? xformat("intra:%zu,inter:%zu", within, between)
           : within          ? xformat("intra:%zu,inter:auto", within)
           : between         ? xformat("intra:auto,inter:%zu", between)
                             : NULL;
}

static bool may_act(const struct offered_row *threshold, const struct candidate *base)
{
    return (!threshold->is_dormant || tunable_is_chosen_by(threshold->row, base)) &&
           !candidate_find(base, KNOB_VARIABLE, threshold->row->name);
}

struct round thresholds_round(const struct candidate *base)
{
    return (struct round){
        .stage = STAGE_RACE, .coverage = COVERAGE_EVERY_SIZE, .references = 1, .is_optional = base->count > 0
    };
}

struct candidate threshold_move(struct search *search, const struct offered_row *threshold,
                                const struct candidate *base, struct size_range spared, struct round *next)
{
    const struct tunable *row = threshold->row;
    struct candidate found = { 0 };

    if (!may_act(threshold, base))
        return found;
    struct candidate reference = reference_of(search->target, row, base);
    struct curves curves = { .all_short =
                                 curve_of(search, &reference, setting_of(row, row->ends[ALL_SHORT]), next),
                             .spared = spared };

    if (may_fall(search, row))
        curves.all_long = curve_of(search, &reference, setting_of(row, row->ends[ALL_LONG]), next);
    char *value = next->entries.count ? NULL : value_derive(search, row, curves);
    const struct setting moved = setting_of(row, value);

    if (value)
        candidate_set(&found, &moved);
    free(value);
    pairs_clear(&curves.all_long);
    pairs_clear(&curves.all_short);
    candidate_clear(&reference);
    return found;
}

void thresholds_exclude_unmoved(struct search *search)
{
    const struct target *target = search->target;

    ARRAY_FOREACH (const struct offered_row, threshold, search->space->thresholds) {
        const struct tunable *row = threshold->row;
        const struct launch *first = first_launch(target, row);
        const int curve_launches = CURVE_ROUNDS * (1 + may_fall(search, row));
        int launches = 0;

        ARRAY_FOREACH (const struct launch, launch, target->launches)
            launches += candidate_find(&target->candidates.items[launch->candidate], KNOB_VARIABLE,
                                       row->name) != NULL;
        if (first && !status_is_usable(first->status))
            target_exclude(search->target, row->name, first->status, first->detail);
        else if (launches <= curve_launches && (first || !threshold->is_dormant))
            target_exclude(search->target, row->name, STATUS_SKIPPED,
                           launches == curve_launches ? "the curves of its two protocols show no better value"
                                                      : UNREACHED_DETAIL);
    }
}

/* Because the curves put the threshold there. */
static bool end_has_raced(const struct search *search, const struct setting *end)
{
    int launches = 0;

    ARRAY_FOREACH (const struct launch, launch, search->target->launches)
        launches += candidate_holds(&search->target->candidates.items[launch->candidate], end);
    return launches > CURVE_ROUNDS;
}

void thresholds_pass_over_ends(const struct search *search, struct verdict *verdict)
{
    ARRAY_FOREACH (const struct offered_row, threshold, search->space->thresholds)
        for (size_t i = 0; i < COUNT_OF(threshold->row->ends); i++) {
            const struct setting end = setting_of(threshold->row, threshold->row->ends[i]);
            char *label = setting_label(&end);

            if (!end_has_raced(search, &end) && !same_text(threshold->row->values, end.value))
                verdict_pass_over(verdict, label);
            free(label);
        }
}
