/* The fixed text of a report. */
#ifndef TUNER_FORMAT_REPORT_FRAME_H
#define TUNER_FORMAT_REPORT_FRAME_H

#include <stdio.h>

extern const char report_method_html[];

/* Everything up to and including the main heading. `title` is HTML. */
void report_open(const char *title, FILE *out);

#endif
