#ifndef TUNER_TOOLS_EFFICIENCY_EFFICIENCY_TEXT_H
#define TUNER_TOOLS_EFFICIENCY_EFFICIENCY_TEXT_H

#include "tuner/format/document.h"
#include "tuner/tools/efficiency/efficiency.h"

/* One job in full; or a row for each of several, and their summary. */
void efficiency_describe(struct job_usages usages, struct document *document);
void efficiency_write_json(struct job_usages usages, FILE *out);

struct note_words {
    const char *key;
    const char *sentence;
};

extern const struct note_words usage_note_words[USAGE_NOTE_COUNT];

/* The options of sbatch for memory and time, where there is advice. */
struct strlist next_request_options(const struct next_request *next);

#endif
