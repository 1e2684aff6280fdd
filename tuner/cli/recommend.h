#ifndef TUNER_CLI_RECOMMEND_H
#define TUNER_CLI_RECOMMEND_H

#include "tuner/cli/excerpt.h"

struct recommend_config {
    int format; /* among advice_formats */
    struct wanted wanted;
    const char *tuning_directory; /* NULL for the sweep's own */
    bool for_one_shape;
    bool shares_files;
    bool omits_next; /* the text does not end in the next command */
};

/* Prints advice on standard output. */
int recommend_print(const struct results *results, const struct recommend_config *config, struct error *err);

#endif
