#include "tuner/search/round.h"

#include "tuner/search/schedule.h"
#include "tuner/store/records.h"

#include <stdlib.h>
#include <string.h>

void field_add(struct field *field, const struct candidate *candidate)
{
    ARRAY_FOREACH (const struct candidate, member, *field)
        if (candidate_equal(member, candidate))
            return;
    const struct candidate copy = candidate_copy(candidate);
    *ARRAY_APPEND(*field) = copy;
}

void field_clear(struct field *field)
{
    ARRAY_FOREACH (struct candidate, member, *field)
        candidate_clear(member);
    free(field->items);
    *field = (struct field){ 0 };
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
            progress_say(
                search->progress, "  %s=%s: %s: %s", search->results->cells.items[gap->cell].benchmark,
                search->results->algorithms.items[gap->algorithm], status_names[gap->status], gap->detail);
            reported = gap;
        }
}

/* A proposal is launched by its stored recipe, which is the one that the advice prints. */
static const struct recipe *stored_recipe(const struct target *target, const struct launch *launch)
{
    const struct recipe *recipe = NULL;

    ARRAY_FOREACH (const struct proposal, proposal, target->proposals)
        if (proposal->candidate == launch->candidate &&
            (launch->stage == STAGE_LIBRARIES ||
             (stage_confirms(launch->stage) &&
              proposal == &target->proposals.items[target->proposals.count - 1])))
            recipe = &proposal->recipe;
    return recipe;
}

static int recipe_make(struct search *search, const struct candidate *candidate,
                       const struct workload *workload, struct recipe *recipe, struct error *err)
{
    struct candidate whole = candidate_copy(candidate);

    for (size_t i = 0; workload->forces && i < workload->algorithms.count; i++) {
        char *collective = xstrdup(workload->algorithms.items[i]), *name = collective;

        strsep(&name, ":");
        candidate_set(&whole, &(struct setting){ KNOB_ALGORITHM, collective, name, ALL_SIZES });
        free(collective);
    }
    const int rc = search->runner->recipe(search->runner, &whole, recipe, err);
    candidate_clear(&whole);
    return rc;
}

/* The journal may be someone else's, so these two checks hold what runs to the plan. */
static int variables_check(const struct space *space, const struct candidate *candidate, struct error *err)
{
    ARRAY_FOREACH (const struct setting, setting, *candidate) {
        bool is_planned = setting->knob != KNOB_VARIABLE;

        ARRAY_FOREACH (const struct setting, planned, space->settings)
            is_planned = is_planned || setting_equal(planned, setting);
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

static int launch_measure(struct search *search, const struct candidate *candidate,
                          const struct workload *workload, struct launch *launch, struct error *err)
{
    const struct recipe *stored = stored_recipe(search->target, launch);
    struct recipe recipe = { 0 };
    struct trial trial = { candidate, stored ? stored : &recipe, workload, !stored,
                           schedule_launch_seconds(search, workload->forces ? STAGE_RACE : launch->stage) };
    int rc = variables_check(search->space, candidate, err);

    if (!rc)
        rc = stored ? stored_recipe_check(search, candidate, stored, err)
                    : recipe_make(search, candidate, workload, &recipe, err);
    ARRAY_FOREACH (const struct launch, earlier, search->target->launches)
        trial.is_first &= earlier->candidate != launch->candidate;
    if (!rc)
        rc = search->runner->run(search->runner, &trial, launch, err);
    else if (err->exit_status == EXIT_BAD_INPUT) {
        launch_worsen(launch, STATUS_SKIPPED, err->text);
        if (workload->forces)
            strlist_add_all(&launch->forced, &workload->algorithms);
        rc = 0;
    }
    recipe_clear(&recipe);
    return rc;
}

static int default_check(const struct search *search, const struct launch *launch, struct error *err)
{
    if (launch->candidate != DEFAULT_CANDIDATE || launch->stage == STAGE_ALGORITHMS)
        return 0;
    if (launch->status != STATUS_OK)
        return fail(err, "the default does not work, so there is nothing to compare with: %s: %s",
                    status_names[launch->status], launch->detail);
    if (!launch->timings.count)
        return fail_input(err, "nothing in the plan can be measured on %s: %s",
                          shape_format(&search->target->shape).text,
                          launch->gaps.count ? launch->gaps.items[0].detail : "there are no cells");
    return 0;
}

int round_next(const struct target *target)
{
    return target->launches.count ? target->launches.items[target->launches.count - 1].round + 1 : 1;
}

int round_launch(struct search *search, enum stage stage, int round, const struct candidate *candidate,
                 const struct workload *workload, struct error *err)
{
    static const char *const activities[] = {
        [STAGE_RACE] = "racing settings",
        [STAGE_ALGORITHMS] = "timing algorithms",
        [STAGE_CONFIRM] = "confirming in fresh launches",
        [STAGE_RECONFIRM] = "confirming once more",
        [STAGE_LIBRARIES] = NULL,
        [STAGE_FINALS] = "timing the application",
    };
    struct target *target = search->target;
    struct launch launch = { .candidate = target_intern_candidate(target, candidate),
                             .allocation = results_intern(&search->results->allocations,
                                                          journal_allocation(search->journal)),
                             .stage = stage,
                             .round = round };
    const char *activity = plan_is_study(search->plan)                             ? activities[STAGE_FINALS]
                           : stage == STAGE_RACE && !search->space->settings.count ? "timing the default"
                                                                                   : activities[stage];

    if (target->launches.count && activities[stage])
        progress_update(search->progress, activity, target->launches.count,
                        schedule_seconds_left(search, stage));
    const bool failed =
        launch_measure(search, candidate, workload, &launch, err) ||
        journal_append(search->journal, record_of_launch(search->results, target, &launch), err) ||
        default_check(search, &launch, err);
    if (!failed)
        faults_report(search, candidate, &launch);
    launch_clear(&launch);
    return failed ? -1 : 0;
}

int round_run(struct search *search, enum stage stage, const struct field *field, struct error *err)
{
    const int round = round_next(search->target);
    struct workload workload = schedule_workload(search, stage);
    size_t *order = xcalloc(field->count, sizeof *order);
    int rc = 0;

    random_order(&search->random, order, field->count);
    for (size_t i = 0; i < field->count && !rc; i++)
        rc = round_launch(search, stage, round, &field->items[order[i]], &workload, err);
    workload_clear(&workload);
    free(order);
    return rc;
}

int round_run_alone(struct search *search, enum stage stage, size_t candidate, struct error *err)
{
    struct field field = { 0 };

    field_add(&field, &search->target->candidates.items[candidate]);
    const int rc = round_run(search, stage, &field, err);
    field_clear(&field);
    return rc;
}
