#include "tuner/search/round.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/model/known_variables.h"
#include "tuner/search/launch_time.h"
#include "tuner/store/records.h"

/* A round that the budget only just allows may still take this long, or this many times its usual time. */
#define LEAST_ROUND_S 60.0
#define ROUND_SLACK 3

/* What an entry's trial borrows. */
struct seating {
    const struct entry *entry;
    struct recipe recipe;
    struct workload workload;
    double expected_s;
};

struct entry *round_add(struct round *round, struct search *search, const struct candidate *candidate)
{
    struct entry *entry = ARRAY_APPEND(round->entries);

    *entry = (struct entry){ .search = search, .candidate = candidate_copy(candidate) };
    return entry;
}

bool round_has(const struct round *round, const struct candidate *candidate)
{
    ARRAY_FOREACH (const struct entry, entry, round->entries)
        if (candidate_equal(&entry->candidate, candidate))
            return true;
    return false;
}

void round_shorten(struct round *round, double most)
{
    while (round->entries.count &&
           ((double)round->entries.count > most || round->entries.count <= round->references)) {
        struct entry *last = &round->entries.items[--round->entries.count];

        candidate_clear(&last->candidate);
        strlist_clear(&last->forced);
    }
}

void round_clear(struct round *round)
{
    round_shorten(round, 0);
    free(round->entries.items);
    strlist_clear(&round->benchmarks);
    strlist_clear(&round->algorithms);
    *round = (struct round){ 0 };
}

static void faults_report(const struct search *search, const struct candidate *candidate,
                          const struct launch *launch)
{
    const struct gap *reported = NULL;

    if (launch->status != STATUS_OK && candidate->count) {
        char *label = candidate_summary(candidate);

        progress_say(search->progress, "  %s: %s: %s", label, status_names[launch->status], launch->detail);
        free(label);
    }
    ARRAY_FOREACH (const struct gap, gap, launch->gaps)
        if (gap->algorithm != DEFAULT_ALGORITHM && status_is_fault(gap->status) &&
            !(reported && reported->algorithm == gap->algorithm)) {
            char *detail = gap_describe(search->results, gap);

            progress_say(
                search->progress, "  %s=%s: %s: %s", search->results->cells.items[gap->cell].benchmark,
                search->results->algorithms.items[gap->algorithm], status_names[gap->status], detail);
            free(detail);
            reported = gap;
        }
}

/* A proposal is launched by its stored recipe, which is the one that the advice prints. */
static const struct recipe *stored_recipe(const struct target *target, enum stage stage,
                                          const struct candidate *candidate)
{
    const struct recipe *recipe = NULL;

    ARRAY_FOREACH (const struct proposal, proposal, target->proposals)
        if (candidate_equal(&target->candidates.items[proposal->candidate], candidate) &&
            (stage == STAGE_LIBRARIES ||
             (stage_confirms(stage) && proposal == &target->proposals.items[target->proposals.count - 1])))
            recipe = &proposal->recipe;
    return recipe;
}

/* The journal may be someone else's, so these two checks hold what runs to the plan. */
static int variables_check(const struct space *space, const struct candidate *candidate, struct error *err)
{
    ARRAY_FOREACH (const struct setting, setting, *candidate) {
        bool is_planned = setting->knob != KNOB_VARIABLE;

        ARRAY_FOREACH (const struct setting, planned, space->settings)
            is_planned = is_planned || setting_equal(planned, setting);
        ARRAY_FOREACH (const struct setting, planned, space->on_application)
            is_planned = is_planned || setting_equal(planned, setting);
        ARRAY_FOREACH (const struct setting, planned, space->dormant)
            is_planned = is_planned || setting_equal(planned, setting);
        ARRAY_FOREACH (const struct offered_row, threshold, space->thresholds)
            is_planned = is_planned || (same_text(threshold->row->name, setting->name) && setting->value &&
                                        variable_is_known(setting->name, setting->value));
        if (!is_planned)
            return fail_input(err, "the plan does not try this value of %.100s here", setting->name);
    }
    return 0;
}

static int stored_recipe_check(struct search *search, const struct candidate *candidate,
                               const struct recipe *stored, struct error *err)
{
    struct recipe planned = { 0 };
    int rc = search->runner->recipe(search->runner, candidate, &planned, err);

    if (!rc && !recipe_runs_within(stored, &planned))
        rc = fail(err,
                  "the journal's proposal has another launch line or other variables than the plan gives "
                  "here, so it is not run. Resume where the sweep began, or give a new directory with -o");
    recipe_clear(&planned);
    return rc;
}

static int default_check(const struct search *search, const struct launch *launch, struct error *err)
{
    if (launch->candidate != DEFAULT_CANDIDATE || launch->stage == STAGE_ALGORITHMS ||
        stage_vets(launch->stage))
        return 0;
    if (launch->status != STATUS_OK)
        return fail(err, "the default does not work, so there is nothing to compare with: %s: %s",
                    status_names[launch->status], launch->detail);
    if (!launch->timings.count)
        return fail_input(err, "nothing in the plan can be measured on %s: %s",
                          shape_format(&search->target->shape).text,
                          launch->gaps.count ? launch->gaps.items[0].detail : "nothing was timed");
    return 0;
}

static int recipe_make(const struct entry *entry, struct recipe *recipe, struct error *err)
{
    struct candidate whole = candidate_copy(&entry->candidate);

    for (size_t i = 0; i < entry->forced.count; i++) {
        char *collective = xstrdup(entry->forced.items[i]), *name = collective;

        strsep(&name, ":");
        candidate_set(&whole, &(struct setting){ KNOB_ALGORITHM, collective, name, ALL_SIZES });
        free(collective);
    }
    const int rc = entry->search->runner->recipe(entry->search->runner, &whole, recipe, err);

    candidate_clear(&whole);
    return rc;
}

/* Fails with EXIT_BAD_INPUT if the entry cannot be launched. */
static int trial_prepare(struct seating *seating, enum stage stage, struct trial *trial, struct error *err)
{
    const struct entry *entry = seating->entry;
    struct search *search = entry->search;
    const struct recipe *stored = stored_recipe(search->target, stage, &entry->candidate);
    const ptrdiff_t known = target_find_candidate(search->target, &entry->candidate);

    *trial = (struct trial){ search->runner,
                             stage,
                             &entry->candidate,
                             stored ? stored : &seating->recipe,
                             &seating->workload,
                             !stored && !stage_vets(stage),
                             shape_is_large(&search->target->shape)
                                 ? workload_seconds(search, stage, &seating->workload, 1)
                                 : stage_launch_seconds(search, stage),
                             .is_void = false };
    ARRAY_FOREACH (const struct launch, earlier, search->target->launches)
        trial->is_first &= earlier->candidate != (size_t)known;
    if (variables_check(search->space, &entry->candidate, err))
        return -1;
    return stored ? stored_recipe_check(search, &entry->candidate, stored, err)
                  : recipe_make(entry, &seating->recipe, err);
}

/* Frees the launch. */
static int launch_store(const struct entry *entry, struct trial *trial, int number, struct error *err)
{
    struct search *search = entry->search;
    struct launch *launch = &trial->launch;
    int rc = 0;

    launch->candidate = target_intern_candidate(search->target, &entry->candidate);
    launch->allocation = results_intern(&search->results->allocations, journal_allocation(search->journal));
    launch->stage = trial->stage;
    launch->round = number;
    if (trial->is_void) {
        char *label = candidate_summary(&entry->candidate);

        progress_say(search->progress, "  %s dropped out of its turns, which is not held against it: %s",
                     label, launch->detail);
        free(label);
    } else if (journal_append(search->journal, record_of_launch(search->results, search->target, launch),
                              err) ||
               (launch->stage != STAGE_LIBRARIES && default_check(search, launch, err)))
        rc = -1;
    else
        faults_report(search, &entry->candidate, launch);
    launch_clear(launch);
    return rc;
}

static int round_number(const struct round *round)
{
    int last = 0;

    ARRAY_FOREACH (const struct entry, entry, round->entries) {
        const struct target *target = entry->search->target;
        const struct launches *earlier = stage_vets(round->stage) ? &target->vettings : &target->launches;

        if (earlier->count && earlier->items[earlier->count - 1].round > last)
            last = earlier->items[earlier->count - 1].round;
    }
    return last + 1;
}

/* Where algorithms are forced, all jobs measure the collectives of any, so that their turns match. */
static struct workload workload_make(const struct round *round)
{
    struct workload workload = workload_of(round->entries.items[0].search, round->stage, round->coverage,
                                           round->algorithms.count ? &round->algorithms : NULL);

    if (workload.is_conformance)
        workload_add_thresholds(round->entries.items[0].search, &round->entries.items[0].candidate,
                                &workload);
    if (!workload.forces && !round->benchmarks.count)
        return workload;
    strlist_clear(&workload.benchmarks);
    strlist_add_all(&workload.benchmarks, &round->benchmarks);
    ARRAY_FOREACH (const struct entry, entry, round->entries)
        for (size_t i = 0; i < entry->forced.count; i++) {
            char *collective = xstrndup(entry->forced.items[i], strcspn(entry->forced.items[i], ":"));

            strlist_add_once(&workload.benchmarks, collective);
            free(collective);
        }
    return workload;
}

/* On a few ranks, the limit on a single step ends a launch soon enough. */
static double group_most_seconds(const struct search *search, const struct trial *first, size_t seats)
{
    if (!shape_is_large(&search->target->shape))
        return 0;
    const double usual_s =
        (double)seats * workload_seconds(search, first->stage, first->workload, (double)seats);

    return fmax(search->budget_s * BUDGET_TOLERANCE - target_seconds(search->target),
                fmax(LEAST_ROUND_S, ROUND_SLACK * usual_s));
}

static int groups_run(const struct seating *seatings, struct trial *trials, size_t count, int number,
                      struct error *err)
{
    int rc = 0;

    for (size_t first = 0, group = 0; first < count && !rc; first += group) {
        struct search *search = seatings[first].entry->search;

        group = count - first;
        trials[first].most_s = group_most_seconds(
            search, &trials[first], group < search->runner->seats ? group : search->runner->seats);
        rc = trials[first].runner->run(&trials[first], &group, err);
        search->overdue_s = trials[first].is_overdue ? trials[first].most_s : 0;
        for (size_t i = first; i < first + group; i++) {
            trials[i].launch.expected_s = seatings[i].expected_s;
            rc = rc ? rc : launch_store(seatings[i].entry, &trials[i], number, err);
            launch_clear(&trials[i].launch);
        }
    }
    return rc;
}

int round_run(const struct round *round, struct error *err)
{
    const size_t count = round->entries.count;
    const int number = round_number(round);
    struct workload workload = workload_make(round);
    struct seating *seatings = xcalloc(count, sizeof *seatings);
    struct trial *trials = xcalloc(count, sizeof *trials);
    size_t *order = xcalloc(count, sizeof *order), seated = 0;
    int rc = 0;

    random_order(&round->entries.items[0].search->random, order, count);
    for (size_t i = 0; i < count && !rc; i++) {
        struct seating *seating = &seatings[seated];
        struct trial *trial = &trials[seated];

        *seating = (struct seating){ .entry = &round->entries.items[order[i]],
                                     .workload = workload,
                                     .expected_s = round->expected_s };
        if (workload.forces)
            seating->workload.algorithms = seating->entry->forced;
        if (!(rc = trial_prepare(seating, round->stage, trial, err))) {
            seated++;
            continue;
        }
        recipe_clear(&seating->recipe);
        if (err->exit_status == EXIT_BAD_INPUT) {
            launch_worsen(&trial->launch, STATUS_SKIPPED, err->text);
            strlist_add_all(&trial->launch.forced, &seating->entry->forced);
            rc = launch_store(seating->entry, trial, number, err);
        }
    }
    rc = rc ? rc : groups_run(seatings, trials, seated, number, err);
    for (size_t i = 0; i < seated; i++)
        recipe_clear(&seatings[i].recipe);
    workload_clear(&workload);
    free(seatings);
    free(trials);
    free(order);
    return rc;
}
