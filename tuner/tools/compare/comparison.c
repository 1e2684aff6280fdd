#include "tuner/tools/compare/comparison_steps.h"

#include "tuner/judge/judge.h"

#include <math.h>
#include <stdlib.h>

static const char *const side_names[SIDE_COUNT] = { "old", "new" };

struct contenders {
    struct contender *items;
    size_t count;
};

const struct target *contender_target(const struct contender *contender)
{
    return contender->items[contender->count - 1].target;
}

static struct contender *contenders_find(const struct contenders *contenders, const char *mpi,
                                         const struct shape *shape)
{
    ARRAY_FOREACH (struct contender, contender, *contenders)
        if (contender->count && !shape_compare(&contender_target(contender)->shape, shape) &&
            (!mpi || same_text(contender_target(contender)->mpi, mpi)))
            return contender;
    return NULL;
}

/* Adds the names of the side's libraries to `names`. */
static int contenders_gather(const struct comparison_request *request, int side,
                             struct contenders *contenders, struct strlist *names, struct error *err)
{
    ARRAY_FOREACH (const struct source, source, request->sources[side]) {
        if (results_check_library(source->results, source->mpi, err) ||
            results_check_library(source->results, request->reference, err))
            return fail_within(err, "%s", source->results->directory);
        ARRAY_FOREACH (struct target *const, item, source->results->targets) {
            const struct target *target = *item;

            if (same_text(target->mpi, request->reference) ||
                (source->mpi && !same_text(target->mpi, source->mpi)))
                continue;
            struct contender *contender = contenders_find(contenders, target->mpi, &target->shape);
            contender = contender ? contender : ARRAY_APPEND(*contenders);
            *ARRAY_APPEND(*contender) = (struct contender_part){ source->results, target };
            strlist_add_once(names, target->mpi);
        }
    }
    return names->count
               ? 0
               : fail_input(err,
                            "the %s side has no library but the reference; name another with --reference",
                            side_names[side]);
}

/* Moves the contenders that have a match into the comparison. */
static void contenders_match(struct contenders sides[SIDE_COUNT], bool by_name, struct comparison *comparison)
{
    ARRAY_FOREACH (struct contender, old, sides[SIDE_OLD]) {
        const struct target *target = contender_target(old);
        struct contender *new =
            contenders_find(&sides[SIDE_NEW], by_name ? target->mpi : NULL, &target->shape);

        if (!new)
            continue;
        *ARRAY_APPEND(comparison->matchups) =
            (struct matchup){ .sides = { *old, *new }, .ruled_out = INFINITY };
        *old = *new = (struct contender){ 0 };
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        ARRAY_FOREACH (const struct contender, left, sides[side])
            if (left->count)
                strlist_addf(&comparison->unmatched, "%s on %s is on the %s side only",
                             contender_target(left)->mpi, shape_format(&contender_target(left)->shape).text,
                             side_names[side]);
}

/* Fails, naming `what` and the first difference, unless they are one library. */
static int sameness_check(const char *what, const struct contender_part *a, const struct contender_part *b,
                          struct error *err)
{
    struct strlist differences = { 0 };

    libraries_contrast(a->target, b->target, &differences);
    const int rc =
        differences.count
            ? fail_input(err, "%s must be the same throughout, but %s differs between %s and %s: %s", what,
                         a->target->mpi, a->results->directory, b->results->directory, differences.items[0])
            : 0;
    strlist_clear(&differences);
    return rc;
}

static int sides_check(const struct matchup *matchup, struct error *err)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        ARRAY_FOREACH (const struct contender_part, part, matchup->sides[side])
            if (sameness_check("a side", matchup->sides[side].items, part, err))
                return -1;
    ARRAY_FOREACH (const struct contender_part, old, matchup->sides[SIDE_OLD])
        ARRAY_FOREACH (const struct contender_part, new, matchup->sides[SIDE_NEW])
            if (old->target == new->target)
                return fail_input(err,
                                  "%s of %s is on both sides; name two sweeps, or two libraries as DIR:NAME",
                                  old->target->mpi, old->results->directory);
    return 0;
}

static int reference_rounds_add(const struct matchup *matchup, struct comparison *comparison,
                                struct pairs samples[SIDE_COUNT], struct error *err)
{
    struct contender_part first = { 0 };

    for (int side = 0; side < SIDE_COUNT; side++)
        ARRAY_FOREACH (const struct contender_part, part, matchup->sides[side]) {
            const struct contender_part reference = {
                part->results, results_find_target(part->results, comparison->reference, &part->target->shape)
            };

            if (!reference.target)
                continue;
            first = first.target ? first : reference;
            if (sameness_check("the reference", &first, &reference, err))
                return -1;
            samples_add_rounds(&samples[side], &comparison->cells, part->results, reference.target,
                               part->target);
        }
    return 0;
}

/* Takes the strongest basis that the data allow, and its samples. */
static int basis_choose(struct matchup *matchup, struct comparison *comparison,
                        struct pairs samples[SIDE_COUNT], struct error *err)
{
    ARRAY_FOREACH (const struct contender_part, old, matchup->sides[SIDE_OLD])
        ARRAY_FOREACH (const struct contender_part, new, matchup->sides[SIDE_NEW])
            if (old->results == new->results)
                samples_add_rounds(&samples[SIDE_NEW], &comparison->cells, old->results, old->target,
                                   new->target);
    if (samples[SIDE_NEW].rounds >= LEAST_ROUNDS) {
        matchup->basis = BASIS_INTERLEAVED;
        matchup->samples[SIDE_OLD] = matchup->samples[SIDE_NEW] = samples[SIDE_NEW].rounds;
        return 0;
    }
    pairs_clear(&samples[SIDE_NEW]);
    if (comparison->reference && reference_rounds_add(matchup, comparison, samples, err))
        return -1;
    if (samples[SIDE_OLD].rounds >= LEAST_ROUNDS && samples[SIDE_NEW].rounds >= LEAST_ROUNDS) {
        matchup->basis = BASIS_REFERENCE;
        for (int side = 0; side < SIDE_COUNT; side++)
            matchup->samples[side] = samples[side].rounds;
        return 0;
    }
    for (int side = 0; side < SIDE_COUNT; side++) {
        pairs_clear(&samples[side]);
        samples_add_allocations(&samples[side], &comparison->cells, &matchup->sides[side]);
    }
    if (samples_align(samples, matchup->samples))
        matchup->basis = BASIS_ALLOCATIONS;
    return 0;
}

/* An application's cell has one name, whether it holds wall times or a figure that the program printed. */
static bool units_agree(const struct matchup *matchup, struct cells *cells)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        ARRAY_FOREACH (const struct contender_part, part, matchup->sides[side])
            ARRAY_FOREACH (const struct cell, cell, part->results->cells) {
                const uint32_t index = cells_intern(cells, cell);

                if (!same_text(cell->unit, cells->items[index].unit) ||
                    cell->higher_is_better != cells->items[index].higher_is_better)
                    return false;
            }
    return true;
}

static void timings_judge(struct matchup *matchup, struct comparison *comparison,
                          const struct pairs samples[SIDE_COUNT])
{
    const struct survey *old = target_survey(contender_target(&matchup->sides[SIDE_OLD])),
                        *new = target_survey(contender_target(&matchup->sides[SIDE_NEW]));
    uint32_t *shared = matchup_check_coverage(matchup, &comparison->cells);

    if (!matchup->cell_count)
        strlist_add(&matchup->doubts, "no cell was timed on both sides");
    else if (old->method != new->method || old->origin != new->origin)
        strlist_add(&matchup->doubts, "the sides were timed by different methods; measure both in one way");
    else if (!units_agree(matchup, &comparison->cells))
        strlist_add(&matchup->doubts, "the sweeps measured the application in different ways; give their "
                                      "plans the same \"metric\" and \"better\"");
    else if (matchup->basis == BASIS_NONE && old->origin == ORIGIN_IMPORTED) {
        matchup_doubt_logs(matchup, &comparison->cells, shared, samples);
        matchup->needs_more_data = true;
    } else if (matchup->basis == BASIS_NONE) {
        strlist_addf(&matchup->doubts,
                     "a difference could be due to other nodes or another hour: the sides took fewer than %d "
                     "turns with each other or a reference, and have %zu and %zu of the %d allocations that "
                     "each would need",
                     LEAST_ROUNDS, matchup->samples[SIDE_OLD], matchup->samples[SIDE_NEW], LEAST_ALLOCATIONS);
        matchup->needs_more_data = true;
    } else
        matchup_find_changes(matchup, comparison, shared, samples);
    free(shared);
}

static int matchup_judge(struct matchup *matchup, struct comparison *comparison, struct error *err)
{
    const struct pairs none = { .cells = &comparison->cells, .cell_count = comparison->cells.count };
    struct pairs samples[SIDE_COUNT] = { none, none };
    const bool failed = sides_check(matchup, err) || basis_choose(matchup, comparison, samples, err);

    if (!failed) {
        timings_judge(matchup, comparison, samples);
        matchup_describe_stack(matchup);
        matchup_judge_old_advice(matchup);
        matchup->gate = matchup->slower.count || matchup->failures.count ? GATE_REGRESSION
                        : matchup->doubts.count                          ? GATE_CANNOT_TELL
                                                                         : GATE_NO_REGRESSION;
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        pairs_clear(&samples[side]);
    return failed ? -1 : 0;
}

int comparison_make(const struct comparison_request *request, struct comparison *comparison,
                    struct error *err)
{
    struct contenders sides[SIDE_COUNT] = { 0 };
    struct strlist names[SIDE_COUNT] = { 0 };
    int rc = 0;

    *comparison = (struct comparison){ .threshold = request->threshold, .reference = request->reference };
    for (int side = 0; side < SIDE_COUNT && !rc; side++) {
        rc = contenders_gather(request, side, &sides[side], &names[side], err);
        ARRAY_FOREACH (const struct source, source, request->sources[side])
            ARRAY_FOREACH (const struct cell, cell, source->results->cells)
                cells_intern(&comparison->cells, cell);
    }
    /* Under the default settings each cell counts, whatever its share of a profile. */
    ARRAY_FOREACH (struct cell, cell, comparison->cells)
        cell->weight = 0;
    if (!rc)
        contenders_match(sides, names[SIDE_OLD].count > 1 || names[SIDE_NEW].count > 1, comparison);
    comparison->gate = comparison->unmatched.count ? GATE_CANNOT_TELL : GATE_NO_REGRESSION;
    ARRAY_FOREACH (struct matchup, matchup, comparison->matchups) {
        rc = rc ? rc : matchup_judge(matchup, comparison, err);
        comparison->gate = matchup->gate > comparison->gate ? matchup->gate : comparison->gate;
    }
    for (int side = 0; side < SIDE_COUNT; side++) {
        ARRAY_FOREACH (struct contender, contender, sides[side])
            free(contender->items);
        free(sides[side].items);
        strlist_clear(&names[side]);
    }
    return rc;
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
        strlist_clear(&matchup->stack);
        free(matchup->advice.settings);
    }
    free(comparison->matchups.items);
    strlist_clear(&comparison->unmatched);
    cells_clear(&comparison->cells);
}
