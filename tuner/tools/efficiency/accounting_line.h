/* The columns of sacct, and the forms of their values. */
#ifndef TUNER_TOOLS_EFFICIENCY_ACCOUNTING_LINE_H
#define TUNER_TOOLS_EFFICIENCY_ACCOUNTING_LINE_H

#include "common/strlist.h"
#include "tuner/tools/efficiency/accounting.h"

struct listing_header {
    char separator;
    struct strlist headings;
    const char *rule; /* the line of dashes, if the columns have fixed widths; borrowed */
};

/* The column, in any letter case; or the number of columns, if it is absent. */
size_t listing_header_find(const struct listing_header *header, const char *heading);
/* The same for the job's id, under either of its headings. */
size_t listing_header_id(const struct listing_header *header);
/* Fails, naming them, if columns are missing without which nothing can be said. */
int listing_header_check(const struct listing_header *header, struct error *err);
/* Appends the record of a job or a step, unless a value does not fit. `fields` has one for each heading. */
int listing_row_add(const struct listing_header *header, const struct strlist *fields, size_t line_number,
                    struct accounting *records, struct error *err);

#endif
