/* The rows of a table must be one series: whatever else varies among them has to be understood. */
#ifndef TUNER_TOOLS_SCALE_STUDY_SERIES_H
#define TUNER_TOOLS_SCALE_STUDY_SERIES_H

#include "tuner/tools/scale/study.h"
#include "tuner/tools/scale/study_headings.h"

struct series_cell {
    const char *text;
    size_t line;
    size_t job; /* an index into the study's */
};

/* Checks one column of ROLE_REPEAT, ROLE_LABEL or ROLE_UNKNOWN, given its cell in each timed row. */
int series_check(const struct study *study, const struct table_request *request, const char *heading,
                 const struct column *column, const struct series_cell *cells, size_t count,
                 struct error *err);

#endif
