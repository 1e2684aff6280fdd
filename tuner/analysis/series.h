/* Series: the cells that differ in size alone. Each is a column of a table, or a line of a chart. */
#ifndef TUNER_ANALYSIS_SERIES_H
#define TUNER_ANALYSIS_SERIES_H

#include "common/units.h"
#include "tuner/model/cells.h"
#include "tuner/stats/statistics.h"

/* The series of a group share a table. */
enum series_group { GROUP_CALLS, GROUP_PAIRS, GROUP_MESSAGE_RATES, GROUP_LAUNCH, GROUP_APPLICATION };
/* What a time is turned into. */
enum reading { READING_AS_STORED, READING_BANDWIDTH, READING_MESSAGE_RATE };

struct series {
    const struct cell *first; /* borrowed */
    ARRAY_OF(uint32_t) cells; /* by ascending size */
    enum series_group group;
    enum reading reading;   /* the one that its benchmark is known by */
    bool has_bandwidth_too; /* as an exchange has */
    bool is_rewritten;      /* its send buffers were written anew before each call */
    const char *suite;      /* whose logs it was imported from, "OSU" or "IMB"; or NULL */
};

/* In the order of cells_sorted(). */
struct series_list {
    struct series *items;
    size_t count;
};

/* Free with series_list_clear(). */
struct series_list series_list_make(const struct cells *cells);
void series_list_clear(struct series_list *list);
/* NULL unless the plan's application was timed. */
const struct series *series_list_application(const struct series_list *list);
/* The value of one of its parameters; empty if it has none of that name. */
struct short_text cell_parameter(const struct cell *cell, const char *name);
struct interval reading_of(enum reading reading, const struct cell *cell, struct interval stored);

#endif
