#include "tuner/analysis/series.h"

#include "common/strlist.h"

#include <stdlib.h>
#include <string.h>

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Our benchmarks and the imported ones. Any other is shown as the time of a call. */
static const struct kind {
    enum series_group group;
    enum reading reading;
    const char *const *benchmarks;
} kinds[] = {
    { GROUP_PAIRS, READING_AS_STORED,
      NAMES("latency", "multi_latency", "persistent_latency", "threaded_latency", "forked_latency",
            "any_source_latency", "put_latency", "get_latency", "accumulate_latency",
            "get_accumulate_latency", "fetch_and_op_latency", "compare_and_swap_latency") },
    { GROUP_PAIRS, READING_BANDWIDTH,
      NAMES("bandwidth", "bibandwidth", "persistent_bandwidth", "persistent_bibandwidth", "put_bandwidth",
            "put_bibandwidth", "get_bandwidth", "accumulate_bandwidth") },
    { GROUP_MESSAGE_RATES, READING_MESSAGE_RATE, NAMES("message_rate", "bimessage_rate") },
    { GROUP_LAUNCH, READING_AS_STORED, NAMES("startup", "memory") },
    { GROUP_APPLICATION, READING_AS_STORED, NAMES(APPLICATION_CELL) },
};

struct short_text cell_parameter(const struct cell *cell, const char *name)
{
    struct short_text value = { "" };

    for (const char *word = cell->parameters; *word; word += strspn(word, " ")) {
        if (starts_with(word, name) && word[strlen(name)] == '=')
            sscanf(word + strlen(name), "=%63[^ ]", value.text);
        word += strcspn(word, " ");
    }
    return value;
}

static struct series series_start(const struct cell *cell)
{
    const bool has_rate = cell->messages > 0 && same_text(cell->unit, TIME_UNIT);
    const struct short_text suite = cell_parameter(cell, "suite");
    struct series series = { .first = cell, .group = GROUP_CALLS, .reading = READING_AS_STORED };

    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
        if (is_one_of(cell->benchmark, kind->benchmarks)) {
            series.group = kind->group;
            series.reading = has_rate ? kind->reading : READING_AS_STORED;
        }
    series.has_bandwidth_too = has_rate && series.group != GROUP_PAIRS;
    series.is_rewritten = same_text(cell_parameter(cell, "buffers").text, "rewritten");
    series.suite = same_text(suite.text, "osu") ? "OSU" : same_text(suite.text, "imb") ? "IMB" : NULL;
    return series;
}

struct series_list series_list_make(const struct cells *cells)
{
    uint32_t *order = cells_sorted(cells);
    struct series_list list = { 0 };
    struct series *last = NULL;

    for (size_t i = 0; i < cells->count; i++) {
        if (!last || !cell_same_series(last->first, &cells->items[order[i]])) {
            last = ARRAY_APPEND(list);
            *last = series_start(&cells->items[order[i]]);
        }
        *ARRAY_APPEND(last->cells) = order[i];
    }
    free(order);
    return list;
}

void series_list_clear(struct series_list *list)
{
    ARRAY_FOREACH (struct series, series, *list)
        free(series->cells.items);
    free(list->items);
}

const struct series *series_list_application(const struct series_list *list)
{
    ARRAY_FOREACH (const struct series, series, *list)
        if (series->group == GROUP_APPLICATION)
            return series;
    return NULL;
}

struct interval reading_of(enum reading reading, const struct cell *cell, struct interval stored)
{
    if (reading == READING_AS_STORED)
        return stored;
    const double in_one_us = reading == READING_BANDWIDTH ? cell_mb_per_s(cell, 1) : cell->messages;
    return (struct interval){ in_one_us / stored.high, in_one_us / stored.median, in_one_us / stored.low };
}
