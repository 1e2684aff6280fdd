/* What users paste in place of sacct --parsable2: its default layout, and the report of seff. */
#ifndef TUNER_TOOLS_EFFICIENCY_ACCOUNTING_FORMS_H
#define TUNER_TOOLS_EFFICIENCY_ACCOUNTING_FORMS_H

#include "tuner/tools/efficiency/accounting_line.h"

/* Replaces `header` if `text` holds headings of fixed widths, and the line at `next` is their rule. It
 * borrows that line. */
bool fixed_header_read(const char *text, const char *next, struct listing_header *header);
/* Appends the record of a line under such a header. Lines without a job's id are passed over. */
int fixed_line_read(const struct listing_header *header, const char *text, size_t line_number,
                    struct accounting *records, struct error *err);

bool text_is_of_seff(const char *text);
/* Appends a job and a step for each report. */
int seff_records_read(const char *text, struct accounting *records, struct error *err);

#endif
