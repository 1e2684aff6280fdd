/* Tests each benchmark, each run of three sizes and each cell for a change. A loss is a log slowdown. */
#include "tuner/tools/compare/comparison_steps.h"

#include <math.h>
#include <stdlib.h>

/* The chances of a false regression. They leave a part of 5% for noise that is not normal. */
#define BENCHMARKS_ERROR_RATE 0.015
#define SIZES_ERROR_RATE 0.01
#define OFFSET_ERROR_RATE 0.02 /* two-sided */
#define BOUND_ERROR_RATE 0.05
/* Two launches were equally lucky if their other benchmarks agree this well. */
#define LUCK_TOLERANCE 0.15
/* Samples can agree exactly, through a coarse timer or a log with two decimals. */
#define LEAST_DEVIATION 0.01

enum { LEAST_MATCHED_ROUNDS = 5, SIZES_PER_RUN = 3 };

struct span {
    const uint32_t *cells;
    size_t count;
};

struct loss {
    double mean, error;
    int degrees; /* 0 if there are too few samples */
};

static double row_mean(const double *row, struct span span)
{
    double sum = 0, count = 0;

    for (size_t i = 0; i < span.count; i++)
        if (!isnan(row[span.cells[i]])) {
            sum += row[span.cells[i]];
            count++;
        }
    return count > 0 ? sum / count : NAN;
}

/* NAN if no other benchmark was timed. */
static double luck_of(const double *row, struct span all, struct span benchmark)
{
    const struct span before = { all.cells, (size_t)(benchmark.cells - all.cells) },
                      after = { benchmark.cells + benchmark.count,
                                all.count - before.count - benchmark.count };

    return ((before.count ? row_mean(row, before) * (double)before.count : 0) +
            (after.count ? row_mean(row, after) * (double)after.count : 0)) /
           (double)(before.count + after.count);
}

/* The rounds whose two launches were equally lucky, or all if those cannot be told. The other benchmarks
 * decide, so that the choice is blind to the one that is judged. They may differ for a real reason, but such
 * an offset is believed only if it is proven. The rows are borrowed. */
static struct samples rounds_match(const struct samples *rounds, struct span all, struct span benchmark)
{
    double *lucks = xcalloc(rounds->count, sizeof *lucks);
    struct samples matched = { xcalloc(rounds->count, sizeof(double *)), 0 };
    size_t known = 0;

    for (size_t i = 0; i < rounds->count; i++)
        if (!isnan(lucks[known] = luck_of(rounds->items[i], all, benchmark)))
            known++;
    const struct interval offset = median_interval(lucks, known, OFFSET_ERROR_RATE);
    const double usual = offset.low > 0 || offset.high < 0 ? offset.median : 0;

    for (size_t i = 0; i < rounds->count && fabs(offset.median - usual) < LUCK_TOLERANCE; i++)
        if (fabs(luck_of(rounds->items[i], all, benchmark) - usual) < LUCK_TOLERANCE)
            matched.items[matched.count++] = rounds->items[i];
    if (matched.count < LEAST_MATCHED_ROUNDS || 3 * matched.count < rounds->count)
        for (matched.count = 0; matched.count < rounds->count; matched.count++)
            matched.items[matched.count] = rounds->items[matched.count];
    free(lucks);
    return matched;
}

/* Yuen and Dixon's (1973) t statistic on 20% trimmed means: new less old, or new alone if old is empty. */
static struct loss loss_of(const struct samples samples[SIDE_COUNT], struct span span)
{
    struct loss loss = { 0 };
    double squares = 0, weight = 0;

    for (int side = samples[SIDE_OLD].count ? SIDE_OLD : SIDE_NEW; side < SIDE_COUNT; side++) {
        double *values = xcalloc(samples[side].count, sizeof *values);
        size_t count = 0;

        for (size_t i = 0; i < samples[side].count; i++)
            if (!isnan(values[count] = row_mean(samples[side].items[i], span)))
                count++;
        const struct trimmed trimmed = trimmed_of(values, count);
        free(values);
        if (count < LEAST_TESTED_VALUES)
            return (struct loss){ NAN, NAN, 0 };
        loss.mean += side == SIDE_NEW ? trimmed.mean : -trimmed.mean;
        loss.degrees += (int)trimmed.kept - 1;
        squares += trimmed.squares;
        weight += 1 / (double)trimmed.kept;
    }
    loss.error = sqrt(fmax(squares / loss.degrees, LEAST_DEVIATION * LEAST_DEVIATION) * weight);
    return loss;
}

static double loss_margin(struct loss loss, double error_rate)
{
    double low = 0, high = 100;

    while (loss.degrees && high - low > 1e-3)
        *(student_tail((low + high) / 2, loss.degrees) > error_rate ? &low : &high) = (low + high) / 2;
    return loss.degrees ? high * loss.error : INFINITY;
}

/* One benchmark on trial. */
struct trial {
    const struct cell *cells;
    struct span span;
    struct samples samples[SIDE_COUNT];
    double threshold;
    size_t matchups;    /* that share the error rates */
    signed char *marks; /* along the span: 1 for slower, -1 for faster */
};

/* Within a part that has clearly changed, marks the cells that take part in the change. */
static struct loss part_test(struct trial *trial, size_t start, size_t count, double error_rate)
{
    const struct loss loss = loss_of(trial->samples, (struct span){ trial->span.cells + start, count });
    const signed char sign = loss.mean > 0 ? 1 : -1;

    if (fabs(loss.mean) >= trial->threshold &&
        student_tail(fabs(loss.mean) / loss.error, loss.degrees) < error_rate)
        for (size_t i = start; i < start + count; i++)
            if (sign * loss_of(trial->samples, (struct span){ trial->span.cells + i, 1 }).mean >=
                trial->threshold / 2)
                trial->marks[i] = sign;
    return loss;
}

static const struct cell *cell_at(const struct trial *trial, size_t position)
{
    return &trial->cells[trial->span.cells[position]];
}

static void changes_list(const struct trial *trial, struct matchup *matchup)
{
    for (size_t start = 0, end = 0; start < trial->span.count; start = end) {
        while (end < trial->span.count && trial->marks[end] == trial->marks[start] &&
               cell_same_series(cell_at(trial, start), cell_at(trial, end)))
            end++;
        const struct loss loss =
            loss_of(trial->samples, (struct span){ trial->span.cells + start, end - start });

        if (!(trial->marks[start] * loss.mean >= trial->threshold))
            continue;
        const double margin = loss_margin(loss, BOUND_ERROR_RATE / 2);
        const struct change change = { cell_at(trial, start),
                                       cell_at(trial, end - 1)->bytes,
                                       { exp(loss.mean - margin), exp(loss.mean), exp(loss.mean + margin) } };
        if (loss.mean > 0)
            *ARRAY_APPEND(matchup->slower) = change;
        else
            *ARRAY_APPEND(matchup->faster) = change;
    }
}

/* It passes if it seems within the threshold, is surely within twice that, and has no size that is likely
 * to be beyond. */
static void benchmark_judge(struct trial *trial, size_t benchmarks, struct matchup *matchup)
{
    const size_t slower = matchup->slower.count;
    const struct loss whole = part_test(trial, 0, trial->span.count,
                                        BENCHMARKS_ERROR_RATE / (double)(benchmarks * trial->matchups));
    const double bound = whole.degrees ? whole.mean + loss_margin(whole, BOUND_ERROR_RATE) : INFINITY;
    const struct cell *suspect = NULL;

    for (size_t i = 0; i < trial->span.count; i++) {
        const double error_rate = SIZES_ERROR_RATE / (double)(2 * matchup->cell_count * trial->matchups);
        const struct loss loss = part_test(trial, i, 1, error_rate);

        if (!loss.degrees ||
            student_tail((loss.mean - 2 * trial->threshold) / loss.error, loss.degrees) < BOUND_ERROR_RATE)
            suspect = cell_at(trial, i);
        if (i + SIZES_PER_RUN <= trial->span.count &&
            cell_same_series(cell_at(trial, i), cell_at(trial, i + SIZES_PER_RUN - 1)))
            part_test(trial, i, SIZES_PER_RUN, error_rate);
    }
    changes_list(trial, matchup);
    matchup->ruled_out = fmax(matchup->ruled_out, exp(bound));
    const bool is_bounded = whole.mean < trial->threshold && bound < 2 * trial->threshold;
    if (matchup->slower.count > slower || (is_bounded && !suspect))
        return;
    matchup->needs_more_data = true;
    if (!whole.degrees)
        strlist_addf(&matchup->doubts, "%s was timed too seldom", cell_at(trial, 0)->benchmark);
    else if (is_bounded)
        strlist_addf(&matchup->doubts, "%s at %s may be slower, but there is too little data to be sure",
                     suspect->benchmark, bytes_format(suspect->bytes).text);
    else
        strlist_addf(&matchup->doubts, "%s seems to take %.2fx as long, but the noise allows up to %.2fx",
                     cell_at(trial, 0)->benchmark, exp(whole.mean), exp(bound));
}

void matchup_find_changes(struct matchup *matchup, const struct comparison *comparison,
                          const uint32_t *shared, const struct samples samples[SIDE_COUNT])
{
    const struct cell *cells = comparison->cells.items;
    const struct span all = { shared, matchup->cell_count };
    const bool has_rounds = matchup->basis != BASIS_ALLOCATIONS;
    ARRAY_OF(struct span) benchmarks = { 0 };

    for (size_t i = 0; i < all.count; i++) {
        if (!i || !same_text(cells[shared[i]].benchmark, cells[shared[i - 1]].benchmark))
            ARRAY_APPEND(benchmarks)->cells = shared + i;
        benchmarks.items[benchmarks.count - 1].count++;
    }
    matchup->ruled_out = 1;
    ARRAY_FOREACH (const struct span, benchmark, benchmarks) {
        struct trial trial = { .cells = cells,
                               .span = *benchmark,
                               .matchups = comparison->matchups.count,
                               .threshold = log(comparison->threshold),
                               .marks = xcalloc(benchmark->count, sizeof *trial.marks) };

        for (int side = 0; side < SIDE_COUNT; side++)
            trial.samples[side] = has_rounds ? rounds_match(&samples[side], all, *benchmark) : samples[side];
        benchmark_judge(&trial, benchmarks.count, matchup);
        for (int side = 0; has_rounds && side < SIDE_COUNT; side++)
            free(trial.samples[side].items);
        free(trial.marks);
    }
    free(benchmarks.items);
}
