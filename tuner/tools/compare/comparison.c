#include "tuner/tools/compare/comparison_steps.h"

#include <math.h>
#include <stdlib.h>

static const char *const side_names[SIDE_COUNT] = { "old", "new" };

const struct target *side_latest(const struct side_targets *targets)
{
    return targets->items[targets->count - 1].target;
}

bool request_is_of_one_sweep(const struct comparison_request *request)
{
    const struct source *old = request->sources[SIDE_OLD].items, *new = request->sources[SIDE_NEW].items;

    return request->sources[SIDE_OLD].count == 1 && request->sources[SIDE_NEW].count == 1 &&
           old->results == new->results;
}

static bool is_compared(const struct comparison_request *request, const struct source *source,
                        const struct target *target)
{
    return !same_text(target->mpi, request->reference) &&
           (!source->mpi || same_text(target->mpi, source->mpi));
}

/* Checks the names in the request, and sets `has_several` if the side has more than one library. */
static int sources_check(const struct comparison_request *request, int side, bool *has_several,
                         struct error *err)
{
    const char *name = NULL;

    ARRAY_FOREACH (const struct source, source, request->sources[side]) {
        if (results_check_library(source->results, source->mpi, err) ||
            results_check_library(source->results, request->reference, err))
            return fail_within(err, "%s", source->results->directory);
        ARRAY_FOREACH (struct target *const, target, source->results->targets)
            if (is_compared(request, source, *target)) {
                *has_several |= name && !same_text(name, (*target)->mpi);
                name = (*target)->mpi;
            }
    }
    if (!name)
        return fail_input(err, "the %s side has no library but the reference; name another with --reference",
                          side_names[side]);
    return 0;
}

/* The matchup of the target's shape and, if `by_name`, of its library. It is added if there is none. */
static struct matchup *matchup_for(struct comparison *comparison, const struct target *target, bool by_name)
{
    ARRAY_FOREACH (struct matchup, matchup, comparison->matchups) {
        const struct target *known =
            side_latest(&matchup->sides[matchup->sides[SIDE_OLD].count ? SIDE_OLD : SIDE_NEW]);

        if (!shape_compare(&known->shape, &target->shape) && (!by_name || same_text(known->mpi, target->mpi)))
            return matchup;
    }
    return ARRAY_APPEND(comparison->matchups);
}

static void unmatched_remove(struct comparison *comparison)
{
    size_t kept = 0;

    ARRAY_FOREACH (const struct matchup, matchup, comparison->matchups) {
        const int side = matchup->sides[SIDE_OLD].count ? SIDE_OLD : SIDE_NEW;
        const struct target *target = side_latest(&matchup->sides[side]);

        if (side == SIDE_OLD && matchup->sides[SIDE_NEW].count) {
            comparison->matchups.items[kept++] = *matchup;
            continue;
        }
        strlist_addf(&comparison->unmatched, "%s on %s is on the %s side only", target->mpi,
                     shape_format(&target->shape).text, side_names[side]);
        free(matchup->sides[side].items);
    }
    comparison->matchups.count = kept;
}

static int sides_check(const struct matchup *matchup, struct error *err)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        ARRAY_FOREACH (const struct side_target, part, matchup->sides[side])
            if (sameness_check("a side", matchup->sides[side].items, part, err))
                return -1;
    ARRAY_FOREACH (const struct side_target, old, matchup->sides[SIDE_OLD])
        ARRAY_FOREACH (const struct side_target, new, matchup->sides[SIDE_NEW])
            if (old->target == new->target)
                return fail_input(err,
                                  "%s of %s is on both sides; name two sweeps, or one library for each side, "
                                  "as in %s:%s",
                                  old->target->mpi, old->results->directory, old->results->directory,
                                  old->target->mpi);
    return 0;
}

/* An application's cell has one name, whether it holds wall times or a figure that the program printed. */
static bool units_agree(const struct matchup *matchup, struct cells *cells)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        ARRAY_FOREACH (const struct side_target, part, matchup->sides[side])
            ARRAY_FOREACH (const struct cell, cell, part->results->cells) {
                const uint32_t index = cells_intern(cells, cell);

                if (!same_text(cell->unit, cells->items[index].unit) ||
                    cell->higher_is_better != cells->items[index].higher_is_better)
                    return false;
            }
    return true;
}

/* Each side may well have a build of its own, but other arguments mean other work. Commands are not
 * published, so neither is quoted. Returns whether the arguments agree. */
static bool commands_check(struct matchup *matchup)
{
    const struct strlist *first = matchup->sides[SIDE_OLD].items->command;
    bool agree = true;

    for (int side = 0; first && side < SIDE_COUNT; side++)
        ARRAY_FOREACH (const struct side_target, part, matchup->sides[side]) {
            if (!part->command)
                continue;
            agree &= part->command->count == first->count;
            for (size_t i = 1; agree && i < first->count; i++)
                agree = same_text(part->command->items[i], first->items[i]);
            if (!same_text(part->command->items[0], first->items[0]))
                strlist_add_once(&matchup->stack, "the application's program: another path");
        }
    return agree;
}

static void timings_judge(const struct workings *workings)
{
    struct matchup *matchup = workings->matchup;
    const struct survey *old = target_survey(side_latest(&matchup->sides[SIDE_OLD])),
                        *new = target_survey(side_latest(&matchup->sides[SIDE_NEW]));

    if (!matchup->cell_count)
        strlist_add(&matchup->doubts, "no benchmark was timed at the same size on both sides");
    else if (old->method != new->method || old->origin != new->origin)
        strlist_add(&matchup->doubts, "the sides were timed by different methods; measure both in one way");
    else if (!units_agree(matchup, &workings->comparison->cells))
        strlist_add(&matchup->doubts, "the sweeps measured the application in different ways; give their "
                                      "plans the same \"metric\" and \"better\"");
    else if (!commands_check(matchup))
        strlist_add(&matchup->doubts, "the sides ran different commands; give their plans' applications the "
                                      "same arguments");
    else if (matchup->basis == BASIS_NONE && old->origin == ORIGIN_IMPORTED) {
        changes_doubt_logs(workings);
        matchup->needs_more_data = true;
    } else if (matchup->basis == BASIS_NONE) {
        strlist_addf(
            &matchup->doubts,
            "a difference could be due to other nodes or another hour: old and new must run in turns %d "
            "times, with each other or a reference, or else in %d separate jobs each; they ran in %zu "
            "and %zu such jobs",
            LEAST_ROUNDS, LEAST_ALLOCATIONS, matchup->sample_counts[SIDE_OLD],
            matchup->sample_counts[SIDE_NEW]);
        matchup->needs_more_data = true;
        application_measure(workings);
    } else {
        changes_find(workings);
        application_measure(workings);
    }
}

static int matchup_judge(struct matchup *matchup, struct comparison *comparison, struct error *err)
{
    const struct pairs none = { .cells = &comparison->cells, .cell_count = comparison->cells.count };
    struct workings workings = { matchup, comparison, .samples = { none, none } };
    const bool failed = sides_check(matchup, err) || samples_gather(&workings, err);

    if (!failed) {
        matchup->ruled_out = INFINITY;
        matchup->fewest_rounds = matchup->sample_counts[SIDE_NEW];
        coverage_check(&workings);
        timings_judge(&workings);
        matchup_describe_stack(matchup);
        matchup_judge_old_advice(matchup);
        matchup->gate = matchup->slower.count || matchup->failures.count ? GATE_REGRESSION
                        : matchup->doubts.count                          ? GATE_CANNOT_TELL
                                                                         : GATE_NO_REGRESSION;
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        pairs_clear(&workings.samples[side]);
    free(workings.benchmarks.items);
    free(workings.shared);
    return failed ? -1 : 0;
}

int comparison_make(const struct comparison_request *request, struct comparison *comparison,
                    struct error *err)
{
    bool by_name = false, needs_more_data = false;

    *comparison = (struct comparison){ .threshold = request->threshold, .reference = request->reference };
    if (sources_check(request, SIDE_OLD, &by_name, err) || sources_check(request, SIDE_NEW, &by_name, err))
        return -1;
    for (int side = 0; side < SIDE_COUNT; side++)
        ARRAY_FOREACH (const struct source, source, request->sources[side]) {
            ARRAY_FOREACH (const struct cell, cell, source->results->cells)
                cells_intern(&comparison->cells, cell);
            ARRAY_FOREACH (struct target *const, target, source->results->targets)
                if (is_compared(request, source, *target)) {
                    struct matchup *matchup = matchup_for(comparison, *target, by_name);

                    *ARRAY_APPEND(matchup->sides[side]) =
                        (struct side_target){ source->results, *target, source->command };
                }
        }
    /* Under the default settings each cell counts, whatever its share of a profile. */
    ARRAY_FOREACH (struct cell, cell, comparison->cells)
        cell->weight = 0;
    unmatched_remove(comparison);
    if (by_name && comparison->unmatched.count)
        comparison->example_side = example_side_make(request);
    comparison->gate = comparison->unmatched.count ? GATE_CANNOT_TELL : GATE_NO_REGRESSION;
    ARRAY_FOREACH (struct matchup, matchup, comparison->matchups) {
        if (matchup_judge(matchup, comparison, err))
            return -1;
        comparison->gate = matchup->gate > comparison->gate ? matchup->gate : comparison->gate;
        needs_more_data |= matchup->needs_more_data;
    }
    if (needs_more_data && comparison->gate == GATE_CANNOT_TELL)
        comparison->remedy = remedy_make(request);
    return 0;
}

void comparison_clear(struct comparison *comparison)
{
    ARRAY_FOREACH (struct matchup, matchup, comparison->matchups) {
        free(matchup->sides[SIDE_OLD].items);
        free(matchup->sides[SIDE_NEW].items);
        free(matchup->slower.items);
        free(matchup->faster.items);
        strlist_clear(&matchup->failures);
        strlist_clear(&matchup->doubts);
        strlist_clear(&matchup->open);
        strlist_clear(&matchup->stack);
        free(matchup->advice.settings);
    }
    free(comparison->matchups.items);
    free(comparison->remedy);
    free(comparison->example_side);
    strlist_clear(&comparison->unmatched);
    cells_clear(&comparison->cells);
}

/* Beyond twice the threshold, or not a matter of time at all. */
static bool is_plain_regression(const struct matchup *matchup, double threshold)
{
    ARRAY_FOREACH (const struct change, change, matchup->slower)
        if (change->max_bytes > change->first->bytes && change->slowdown.low > threshold * threshold)
            return true;
    return matchup->failures.count > 0;
}

bool pair_is_decided(const struct results *results, const struct shape *shape, bool is_first_look,
                     struct strlist *open, void *judge)
{
    struct pair_judge *pair = judge;
    struct source old = { results, .mpi = pair->old }, new = { results, .mpi = pair->new };
    const struct comparison_request request = { { { &old, 1 }, { &new, 1 } }, NULL, pair->threshold };
    struct comparison comparison;
    struct error told_later;
    const bool can_judge = !comparison_make(&request, &comparison, &told_later),
               saw_regression = pair->saw_regression && !is_first_look;
    bool is_decided = true;

    ARRAY_FOREACH (const struct matchup, matchup, comparison.matchups) {
        if (!can_judge || shape_compare(&side_latest(&matchup->sides[SIDE_OLD])->shape, shape))
            continue;
        pair->saw_regression = matchup->gate == GATE_REGRESSION;
        /* One of many looks may accuse by chance, so a narrow regression must be there at the next one too.
         */
        is_decided = pair->saw_regression ? saw_regression || is_plain_regression(matchup, pair->threshold)
                                          : !matchup->needs_more_data;
        strlist_add_all(open, &matchup->open);
    }
    comparison_clear(&comparison);
    return is_decided;
}
