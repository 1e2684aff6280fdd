/* How much a sweep directory may hold. Writing obeys the same limits as reading, so no sweep outgrows them.
 */
#ifndef TUNER_STORE_CAPACITY_H
#define TUNER_STORE_CAPACITY_H

#include "common/json.h"
#include "tuner/model/results.h"

enum {
    MOST_RECORD_BYTES = 8 << 20,
    MOST_RESULTS_BYTES = 512 << 20,
    MOST_ALGORITHMS = 1024,
    MOST_PROPOSALS = 256
};

/* Counts a record that is about to be added. Fails if it is too large in itself. */
int capacity_charge(struct results *results, const cJSON *record, struct error *err);
/* Fails, naming the limit, if the results have passed one. */
int capacity_check(const struct results *results, struct error *err);

#endif
