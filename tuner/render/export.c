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

/* The names of row_write()'s fields. */
#define CSV_HEADING                                                                                          \
    "mpi,nodes,ranks_per_node,settings,benchmark,bytes,parameters,allocation,phase,launch,time_us,mb_per_s," \
    "status,round,threads_per_rank,gpus_per_node,detail,origin,value,unit,buffers\n"

struct field {
    const char *name;
    const char *text; /* NULL for a number */
    double number;    /* NAN leaves it empty */
};

struct exporter {
    const struct results *results;
    enum export_format format;
    FILE *out;
    size_t rows;
};

static void csv_fields_write(const struct field *fields, size_t count, FILE *out)
{
    for (size_t i = 0; i < count; i++) {
        if (fields[i].text)
            csv_write_text(fields[i].text, out);
        else if (!isnan(fields[i].number))
            fprintf(out, "%.10g", fields[i].number);
        fputc(i + 1 < count ? ',' : '\n', out);
    }
}

static void json_fields_write(const struct field *fields, size_t count, bool is_first, FILE *out)
{
    cJSON *object = checked(cJSON_CreateObject());

    for (size_t i = 0; i < count; i++)
        if (fields[i].text || isnan(fields[i].number))
            json_add_text(object, fields[i].name, fields[i].text);
        else
            cJSON_AddNumberToObject(object, fields[i].name, fields[i].number);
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
    const struct field fields[] = {
        { "mpi", .text = row->target->mpi },
        { "nodes", .number = shape->nodes },
        { "ranks_per_node", .number = shape->ranks_per_node },
        { "settings", .text = settings },
        { "benchmark", .text = cell ? cell->benchmark : "" },
        { "bytes", .number = cell ? (double)cell->bytes : NAN },
        { "parameters", .text = cell ? cell->parameters : "" },
        { "allocation", .text = exporter->results->allocations.items[row->launch->allocation] },
        { "phase", .text = stage_phase(row->launch->stage) },
        { "launch", .number = (double)(row->launch - row->target->launches.items + 1) },
        { "time_us", .number = time_us },
        { "mb_per_s", .number = cell ? round(100 * cell_mb_per_s(cell, time_us)) / 100 : NAN },
        { "status", .text = status_names[row->status] },
        { "round", .number = row->launch->round },
        { "threads_per_rank", .number = shape->threads_per_rank },
        { "gpus_per_node", .number = shape->gpus_per_node },
        { "detail", .text = row->detail ? row->detail : "" },
        { "origin", .text = origin_names[target_survey(row->target)->origin] },
        { "value", .number = value },
        { "unit", .text = cell ? cell->unit : "" },
        /* An imported log may mix kinds of buffers, and need not name the GPU's. */
        { "buffers",
          .text = cell && cell_is_on_gpu(cell) && !shape->buffers ? "gpu" : buffers_names[shape->buffers] },
    };

    if (exporter->format == EXPORT_JSON)
        json_fields_write(fields, COUNT_OF(fields), !exporter->rows, exporter->out);
    else
        csv_fields_write(fields, COUNT_OF(fields), exporter->out);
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

    fputs(format == EXPORT_JSON ? "{\"format\":1,\"rows\":[\n" : CSV_HEADING, out);
    ARRAY_FOREACH (struct target *const, target, results->targets)
        ARRAY_FOREACH (const struct launch, launch, (*target)->launches)
            launch_write(&exporter, *target, launch);
    fputs(format == EXPORT_JSON ? "]}\n" : "", out);
}
