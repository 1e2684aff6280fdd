#include "tuner/store/records.h"

#include "common/version.h"
#include "tuner/store/capacity.h"
#include "tuner/store/series.h"
#include "tuner/store/verdict_json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const stage_names[] = { "race",   "algorithms", "confirm", "reconfirm",   "libraries",
                                           "finals", "probe",      "repeat",  "conformance", NULL };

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
    struct json_map map = { .out = record_start("survey", mpi, shape) };

    survey_map(&map, (struct survey *)survey);
    return map.out;
}

static void survey_add(struct json_map *map, struct results *results, const char *mpi,
                       const struct shape *shape)
{
    struct survey survey = { 0 };

    survey_map(map, &survey);
    if (map->is_damaged) {
        survey_clear(&survey);
        return;
    }
    struct target *target = results_target(results, mpi, shape);
    *ARRAY_APPEND(target->surveys) = survey;
}

/* A record holds the candidate itself, in place of its index. */
static void candidate_index_map(struct json_map *map, struct target *target, size_t *index)
{
    struct candidate read = { 0 };

    candidate_map(map, "candidate", map->out ? &target->candidates.items[*index] : &read);
    if (!map->out)
        *index = target_intern_candidate(target, &read);
    candidate_clear(&read);
}

static void check_map(struct json_map *map, void *value)
{
    struct check *check = value;

    setting_map(map, &check->setting);
    map_choice(map, "status", &check->status, status_names);
    map_text(map, "evidence", &check->evidence, KEY_REQUIRED);
}

/* As hexadecimal text, since a JSON number has too few digits. */
static void hash_map(struct json_map *map, const char *key, uint64_t *hash)
{
    char *text = *hash ? xformat("%" PRIx64, *hash) : NULL;

    map_text(map, key, &text, KEY_UNLESS_EMPTY);
    if (!map->out && text) {
        map->is_damaged |= text[strspn(text, "0123456789abcdef")] != '\0';
        *hash = strtoull(text, NULL, 16);
    }
    free(text);
}

static void launch_map(struct json_map *map, struct results *results, struct target *target,
                       struct launch *launch)
{
    map_choice(map, "stage", &launch->stage, stage_names);
    map_count(map, "round", &launch->round, KEY_REQUIRED);
    candidate_index_map(map, target, &launch->candidate);
    map_choice(map, "status", &launch->status, status_names);
    map_text(map, "detail", &launch->detail, launch->status == STATUS_OK ? KEY_UNLESS_EMPTY : KEY_REQUIRED);
    map_amount(map, "seconds", &launch->seconds, 4, KEY_OPTIONAL);
    map_amount(map, "work_s", &launch->work_s, 3, KEY_UNLESS_EMPTY);
    map_amount(map, "expected_s", &launch->expected_s, 3, KEY_UNLESS_EMPTY);
    map_amount(map, "memory_kib", &launch->memory_kib, 5, KEY_UNLESS_EMPTY);
    if (map_has(map, "group", launch->group > 1))
        map_count(map, "group", &launch->group, KEY_OPTIONAL);
    hash_map(map, "placement", &launch->placement);
    map_texts(map, "ranks", &launch->ranks, KEY_UNLESS_EMPTY);
    map_texts(map, "forced", &launch->forced, KEY_UNLESS_EMPTY);
    MAP_LIST(map, "checks", check_map, launch->checks);
    if (map->out)
        series_write(results, launch, map->out);
    else
        map->is_damaged = map->is_damaged || !series_read(results, map->in, launch);
    map_texts(map, "tables", &launch->marks, KEY_UNLESS_EMPTY);
}

cJSON *record_of_launch(const struct results *results, const struct target *target,
                        const struct launch *launch)
{
    const char *type = stage_vets(launch->stage) ? "vetting" : "launch";
    struct json_map map = { .out = record_start(type, target->mpi, &target->shape) };

    json_add_text(map.out, "allocation", results->allocations.items[launch->allocation]);
    json_add_text(map.out, "phase", stage_phase(launch->stage));
    launch_map(&map, (struct results *)results, (struct target *)target, (struct launch *)launch);
    return map.out;
}

static void verdict_drop(struct target *target)
{
    verdict_destroy(target->verdict);
    target->verdict = NULL;
}

static void ending_drop(struct target *target)
{
    target->ending = ENDING_NONE;
    free(target->ending_note);
    target->ending_note = NULL;
}

static void launch_add(struct json_map *map, struct results *results, struct target *target)
{
    const char *allocation = json_text(map->in, "allocation");
    struct launch launch = { .group = 1 };

    map->is_damaged = !allocation;
    launch_map(map, results, target, &launch);
    if (map->is_damaged) {
        launch_clear(&launch);
        return;
    }
    struct launches *list = stage_vets(launch.stage) ? &target->vettings : &target->launches;

    launch.allocation = results_intern(&results->allocations, allocation);
    *ARRAY_APPEND(*list) = launch;
    /* The libraries' rounds follow the target's own search, and only a fault there bears on its verdict. */
    if (launch.stage != STAGE_LIBRARIES || status_is_fault(launch.status))
        verdict_drop(target);
    if (launch.stage != STAGE_LIBRARIES)
        ending_drop(target);
}

cJSON *record_of_proposal(const struct target *target, const struct proposal *proposal)
{
    struct json_map map = { .out = record_start("proposal", target->mpi, &target->shape) };

    cJSON_AddNumberToObject(map.out, "attempt", (double)target->proposals.count + 1);
    candidate_map(&map, "candidate", &target->candidates.items[proposal->candidate]);
    cJSON_AddNumberToObject(map.out, "method", proposal->method);
    cJSON_AddNumberToObject(map.out, "rounds", proposal->rounds);
    cJSON_AddItemToObject(map.out, "recipe", recipe_to_json(&proposal->recipe));
    return map.out;
}

static void proposal_add(struct json_map *map, struct target *target)
{
    const size_t attempt = (size_t)json_count(map->in, "attempt", 0);
    const cJSON *scope = json_get(map->in, "scope");
    struct proposal proposal = { .rounds = json_count(map->in, "rounds", 0),
                                 .first_launch = target->launches.count,
                                 .method = json_count(map->in, "method", 0),
                                 .scope = json_size_range(scope) };

    map->is_damaged = !attempt || attempt > MOST_PROPOSALS || attempt > target->proposals.count + 1 ||
                      !proposal.rounds || !(proposal.method || cJSON_IsObject(scope)) ||
                      !json_size_range_is_sound(scope);
    if (attempt <= target->proposals.count) /* two writers at once: the first proposal stands */
        return;
    candidate_index_map(map, target, &proposal.candidate);
    map->is_damaged |= proposal.candidate == DEFAULT_CANDIDATE;
    map_object(map, "recipe", recipe_map, &proposal.recipe);
    if (map->is_damaged)
        recipe_clear(&proposal.recipe);
    else
        *ARRAY_APPEND(target->proposals) = proposal;
}

/* Format 1 has only the label, which was always NAME=VALUE of a variable. */
static void unsafe_from_label(struct exclusion *exclusion)
{
    char *name = xstrdup(exclusion->setting), *value = name;

    strsep(&value, "=");
    if (value && status_is_usable(exclusion->status))
        candidate_set(&exclusion->unsafe,
                      &(struct setting){ .knob = KNOB_VARIABLE, .name = name, .value = value });
    free(name);
}

static void exclusion_map(struct json_map *map, void *value)
{
    struct exclusion *exclusion = value;

    map_text(map, "setting", &exclusion->setting, KEY_REQUIRED);
    map_choice(map, "status", &exclusion->status, status_names);
    map_text(map, "detail", &exclusion->detail, KEY_REQUIRED);
    if (map_has(map, "unsafe", exclusion->unsafe.count))
        candidate_map(map, "unsafe", &exclusion->unsafe);
    else if (!map->out)
        unsafe_from_label(exclusion);
}

static void ending_map(struct json_map *map, struct target *target)
{
    bool is_complete = target->ending == ENDING_COMPLETE;

    map_flag(map, "complete", &is_complete, KEY_REQUIRED);
    target->ending = is_complete ? ENDING_COMPLETE : ENDING_OUT_OF_BUDGET;
    map_text(map, "note", &target->ending_note, KEY_OPTIONAL);
    MAP_LIST(map, "exclusions", exclusion_map, target->exclusions);
    if (target->verdict)
        map_object(map, "verdict", verdict_map, target);
}

cJSON *record_of_ending(const struct target *target, enum ending ending, const char *note,
                        const struct verdict *verdict)
{
    struct json_map map = { .out = record_start("ending", target->mpi, &target->shape) };
    struct target ended = { .exclusions = target->exclusions,
                            .ending = ending,
                            .ending_note = (char *)note,
                            .verdict = (struct verdict *)verdict };

    ending_map(&map, &ended);
    return map.out;
}

static void ending_add(struct json_map *map, struct target *target)
{
    ending_drop(target);
    target_clear_exclusions(target);
    verdict_destroy(target->verdict);
    target->verdict = json_get(map->in, "verdict") ? verdict_create() : NULL;
    ending_map(map, target);
    if (map->is_damaged) {
        target_clear_exclusions(target);
        verdict_drop(target);
    }
}

int results_add_record(struct results *results, const cJSON *record, struct error *err)
{
    const char *type = json_text(record, "type"), *mpi = json_text(record, "mpi");
    struct json_map map = { .in = record };
    struct shape shape;

    if (!type || !mpi || !shape_read(record, &shape))
        return fail_input(err, "a record whose type, library or shape is missing or damaged");
    struct target *target = results_find_target(results, mpi, &shape);

    if (same_text(type, "survey"))
        survey_add(&map, results, mpi, &shape);
    else if (!target)
        return fail_input(err, "a record that no survey comes before");
    else if (same_text(type, "launch") || same_text(type, "vetting"))
        launch_add(&map, results, target);
    else if (same_text(type, "proposal"))
        proposal_add(&map, target);
    else if (same_text(type, "ending"))
        ending_add(&map, target);
    else
        return fail_input(err, "a record of the unknown type \"%.80s\"", type);
    return map.is_damaged ? fail_input(err, "a damaged %s record", type) : 0;
}
