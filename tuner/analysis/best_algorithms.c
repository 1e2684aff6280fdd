#include "tuner/analysis/best_algorithms.h"

#include "tuner/judge/rules.h"

#include <math.h>
#include <stdlib.h>

/* The algorithms that are fit to use for one collective. */
struct choices {
    const struct timed_algorithm **items;
    size_t count;
};

static void timed_gather(const struct results *results, const struct target *target,
                         struct algorithm_findings *findings)
{
    bool *is_timed = xcalloc(results->algorithms.count, sizeof *is_timed);
    size_t candidate = DEFAULT_CANDIDATE;

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if (launch->stage == STAGE_ALGORITHMS && status_is_usable(launch->status)) {
            candidate = launch->candidate;
            ARRAY_FOREACH (const struct timing, timing, launch->timings)
                is_timed[timing->algorithm] = true;
        }
    for (uint32_t algorithm = DEFAULT_ALGORITHM + 1; algorithm < results->algorithms.count; algorithm++)
        if (is_timed[algorithm]) {
            const struct pairs pairs = pairs_within(results, target, candidate, algorithm);

            *ARRAY_APPEND(findings->timed) = (struct timed_algorithm){ results->algorithms.items[algorithm],
                                                                       pairs, cell_gains_of_pairs(&pairs) };
        }
    free(is_timed);
}

/* NAN unless it ran in all of the cells. */
static double mean_gain(const struct timed_algorithm *algorithm, struct band band)
{
    double sum = 0;

    for (size_t i = 0; i < band.count; i++) {
        const struct estimate *estimate = &algorithm->gains[band.cells[i]].estimate;

        sum += estimate->rounds ? estimate->gain.median : NAN;
    }
    return sum / (double)band.count;
}

/* Whether any algorithm ran in this cell. `held` won the size before, and stays while it ties. */
static bool winner_find(struct choices choices, uint32_t cell, const char *held, struct best_algorithm *best)
{
    double lead = 0;
    bool ran = false;

    for (size_t i = 0; i < choices.count; i++) {
        const struct estimate *estimate = &choices.items[i]->gains[cell].estimate;
        const double merit = estimate->gain.median + (same_text(choices.items[i]->name, held) ? TIE_GAIN : 0);

        ran |= estimate->rounds > 0;
        if (!best->rule && merit >= BAND_CHANGE && estimate->worst_round > 0 && merit > lead) {
            best->name = choices.items[i]->name;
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

static void best_measure(struct choices choices, struct band band, struct best_algorithm *best)
{
    double own = 0;

    best->gain = (struct interval){ NAN, NAN, NAN };
    for (size_t i = 0; i < choices.count; i++)
        if (same_text(choices.items[i]->name, best->name)) {
            best->gain = estimate_bounds(judge_band(&choices.items[i]->pairs, band));
            own = mean_gain(choices.items[i], band);
        }
    for (size_t i = 0; i < choices.count; i++)
        if (!same_text(choices.items[i]->name, best->name) &&
            fabs(mean_gain(choices.items[i], band) - own) < TIE_GAIN)
            strlist_add(&best->ties, choices.items[i]->name);
    strlist_sort(&best->ties);
}

static void collective_add(const struct results *results, const struct advice *advice,
                           const struct series *series, struct algorithm_findings *findings)
{
    uint32_t *members = xcalloc(series->cells.count, sizeof *members); /* the cells of `open` */
    struct best_algorithm *open = NULL;
    struct choices choices = { 0 };
    size_t count = 0;

    ARRAY_FOREACH (const struct timed_algorithm, algorithm, findings->timed)
        if (!algorithm_fault(results, advice->target, series->first->benchmark, algorithm->name))
            *ARRAY_APPEND(choices) = algorithm;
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
    free((void *)choices.items);
    free(members);
}

struct algorithm_findings algorithm_findings_make(const struct results *results,
                                                  const struct series_list *list, const struct advice *advice)
{
    struct algorithm_findings findings = { 0 };

    timed_gather(results, advice->target, &findings);
    ARRAY_FOREACH (const struct series, series, *list)
        if (!*series->first->parameters)
            collective_add(results, advice, series, &findings);
    return findings;
}

void algorithm_findings_clear(struct algorithm_findings *findings)
{
    ARRAY_FOREACH (struct timed_algorithm, algorithm, findings->timed) {
        pairs_clear(&algorithm->pairs);
        free(algorithm->gains);
    }
    ARRAY_FOREACH (struct best_algorithm, best, findings->best)
        strlist_clear(&best->ties);
    free(findings->timed.items);
    free(findings->best.items);
}
