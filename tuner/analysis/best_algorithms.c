#include "tuner/analysis/best_algorithms.h"

#include "tuner/judge/judge.h"
#include "tuner/judge/rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One algorithm's gain over the library's own choice, by cell. NAN where it did not run. */
struct record {
    uint32_t algorithm;
    double *typical;
    double *worst;
};

struct field {
    const struct results *results;
    const struct advice *advice;
    size_t candidate; /* under which the algorithms were last timed */
    ARRAY_OF(struct record) records;
};

static struct pairs field_pairs(const struct field *field, uint32_t algorithm)
{
    return pairs_within(field->results, field->advice->target, field->candidate, algorithm);
}

static void record_add(struct field *field, uint32_t algorithm)
{
    struct pairs pairs = field_pairs(field, algorithm);
    const struct record record = { algorithm, xcalloc(pairs.cell_count, sizeof(double)),
                                   xcalloc(pairs.cell_count, sizeof(double)) };
    const char *collective = NULL;
    bool is_faulty = false;

    for (uint32_t cell = 0; cell < pairs.cell_count; cell++) {
        const char *benchmark = pairs.cells->items[cell].benchmark;
        const struct estimate estimate = judge_cell(&pairs, cell);

        if (estimate.rounds && !same_text(collective, benchmark)) {
            collective = benchmark;
            is_faulty = algorithm_fault(field->results, field->advice->target, collective,
                                        field->results->algorithms.items[algorithm]) != NULL;
        }
        record.typical[cell] = is_faulty ? NAN : estimate.gain.median;
        record.worst[cell] = is_faulty ? NAN : estimate.worst_round;
    }
    *ARRAY_APPEND(field->records) = record;
    pairs_clear(&pairs);
}

static struct field field_make(const struct results *results, const struct advice *advice)
{
    struct field field = { .results = results, .advice = advice };
    bool *timed = xcalloc(results->algorithms.count, sizeof *timed);

    ARRAY_FOREACH (const struct launch, launch, advice->target->launches)
        if (launch->stage == STAGE_ALGORITHMS && status_is_usable(launch->status)) {
            field.candidate = launch->candidate;
            ARRAY_FOREACH (const struct timing, timing, launch->timings)
                timed[timing->algorithm] = true;
        }
    for (uint32_t algorithm = DEFAULT_ALGORITHM + 1; algorithm < results->algorithms.count; algorithm++)
        if (timed[algorithm])
            record_add(&field, algorithm);
    free(timed);
    return field;
}

static const struct advised_setting *rule_for(const struct advice *advice, const struct cell *cell)
{
    ARRAY_FOREACH (const struct advised_setting, advised, advice->verdict->settings)
        if (advised->setting->knob == KNOB_ALGORITHM && same_text(advised->setting->name, cell->benchmark) &&
            size_range_holds(advised->sizes, cell->bytes))
            return advised;
    return NULL;
}

/* Whether any algorithm ran in this cell. `held` won the size before, and stays while it ties. */
static bool winner_find(const struct field *field, uint32_t index, uint32_t held, struct best_algorithm *best)
{
    const struct cell *cell = &field->results->cells.items[index];
    double lead = 0;
    bool ran = false;

    *best = (struct best_algorithm){ .collective = cell->benchmark,
                                     .sizes = { cell->bytes, cell->bytes },
                                     .rule = rule_for(field->advice, cell) };
    ARRAY_FOREACH (const struct record, record, field->records) {
        const double merit = record->typical[index] + (record->algorithm == held ? TIE_GAIN : 0);

        ran |= !isnan(merit);
        if (best->rule
                ? same_text(best->rule->setting->value, field->results->algorithms.items[record->algorithm])
                : merit >= BAND_CHANGE && record->worst[index] > 0 && merit > lead) {
            best->algorithm = record->algorithm;
            lead = merit;
        }
    }
    return ran;
}

/* NAN unless it ran in all of the cells. */
static double mean_gain(const struct record *record, const uint32_t *cells, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += record->typical[cells[i]];
    return sum / (double)count;
}

static void stretch_describe(const struct field *field, const uint32_t *cells, size_t count,
                             struct best_algorithm *best)
{
    double own = 0;

    best->gain = (struct interval){ NAN, NAN, NAN };
    ARRAY_FOREACH (const struct record, record, field->records) {
        if (record->algorithm != best->algorithm)
            continue;
        struct pairs pairs = field_pairs(field, record->algorithm);

        best->gain = estimate_bounds(judge_band(&pairs, (struct band){ cells, count }));
        own = mean_gain(record, cells, count);
        pairs_clear(&pairs);
    }
    ARRAY_FOREACH (const struct record, record, field->records)
        if (record->algorithm != best->algorithm && fabs(mean_gain(record, cells, count) - own) < TIE_GAIN)
            strlist_add(&best->ties, field->results->algorithms.items[record->algorithm]);
    strlist_sort(&best->ties);
}

struct best_algorithms best_algorithms_find(const struct results *results, const struct advice *advice)
{
    struct field field = field_make(results, advice);
    struct best_algorithms found = { 0 };
    struct best_algorithm *open = NULL, next;
    uint32_t *order = cells_sorted(&results->cells);
    size_t members = 0; /* the open stretch's cells, gathered at the front of `order` */

    for (size_t i = 0; i < results->cells.count; i++) {
        const uint32_t index = order[i];
        const struct cell *cell = &results->cells.items[index];
        const bool follows = open && same_text(open->collective, cell->benchmark);

        if (*cell->parameters ||
            !winner_find(&field, index, follows ? open->algorithm : DEFAULT_ALGORITHM, &next))
            continue;
        if (!follows || open->algorithm != next.algorithm || open->rule != next.rule) {
            if (open)
                stretch_describe(&field, order, members, open);
            open = ARRAY_APPEND(found);
            *open = next;
            members = 0;
        }
        open->sizes.max_bytes = cell->bytes;
        order[members++] = index;
    }
    if (open)
        stretch_describe(&field, order, members, open);
    ARRAY_FOREACH (struct record, record, field.records) {
        free(record->typical);
        free(record->worst);
    }
    free(field.records.items);
    free(order);
    return found;
}

void best_algorithms_clear(struct best_algorithms *best)
{
    ARRAY_FOREACH (struct best_algorithm, item, *best)
        strlist_clear(&item->ties);
    free(best->items);
}
