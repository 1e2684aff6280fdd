/* A scaling study as a page, as JSON and as charts. */
#ifndef TUNER_TOOLS_SCALE_SCALING_TEXT_H
#define TUNER_TOOLS_SCALE_SCALING_TEXT_H

#include "tuner/format/document.h"
#include "tuner/tools/scale/scaling.h"

enum scaling_chart { SCALING_SPEEDUP, SCALING_EFFICIENCY, SCALING_TIME };

void scaling_add_page(const struct scaling *scaling, struct document *document);
/* The job to ask for, as a batch script. */
void scaling_write_script(const struct scaling *scaling, FILE *out);
void scaling_write_json(const struct scaling *scaling, FILE *out);
void scaling_write_chart(const struct scaling *scaling, enum scaling_chart kind, FILE *out);

/* For those writers. */

void scaling_add_table(const struct scaling *scaling, struct document *document);
void scaling_add_predictions(const struct scaling *scaling, struct document *document);
/* All that the reader should know before following the advice. */
void scaling_notes(const struct scaling *scaling, struct strlist *notes);

extern const struct unit_words {
    const char *key, *singular, *plural, *heading, *cost_heading;
} unit_words[];
extern const struct measure_words {
    const char *key, *name, *heading;
} measure_words[];

/* "1 core", "8 GPUs". */
struct short_text scaling_size_format(const struct scaling *scaling, double size);
/* "1.2 + 40/p + 0.03 log2(p)". The caller frees it. */
char *law_format(const struct law *law);
/* "42.0 s", "3.20 ms", "26 h 0 min". */
struct short_text seconds_format(double seconds);

#endif
