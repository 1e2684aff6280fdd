/* The fixed text of a report. */
#ifndef TUNER_FORMAT_REPORT_FRAME_H
#define TUNER_FORMAT_REPORT_FRAME_H

#include "tuner/format/document.h"

extern const char report_method_html[];

/* Everything up to and including the main heading. */
void report_open(const char *title, FILE *out);
/* Writes the document so that a wide table scrolls by itself, and clears it. */
void report_put(struct document *document, FILE *out);

#endif
