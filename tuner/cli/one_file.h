/* Advice whose tuning files serve all the measured shapes of its library. */
#ifndef TUNER_CLI_ONE_FILE_H
#define TUNER_CLI_ONE_FILE_H

#include "tuner/analysis/selection.h"

/* Writes such files into selection.tuning_directory, and makes `recipe` a copy of the advice's that names
 * them. The advice then borrows `recipe`, which the caller clears, also after a failure. */
int advice_share_files(const struct selection *selection, struct advice *advice, struct recipe *recipe,
                       struct error *err);

#endif
