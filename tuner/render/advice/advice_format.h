/* The formats of advice. Each is one function and one row in advice_format.c. */
#ifndef TUNER_RENDER_ADVICE_ADVICE_FORMAT_H
#define TUNER_RENDER_ADVICE_ADVICE_FORMAT_H

#include "tuner/analysis/selection.h"

/* Fails, having written nothing, if the format cannot carry the advice. */
typedef int advice_writer(const struct selection *selection, FILE *out, struct error *err);

struct advice_format {
    advice_writer *write;
    bool is_script; /* it holds exactly one piece of advice */
    bool is_module; /* jobs of every shape load it */
};

advice_writer advice_write_text, advice_write_json, advice_write_sh, advice_write_job, advice_write_sbatch,
    advice_write_tcl, advice_write_lua;

/* In the same order. The names end in NULL. */
extern const struct advice_format advice_formats[];
extern const char *const advice_format_names[];

#endif
