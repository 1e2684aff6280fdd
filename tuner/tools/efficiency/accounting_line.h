/* The columns of sacct, and the forms of their values. */
#ifndef TUNER_TOOLS_EFFICIENCY_ACCOUNTING_LINE_H
#define TUNER_TOOLS_EFFICIENCY_ACCOUNTING_LINE_H

#include "common/strlist.h"
#include "tuner/tools/efficiency/accounting.h"

struct listing_header {
    char separator;
    struct strlist headings;
};

/* The texts are borrowed from the fields, and NULL without their column. */
struct listing_row {
    const char *id, *raw_id, *cluster, *name, *state_word;
    struct job_line line;
};

/* The column, in any letter case; or the number of columns, if it is absent. */
size_t listing_header_find(const struct listing_header *header, const char *heading);
/* The same for the job's id, under either of its headings. */
size_t listing_header_id(const struct listing_header *header);
/* Fails, naming them, if columns are missing without which nothing can be said. */
int listing_header_check(const struct listing_header *header, struct error *err);
/* `fields` has one for each heading. */
int listing_row_read(const struct listing_header *header, const struct strlist *fields,
                     struct listing_row *row, struct error *err);

#endif
