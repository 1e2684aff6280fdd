/* Which cells have changed between two sides, and which benchmarks are known not to have. */
#include "tuner/judge/changes.h"
#include "tuner/tools/compare/comparison_steps.h"

#include <math.h>
#include <stdlib.h>

static struct interval slowdown_of(struct t_test test)
{
    const double reach = t_test_reach(test, ERROR_RATE / 2);

    return (struct interval){ exp(-test.mean - reach), exp(-test.mean), exp(-test.mean + reach) };
}

/* One for each run of marked sizes. Returns whether there was any. */
static bool changes_list(const struct pairs *pairs, struct band benchmark, const bool *marks,
                         double threshold, struct matchup *matchup)
{
    const struct cell *cells = pairs->cells->items;
    bool any = false;

    for (size_t start = 0, end = 0; start < benchmark.count; start = end) {
        const uint32_t first = benchmark.cells[start];

        while (end < benchmark.count && marks[benchmark.cells[end]] == marks[first] &&
               cell_same_series(&cells[first], &cells[benchmark.cells[end]]))
            end++;
        const struct t_test test =
            judge_band(pairs, (struct band){ benchmark.cells + start, end - start }).test;

        if (!marks[first] || !(fabs(test.mean) >= threshold))
            continue;
        struct changes *changes = test.mean < 0 ? &matchup->slower : &matchup->faster;

        *ARRAY_APPEND(*changes) =
            (struct change){ &cells[first], cells[benchmark.cells[end - 1]].bytes, slowdown_of(test) };
        any = true;
    }
    return any;
}

/* It passes if it seems within the threshold, is surely within twice that, and has no size that is likely to
 * be beyond. */
static void benchmark_bound(const struct pairs *pairs, struct band benchmark, const bool *likely_beyond,
                            double threshold, bool is_slower, struct matchup *matchup)
{
    const struct cell *first = &pairs->cells->items[benchmark.cells[0]], *suspect = NULL;
    const struct estimate estimate = judge_band(pairs, benchmark);
    const struct t_test whole = estimate.test;
    const double bound = whole.degrees ? t_test_reach(whole, ERROR_RATE) - whole.mean : INFINITY;
    const bool is_bounded = -whole.mean < threshold && bound < 2 * threshold;

    for (size_t i = 0; i < benchmark.count; i++)
        if (likely_beyond[benchmark.cells[i]] || !judge_cell(pairs, benchmark.cells[i]).test.degrees)
            suspect = &pairs->cells->items[benchmark.cells[i]];
    matchup->ruled_out = fmax(matchup->ruled_out, exp(bound));
    if (estimate.rounds < matchup->fewest_rounds)
        matchup->fewest_rounds = estimate.rounds;
    if (!cell_is_application(first) && (is_slower || !is_bounded || suspect))
        strlist_add(&matchup->open, first->benchmark);
    if (is_slower || (is_bounded && !suspect))
        return;
    matchup->needs_more_data = true;
    if (!whole.degrees)
        strlist_addf(&matchup->doubts, "%s was timed too seldom", first->benchmark);
    else if (is_bounded)
        strlist_addf(&matchup->doubts, "%s at %s may be slower, but there is too little data to be sure",
                     suspect->benchmark, bytes_format(suspect->bytes).text);
    else
        strlist_addf(&matchup->doubts, "%s seems to take %.2fx as long, but the noise allows up to %.2fx",
                     first->benchmark, exp(-whole.mean), exp(bound));
}

static struct pairs difference_of(const struct pairs samples[SIDE_COUNT])
{
    struct pairs pairs = samples[SIDE_NEW];

    pairs.baseline = samples[SIDE_OLD].rounds ? &samples[SIDE_OLD] : NULL;
    return pairs;
}

void changes_find(const struct workings *workings)
{
    struct matchup *matchup = workings->matchup;
    const struct comparison *comparison = workings->comparison;
    const struct pairs pairs = difference_of(workings->samples);
    const double threshold = log(comparison->threshold);
    const struct bar bar = { threshold, 0, .error_rate = ERROR_RATE / (double)comparison->matchups.count };
    bool *slower = judge_changes(&pairs, SLOWER, bar), *faster = judge_changes(&pairs, FASTER, bar),
         *likely_beyond =
             judge_changes(&pairs, SLOWER, (struct bar){ 2 * threshold, .margin = 2 * threshold });

    matchup->ruled_out = 1;
    ARRAY_FOREACH (const struct band, benchmark, workings->benchmarks) {
        changes_list(&pairs, *benchmark, faster, threshold, matchup);
        benchmark_bound(&pairs, *benchmark, likely_beyond, threshold,
                        changes_list(&pairs, *benchmark, slower, threshold, matchup), matchup);
    }
    free(slower);
    free(faster);
    free(likely_beyond);
}

void changes_doubt_logs(const struct workings *workings)
{
    const struct pairs pairs = difference_of(workings->samples);

    ARRAY_FOREACH (const struct band, benchmark, workings->benchmarks) {
        double loss = 0;

        for (size_t i = 0; i < benchmark->count; i++)
            loss -= judge_cell(&pairs, benchmark->cells[i]).test.mean / (double)benchmark->count;
        strlist_addf(&workings->matchup->doubts,
                     "%s took %.2fx as long, but under %d logs a side are too little to be sure",
                     pairs.cells->items[*benchmark->cells].benchmark, exp(loss), LEAST_ALLOCATIONS);
    }
}

/* Of the launches that the basis rests on. */
static double application_median(const struct side_targets *side, enum basis basis)
{
    ARRAY_OF(double) values = { 0 };

    ARRAY_FOREACH (const struct side_target, part, *side)
        ARRAY_FOREACH (const struct launch, launch, part->target->launches)
            ARRAY_FOREACH (const struct timing, timing, launch->timings)
                if (launch_is_baseline(launch) && status_is_usable(launch->status) &&
                    (basis != BASIS_INTERLEAVED || launch->stage == STAGE_LIBRARIES) &&
                    cell_is_application(&part->results->cells.items[timing->cell]))
                    *ARRAY_APPEND(values) = timing->value;
    const double median = median_of(values.items, values.count);

    free(values.items);
    return median;
}

void application_measure(const struct workings *workings)
{
    struct matchup *matchup = workings->matchup;
    const struct pairs pairs = difference_of(workings->samples);

    for (size_t i = 0; i < matchup->cell_count; i++) {
        const struct cell *cell = &pairs.cells->items[workings->shared[i]];

        if (!cell_is_application(cell))
            continue;
        matchup->application =
            (struct application_figures){ cell,
                                          { application_median(&matchup->sides[SIDE_OLD], matchup->basis),
                                            application_median(&matchup->sides[SIDE_NEW], matchup->basis) },
                                          slowdown_of(judge_cell(&pairs, workings->shared[i]).test) };
    }
}
