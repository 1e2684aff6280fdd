#include "tuner/store/series.h"

#include "tuner/store/capacity.h"

#include <stdlib.h>
#include <string.h>

/* An imported bandwidth is stored as a time, and must come back with all its digits. */
enum { VALUE_DIGITS = 6, IMPORTED_DIGITS = 10 };
/* Beyond any measurement, and small enough that sums and ratios stay finite. */
#define LARGEST_VALUE 1e30

/* A timing or a gap. Those of one series keep the order that they have in the launch. */
struct entry {
    const struct cell *cell;
    uint32_t algorithm;
    size_t index;
    double value;
    const struct gap *gap; /* NULL for a timing */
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

static bool same_series(const struct entry *a, const struct entry *b)
{
    return a->algorithm == b->algorithm && cell_same_series(a->cell, b->cell) &&
           (!a->gap || (a->gap->status == b->gap->status && same_text(a->gap->detail, b->gap->detail)));
}

static void one_series_write(const struct results *results, const struct entry *first,
                             const struct entry *end, cJSON *object)
{
    const int digits = results_are_imported(results) ? IMPORTED_DIGITS : VALUE_DIGITS;

    json_add_text(object, "benchmark", first->cell->benchmark);
    if (*first->cell->parameters)
        json_add_text(object, "parameters", first->cell->parameters);
    if (first->algorithm != DEFAULT_ALGORITHM)
        json_add_text(object, "algorithm", results->algorithms.items[first->algorithm]);
    if (strcmp(first->cell->unit, TIME_UNIT) != 0)
        json_add_text(object, "unit", first->cell->unit);
    if (first->cell->higher_is_better)
        json_add_text(object, "better", "higher");
    cJSON *bytes = cJSON_AddArrayToObject(object, "bytes");
    for (const struct entry *entry = first; entry < end; entry++)
        cJSON_AddItemToArray(bytes, cJSON_CreateNumber((double)entry->cell->bytes));
    if (first->gap) {
        json_add_text(object, "status", status_names[first->gap->status]);
        json_add_text(object, "detail", first->gap->detail);
        return;
    }
    cJSON *values = cJSON_AddArrayToObject(object, "values"),
          *weights = first->cell->weight > 0 ? cJSON_AddArrayToObject(object, "weights") : NULL;
    for (const struct entry *entry = first; entry < end; entry++) {
        cJSON_AddItemToArray(values, json_rounded(entry->value, digits));
        if (weights)
            cJSON_AddItemToArray(weights, json_rounded(entry->cell->weight, VALUE_DIGITS));
        if (entry->cell->messages > 0 && !json_get(object, "messages"))
            cJSON_AddNumberToObject(object, "messages", entry->cell->messages);
    }
}

static void entries_write(const struct results *results, struct entry *entries, size_t count, cJSON *array)
{
    qsort(entries, count, sizeof *entries, entry_order);
    for (const struct entry *first = entries, *end = first; first < entries + count; first = end) {
        while (end < entries + count && same_series(first, end))
            end++;
        one_series_write(results, first, end, json_append_object(array));
    }
}

void series_write(const struct results *results, const struct launch *launch, cJSON *record)
{
    const struct cell *cells = results->cells.items;
    struct entry *entries = xcalloc(launch->timings.count + launch->gaps.count, sizeof *entries);

    for (size_t i = 0; i < launch->timings.count; i++) {
        const struct timing *timing = &launch->timings.items[i];

        entries[i] = (struct entry){ &cells[timing->cell], timing->algorithm, i, timing->value, NULL };
    }
    entries_write(results, entries, launch->timings.count, cJSON_AddArrayToObject(record, "timings"));
    for (size_t i = 0; i < launch->gaps.count; i++) {
        const struct gap *gap = &launch->gaps.items[i];

        entries[i] = (struct entry){ &cells[gap->cell], gap->algorithm, i, 0, gap };
    }
    if (launch->gaps.count)
        entries_write(results, entries, launch->gaps.count, cJSON_AddArrayToObject(record, "gaps"));
    free(entries);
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
    return cJSON_IsArray(json_get(record, "timings")) && JSON_KEYS_FIT(record, JSON_ARRAY, "gaps");
}
