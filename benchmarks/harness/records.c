#include "benchmarks/harness/records.h"

#include "benchmarks/harness/records_csv.h"
#include "benchmarks/harness/timing.h"
#include "benchmarks/ranks/allocator.h"
#include "benchmarks/ranks/loaded.h"
#include "common/hash.h"
#include "common/version.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { RECORD_FORMAT = 1, FIGURE_DIGITS = 5 };

static cJSON *record_create(const char *type)
{
    cJSON *record = checked(cJSON_CreateObject());

    json_add_text(record, "type", type);
    return record;
}

static void figure_add(cJSON *record, const char *key, double figure)
{
    if (!isnan(figure))
        cJSON_AddItemToObject(record, key, json_rounded(figure, FIGURE_DIGITS));
}

static void run_write(const struct session *session)
{
    cJSON *record = record_create("run");
    const time_t now = time(NULL);
    char date[sizeof "YYYY-MM-DD"] = "";

    strftime(date, sizeof date, "%F", gmtime(&now));
    cJSON_AddNumberToObject(record, "format", RECORD_FORMAT);
    json_add_text(record, "version", MPITUNER_VERSION);
    cJSON_AddNumberToObject(record, "method", MPITUNER_METHOD_VERSION);
    json_add_text(record, "date", date);
    json_add_text(record, "library", session->world.library);
    loaded_describe(record);
    if (session->config->is_survey && !session->gpu.buffers && !IS_SIMULATED)
        gpus_describe(record);
    cJSON_AddNumberToObject(record, "ranks", session->world.all.size);
    cJSON_AddNumberToObject(record, "nodes", session->world.nodes);
    if (session->gpu.buffers)
        json_add_text(record, "buffers", buffers_names[session->gpu.buffers]);
    cJSON_AddNumberToObject(record, "seed", session->config->seed);
    figure_add(record, "cell_time_us", 1e6 * session->config->cell_time_s);
    json_write_line(record, session->records);
}

static void ranks_write(const struct world *world, const struct gpu *gpu, FILE *out)
{
    char host[MPI_MAX_PROCESSOR_NAME] = "";
    cJSON *record = record_create("rank");
    int length;

    MPI_Get_processor_name(host, &length);
    cJSON_AddNumberToObject(record, "rank", world->all.index);
    json_add_text(record, "host", host);
    cJSON_AddNumberToObject(record, "node", world->node_index);
    json_take_text(record, "cpus", cpus_text(&world->cpus));
    if (gpu->buffers)
        json_add_text(record, "gpu", gpu->address);
    char *all = team_gather_records(&world->all, record);
    if (all)
        fputs(all, out);
    free(all);
}

static void variable_write(const struct session *session, size_t index)
{
    const char *name = session->config->variables.items[index], *value = getenv(name);
    const uint64_t own_hash = value ? hash_text(value) : 0;
    uint64_t first_hash = own_hash;

    team_broadcast(&session->world.all, 0, &first_hash, sizeof first_hash);
    const bool ranks_agree = !team_any(&session->world.all, own_hash != first_hash);
    const double file_use = team_max(&session->world.all, session->startup.files[index]);
    const double obedience = team_max(&session->world.all, allocator_obeys(name));
    if (!session->records)
        return;

    cJSON *record = record_create("variable");
    char *control = switcher_control_name(session->switcher, name);
    char *control_value = control_text(control);
    json_add_text(record, "name", name);
    json_add_text(record, "value", value);
    cJSON_AddBoolToObject(record, "ranks_agree", ranks_agree);
    cJSON_AddBoolToObject(record, "control", control_exists(control));
    if (file_use != FILE_UNWATCHED)
        cJSON_AddBoolToObject(record, "opened", file_use == FILE_OPENED);
    if (obedience != OBEDIENCE_UNKNOWN)
        cJSON_AddBoolToObject(record, "malloc_obeys", obedience == OBEDIENCE_SHOWN);
    if (control_value)
        json_take_text(record, "control_value", control_value);
    json_write_line(record, session->records);
    free(control);
}

void records_write_opening(const struct session *session)
{
    if (session->config->format == FORMAT_CSV) {
        if (session->records)
            csv_heading_write(session->records);
        return;
    }
    if (session->records)
        run_write(session);
    ranks_write(&session->world, &session->gpu, session->records);
    for (size_t i = 0; i < session->config->variables.count; i++)
        variable_write(session, i);
}

void records_write_algorithms(const struct bench *bench, const struct strlist *names, FILE *out)
{
    cJSON *record = record_create("algorithms");

    json_add_text(record, "benchmark", bench->name);
    cJSON_AddItemToObject(record, "names", json_from_strings(names));
    json_write_line(record, out);
}

static void parameters_add(cJSON *record, const struct cell *cell)
{
    const struct method_parameters method = method_parameters(&cell->method);
    cJSON *parameters = checked(cJSON_AddObjectToObject(record, "parameters"));

    if (cell->locality)
        json_add_text(parameters, "locality", cell->locality);
    if (cell->memory)
        json_add_text(parameters, "memory", cell->memory);
    if (cell->is_rewritten)
        json_add_text(parameters, "buffers", "rewritten");
    for (int i = 0; i < MOST_LABELS && cell->labels[i].name; i++)
        json_add_text(parameters, cell->labels[i].name, cell->labels[i].value);
    for (size_t i = 0; i < method.count; i++)
        json_add_text(parameters, method.items[i].name, method.items[i].value);
}

/* `samples_us` may be NULL. */
static void times_add(cJSON *record, const struct outcome *outcome, const double *samples_us)
{
    figure_add(record, "median_us", outcome->median_us);
    figure_add(record, "min_us", outcome->spread_us.min);
    figure_add(record, "mean_us", outcome->spread_us.mean);
    figure_add(record, "p95_us", outcome->spread_us.p95);
    figure_add(record, "p99_us", outcome->spread_us.p99);
    figure_add(record, "rank_mean_us", outcome->rank_mean_us);
    cJSON_AddNumberToObject(record, "samples", outcome->samples);
    cJSON_AddNumberToObject(record, "calls_per_sample", outcome->calls_per_sample);
    if (!samples_us)
        return;

    cJSON *samples = checked(cJSON_AddArrayToObject(record, "samples_us"));
    for (int i = 0; i < outcome->samples; i++)
        cJSON_AddItemToArray(samples, json_rounded(samples_us[i], FIGURE_DIGITS));
}

void records_write_result(const struct session *session, const struct cell *cell,
                          const struct variant *variant)
{
    const struct outcome *outcome = &variant->outcome;
    const struct figures figures = timing_figures(cell, outcome);
    cJSON *record = record_create("result");

    json_add_text(record, "benchmark", cell->bench->name);
    cJSON_AddNumberToObject(record, "bytes", (double)cell->bytes);
    parameters_add(record, cell);
    json_add_text(record, "algorithm", variant_name(variant, NULL));
    json_add_text(record, "status", status_names[outcome->status]);
    if (cell->bench->gauge.read)
        json_add_text(record, "unit", cell->bench->gauge.unit);
    if (outcome->status != STATUS_OK)
        json_add_text(record, "detail", outcome->detail);
    else if (cell->bench->gauge.read)
        figure_add(record, "value", outcome->reading);
    else
        times_add(record, outcome, session->config->wants_samples ? variant->samples_us : NULL);
    for (size_t i = 0; i < figures.count && outcome->status == STATUS_OK; i++)
        figure_add(record, figures.items[i].key, figures.items[i].value);
    if (session->config->format == FORMAT_CSV)
        csv_result_write(&session->world, record, session->records);
    else
        json_write_line(record, session->records);
}

void records_write_end(const struct session *session)
{
    const double copies = arena_copies_that_fit(&session->arena, &session->world);
    const bool is_busy = lockstep_disturbs_others(&session->lockstep);
    const double memory_kib =
        IS_SIMULATED ? NAN : team_sum(&session->world.all, resident_kib()) / session->world.all.size;

    if (!session->records || session->config->format == FORMAT_CSV)
        return;
    cJSON *record = record_create("end");

    cJSON_AddNumberToObject(record, "copies_that_fit", floor(copies));
    figure_add(record, "memory_kib", memory_kib);
    if (session->gpu.is_exclusive)
        cJSON_AddTrueToObject(record, "exclusive_gpus");
    if (is_busy)
        cJSON_AddTrueToObject(record, "busy_between_turns");
    json_write_line(record, session->records);
}
