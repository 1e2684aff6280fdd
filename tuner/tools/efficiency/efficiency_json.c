/* cJSON writes a NAN as null, which is what an unknown figure should be. */
#include "tuner/tools/efficiency/efficiency_text.h"

#include "common/json.h"

#include <string.h>

static const struct {
    const char *used, *given, *fraction;
} keys[RESOURCE_COUNT] = {
    [RESOURCE_CPU] = { "cpu_s", "core_s", "cpu_efficiency" },
    [RESOURCE_MEMORY] = { "peak_bytes", "memory_bytes", "memory_efficiency" },
    [RESOURCE_TIME] = { "elapsed_s", "limit_s", "time_efficiency" },
};

static void fraction_add(cJSON *object, const char *key, double fraction)
{
    cJSON_AddItemToObject(object, key, json_rounded(fraction, 6));
}

static void request_add(cJSON *parent, struct job_usages group)
{
    const struct next_request next = usages_advise(group);
    struct strlist options = next_request_options(&next);
    cJSON *object = cJSON_AddObjectToObject(parent, "recommended");

    cJSON_AddNumberToObject(object, "memory_per_node_bytes", next.node_mib * 0x1p20);
    cJSON_AddNumberToObject(object, "time_s", next.minutes * 60);
    cJSON_AddNumberToObject(object, "cores", next.cores);
    cJSON_AddItemToObject(object, "sbatch", json_from_strings(&options));
    strlist_clear(&options);
}

static void job_add(cJSON *object, struct job_usage *usage)
{
    const struct job_record *job = usage->job;

    json_add_text(object, "job", job->id);
    json_add_text(object, "cluster", job->cluster);
    json_add_text(object, "name", job->name);
    json_add_text(object, "state", job->state_word);
    cJSON_AddNumberToObject(object, "nodes", job->whole.nodes);
    cJSON_AddNumberToObject(object, "cores", job->whole.cores);
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        cJSON_AddNumberToObject(object, keys[resource].used, usage->shares[resource].used);
        cJSON_AddNumberToObject(object, keys[resource].given, usage->shares[resource].given);
        fraction_add(object, keys[resource].fraction, share_fraction(usage->shares[resource]));
    }
    request_add(object, (struct job_usages){ usage, 1 });
    cJSON *notes = cJSON_AddObjectToObject(object, "notes");
    for (enum usage_note note = 0; note < USAGE_NOTE_COUNT; note++)
        if (usage->notes[note])
            json_add_text(notes, usage_note_words[note].key, usage_note_words[note].sentence);
}

static void summary_add(cJSON *parent, struct job_usages usages)
{
    const struct usage_summary summary = usages_summarise(usages);
    cJSON *object = cJSON_AddObjectToObject(parent, "summary");

    cJSON_AddNumberToObject(object, "jobs", (double)summary.jobs);
    cJSON_AddNumberToObject(object, "completed", (double)summary.completed);
    cJSON_AddNumberToObject(object, "failed", (double)summary.failed);
    cJSON_AddNumberToObject(object, "timed_out", (double)summary.timed_out);
    cJSON_AddNumberToObject(object, "out_of_memory", (double)summary.out_of_memory);
    cJSON_AddNumberToObject(object, "stopped", (double)summary.stopped);
    fraction_add(object, "core_hours", summary.core_hours);
    fraction_add(object, "idle_core_hours", summary.idle_core_hours);
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        const struct share_summary *share = &summary.shares[resource];
        cJSON *figures = cJSON_AddObjectToObject(object, keys[resource].fraction);

        cJSON_AddNumberToObject(figures, "jobs", (double)share->jobs);
        fraction_add(figures, "overall", share->overall);
        fraction_add(figures, "lowest", share->lowest);
        fraction_add(figures, "median", share->median);
        fraction_add(figures, "highest", share->highest);
    }
}

void efficiency_write_json(struct job_usages usages, FILE *out)
{
    cJSON *root = checked(cJSON_CreateObject());

    cJSON_AddNumberToObject(root, "format", 1);
    cJSON *jobs = cJSON_AddArrayToObject(root, "jobs"), *arrays = cJSON_AddArrayToObject(root, "arrays");
    ARRAY_FOREACH (struct job_usage, usage, usages)
        job_add(json_append_object(jobs), usage);
    for (size_t first = 0; first < usages.count;) {
        const struct job_usages group = usages_group(usages, first);
        const char *id = group.items->job->id;

        first += group.count;
        if (!strchr(id, '_'))
            continue;
        cJSON *array = json_append_object(arrays);
        json_take_text(array, "job", xstrndup(id, strcspn(id, "_")));
        request_add(array, group);
        summary_add(array, group);
    }
    summary_add(root, usages);
    json_write_indented(root, out);
}
