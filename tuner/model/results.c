#include "tuner/model/results.h"

#include <stdlib.h>
#include <string.h>

struct results *results_create(const char *directory)
{
    struct results *results = xcalloc(1, sizeof *results);

    results->directory = xstrdup(directory);
    strlist_add(&results->algorithms, "");
    return results;
}

void launch_clear(struct launch *launch)
{
    ARRAY_FOREACH (struct check, check, launch->checks) {
        setting_clear(&check->setting);
        free(check->evidence);
    }
    ARRAY_FOREACH (struct gap, gap, launch->gaps)
        free(gap->detail);
    free(launch->checks.items);
    free(launch->timings.items);
    free(launch->gaps.items);
    free(launch->detail);
    strlist_clear(&launch->ranks);
    strlist_clear(&launch->forced);
    strlist_clear(&launch->marks);
    *launch = (struct launch){ 0 };
}

char *gap_describe(const struct results *results, const struct gap *gap)
{
    const struct cell *cell = &results->cells.items[gap->cell];
    char *place = xformat("in %s at %s: ", cell->benchmark, bytes_format(cell->bytes).text);
    /* Format 1 stored the cell of a crash within the detail. */
    char *text = xformat("%s%s", starts_with(gap->detail, place) ? "" : place, gap->detail);

    free(place);
    return text;
}

void exclusion_clear(struct exclusion *exclusion)
{
    free(exclusion->setting);
    free(exclusion->detail);
    candidate_clear(&exclusion->unsafe);
}

void target_clear_exclusions(struct target *target)
{
    ARRAY_FOREACH (struct exclusion, exclusion, target->exclusions)
        exclusion_clear(exclusion);
    free(target->exclusions.items);
    target->exclusions.items = NULL;
    target->exclusions.count = 0;
}

static void target_destroy(struct target *target)
{
    ARRAY_FOREACH (struct survey, survey, target->surveys)
        survey_clear(survey);
    ARRAY_FOREACH (struct candidate, candidate, target->candidates)
        candidate_clear(candidate);
    ARRAY_FOREACH (struct launch, launch, target->launches)
        launch_clear(launch);
    ARRAY_FOREACH (struct launch, launch, target->vettings)
        launch_clear(launch);
    ARRAY_FOREACH (struct proposal, proposal, target->proposals)
        recipe_clear(&proposal->recipe);
    target_clear_exclusions(target);
    free(target->surveys.items);
    free(target->candidates.items);
    free(target->launches.items);
    free(target->vettings.items);
    free(target->proposals.items);
    free(target->ending_note);
    verdict_destroy(target->verdict);
    free(target->mpi);
    free(target);
}

void results_destroy(struct results *results)
{
    if (!results)
        return;
    for (size_t i = 0; i < results->targets.count; i++)
        target_destroy(results->targets.items[i]);
    free(results->targets.items);
    cells_clear(&results->cells);
    strlist_clear(&results->algorithms);
    strlist_clear(&results->allocations);
    free(results->directory);
    free(results);
}

uint32_t results_intern(struct strlist *names, const char *name)
{
    for (size_t i = names->count; i--;)
        if (!strcmp(names->items[i], name))
            return (uint32_t)i;
    strlist_add(names, name);
    return (uint32_t)names->count - 1;
}

struct target *results_find_target(const struct results *results, const char *mpi, const struct shape *shape)
{
    for (size_t i = 0; i < results->targets.count; i++) {
        struct target *target = results->targets.items[i];

        if (!shape_compare(&target->shape, shape) && !strcmp(target->mpi, mpi))
            return target;
    }
    return NULL;
}

struct target *results_target(struct results *results, const char *mpi, const struct shape *shape)
{
    struct target *target = results_find_target(results, mpi, shape);
    size_t at = results->targets.count;

    if (target)
        return target;
    target = xcalloc(1, sizeof *target);
    target->mpi = xstrdup(mpi);
    target->shape = *shape;
    (void)ARRAY_APPEND(target->candidates);
    (void)ARRAY_APPEND(results->targets);
    for (; at && shape_compare(&results->targets.items[at - 1]->shape, shape) > 0; at--)
        results->targets.items[at] = results->targets.items[at - 1];
    return results->targets.items[at] = target;
}

bool target_has_timings(const struct target *target)
{
    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if (launch->timings.count)
            return true;
    return false;
}

bool results_hold_timings(const struct results *results)
{
    for (size_t i = 0; i < results->targets.count; i++)
        if (target_has_timings(results->targets.items[i]))
            return true;
    return false;
}

int results_check_library(const struct results *results, const char *mpi, struct error *err)
{
    struct strlist names = { 0 };
    int rc = 0;

    ARRAY_FOREACH (struct target *const, target, results->targets)
        strlist_add_once(&names, (*target)->mpi);
    if (!names.count)
        rc = fail(err, "the sweep holds no results yet; `mpituner status` says why");
    else if (mpi && !strlist_contains(&names, mpi))
        rc = fail_unknown(err, "library", mpi, (const char *const *)names.items);
    strlist_clear(&names);
    return rc;
}

ptrdiff_t target_find_candidate(const struct target *target, const struct candidate *candidate)
{
    ARRAY_FOREACH (const struct candidate, known, target->candidates)
        if (candidate_equal(known, candidate))
            return known - target->candidates.items;
    return -1;
}

size_t target_intern_candidate(struct target *target, const struct candidate *candidate)
{
    const ptrdiff_t index = target_find_candidate(target, candidate);

    if (index >= 0)
        return (size_t)index;
    const struct candidate copy = candidate_copy(candidate);
    *ARRAY_APPEND(target->candidates) = copy;
    return target->candidates.count - 1;
}

const struct survey *target_survey(const struct target *target)
{
    return &target->surveys.items[target->surveys.count - 1];
}

bool target_is_imported(const struct target *target)
{
    return target->surveys.count && target_survey(target)->origin == ORIGIN_IMPORTED;
}

bool results_are_imported(const struct results *results)
{
    return results->targets.count && target_is_imported(results->targets.items[0]);
}

double target_start_seconds(const struct target *target)
{
    ARRAY_FOREACH (const struct survey, survey, target->surveys)
        if (survey->seconds > 0)
            return survey->seconds;
    return 0;
}

double target_seconds(const struct target *target)
{
    double seconds = target_start_seconds(target);

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        seconds += launch->seconds;
    ARRAY_FOREACH (const struct launch, launch, target->vettings)
        seconds += launch->seconds;
    return seconds;
}

int target_default_launches(const struct target *target, enum stage stage)
{
    int count = 0;

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        count += launch->stage == stage && launch->candidate == DEFAULT_CANDIDATE &&
                 launch->status == STATUS_OK && launch->timings.count;
    return count;
}

bool target_tried_only_default(const struct target *target)
{
    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if (launch->candidate != DEFAULT_CANDIDATE || launch->stage == STAGE_ALGORITHMS)
            return false;
    return true;
}

struct exclusion *target_exclude(struct target *target, const char *setting, enum status status,
                                 const char *detail)
{
    struct exclusion *slot = NULL;

    ARRAY_FOREACH (struct exclusion, earlier, target->exclusions)
        if (!strcmp(earlier->setting, setting))
            slot = earlier;
    if (!slot)
        slot = ARRAY_APPEND(target->exclusions);
    exclusion_clear(slot);
    *slot = (struct exclusion){ xstrdup(setting), status, xstrdup(detail), { 0 } };
    return slot;
}

void launch_worsen(struct launch *launch, enum status status, const char *detail)
{
    if (status <= launch->status)
        return;
    free(launch->detail);
    launch->status = status;
    launch->detail = xstrdup(detail);
}

bool stage_confirms(enum stage stage)
{
    return stage == STAGE_CONFIRM || stage == STAGE_RECONFIRM;
}

bool stage_vets(enum stage stage)
{
    return stage >= STAGE_PROBE;
}

bool launches_share_round(const struct launch *a, const struct launch *b)
{
    return a->allocation == b->allocation && a->stage == b->stage && a->round == b->round;
}
