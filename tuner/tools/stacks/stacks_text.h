#ifndef TUNER_TOOLS_STACKS_STACKS_TEXT_H
#define TUNER_TOOLS_STACKS_STACKS_TEXT_H

#include "tuner/tools/stacks/stacks.h"

/* `subject` is such as "Job 12". Unless `in_full`, it keeps to about a screen. */
void stacks_write_text(const struct stacks *stacks, const char *subject, bool in_full, FILE *out);
void stacks_write_json(const struct stacks *stacks, FILE *out);

#endif
