/* What every format says of a piece of advice. */
#ifndef TUNER_RENDER_ADVICE_ADVICE_WORDS_H
#define TUNER_RENDER_ADVICE_ADVICE_WORDS_H

#include "tuner/analysis/advice.h"

/* "mpich (MPICH 4.0.2, UCX 1.13.1) on 1 node x 2 ranks". The caller frees it. */
char *advice_subject(const struct advice *advice);
/* The verdict and its gain, as one sentence. The caller frees it. */
char *advice_summary(const struct advice *advice);
/* " (8 KiB to 32 KiB)", or nothing for the application, which has no sizes. */
struct short_text effect_sizes_format(const struct effect *effect);
/* What a script must say of its advice, as lines of # comments. */
void advice_write_comments(const struct advice *advice, FILE *out);

#endif
