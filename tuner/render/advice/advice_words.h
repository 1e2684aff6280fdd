/* What every format says of a piece of advice. */
#ifndef TUNER_RENDER_ADVICE_ADVICE_WORDS_H
#define TUNER_RENDER_ADVICE_ADVICE_WORDS_H

#include "tuner/analysis/advice.h"

/* A terminal has less room than a page. */
enum medium { ON_TERMINAL, ON_PAGE };

/* "mpich (MPICH 4.0.2, UCX 1.13.1) on 1 node x 2 ranks". The caller frees it. */
char *advice_subject(const struct advice *advice);
/* The verdict and its gain, as one sentence. The caller frees it. */
char *advice_summary(const struct advice *advice);
/* "latency 1.9x (8 KiB to 32 KiB); bcast 1.4x (all sizes) and 3 more". The caller frees it. */
char *effects_describe(const struct effects *effects, enum medium medium);
/* "faster for ..., but slower for ...". The caller frees it. */
char *tradeoff_describe(const struct tradeoff *tradeoff, enum medium medium);
/* The figure that every format leads with. */
const struct estimate *advice_gain(const struct advice *advice);
/* What it adds to the rest, unless the advice was never launched without it. */
double advised_speedup(const struct advised_setting *advised);
/* Where that was judged: "sendrecv; from 1 KiB". Empty for a variable whose `faster` says where it acts,
 * which can be far less. The caller frees it. */
char *advised_scope_describe(const struct advised_setting *advised);
/* The effects that it gains most on; empty if it was judged on the application alone. The caller frees it. */
char *advice_strengths(const struct advice *advice);
/* What its variable sets; NULL if that is not known. */
const char *advised_meaning(const struct advised_setting *advised);
/* What it adds to each rank's memory: "+24 MiB". Empty if that is unknown. The caller frees it. */
char *advised_memory_describe(const struct advised_setting *advised);
/* What a script must say of its advice, as lines of # comments. */
void advice_write_comments(const struct advice *advice, FILE *out);

#endif
