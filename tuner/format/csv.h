#ifndef TUNER_FORMAT_CSV_H
#define TUNER_FORMAT_CSV_H

#include <stdio.h>

/* One field of RFC 4180. Text that a spreadsheet would take for a formula gets an apostrophe before it. */
void csv_write_text(const char *text, FILE *out);

#endif
