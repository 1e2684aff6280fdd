/* What cannot win or cannot work at a shape, and so gets no launch unless the plan names it. */
#ifndef TUNER_SWEEP_HOPELESS_H
#define TUNER_SWEEP_HOPELESS_H

#include "tuner/judge/rules.h"
#include "tuner/topology/transports.h"

/* Each returns the reason, or NULL if it is worth trying. `default_log` is of a launch of the default. */
const char *setting_hopelessness(const struct setting *setting, const struct shape *shape,
                                 const struct transports *transports, const char *default_log);
const char *algorithm_hopelessness(const struct algorithm_choice *choice, const struct shape *shape,
                                   const struct sizes *sizes);

#endif
