#ifndef TUNER_TOOLS_CHECK_DIAGNOSIS_TEXT_H
#define TUNER_TOOLS_CHECK_DIAGNOSIS_TEXT_H

#include "tuner/tools/check/diagnosis.h"

/* Unless `in_full`, a large job is folded to about a screen. */
void diagnosis_write_text(const struct diagnosis *diagnosis, bool in_full, FILE *out);
void diagnosis_write_json(const struct diagnosis *diagnosis, FILE *out);

/* The table of where the ranks ran. */
void rank_map_write(const struct probe *probe, bool in_full, FILE *out);

#endif
