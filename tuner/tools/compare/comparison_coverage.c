/* What one side measured and the other did not. */
#include "tuner/tools/compare/comparison_steps.h"

#include <stdlib.h>

struct coverage {
    bool *timed;                /* by cell */
    const struct gap **gaps;    /* by cell: the worst, or NULL */
    const struct launch *worst; /* NULL if none crashed, hung or was wrong */
    size_t launches, faults;
};

static void coverage_add(struct coverage *coverage, struct cells *cells, const struct cells *own,
                         const struct launch *launch)
{
    coverage->launches++;
    if (status_is_fault(launch->status)) {
        coverage->faults++;
        if (!coverage->worst || launch->status > coverage->worst->status)
            coverage->worst = launch;
    }
    if (!launch_is_baseline(launch))
        return;
    for (size_t i = 0; status_is_usable(launch->status) && i < launch->timings.count; i++)
        coverage->timed[cells_intern(cells, &own->items[launch->timings.items[i].cell])] = true;
    ARRAY_FOREACH (const struct gap, gap, launch->gaps) {
        const struct gap **worst = &coverage->gaps[cells_intern(cells, &own->items[gap->cell])];

        *worst = *worst && (*worst)->status >= gap->status ? *worst : gap;
    }
}

static struct coverage coverage_of(const struct side_targets *targets, struct cells *cells)
{
    struct coverage coverage = { .timed = xcalloc(cells->count, sizeof(bool)),
                                 .gaps = xcalloc(cells->count, sizeof(const struct gap *)) };

    ARRAY_FOREACH (const struct side_target, part, *targets)
        ARRAY_FOREACH (const struct launch, launch, part->target->launches)
            if (launch->candidate == DEFAULT_CANDIDATE && launch->stage != STAGE_ALGORITHMS)
                coverage_add(&coverage, cells, &part->results->cells, launch);
    return coverage;
}

/* A crash among launches that worked may be a node's fault, but a wrong result is never let off. */
static void faults_report(struct matchup *matchup, const struct coverage *old, const struct coverage *new)
{
    if (!new->worst)
        return;
    const bool is_certain =
        !old->faults && old->launches && (new->faults == new->launches || new->worst->status == STATUS_WRONG);

    strlist_addf(is_certain ? &matchup->failures : &matchup->doubts,
                 "%zu of %zu new launches went wrong, and %zu of %zu old ones: %s: %s", new->faults,
                 new->launches, old->faults, old->launches, status_names[new->worst->status],
                 new->worst->detail ? new->worst->detail : "no reason is known");
}

enum lack { LACK_NONE, LACK_IN_OLD, LACK_IN_NEW, LACK_AT_TIMES, LACK_FAILS };

static enum lack lack_of(const struct coverage *old, const struct coverage *new, uint32_t cell)
{
    const struct gap *gap = new->gaps[cell];
    const bool fails = gap && status_is_fault(gap->status);

    if (old->timed[cell] && new->timed[cell] && fails)
        return gap->status == STATUS_WRONG && !old->gaps[cell] ? LACK_FAILS : LACK_AT_TIMES;
    if (old->timed[cell] == new->timed[cell])
        return LACK_NONE;
    if (new->timed[cell])
        return LACK_IN_OLD;
    return fails ? LACK_FAILS : LACK_IN_NEW;
}

static void lack_report(struct matchup *matchup, enum lack lack, const struct cell *first, size_t count,
                        const struct gap *gap)
{
    static const char *const phrases[] = { [LACK_IN_OLD] = "timed on the new side only",
                                           [LACK_IN_NEW] = "timed on the old side only",
                                           [LACK_AT_TIMES] = "failing at times on the new side",
                                           [LACK_FAILS] = "failing on the new side" };
    struct text text;

    fprintf(text_open(&text), "%s has %zu case%s, from %s, %s", first->benchmark, count, plural(count),
            bytes_format(first->bytes).text, phrases[lack]);
    if (gap)
        fprintf(text.out, ": %s: %s", status_names[gap->status],
                gap->detail ? gap->detail : "no reason given");
    strlist_take(lack == LACK_FAILS ? &matchup->failures : &matchup->doubts, text_close(&text));
}

void coverage_check(struct workings *workings)
{
    struct matchup *matchup = workings->matchup;
    struct cells *cells = &workings->comparison->cells;
    const struct coverage old = coverage_of(&matchup->sides[SIDE_OLD], cells),
                          new = coverage_of(&matchup->sides[SIDE_NEW], cells);
    uint32_t *order = workings->shared = cells_sorted(cells);
    struct band *last = NULL;

    faults_report(matchup, &old, &new);
    for (enum lack lack = LACK_IN_OLD; lack <= LACK_FAILS; lack++)
        for (size_t i = 0; i < cells->count;) {
            const uint32_t first = order[i++];
            size_t count = 1;

            if (lack_of(&old, &new, first) != lack)
                continue;
            while (i < cells->count &&
                   same_text(cells->items[order[i]].benchmark, cells->items[first].benchmark))
                count += lack_of(&old, &new, order[i++]) == lack;
            lack_report(matchup, lack, &cells->items[first], count,
                        (lack == LACK_IN_OLD ? &old : &new)->gaps[first]);
        }
    for (size_t i = 0; i < cells->count; i++) {
        if (!old.timed[order[i]] || !new.timed[order[i]])
            continue;
        if (!last || !same_text(cells->items[*last->cells].benchmark, cells->items[order[i]].benchmark)) {
            last = ARRAY_APPEND(workings->benchmarks);
            last->cells = &order[matchup->cell_count];
        }
        last->count++;
        order[matchup->cell_count++] = order[i];
    }
    free(old.timed);
    free(old.gaps);
    free(new.timed);
    free(new.gaps);
}
