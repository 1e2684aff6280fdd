#include "tuner/store/records.h"

#include "common/version.h"
#include "tuner/store/capacity.h"
#include "tuner/store/series.h"
#include "tuner/store/verdict_json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const stage_names[] = { "race",   "algorithms", "confirm", "reconfirm",  "libraries",
                                           "finals", "probe",      "repeat",  "conformance" };

const char *stage_phase(enum stage stage)
{
    return stage_confirms(stage) || stage == STAGE_LIBRARIES ? "confirm" : "search";
}

static cJSON *record_start(const char *type, const char *mpi, const struct shape *shape)
{
    cJSON *record = checked(cJSON_CreateObject());

    json_add_text(record, "type", type);
    if (mpi) {
        json_add_text(record, "mpi", mpi);
        shape_write(shape, record);
    }
    return record;
}

cJSON *record_of_header(const char *allocation)
{
    cJSON *record = record_start("journal", NULL, NULL);

    cJSON_AddNumberToObject(record, "format", RESULTS_FORMAT);
    json_add_text(record, "mpituner", MPITUNER_VERSION);
    json_add_text(record, "allocation", allocation);
    return record;
}

cJSON *record_of_survey(const char *mpi, const struct shape *shape, const struct survey *survey)
{
    cJSON *record = record_start("survey", mpi, shape);

    survey_write(survey, record);
    return record;
}

cJSON *record_of_launch(const struct results *results, const struct target *target,
                        const struct launch *launch)
{
    cJSON *record =
        record_start(stage_vets(launch->stage) ? "vetting" : "launch", target->mpi, &target->shape);
    char placement[17];

    json_add_text(record, "allocation", results->allocations.items[launch->allocation]);
    json_add_text(record, "phase", stage_phase(launch->stage));
    json_add_text(record, "stage", stage_names[launch->stage]);
    cJSON_AddNumberToObject(record, "round", launch->round);
    cJSON_AddItemToObject(record, "candidate",
                          candidate_to_json(&target->candidates.items[launch->candidate]));
    json_add_text(record, "status", status_names[launch->status]);
    if (launch->detail)
        json_add_text(record, "detail", launch->detail);
    cJSON_AddItemToObject(record, "seconds", json_rounded(launch->seconds, 4));
    if (launch->group > 1)
        cJSON_AddNumberToObject(record, "group", launch->group);
    snprintf(placement, sizeof placement, "%" PRIx64, launch->placement);
    if (launch->placement)
        json_add_text(record, "placement", placement);
    if (launch->ranks.count)
        cJSON_AddItemToObject(record, "ranks", json_from_strings(&launch->ranks));
    if (launch->forced.count)
        cJSON_AddItemToObject(record, "forced", json_from_strings(&launch->forced));
    cJSON *checks = cJSON_AddArrayToObject(record, "checks");
    ARRAY_FOREACH (const struct check, check, launch->checks) {
        cJSON *object = setting_to_json(&check->setting);

        json_add_text(object, "status", status_names[check->status]);
        json_add_text(object, "evidence", check->evidence);
        cJSON_AddItemToArray(checks, object);
    }
    series_write(results, launch, record);
    if (launch->marks.count)
        cJSON_AddItemToObject(record, "tables", json_from_strings(&launch->marks));
    return record;
}

cJSON *record_of_proposal(const struct target *target, const struct proposal *proposal)
{
    cJSON *record = record_start("proposal", target->mpi, &target->shape);

    cJSON_AddNumberToObject(record, "attempt", (double)target->proposals.count + 1);
    cJSON_AddItemToObject(record, "candidate",
                          candidate_to_json(&target->candidates.items[proposal->candidate]));
    cJSON_AddNumberToObject(record, "method", proposal->method);
    cJSON_AddNumberToObject(record, "rounds", proposal->rounds);
    cJSON_AddItemToObject(record, "recipe", recipe_to_json(&proposal->recipe));
    return record;
}

cJSON *record_of_ending(const struct target *target, enum ending ending, const char *note,
                        const struct verdict *verdict)
{
    cJSON *record = record_start("ending", target->mpi, &target->shape);

    cJSON_AddBoolToObject(record, "complete", ending == ENDING_COMPLETE);
    json_add_text(record, "note", note);
    cJSON *exclusions = cJSON_AddArrayToObject(record, "exclusions");
    ARRAY_FOREACH (const struct exclusion, exclusion, target->exclusions) {
        cJSON *object = json_append_object(exclusions);

        json_add_text(object, "setting", exclusion->setting);
        json_add_text(object, "status", status_names[exclusion->status]);
        json_add_text(object, "detail", exclusion->detail);
        if (exclusion->unsafe.count)
            cJSON_AddItemToObject(object, "unsafe", candidate_to_json(&exclusion->unsafe));
    }
    if (verdict)
        cJSON_AddItemToObject(record, "verdict", verdict_to_json(verdict));
    return record;
}

static bool candidate_index_read(struct target *target, const cJSON *record, size_t *index)
{
    struct candidate candidate = { 0 };

    if (!candidate_from_json(json_get(record, "candidate"), &candidate))
        return false;
    *index = target_intern_candidate(target, &candidate);
    candidate_clear(&candidate);
    return true;
}

static bool checks_read(const cJSON *array, struct launch *launch)
{
    const cJSON *object;

    cJSON_ArrayForEach (object, array) {
        struct check *check = ARRAY_APPEND(launch->checks);

        check->evidence = xstrdup(json_text(object, "evidence"));
        if (!check->evidence || !setting_from_json(object, &check->setting) ||
            !status_parse(json_text(object, "status"), &check->status))
            return false;
    }
    return true;
}

static bool launch_is_sound(const cJSON *record)
{
    const char *placement = json_text(record, "placement");

    return JSON_KEYS_FIT(record, JSON_TEXT, "detail", "placement") &&
           JSON_KEYS_FIT(record, JSON_AMOUNT, "seconds") && JSON_KEYS_FIT(record, JSON_COUNT, "group") &&
           JSON_KEYS_FIT(record, JSON_TEXTS, "ranks", "forced", "tables") &&
           JSON_KEYS_FIT(record, JSON_ARRAY, "gaps") && cJSON_IsArray(json_get(record, "checks")) &&
           cJSON_IsArray(json_get(record, "timings")) &&
           (!placement || !placement[strspn(placement, "0123456789abcdef")]);
}

static bool launch_add(struct results *results, struct target *target, const cJSON *record)
{
    const char *allocation = json_text(record, "allocation"), *placement = json_text(record, "placement");
    struct launch launch = { .round = json_count(record, "round", -1),
                             .detail = xstrdup(json_text(record, "detail")),
                             .seconds = json_number(record, "seconds", 0),
                             .group = json_count(record, "group", 1),
                             .placement = placement ? strtoull(placement, NULL, 16) : 0 };
    size_t stage = 0;

    while (stage < COUNT_OF(stage_names) && !same_text(json_text(record, "stage"), stage_names[stage]))
        stage++;
    if (!launch_is_sound(record) || !allocation || launch.round < 0 || stage == COUNT_OF(stage_names) ||
        !status_parse(json_text(record, "status"), &launch.status) ||
        (launch.status != STATUS_OK && !launch.detail) || !checks_read(json_get(record, "checks"), &launch) ||
        !series_read(results, record, &launch) || !candidate_index_read(target, record, &launch.candidate)) {
        launch_clear(&launch);
        return false;
    }
    launch.stage = (enum stage)stage;
    launch.allocation = results_intern(&results->allocations, allocation);
    json_read_strings(json_get(record, "ranks"), &launch.ranks);
    json_read_strings(json_get(record, "forced"), &launch.forced);
    json_read_strings(json_get(record, "tables"), &launch.marks);
    struct launches *list = stage_vets(launch.stage) ? &target->vettings : &target->launches;

    *ARRAY_APPEND(*list) = launch;
    /* The libraries' rounds come after the target's own search, and only a fault there bears on its verdict.
     */
    if (launch.stage != STAGE_LIBRARIES || status_is_fault(launch.status)) {
        verdict_destroy(target->verdict);
        target->verdict = NULL;
    }
    if (launch.stage == STAGE_LIBRARIES)
        return true;
    target->ending = ENDING_NONE;
    free(target->ending_note);
    target->ending_note = NULL;
    return true;
}

static bool proposal_add(struct results *results, struct target *target, const cJSON *record)
{
    const size_t attempt = (size_t)json_count(record, "attempt", 0);
    struct proposal proposal = { .rounds = json_count(record, "rounds", 0),
                                 .first_launch = target->launches.count,
                                 .method = json_count(record, "method", 0),
                                 .scope = json_size_range(json_get(record, "scope")) };

    (void)results;
    if (!attempt || attempt > MOST_PROPOSALS || attempt > target->proposals.count + 1 || !proposal.rounds ||
        !(proposal.method || cJSON_IsObject(json_get(record, "scope"))) ||
        !json_size_range_is_sound(json_get(record, "scope")))
        return false;
    if (attempt <= target->proposals.count) /* two writers at once: the first proposal stands */
        return true;
    if (!candidate_index_read(target, record, &proposal.candidate) ||
        proposal.candidate == DEFAULT_CANDIDATE ||
        !recipe_from_json(json_get(record, "recipe"), &proposal.recipe)) {
        recipe_clear(&proposal.recipe);
        return false;
    }
    *ARRAY_APPEND(target->proposals) = proposal;
    return true;
}

/* Format 1 has only the label, which was always NAME=VALUE of a variable. */
static bool unsafe_read(const cJSON *object, struct exclusion *exclusion)
{
    if (json_get(object, "unsafe"))
        return candidate_from_json(json_get(object, "unsafe"), &exclusion->unsafe);
    char *name = xstrdup(exclusion->setting), *value = name;

    strsep(&value, "=");
    if (value && status_is_usable(exclusion->status))
        candidate_set(&exclusion->unsafe,
                      &(struct setting){ .knob = KNOB_VARIABLE, .name = name, .value = value });
    free(name);
    return true;
}

static bool ending_add(struct results *results, struct target *target, const cJSON *record)
{
    const cJSON *object;

    (void)results;
    if (!cJSON_IsBool(json_get(record, "complete")) || !JSON_KEYS_FIT(record, JSON_TEXT, "note") ||
        !cJSON_IsArray(json_get(record, "exclusions")))
        return false;
    target->ending = cJSON_IsTrue(json_get(record, "complete")) ? ENDING_COMPLETE : ENDING_OUT_OF_BUDGET;
    free(target->ending_note);
    target->ending_note = xstrdup(json_text(record, "note"));
    target_clear_exclusions(target);
    cJSON_ArrayForEach (object, json_get(record, "exclusions")) {
        const char *setting = json_text(object, "setting"), *detail = json_text(object, "detail");
        enum status status;

        if (!setting || !detail || !status_parse(json_text(object, "status"), &status))
            return false;
        if (!unsafe_read(object, target_exclude(target, setting, status, detail)))
            return false;
    }
    verdict_destroy(target->verdict);
    target->verdict = NULL;
    return !json_get(record, "verdict") ||
           (target->verdict = verdict_from_json(json_get(record, "verdict"), target));
}

static int survey_add(struct results *results, const char *mpi, const struct shape *shape,
                      const cJSON *record, struct error *err)
{
    struct survey survey = { 0 };

    if (!survey_read(record, &survey)) {
        survey_clear(&survey);
        return fail_input(err, "a damaged survey record");
    }
    struct target *target = results_target(results, mpi, shape);
    *ARRAY_APPEND(target->surveys) = survey;
    return 0;
}

int results_add_record(struct results *results, const cJSON *record, struct error *err)
{
    static const struct {
        const char *type;
        bool (*add)(struct results *results, struct target *target, const cJSON *record);
    } readers[] = { { "launch", launch_add },
                    { "vetting", launch_add },
                    { "proposal", proposal_add },
                    { "ending", ending_add } };
    const char *type = json_text(record, "type"), *mpi = json_text(record, "mpi");
    struct shape shape;

    if (!type || !mpi || !shape_read(record, &shape))
        return fail_input(err, "a record whose type, library or shape is missing or damaged");
    if (same_text(type, "survey"))
        return survey_add(results, mpi, &shape, record, err);
    struct target *target = results_find_target(results, mpi, &shape);
    if (!target)
        return fail_input(err, "a record that no survey comes before");
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (same_text(type, readers[i].type))
            return readers[i].add(results, target, record) ? 0 : fail_input(err, "a damaged %s record", type);
    return fail_input(err, "a record of the unknown type \"%.80s\"", type);
}
