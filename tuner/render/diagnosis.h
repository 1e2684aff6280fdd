#ifndef TUNER_RENDER_DIAGNOSIS_H
#define TUNER_RENDER_DIAGNOSIS_H

#include "tuner/diagnose/diagnosis.h"

/* Unless `in_full`, a large job is folded to about a screen. */
void diagnosis_write_text(const struct diagnosis *diagnosis, bool in_full, FILE *out);
void diagnosis_write_json(const struct diagnosis *diagnosis, FILE *out);

/* The table of where the ranks ran. */
void rank_map_write(const struct probe *probe, bool in_full, FILE *out);

#endif
