/* An inspection's way from the process that replaces a launcher to the one that runs the script. */
#include "tuner/tune/inspection.h"

#include "common/file.h"
#include "common/hash.h"
#include "tuner/mpi/family.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_INSPECTIONS = 4, MOST_INSPECTION_BYTES = 256 << 20 };

static void fault_map(struct json_map *map, void *value)
{
    struct fault *fault = value;

    map_text(map, "what", &fault->what, KEY_REQUIRED);
    map_text(map, "fix", &fault->fix, KEY_REQUIRED);
    map_flag(map, "mended", &fault->is_mended, KEY_REQUIRED);
    map_flag(map, "slows_computation", &fault->slows_computation, KEY_REQUIRED);
}

static void remedy_map(struct json_map *map, void *value)
{
    struct remedy *remedy = value;

    map_texts(map, "variables", &remedy->variables, KEY_OPTIONAL);
    map_text(map, "options", &remedy->options, KEY_OPTIONAL);
}

static void inspection_map(struct json_map *map, struct inspection *inspection)
{
    map_object(map, "words", launch_words_map, &inspection->words);
    map_text(map, "failure", &inspection->failure, KEY_OPTIONAL);
    map_text(map, "launcher", &inspection->launcher, KEY_OPTIONAL);
    map_text(map, "findings", &inspection->findings, KEY_OPTIONAL);
    map_flag(map, "wrapped", &inspection->is_wrapped, KEY_REQUIRED);
    map_count(map, "threads", &inspection->threads, KEY_REQUIRED);
    MAP_LIST(map, "faults", fault_map, inspection->faults);
    MAP_LIST(map, "remedies", remedy_map, inspection->remedies);
    map_object(map, "mends", changes_map, &inspection->mends);
}

uint64_t inspection_key(const struct recorded_launch *launch)
{
    char *path = xformat("%s/key", launch->directory);
    struct error absent;
    char *text = file_read(path, MOST_INSPECTION_BYTES, NULL, &absent);
    const uint64_t key = hash_text(text ? text : launch->directory);

    free(text);
    free(path);
    return key;
}

static int key_store(const struct recorded_launch *launch, const struct launch_words *words,
                     struct error *err)
{
    char *path = xformat("%s/key", launch->directory);
    struct strlist facts = { 0 };

    for (size_t i = 0; i < launch->environment.count; i++) {
        char *name = xstrndup(launch->environment.items[i], strcspn(launch->environment.items[i], "="));

        if (variable_affects_mpi(name))
            strlist_add(&facts, launch->environment.items[i]);
        free(name);
    }
    strlist_sort(&facts);
    strlist_add(&facts, launch->library);
    for (size_t i = 0; i < (words->program ? (size_t)words->program + 1 : launch->argv.count); i++)
        strlist_add(&facts, launch->argv.items[i]);
    char *text = strlist_join(&facts, "\n");
    const int rc = file_replace_for(READERS_OWNER, path, text, err);
    free(text);
    free(path);
    strlist_clear(&facts);
    return rc;
}

static char *inspection_path(const struct recording *recording, const struct recorded_launch *launch)
{
    return xformat("%s/inspection-%016" PRIx64, recording->directory, inspection_key(launch));
}

void inspection_make(const struct recording *recording, const struct recorded_launch *launch)
{
    struct inspection inspection = { .words = launch_words_read(&launch->argv, &launch->environment) };
    struct strlist earlier = { 0 };
    struct error unwritten;
    char *path = key_store(launch, &inspection.words, &unwritten) ? NULL : inspection_path(recording, launch);

    directory_glob(recording->directory, "inspection-*", &earlier);
    FILE *claim = path && earlier.count < MOST_INSPECTIONS ? fopen(path, "wxe") : NULL;
    if (claim) {
        struct json_map map = { .out = checked(cJSON_CreateObject()) };

        if (inspection.words.program)
            inspection_probe(recording, launch, &inspection);
        else
            inspection.failure = xstrdup("it does not end in a single program");
        inspection_map(&map, &inspection);
        json_write_line(map.out, claim);
        fclose(claim);
    }
    strlist_clear(&earlier);
    inspection_clear(&inspection);
    free(path);
}

void inspection_load(const struct recording *recording, const struct recorded_launch *launch,
                     struct inspection *inspection)
{
    char *path = inspection_path(recording, launch);
    struct error absent;
    cJSON *json = json_load(path, MOST_INSPECTION_BYTES, &absent);
    struct json_map map = { .in = json, .is_damaged = !json };

    if (json)
        inspection_map(&map, inspection);
    if (map.is_damaged) {
        inspection_clear(inspection);
        inspection->failure = access(path, F_OK)
                                  ? xformat("only the first %d different lines are", MOST_INSPECTIONS)
                                  : xstrdup("the check was cut short");
    }
    inspection->words.argv = &launch->argv;
    cJSON_Delete(json);
    free(path);
}

void inspection_clear(struct inspection *inspection)
{
    ARRAY_FOREACH (struct fault, fault, inspection->faults) {
        free(fault->what);
        free(fault->fix);
    }
    ARRAY_FOREACH (struct remedy, remedy, inspection->remedies) {
        strlist_clear(&remedy->variables);
        free(remedy->options);
    }
    free(inspection->faults.items);
    free(inspection->remedies.items);
    launch_words_clear(&inspection->words);
    free(inspection->failure);
    free(inspection->launcher);
    free(inspection->findings);
    changes_clear(&inspection->mends);
    *inspection = (struct inspection){ 0 };
}
