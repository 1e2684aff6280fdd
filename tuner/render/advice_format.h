/* The formats of advice. Each is one function and one row in advice_format.c. */
#ifndef TUNER_RENDER_ADVICE_FORMAT_H
#define TUNER_RENDER_ADVICE_FORMAT_H

#include "tuner/analysis/selection.h"

/* Fails, having written nothing, if the format cannot carry the advice. */
typedef int advice_writer(const struct selection *selection, FILE *out, struct error *err);

struct advice_format {
    const char *name;
    advice_writer *write;
    bool is_script; /* it holds exactly one piece of advice */
};

advice_writer advice_write_text, advice_write_json, advice_write_sh, advice_write_sbatch, advice_write_tcl,
    advice_write_lua;

/* In any letter case. NULL if there is none of that name. */
const struct advice_format *advice_format_find(const char *name, struct error *err);

/* "mpich (MPICH 4.0.2, UCX 1.13.1) on 1 node x 2 ranks". The caller frees it. */
char *advice_subject(const struct advice *advice);
/* The verdict and its gain, as one sentence. The caller frees it. */
char *advice_summary(const struct advice *advice);
/* What a script must say of its advice, as lines of # comments. */
void advice_write_comments(const struct advice *advice, FILE *out);

#endif
