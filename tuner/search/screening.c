#include "tuner/search/screening.h"

#include "tuner/analysis/pairs.h"
#include "tuner/analysis/rules.h"
#include "tuner/search/round.h"
#include "tuner/search/schedule.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FINALISTS_PER_SIZE = 2, FINAL_ROUNDS = 3 };
/* Rounds that agree this well, as a simulator's do, need no more. */
#define SETTLED_SPREAD 0.005
/* The share of the stage's time that screening may take from the finals. */
#define SCREENING_SHARE 0.65

/* What is known of one of the space's algorithms. */
struct record {
    const struct algorithm_choice *choice;
    char *entry; /* "allreduce:ring" */
    bool is_out;
    bool is_hinted;
    int shared_launches; /* that did not fail as a whole */
    int lost_launches;   /* that did, so that nobody can be blamed */
    int single_launches;
    struct pairs pairs;
    bool *cells;  /* of its collective */
    double merit; /* as a finalist; 0 if it is none */
};

struct records {
    struct record *items;
    size_t count;
};

/* The launches of one round, each a list of algorithms. */
struct lineup {
    struct strlist launches[HEAT_SIZE];
    bool is_closed[HEAT_SIZE];
    size_t count;
};

static void launches_count(const struct search *search, size_t leader, struct record *record)
{
    ARRAY_FOREACH (const struct launch, launch, search->target->launches) {
        bool reached = false;

        if (launch->candidate != leader || !strlist_contains(&launch->forced, record->entry))
            continue;
        ARRAY_FOREACH (const struct timing, timing, launch->timings)
            reached |=
                same_text(search->results->cells.items[timing->cell].benchmark, record->choice->collective);
        record->single_launches += launch->forced.count == 1;
        record->shared_launches += launch->forced.count > 1 && reached && status_is_usable(launch->status);
        record->lost_launches += launch->forced.count > 1 && !(reached && status_is_usable(launch->status));
    }
}

/* For an algorithm that must serve every size: its mean gain, or 0 if it harms some size. */
static double whole_gain(const struct record *record)
{
    for (size_t cell = 0; cell < record->pairs.cell_count; cell++)
        if (record->cells[cell] && record->pairs.cell_gains[cell] < -HARM_LOSS)
            return 0;
    return record->is_out ? 0 : fmax(0, pairs_gain(&record->pairs, record->cells));
}

static double whole_merit_of(const struct records *records, const struct record *record)
{
    const double gain = whole_gain(record);
    int better = 0;

    ARRAY_FOREACH (const struct record, rival, *records)
        better += same_text(rival->choice->collective, record->choice->collective) &&
                  whole_gain(rival) > gain + SETTLED_SPREAD;
    return gain >= TIE_GAIN && better < FINALISTS_PER_SIZE ? gain : 0;
}

/* A finalist is among the best of its collective at some size, and gains there. */
static double merit_of(const struct records *records, const struct record *record)
{
    double merit = 0;

    for (size_t cell = 0; cell < record->pairs.cell_count; cell++) {
        const double gain = record->pairs.cell_gains[cell];
        int better = 0;

        if (!record->cells[cell] || !(gain >= TIE_GAIN))
            continue;
        ARRAY_FOREACH (const struct record, rival, *records)
            better += !rival->is_out && rival->cells[cell] &&
                      (rival->pairs.cell_gains[cell] > gain ||
                       (rival->pairs.cell_gains[cell] == gain && rival < record));
        merit += better < FINALISTS_PER_SIZE ? gain / (1 + better) : 0;
    }
    return merit;
}

static struct records records_gather(const struct search *search, size_t leader)
{
    struct results *results = search->results;
    struct records records = { 0 };

    ARRAY_FOREACH (const struct algorithm_choice, choice, search->space->algorithms) {
        struct record *record = ARRAY_APPEND(records);

        *record = (struct record){
            .choice = choice,
            .entry = xformat("%s:%s", choice->collective, choice->name),
            .is_out = algorithm_fault(results, search->target, choice->collective, choice->name) != NULL,
            .pairs = pairs_within(results, search->target, leader,
                                  results_intern(&results->algorithms, choice->name), false)
        };
        record->cells = mask_create(&record->pairs);
        mask_mark(&record->pairs, record->cells, choice->collective, ALL_SIZES, true);
        launches_count(search, leader, record);
        ARRAY_FOREACH (const struct setting, rule, search->hint)
            record->is_hinted |=
                same_text(rule->name, choice->collective) && same_text(rule->value, choice->name);
    }
    ARRAY_FOREACH (struct record, record, records)
        record->merit = record->is_out            ? 0
                        : record->choice->by_size ? merit_of(&records, record)
                                                  : whole_merit_of(&records, record);
    return records;
}

static void records_clear(struct records *records)
{
    ARRAY_FOREACH (struct record, record, *records) {
        free(record->entry);
        free(record->cells);
        pairs_clear(&record->pairs);
    }
    free(records->items);
}

/* An algorithm whose launches others have twice brought down gets one of its own. */
static void screen_add(const struct records *records, bool hinted, struct lineup *lineup)
{
    ARRAY_FOREACH (const struct record, record, *records) {
        const size_t prefix = strlen(record->choice->collective) + 1;
        const bool goes_alone = record->lost_launches >= 2;

        if (record->is_hinted != hinted || record->is_out || record->shared_launches ||
            record->single_launches)
            continue;
        for (size_t at = 0; at < HEAT_SIZE; at++) {
            struct strlist *launch = &lineup->launches[at];
            bool fits = !lineup->is_closed[at] && !(goes_alone && launch->count);

            for (size_t i = 0; i < launch->count; i++)
                fits &= strncmp(launch->items[i], record->entry, prefix) != 0;
            if (!fits)
                continue;
            strlist_add(launch, record->entry);
            lineup->is_closed[at] = goes_alone;
            lineup->count = at + 1 > lineup->count ? at + 1 : lineup->count;
            break;
        }
    }
}

static void screen_line_up(const struct records *records, struct lineup *lineup)
{
    screen_add(records, true, lineup);
    screen_add(records, false, lineup);
}

static bool wants_final(const struct record *record)
{
    const struct estimate estimate = pairs_estimate(&record->pairs, record->cells, 1);

    return record->merit > 0 && record->single_launches < FINAL_ROUNDS &&
           !(record->single_launches && estimate.rounds > 1 && estimate.wildness < SETTLED_SPREAD);
}

/* The weightiest first, so that a short budget finishes those. */
static void finals_line_up(struct records *records, struct lineup *lineup)
{
    while (lineup->count < HEAT_SIZE) {
        struct record *best = NULL;

        ARRAY_FOREACH (struct record, record, *records)
            best = wants_final(record) && (!best || record->merit > best->merit) ? record : best;
        if (!best)
            return;
        strlist_add(&lineup->launches[lineup->count++], best->entry);
        best->merit = 0;
    }
}

static void collectives_add(const struct strlist *algorithms, struct strlist *benchmarks)
{
    for (size_t i = 0; i < algorithms->count; i++) {
        char *collective = xstrndup(algorithms->items[i], strcspn(algorithms->items[i], ":"));

        strlist_add_once(benchmarks, collective);
        free(collective);
    }
}

/* One more launch, of the library's own choices, is the round's reference. */
static int lineup_run(struct search *search, size_t leader, const struct lineup *lineup, struct error *err)
{
    struct candidate candidate = candidate_copy(&search->target->candidates.items[leader]);
    const int round = round_next(search->target);
    size_t order[HEAT_SIZE + 1];
    int rc = 0;

    random_order(&search->random, order, lineup->count + 1);
    for (size_t i = 0; i <= lineup->count && !rc; i++) {
        struct workload workload = schedule_workload(search, STAGE_ALGORITHMS);

        strlist_clear(&workload.benchmarks);
        strlist_clear(&workload.algorithms);
        workload.forces = true;
        for (size_t at = 0; at < lineup->count; at++)
            if (order[i] == at || order[i] == lineup->count)
                collectives_add(&lineup->launches[at], &workload.benchmarks);
        if (order[i] < lineup->count)
            strlist_add_all(&workload.algorithms, &lineup->launches[order[i]]);
        rc = round_launch(search, STAGE_ALGORITHMS, round, &candidate, &workload, err);
        workload_clear(&workload);
    }
    candidate_clear(&candidate);
    return rc;
}

static void unscreened_exclude(struct search *search, const struct records *records)
{
    ARRAY_FOREACH (const struct record, record, *records) {
        char *label = xformat("%s=%s", record->choice->collective, record->choice->name);

        if (!record->is_out && !record->single_launches && (!record->shared_launches || record->merit > 0))
            target_exclude(search->target, label, STATUS_SKIPPED, UNREACHED_DETAIL);
        free(label);
    }
}

int screening_run(struct search *search, size_t leader, struct error *err)
{
    int rc = 0;

    for (bool more = true; more && !rc;) {
        struct records records = records_gather(search, leader);
        const double deadline_s = schedule_deadline(search, STAGE_ALGORITHMS),
                     now_s = target_seconds(search->target);
        const double round_s = 2 * schedule_launch_seconds(search, STAGE_RACE);
        struct lineup lineup = { 0 };
        const double spent_s = target_stage_seconds(search->target, STAGE_ALGORITHMS);
        const bool may_screen = spent_s <= SCREENING_SHARE * (deadline_s - now_s + spent_s);

        if (may_screen)
            screen_line_up(&records, &lineup);
        if (!lineup.count)
            finals_line_up(&records, &lineup);
        if (!lineup.count && !may_screen)
            screen_line_up(&records, &lineup);
        if ((more = lineup.count && now_s + round_s <= deadline_s))
            rc = lineup_run(search, leader, &lineup, err);
        else
            unscreened_exclude(search, &records);
        for (size_t at = 0; at < lineup.count; at++)
            strlist_clear(&lineup.launches[at]);
        records_clear(&records);
    }
    return rc;
}

double screening_launches(const struct space *space)
{
    struct strlist collectives = { 0 };
    size_t most = 0;

    ARRAY_FOREACH (const struct algorithm_choice, choice, space->algorithms) {
        size_t fellows = 0;

        ARRAY_FOREACH (const struct algorithm_choice, other, space->algorithms)
            fellows += same_text(choice->collective, other->collective);
        most = fellows > most ? fellows : most;
        strlist_add_once(&collectives, choice->collective);
    }
    const double launches = (double)most + (double)(collectives.count * FINALISTS_PER_SIZE * FINAL_ROUNDS);
    strlist_clear(&collectives);
    return launches * (HEAT_SIZE + 1) / HEAT_SIZE;
}
