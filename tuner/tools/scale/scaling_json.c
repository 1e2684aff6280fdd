#include <math.h>
#include <stdlib.h>

#include "tuner/tools/scale/scaling_text.h"

enum { DIGITS = 8 };

/* cJSON writes a NAN or an infinity as null. */
static void number_add(cJSON *object, const char *key, double value)
{
    cJSON_AddItemToObject(object, key, json_rounded(value, DIGITS));
}

static double known(double count)
{
    return count > 0 ? count : NAN;
}

static void interval_add(cJSON *object, const char *key, struct interval value)
{
    char *range_key = xformat("%s_range", key);

    number_add(object, key, value.median);
    if (value.high > value.low) {
        cJSON *range = cJSON_AddArrayToObject(object, range_key);

        cJSON_AddItemToArray(range, json_rounded(value.low, DIGITS));
        cJSON_AddItemToArray(range, json_rounded(value.high, DIGITS));
    } else
        cJSON_AddNullToObject(object, range_key);
    free(range_key);
}

static void row_write(const struct scaling *scaling, const struct scaling_row *row, cJSON *object)
{
    const struct job_size *size = &row->job->size;

    number_add(object, "cores", known(size->cores));
    number_add(object, "nodes", known(size->nodes));
    number_add(object, "ranks", known(size->ranks));
    number_add(object, "threads", known(size->threads));
    number_add(object, "gpus", known(size->gpus));
    number_add(object, "runs", (double)study_job_runs(row->job));
    for (int measure = 0; measure < MEASURE_COUNT; measure++)
        if (measure == MEASURE_TIME || scaling_has(scaling, measure))
            interval_add(object, measure_words[measure].key,
                         scaling_shown(scaling, measure, row->values[measure]));
    interval_add(object, "speedup", row->speedup);
    interval_add(object, "efficiency", row->efficiency);
    number_add(object, "core_hours", known(size->cores) * row->values[MEASURE_TIME].median / 3600);
    number_add(object, "wait_s", row->wait_s);
    number_add(object, "time_to_solution_s", row->solution_s);
    cJSON_AddBoolToObject(object, "best_layout", row->is_best);
    cJSON_AddBoolToObject(object, "slower", row->beaten_by != NULL);
    cJSON_AddBoolToObject(object, "too_short", row->startup_share > LARGEST_STARTUP_SHARE);
}

static void model_write(const struct model *model, cJSON *object)
{
    const struct law *law = model->laws.items;

    json_take_text(object, "formula", law_format(law));
    number_add(object, "worst_error", model->worst_error);
    cJSON *terms = cJSON_AddArrayToObject(object, "terms");
    for (size_t i = 0; i < law->count; i++) {
        cJSON *term = json_append_object(terms);

        number_add(term, "coefficient", law->coefficients[i]);
        number_add(term, "power", (double)law->terms[i]->numerator / law->terms[i]->denominator);
        number_add(term, "log_power", law->terms[i]->logs);
    }
}

static void prediction_write(const struct scaling *scaling, double size, cJSON *object)
{
    number_add(object, unit_words[scaling->unit].key, size);
    for (int measure = 0; measure < MEASURE_COUNT; measure++)
        if (scaling->models[measure].laws.count)
            interval_add(object, measure_words[measure].key,
                         scaling_shown(scaling, measure, model_predict(&scaling->models[measure], size)));
    number_add(object, "confidence", PREDICTION_CONFIDENCE);
    number_add(
        object, "efficiency",
        scaling_efficiency(scaling, size, law_value(scaling->models[scaling->judged].laws.items, size)));
}

void scaling_write_json(const struct scaling *scaling, FILE *out)
{
    cJSON *root = checked(cJSON_CreateObject());
    struct strlist options = { 0 }, notes = { 0 };

    cJSON_AddNumberToObject(root, "format", 1);
    json_add_text(root, "origin", origin_names[scaling->study->origin]);
    json_add_text(root, "scaling", scaling->request.is_weak ? "weak" : "strong");
    json_add_text(root, "unit", unit_words[scaling->unit].key);
    number_add(root, "min_efficiency", scaling->request.min_efficiency);
    cJSON *rows = cJSON_AddArrayToObject(root, "rows");
    ARRAY_FOREACH (const struct scaling_row, row, scaling->rows)
        row_write(scaling, row, json_append_object(rows));

    cJSON *recommended = cJSON_AddObjectToObject(root, "recommended");
    row_write(scaling, scaling->recommended, recommended);
    scaling_options(scaling, scaling->recommended, &options);
    cJSON_AddItemToObject(recommended, "sbatch", json_from_strings(&options));

    cJSON *models = cJSON_AddObjectToObject(root, "models");
    for (int measure = 0; measure < MEASURE_COUNT; measure++)
        if (scaling->models[measure].laws.count)
            model_write(&scaling->models[measure],
                        cJSON_AddObjectToObject(models, measure_words[measure].key));
    if (scaling->models[MEASURE_MPI].laws.count) {
        json_add_text(root, "dominant", scaling->crossover > 0 ? "mpi" : "computation");
        number_add(root, "mpi_dominates_from", known(scaling->crossover));
    }
    cJSON *predictions = cJSON_AddArrayToObject(root, "predictions");
    for (size_t i = 0; i < scaling->request.predict.count && scaling->models[scaling->judged].laws.count; i++)
        prediction_write(scaling, scaling->request.predict.items[i], json_append_object(predictions));

    scaling_notes(scaling, &notes);
    cJSON_AddItemToObject(root, "notes", json_from_strings(&notes));
    json_write_indented(root, out);
    strlist_clear(&options);
    strlist_clear(&notes);
}
