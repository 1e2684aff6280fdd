#include "tuner/launch/bench_output.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

static char *parameters_text(const cJSON *object, const char *own_parameter)
{
    struct strlist pairs = { 0 };
    const cJSON *parameter;

    cJSON_ArrayForEach (parameter, object)
        if (parameter->string && cJSON_IsString(parameter))
            strlist_addf(&pairs, "%s=%s", parameter->string, parameter->valuestring);
    if (own_parameter)
        strlist_add(&pairs, own_parameter);
    strlist_sort(&pairs);
    char *text = strlist_join(&pairs, " ");
    strlist_clear(&pairs);
    return text;
}

static void value_read(const cJSON *record, const char *key, const char *own_parameter,
                       struct results *results, struct launch *launch)
{
    const char *name = json_text(record, "algorithm"), *detail = json_text(record, "detail");
    const double value = json_number(record, key, 0);
    char *parameters = parameters_text(json_get(record, "parameters"), own_parameter);
    struct cell cell = { .benchmark = json_text(record, "benchmark"),
                         .parameters = parameters,
                         .bytes = (size_t)json_count(record, "bytes", 0),
                         .unit = json_text(record, "unit") };
    enum status status;

    if (cell.bytes)
        cell.messages = round(json_number(record, "mb_per_s", 0) * value / (double)cell.bytes);
    if (cell.benchmark && status_parse(json_text(record, "status"), &status)) {
        const uint32_t index = cells_intern(&results->cells, &cell);
        const uint32_t algorithm = results_intern(&results->algorithms, name ? name : "");

        if (status == STATUS_OK && value > 0)
            *ARRAY_APPEND(launch->timings) = (struct timing){ index, algorithm, value };
        else
            *ARRAY_APPEND(launch->gaps) =
                (struct gap){ index, algorithm, status == STATUS_OK ? STATUS_SKIPPED : status,
                              xstrdup(detail ? detail : "too small to measure") };
    }
    free(parameters);
}

/* Overlap counts by its time: the percentage can be 0, which has no ratio. */
static void result_read(const cJSON *record, struct results *results, struct launch *launch)
{
    value_read(record, json_get(record, "unit") ? "value" : "median_us", NULL, results, launch);
    if (json_get(record, "overlapped_us"))
        value_read(record, "overlapped_us", "compute=overlapped", results, launch);
}

static void algorithms_read(const cJSON *record, struct strlist *algorithms)
{
    const char *collective = json_text(record, "benchmark");
    const cJSON *name;

    cJSON_ArrayForEach (name, json_get(record, "names"))
        if (collective && cJSON_IsString(name))
            strlist_addf(algorithms, "%s:%s", collective, name->valuestring);
}

static bool rank_read(const cJSON *record, const struct nodes *nodes, struct layout *layout)
{
    const char *host = json_text(record, "host"), *cpus = json_text(record, "cpus");

    return host && cpus && layout_add(layout, nodes, (size_t)json_count(record, "node", 0), host, cpus);
}

void bench_output_read(const char *path, const struct nodes *nodes, struct results *results,
                       struct bench_output *output, struct launch *launch)
{
    FILE *in = fopen(path, "re");
    char *line = NULL;
    size_t capacity = 0;
    bool sound = true;
    struct error torn;

    output->variables = checked(cJSON_CreateObject());
    for (cJSON *record;
         in && sound && getline(&line, &capacity, in) > 0 && (record = json_parse(line, &torn));) {
        const char *type = json_text(record, "type");

        if (same_text(type, "run") && !output->run)
            output->run = cJSON_Duplicate(record, true);
        else if (same_text(type, "variable") && json_text(record, "name"))
            cJSON_AddItemToObject(output->variables, json_text(record, "name"),
                                  cJSON_Duplicate(record, true));
        else if (same_text(type, "rank"))
            sound = rank_read(record, nodes, &output->layout);
        else if (same_text(type, "algorithms"))
            algorithms_read(record, &output->algorithms);
        else if (same_text(type, "result"))
            result_read(record, results, launch);
        else if (same_text(type, "end")) {
            output->finished = json_text(output->run, "library") != NULL;
            output->is_busy_between_turns = cJSON_IsTrue(json_get(record, "busy_between_turns"));
            output->has_exclusive_gpus = cJSON_IsTrue(json_get(record, "exclusive_gpus"));
            launch->memory_kib = json_number(record, "memory_kib", 0);
            output->copies_that_fit = json_count(record, "copies_that_fit", INT_MAX);
        }
        cJSON_Delete(record);
    }
    free(line);
    if (in)
        fclose(in);
}

void bench_output_clear(struct bench_output *output)
{
    cJSON_Delete(output->run);
    cJSON_Delete(output->variables);
    layout_clear(&output->layout);
    strlist_clear(&output->algorithms);
    *output = (struct bench_output){ 0 };
}
