#include "tuner/analysis/best_algorithms.h"

#include "tuner/judge/rules.h"

#include <math.h>
#include <stdlib.h>

/* Against the library's own choice. */
struct algorithm {
    const char *name;
    struct pairs pairs;
};

struct algorithms {
    struct algorithm *items;
    size_t count;
};

static struct algorithms algorithms_timed(const struct results *results, const struct target *target)
{
    struct algorithms timed = { 0 };
    const struct launch *latest = NULL;

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if (launch->stage == STAGE_ALGORITHMS && status_is_usable(launch->status))
            latest = launch;
    for (uint32_t i = DEFAULT_ALGORITHM + 1; latest && i < results->algorithms.count; i++)
        *ARRAY_APPEND(timed) = (struct algorithm){ results->algorithms.items[i],
                                                   pairs_within(results, target, latest->candidate, i) };
    return timed;
}

/* NAN unless it ran in all of the cells. */
static double mean_gain(const struct algorithm *algorithm, struct band band)
{
    double sum = 0;

    for (size_t i = 0; i < band.count; i++)
        sum += judge_cell(&algorithm->pairs, band.cells[i]).gain.median;
    return sum / (double)band.count;
}

/* Whether any algorithm ran in this cell. `held` won the size before, and stays while it ties. */
static bool winner_find(struct algorithms choices, uint32_t cell, const char *held,
                        struct best_algorithm *best)
{
    double lead = 0;
    bool ran = false;

    ARRAY_FOREACH (const struct algorithm, algorithm, choices) {
        const struct estimate estimate = judge_cell(&algorithm->pairs, cell);
        const double merit = estimate.gain.median + (same_text(algorithm->name, held) ? TIE_GAIN : 0);

        ran |= estimate.rounds > 0;
        if (!best->rule && merit >= BAND_CHANGE && estimate.worst_round > 0 && merit > lead) {
            best->name = algorithm->name;
            lead = merit;
        }
    }
    return ran;
}

/* What holds for a cell unless an algorithm wins it: the advised rule, or the library's own choice. */
static struct best_algorithm advised_for(const struct advice *advice, const struct cell *cell)
{
    ARRAY_FOREACH (const struct advised_setting, rule, advice->verdict->settings)
        if (rule->setting->knob == KNOB_ALGORITHM && same_text(rule->setting->name, cell->benchmark) &&
            size_range_holds(rule->sizes, cell->bytes))
            return (struct best_algorithm){ cell->benchmark, rule->setting->value, rule->sizes,
                                            .rule = rule };
    return (struct best_algorithm){ cell->benchmark, .sizes = { cell->bytes, cell->bytes } };
}

static void best_measure(struct algorithms choices, struct band band, struct best_algorithm *best)
{
    double own = best->name ? NAN : 0;

    best->gain = (struct interval){ NAN, NAN, NAN };
    ARRAY_FOREACH (const struct algorithm, algorithm, choices)
        if (same_text(algorithm->name, best->name)) {
            best->gain = estimate_bounds(judge_band(&algorithm->pairs, band));
            own = mean_gain(algorithm, band);
        }
    ARRAY_FOREACH (const struct algorithm, algorithm, choices)
        if (!same_text(algorithm->name, best->name) && fabs(mean_gain(algorithm, band) - own) < TIE_GAIN)
            strlist_add(&best->ties, algorithm->name);
    strlist_sort(&best->ties);
}

/* `choices` are fit to use for the series' collective. */
static void best_add(const struct results *results, const struct advice *advice, const struct series *series,
                     struct algorithms choices, struct algorithm_findings *findings)
{
    uint32_t *members = xcalloc(series->cells.count, sizeof *members); /* the cells of `open` */
    struct best_algorithm *open = NULL;
    size_t count = 0;

    ARRAY_FOREACH (const uint32_t, index, series->cells) {
        const struct cell *cell = &results->cells.items[*index];
        struct best_algorithm next = advised_for(advice, cell);

        if (!winner_find(choices, *index, open ? open->name : NULL, &next))
            continue;
        if (!open || !same_text(open->name, next.name) || open->rule != next.rule) {
            if (open)
                best_measure(choices, (struct band){ members, count }, open);
            open = ARRAY_APPEND(findings->best);
            *open = next;
            count = 0;
        }
        open->sizes.max_bytes = next.sizes.max_bytes;
        members[count++] = *index;
    }
    if (open)
        best_measure(choices, (struct band){ members, count }, open);
    free(members);
}

struct algorithm_findings algorithm_findings_make(const struct results *results,
                                                  const struct series_list *list, const struct advice *advice)
{
    struct algorithm_findings findings = { 0 };
    const struct algorithms timed = algorithms_timed(results, advice->target);

    ARRAY_FOREACH (const struct series, series, *list) {
        struct algorithms choices = { 0 };

        ARRAY_FOREACH (const struct algorithm, algorithm, timed) {
            const size_t before = findings.gains.count;

            gain_rows_add_pairs(&findings.gains, series, algorithm->name, &algorithm->pairs);
            if (findings.gains.count > before &&
                !algorithm_fault(results, advice->target, series->first->benchmark, algorithm->name))
                *ARRAY_APPEND(choices) = *algorithm;
        }
        if (!*series->first->parameters)
            best_add(results, advice, series, choices, &findings);
        free(choices.items);
    }
    ARRAY_FOREACH (struct algorithm, algorithm, timed)
        pairs_clear(&algorithm->pairs);
    free(timed.items);
    return findings;
}

void algorithm_findings_clear(struct algorithm_findings *findings)
{
    ARRAY_FOREACH (struct best_algorithm, best, findings->best)
        strlist_clear(&best->ties);
    gain_rows_clear(&findings->gains);
    free(findings->best.items);
}
