#include "tuner/store/series.h"

#include "tuner/store/capacity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An imported bandwidth is stored as a time, and must come back with all its digits. */
enum { VALUE_DIGITS = 6, IMPORTED_DIGITS = 10 };
/* Beyond any measurement, and small enough that sums and ratios stay finite. */
#define LARGEST_VALUE 1e30

/* The series being written. */
struct open_series {
    const struct cell *cell;
    uint32_t algorithm;
    cJSON *object;
};

/* A timing or a gap, with its place in the launch. */
struct entry {
    const struct cell *cell;
    uint32_t algorithm;
    size_t index;
};

static int entry_order(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = strcmp(a->cell->benchmark, b->cell->benchmark);

    if (!order)
        order = strcmp(a->cell->parameters, b->cell->parameters);
    if (!order)
        order = (a->algorithm > b->algorithm) - (a->algorithm < b->algorithm);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static bool series_takes(const struct open_series *series, const struct entry *entry)
{
    return series->object && series->algorithm == entry->algorithm &&
           cell_same_series(series->cell, entry->cell);
}

static struct open_series series_open(const struct results *results, const struct entry *entry, cJSON *array)
{
    cJSON *object = json_append_object(array);

    json_add_text(object, "benchmark", entry->cell->benchmark);
    if (*entry->cell->parameters)
        json_add_text(object, "parameters", entry->cell->parameters);
    if (entry->algorithm != DEFAULT_ALGORITHM)
        json_add_text(object, "algorithm", results->algorithms.items[entry->algorithm]);
    if (strcmp(entry->cell->unit, TIME_UNIT) != 0)
        json_add_text(object, "unit", entry->cell->unit);
    if (entry->cell->higher_is_better)
        json_add_text(object, "better", "higher");
    cJSON_AddArrayToObject(object, "bytes");
    return (struct open_series){ entry->cell, entry->algorithm, object };
}

static void series_append(const struct open_series *series, const char *key, cJSON *value)
{
    cJSON_AddItemToArray(cJSON_GetObjectItemCaseSensitive(series->object, key), value);
}

static void timings_write(const struct results *results, const struct launch *launch, cJSON *array)
{
    struct entry *entries = xcalloc(launch->timings.count, sizeof *entries);
    struct open_series series = { 0 };
    const int digits = results_are_imported(results) ? IMPORTED_DIGITS : VALUE_DIGITS;

    for (size_t i = 0; i < launch->timings.count; i++)
        entries[i] = (struct entry){ &results->cells.items[launch->timings.items[i].cell],
                                     launch->timings.items[i].algorithm, i };
    qsort(entries, launch->timings.count, sizeof *entries, entry_order);
    for (const struct entry *entry = entries; entry < entries + launch->timings.count; entry++) {
        if (!series_takes(&series, entry)) {
            series = series_open(results, entry, array);
            cJSON_AddArrayToObject(series.object, "values");
            if (entry->cell->weight > 0)
                cJSON_AddArrayToObject(series.object, "weights");
        }
        if (json_get(series.object, "weights"))
            series_append(&series, "weights", json_rounded(entry->cell->weight, VALUE_DIGITS));
        if (entry->cell->messages > 0 && !json_get(series.object, "messages"))
            cJSON_AddNumberToObject(series.object, "messages", entry->cell->messages);
        series_append(&series, "bytes", cJSON_CreateNumber((double)entry->cell->bytes));
        series_append(&series, "values", json_rounded(launch->timings.items[entry->index].value, digits));
    }
    free(entries);
}

static void gaps_write(const struct results *results, const struct launch *launch, cJSON *array)
{
    struct entry *entries = xcalloc(launch->gaps.count, sizeof *entries);
    struct open_series series = { 0 };

    for (size_t i = 0; i < launch->gaps.count; i++)
        entries[i] = (struct entry){ &results->cells.items[launch->gaps.items[i].cell],
                                     launch->gaps.items[i].algorithm, i };
    qsort(entries, launch->gaps.count, sizeof *entries, entry_order);
    for (const struct entry *entry = entries; entry < entries + launch->gaps.count; entry++) {
        const struct gap *gap = &launch->gaps.items[entry->index];

        if (!series_takes(&series, entry) || !same_text(json_text(series.object, "detail"), gap->detail) ||
            !same_text(json_text(series.object, "status"), status_names[gap->status])) {
            series = series_open(results, entry, array);
            json_add_text(series.object, "status", status_names[gap->status]);
            json_add_text(series.object, "detail", gap->detail);
        }
        series_append(&series, "bytes", cJSON_CreateNumber((double)entry->cell->bytes));
    }
    free(entries);
}

void series_write(const struct results *results, const struct launch *launch, cJSON *record)
{
    timings_write(results, launch, cJSON_AddArrayToObject(record, "timings"));
    if (launch->gaps.count)
        gaps_write(results, launch, cJSON_AddArrayToObject(record, "gaps"));
}

bool value_is_storable(double value)
{
    return value >= 1 / LARGEST_VALUE && value <= LARGEST_VALUE;
}

static bool one_series_read(struct results *results, const cJSON *object, bool is_gap, struct launch *launch)
{
    const char *parameters = json_text(object, "parameters"), *name = json_text(object, "algorithm");
    const char *detail = json_text(object, "detail");
    const uint32_t algorithm = results_intern(&results->algorithms, name ? name : "");
    const cJSON *values = json_get(object, "values"), *value = values ? values->child : NULL, *size;
    const cJSON *weights = json_get(object, "weights"), *weight = weights ? weights->child : NULL;
    struct cell cell = { .benchmark = json_text(object, "benchmark"),
                         .parameters = parameters ? parameters : "",
                         .unit = json_text(object, "unit"),
                         .higher_is_better = same_text(json_text(object, "better"), "higher"),
                         .messages = json_number(object, "messages", 0) };
    enum status status = STATUS_OK;

    if (!JSON_KEYS_FIT(object, JSON_TEXT, "parameters", "algorithm", "unit", "better", "detail") ||
        !JSON_KEYS_FIT(object, JSON_AMOUNT, "messages") || cell.messages > LARGEST_VALUE ||
        !JSON_KEYS_FIT(object, JSON_ARRAY, "values", "weights") || !cJSON_IsArray(json_get(object, "bytes")))
        return false;
    if (algorithm > MOST_ALGORITHMS || !cell.benchmark ||
        (is_gap && !status_parse(json_text(object, "status"), &status)))
        return false;
    const size_t name_bytes =
                     strlen(cell.benchmark) + strlen(cell.parameters) + (cell.unit ? strlen(cell.unit) : 0),
                 detail_bytes = 2 * sizeof(struct gap) + (detail ? strlen(detail) : 0);
    cJSON_ArrayForEach (size, json_get(object, "bytes")) {
        if (!json_is_whole(size, 0, 0x1p53))
            return false;
        if (weight && !(cJSON_IsNumber(weight) && weight->valuedouble >= 0 && weight->valuedouble <= 1))
            return false;
        cell.bytes = (size_t)size->valuedouble;
        cell.weight = weight ? weight->valuedouble : 0;
        weight = weight ? weight->next : NULL;
        const size_t known_cells = results->cells.count;
        const uint32_t index = cells_intern(&results->cells, &cell);
        /* The record holds these texts once, and we keep a copy for each size. */
        results->held_bytes += (index == known_cells ? name_bytes : 0) + (is_gap ? detail_bytes : 0);
        if (results->held_bytes > MOST_RESULTS_BYTES)
            return false;
        if (is_gap) {
            *ARRAY_APPEND(launch->gaps) =
                (struct gap){ index, algorithm, status, xstrdup(detail ? detail : "") };
            continue;
        }
        if (!value || !cJSON_IsNumber(value) || !value_is_storable(value->valuedouble))
            return false;
        *ARRAY_APPEND(launch->timings) = (struct timing){ index, algorithm, value->valuedouble };
        value = value->next;
    }
    return !value;
}

bool series_read(struct results *results, const cJSON *record, struct launch *launch)
{
    const cJSON *object;

    cJSON_ArrayForEach (object, json_get(record, "timings"))
        if (!one_series_read(results, object, false, launch))
            return false;
    cJSON_ArrayForEach (object, json_get(record, "gaps"))
        if (!one_series_read(results, object, true, launch))
            return false;
    return true;
}
