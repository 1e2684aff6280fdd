/* A launch's timings and gaps as JSON: one object per benchmark, parameters and algorithm, with parallel
 * arrays of sizes and values. That is a fraction of the size of an object per timing. */
#ifndef TUNER_STORE_SERIES_H
#define TUNER_STORE_SERIES_H

#include "tuner/model/results.h"

void series_write(const struct results *results, const struct launch *launch, cJSON *record);
/* From 1e-30 to 1e30. */
bool value_is_storable(double value);
bool series_read(struct results *results, const cJSON *record, struct launch *launch);

#endif
