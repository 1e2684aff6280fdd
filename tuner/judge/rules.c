#include "tuner/judge/rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Nobody tunes messages smaller than one double, yet programs send them. */
#define SMALLEST_TUNED_BYTES 8

/* The gain of each algorithm of one collective at each size. */
struct gain_table {
    struct sizes sizes;
    ARRAY_OF(const struct algorithm_choice *) choices;
    double *gains; /* choices x sizes; NAN where it did not run */
    double worth;  /* that a rule must gain on average */
    bool allows_no_gaps;
};

const struct gap *algorithm_fault(const struct results *results, const struct target *target,
                                  const char *collective, const char *name)
{
    const struct gap *worst = NULL;

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        ARRAY_FOREACH (const struct gap, gap, launch->gaps)
            if (status_is_fault(gap->status) && (!worst || gap->status > worst->status) &&
                !strcmp(results->algorithms.items[gap->algorithm], name) &&
                !strcmp(results->cells.items[gap->cell].benchmark, collective))
                worst = gap;
    return worst;
}

double rule_worth(const struct target *target)
{
    return target_survey(target)->origin == ORIGIN_SIMULATED ? TIE_GAIN : BAND_CHANGE;
}

/* The best of many algorithms is flattered by its median, and a rule must hold with reused and with rewritten
 * buffers. So it is the least over the ways of measuring a size, each halfway to its worst round. */
static double cautious_gain(const struct pairs *pairs, const char *collective, size_t bytes)
{
    double least = NAN;

    for (uint32_t cell = 0; cell < pairs->cell_count; cell++)
        if (pairs->cells->items[cell].bytes == bytes &&
            same_text(pairs->cells->items[cell].benchmark, collective)) {
            const struct estimate estimate = judge_cell(pairs, cell);

            least = fmin(least, (estimate.gain.median + estimate.worst_round) / 2);
        }
    return least;
}

static void table_fill(const struct results *results, const struct target *target, size_t candidate,
                       const char *collective, struct gain_table *table)
{
    ARRAY_FOREACH (const struct launch, launch, target->launches)
        ARRAY_FOREACH (const struct timing, timing, launch->timings)
            if (launch->stage == STAGE_ALGORITHMS && timing->algorithm == DEFAULT_ALGORITHM &&
                !strcmp(results->cells.items[timing->cell].benchmark, collective))
                sizes_add(&table->sizes, results->cells.items[timing->cell].bytes);
    table->gains = xcalloc(table->choices.count * table->sizes.count, sizeof *table->gains);
    for (size_t row = 0; row < table->choices.count; row++) {
        uint32_t algorithm = 0;

        while (algorithm < results->algorithms.count &&
               strcmp(results->algorithms.items[algorithm], table->choices.items[row]->name) != 0)
            algorithm++;
        struct pairs pairs = pairs_within(results, target, candidate, algorithm);
        for (size_t at = 0; at < table->sizes.count; at++)
            table->gains[row * table->sizes.count + at] =
                table->sizes.items[at] < table->choices.items[row]->least_bytes
                    ? NAN
                    : cautious_gain(&pairs, collective, table->sizes.items[at]);
        pairs_clear(&pairs);
    }
}

/* The best way to treat the sizes before some position: its worth, and its last stretch. */
struct ending_step {
    double worth;
    size_t start;
    const struct algorithm_choice *choice; /* NULL leaves the stretch to the default */
};

static struct ending_step best_step(const struct gain_table *table, const struct ending_step *steps,
                                    size_t end)
{
    const size_t sizes = table->sizes.count;
    struct ending_step best = { table->allows_no_gaps ? -INFINITY : steps[end - 1].worth, end - 1, NULL };

    for (size_t row = 0; row < table->choices.count; row++) {
        const struct algorithm_choice *choice = table->choices.items[row];
        const double least = choice->by_size && !table->allows_no_gaps ? -TIE_GAIN / 2 : -BAND_CHANGE;
        double worth = sizes > 2 && table->worth > TIE_GAIN ? -RULE_COST : 0, sum = 0;

        /* The rule must end at an earlier size: left open, it would reach beyond what was measured. */
        if (choice->by_size && table->sizes.items[end - 1] > choice->largest_bound_bytes)
            continue;
        for (size_t start = end; start-- && table->gains[row * sizes + start] >= least;) {
            worth += table->gains[row * sizes + start] - TIE_GAIN;
            sum += table->gains[row * sizes + start];
            if ((choice->by_size || (!start && end == sizes)) &&
                (table->allows_no_gaps || sum >= table->worth * (double)(end - start)) &&
                steps[start].worth + worth > best.worth)
                best = (struct ending_step){ steps[start].worth + worth, start, choice };
        }
    }
    return best;
}

/* Splits the sizes into stretches by dynamic programming. A rule covers only what was measured, except that
 * it starts where the rule before it ends. */
static void table_split(const struct gain_table *table, struct candidate *rules)
{
    const size_t *sizes = table->sizes.items;
    struct ending_step *steps = xcalloc(table->sizes.count + 1, sizeof *steps);

    for (size_t end = 1; end <= table->sizes.count; end++)
        steps[end] = best_step(table, steps, end);
    const bool is_worthless =
        table->allows_no_gaps &&
        steps[table->sizes.count].worth + RULE_COST < (table->worth - TIE_GAIN) * (double)table->sizes.count;

    for (size_t end = table->sizes.count; end && !is_worthless; end = steps[end].start) {
        const struct algorithm_choice *choice = steps[end].choice;
        const size_t start = steps[end].start;

        if (!choice)
            continue;
        struct setting rule = {
            KNOB_ALGORITHM, choice->collective, choice->name, { sizes[start], sizes[end - 1] }
        };
        if (!choice->by_size)
            rule.sizes = ALL_SIZES;
        else if (start && steps[start].choice)
            rule.sizes.min_bytes = sizes[start - 1] + 1;
        else if (!start && (table->allows_no_gaps || sizes[0] <= SMALLEST_TUNED_BYTES))
            rule.sizes.min_bytes = 0;
        if (table->allows_no_gaps && end == table->sizes.count)
            rule.sizes.max_bytes = NO_UPPER_SIZE;
        candidate_set(rules, &rule);
    }
    free(steps);
}

void rules_derive(const struct results *results, const struct target *target, size_t candidate,
                  const struct algorithm_choices *choices, struct candidate *rules)
{
    struct strlist collectives = { 0 };

    ARRAY_FOREACH (const struct algorithm_choice, choice, *choices)
        strlist_add_once(&collectives, choice->collective);
    for (size_t i = 0; i < collectives.count; i++) {
        struct gain_table table = { .worth = rule_worth(target) };

        ARRAY_FOREACH (const struct algorithm_choice, choice, *choices)
            if (!strcmp(choice->collective, collectives.items[i]) &&
                !algorithm_fault(results, target, choice->collective, choice->name))
                *ARRAY_APPEND(table.choices) = choice;
        table.allows_no_gaps = table.choices.count && table.choices.items[0]->allows_no_gaps;
        table_fill(results, target, candidate, collectives.items[i], &table);
        table_split(&table, rules);
        sizes_clear(&table.sizes);
        free(table.choices.items);
        free(table.gains);
    }
    strlist_clear(&collectives);
}

struct size_range rule_reach(const struct candidate *rules, const struct setting *rule)
{
    ARRAY_FOREACH (const struct setting, other, *rules)
        if (setting_is_rule(other) && same_text(other->name, rule->name) &&
            other->sizes.max_bytes == NO_UPPER_SIZE)
            return ALL_SIZES;
    return rule->sizes;
}

void rules_widen(struct candidate *rules)
{
    ARRAY_FOREACH (struct setting, rule, *rules) {
        struct size_range *sizes = &rule->sizes;
        const bool follows =
            rule > rules->items && rule[-1].knob == KNOB_ALGORITHM && same_text(rule[-1].name, rule->name);
        size_t above = SMALLEST_TUNED_BYTES, below = 0;

        if (follows && sizes->max_bytes == NO_UPPER_SIZE)
            sizes->min_bytes = rule[-1].sizes.max_bytes + 1;
        if (!setting_is_rule(rule) || sizes->max_bytes == NO_UPPER_SIZE || !sizes->max_bytes)
            continue;
        for (; above < sizes->max_bytes; above *= 2)
            below = above < sizes->min_bytes ? above + 1 : below;
        sizes->min_bytes =
            follows && rule[-1].sizes.max_bytes >= below ? rule[-1].sizes.max_bytes + 1 : below;
        sizes->max_bytes = above;
    }
}

void rules_trim(const struct algorithm_choices *choices, struct candidate *rules)
{
    ARRAY_FOREACH (struct setting, rule, *rules)
        ARRAY_FOREACH (const struct algorithm_choice, choice, *choices)
            if (setting_is_rule(rule) && same_text(rule->name, choice->collective) &&
                same_text(rule->value, choice->name) && rule->sizes.min_bytes < choice->least_bytes)
                rule->sizes.min_bytes = choice->least_bytes;
}
