#include "tuner/render/export.h"

#include "tuner/format/csv.h"
#include "tuner/store/records.h"

#include <math.h>
#include <stdlib.h>

struct row {
    const struct target *target;
    const struct launch *launch;
    const struct cell *cell; /* NULL for a launch that measured nothing */
    uint32_t algorithm;
    double value; /* NAN if there is none */
    enum status status;
    const char *detail;
};

enum column {
    COLUMN_MPI,
    COLUMN_NODES,
    COLUMN_RANKS_PER_NODE,
    COLUMN_SETTINGS,
    COLUMN_BENCHMARK,
    COLUMN_BYTES,
    COLUMN_PARAMETERS,
    COLUMN_ALLOCATION,
    COLUMN_PHASE,
    COLUMN_LAUNCH,
    COLUMN_TIME_US,
    COLUMN_MB_PER_S,
    COLUMN_STATUS,
    COLUMN_ROUND,
    COLUMN_THREADS_PER_RANK,
    COLUMN_GPUS_PER_NODE,
    COLUMN_DETAIL,
    COLUMN_ORIGIN,
    COLUMN_VALUE,
    COLUMN_UNIT,
    COLUMNS
};

static const char *const column_names[COLUMNS] = {
    "mpi",           "nodes",      "ranks_per_node", "settings", "benchmark",
    "bytes",         "parameters", "allocation",     "phase",    "launch",
    "time_us",       "mb_per_s",   "status",         "round",    "threads_per_rank",
    "gpus_per_node", "detail",     "origin",         "value",    "unit"
};

struct field {
    const char *text; /* NULL for a number */
    double number;    /* NAN leaves it empty */
};

struct exporter {
    const struct results *results;
    enum export_format format;
    FILE *out;
    size_t rows;
};

static void csv_fields_write(const struct field *fields, FILE *out)
{
    for (size_t i = 0; i < COLUMNS; i++) {
        if (fields[i].text)
            csv_write_text(fields[i].text, out);
        else if (!isnan(fields[i].number))
            fprintf(out, "%.10g", fields[i].number);
        fputc(i + 1 < COLUMNS ? ',' : '\n', out);
    }
}

static void json_fields_write(const struct field *fields, bool is_first, FILE *out)
{
    cJSON *object = checked(cJSON_CreateObject());

    for (size_t i = 0; i < COLUMNS; i++)
        if (fields[i].text || isnan(fields[i].number))
            json_add_text(object, column_names[i], fields[i].text);
        else
            cJSON_AddNumberToObject(object, column_names[i], fields[i].number);
    fputs(is_first ? "" : ",", out);
    json_write_line(object, out);
}

static char *settings_text(const struct results *results, const struct row *row)
{
    struct candidate settings = candidate_copy(&row->target->candidates.items[row->launch->candidate]);

    if (row->cell && row->algorithm != DEFAULT_ALGORITHM)
        candidate_set(&settings, &(struct setting){ KNOB_ALGORITHM, (char *)row->cell->benchmark,
                                                    results->algorithms.items[row->algorithm], ALL_SIZES });
    char *text = candidate_label(&settings);
    candidate_clear(&settings);
    return text;
}

static void row_write(struct exporter *exporter, const struct row *row)
{
    const struct shape *shape = &row->target->shape;
    const struct cell *cell = row->cell;
    /* A time that the settings did not earn must not end up in someone's average. */
    const double value = status_is_usable(row->status) ? row->value : NAN;
    const double time_us = cell && same_text(cell->unit, TIME_UNIT) ? value : NAN;
    char *settings = settings_text(exporter->results, row);
    const struct field fields[COLUMNS] = {
        [COLUMN_MPI] = { row->target->mpi, 0 },
        [COLUMN_NODES] = { NULL, shape->nodes },
        [COLUMN_RANKS_PER_NODE] = { NULL, shape->ranks_per_node },
        [COLUMN_SETTINGS] = { settings, 0 },
        [COLUMN_BENCHMARK] = { cell ? cell->benchmark : "", 0 },
        [COLUMN_BYTES] = { NULL, cell ? (double)cell->bytes : NAN },
        [COLUMN_PARAMETERS] = { cell ? cell->parameters : "", 0 },
        [COLUMN_ALLOCATION] = { exporter->results->allocations.items[row->launch->allocation], 0 },
        [COLUMN_PHASE] = { stage_phase(row->launch->stage), 0 },
        [COLUMN_LAUNCH] = { NULL, (double)(row->launch - row->target->launches.items + 1) },
        [COLUMN_TIME_US] = { NULL, time_us },
        [COLUMN_MB_PER_S] = { NULL, cell ? round(100 * cell_mb_per_s(cell, time_us)) / 100 : NAN },
        [COLUMN_STATUS] = { status_names[row->status], 0 },
        [COLUMN_ROUND] = { NULL, row->launch->round },
        [COLUMN_THREADS_PER_RANK] = { NULL, shape->threads_per_rank },
        [COLUMN_GPUS_PER_NODE] = { NULL, shape->gpus_per_node },
        [COLUMN_DETAIL] = { row->detail ? row->detail : "", 0 },
        [COLUMN_ORIGIN] = { origin_names[target_survey(row->target)->origin], 0 },
        [COLUMN_VALUE] = { NULL, value },
        [COLUMN_UNIT] = { cell ? cell->unit : "", 0 },
    };

    if (exporter->format == EXPORT_JSON)
        json_fields_write(fields, !exporter->rows, exporter->out);
    else
        csv_fields_write(fields, exporter->out);
    exporter->rows++;
    free(settings);
}

static void launch_write(struct exporter *exporter, const struct target *target, const struct launch *launch)
{
    const struct cell *cells = exporter->results->cells.items;
    struct row row = { target, launch, NULL, DEFAULT_ALGORITHM, NAN, launch->status, launch->detail };

    ARRAY_FOREACH (const struct check, check, launch->checks)
        row.status = check->status > row.status ? check->status : row.status;
    if (!launch->timings.count && !launch->gaps.count)
        row_write(exporter, &row);
    ARRAY_FOREACH (const struct timing, timing, launch->timings)
        row_write(exporter, &(struct row){ target, launch, &cells[timing->cell], timing->algorithm,
                                           timing->value, row.status, row.detail });
    ARRAY_FOREACH (const struct gap, gap, launch->gaps)
        row_write(exporter, &(struct row){ target, launch, &cells[gap->cell], gap->algorithm, NAN,
                                           gap->status, gap->detail });
}

void export_write(const struct results *results, enum export_format format, FILE *out)
{
    struct exporter exporter = { results, format, out, 0 };

    fputs(format == EXPORT_JSON ? "{\"format\":1,\"rows\":[\n" : "", out);
    for (size_t i = 0; format == EXPORT_CSV && i < COLUMNS; i++)
        fprintf(out, "%s%c", column_names[i], i + 1 < COLUMNS ? ',' : '\n');
    ARRAY_FOREACH (struct target *const, target, results->targets)
        ARRAY_FOREACH (const struct launch, launch, (*target)->launches)
            launch_write(&exporter, *target, launch);
    fputs(format == EXPORT_JSON ? "]}\n" : "", out);
}
