/* A user's table of timings, while it is read. */
#ifndef TUNER_TOOLS_SCALE_STUDY_SHEET_H
#define TUNER_TOOLS_SCALE_STUDY_SHEET_H

#include "tuner/format/rows.h"
#include "tuner/tools/scale/study.h"
#include "tuner/tools/scale/study_headings.h"

struct timed_row {
    struct strlist cells; /* at least one for each heading */
    size_t line;
    size_t job; /* an index into the study's */
};

struct sheet {
    struct table_request request; /* with the decimal mark settled */
    struct row_reader body;
    struct strlist headings;
    ARRAY_OF(struct column) columns;
    size_t places[ROLE_ASIDE]; /* of each role's first column, from 1; 0 if it has none */
    ARRAY_OF(struct timed_row) timed;
    struct strlist skipped_lines;
};

/* Fails unless the rows are one series: whatever else varies among them has to be understood. */
int series_check(const struct sheet *sheet, const struct study *study, struct error *err);

#endif
