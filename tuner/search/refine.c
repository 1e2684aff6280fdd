#include "tuner/search/refine.h"

#include "tuner/analysis/rules.h"
#include "tuner/search/round.h"
#include "tuner/search/schedule.h"

#include <math.h>
#include <stdlib.h>

enum { REFINING_ROUNDS = 3, MOST_HALVINGS = 5 };
/* Sizes that double are close enough. */
#define WIDE_GAP 3.0

static struct sizes measured_sizes(const struct search *search, size_t leader, const char *collective)
{
    struct sizes sizes = { 0 };

    ARRAY_FOREACH (const struct launch, launch, search->target->launches)
        for (size_t i = 0;
             launch->stage == STAGE_ALGORITHMS && launch->candidate == leader && i < launch->timings.count;
             i++) {
            const struct cell *cell = &search->results->cells.items[launch->timings.items[i].cell];

            if (same_text(cell->benchmark, collective))
                sizes_add(&sizes, cell->bytes);
        }
    return sizes;
}

/* Adds the middle of each wide gap at an end of the rule. */
static void gaps_add(const struct search *search, size_t leader, const struct setting *rule,
                     struct workload *workload)
{
    struct sizes sizes = measured_sizes(search, leader, rule->name);

    for (size_t i = 0; i + 1 < sizes.count; i++) {
        const double below = fmax(8, (double)sizes.items[i]), above = (double)sizes.items[i + 1];

        if (above < WIDE_GAP * below || size_range_holds(rule->sizes, sizes.items[i]) ==
                                            size_range_holds(rule->sizes, sizes.items[i + 1]))
            continue;
        sizes_add(&workload->sizes, (size_t)exp2(round(log2(below * above) / 2)));
        strlist_add_once(&workload->benchmarks, rule->name);
    }
    sizes_clear(&sizes);
}

/* It has no benchmarks if no gap is left. */
static struct workload workload_make(const struct search *search, size_t leader)
{
    struct workload usual = schedule_workload(search, STAGE_ALGORITHMS),
                    workload = { .forces = search->space->forces_algorithms,
                                 .cell_time_s = usual.cell_time_s };
    struct candidate rules = { 0 };

    rules_derive(search->results, search->target, leader, &search->space->algorithms, &rules);
    ARRAY_FOREACH (const struct setting, rule, rules)
        gaps_add(search, leader, rule, &workload);
    ARRAY_FOREACH (const struct setting, rule, rules) {
        char *entry = xformat("%s:%s", rule->name, rule->value);

        if (strlist_contains(&workload.benchmarks, rule->name))
            strlist_add_once(&workload.algorithms, entry);
        free(entry);
    }
    candidate_clear(&rules);
    workload_clear(&usual);
    return workload;
}

static size_t launches_in_round(const struct workload *workload)
{
    return workload->forces ? workload->algorithms.count + 1 : 1;
}

/* Where algorithms are forced, each has a launch, and the last launch has none. */
static int refining_round_run(struct search *search, const struct candidate *leader,
                              const struct workload *workload, struct error *err)
{
    const size_t launches = launches_in_round(workload);
    size_t *order = xcalloc(launches, sizeof *order);
    const int round = round_next(search->target);
    int rc = 0;

    random_order(&search->random, order, launches);
    for (size_t i = 0; i < launches && !rc; i++) {
        struct workload part = *workload;

        if (workload->forces)
            part.algorithms =
                (struct strlist){ workload->algorithms.items + order[i], order[i] + 1 < launches };
        rc = round_launch(search, STAGE_ALGORITHMS, round, leader, &part, err);
    }
    free(order);
    return rc;
}

int thresholds_refine(struct search *search, size_t leader, struct error *err)
{
    struct candidate candidate = candidate_copy(&search->target->candidates.items[leader]);
    bool more = true;
    int rc = 0;

    for (int halving = 0; halving < MOST_HALVINGS && more && !rc; halving++) {
        struct workload workload = workload_make(search, leader);
        const double cost_s = (double)(REFINING_ROUNDS * launches_in_round(&workload)) *
                              schedule_launch_seconds(search, STAGE_RACE);

        more = workload.benchmarks.count &&
               target_seconds(search->target) + cost_s <= schedule_deadline(search, STAGE_ALGORITHMS);
        for (int round = 0; more && round < REFINING_ROUNDS && !rc; round++)
            rc = refining_round_run(search, &candidate, &workload, err);
        workload_clear(&workload);
    }
    candidate_clear(&candidate);
    return rc;
}
