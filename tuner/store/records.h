/* The journal's records, to and from JSON. docs/results.md describes them. */
#ifndef TUNER_STORE_RECORDS_H
#define TUNER_STORE_RECORDS_H

#include "tuner/model/results.h"

enum { RESULTS_FORMAT = 2 };

/* "search" or "confirm". */
const char *stage_phase(enum stage stage);

cJSON *record_of_header(const char *allocation);
cJSON *record_of_survey(const char *mpi, const struct shape *shape, const struct survey *survey);
cJSON *record_of_launch(const struct results *results, const struct target *target,
                        const struct launch *launch);
/* For the attempt that comes next. */
cJSON *record_of_proposal(const struct target *target, const struct proposal *proposal);
/* With the target's exclusions. `verdict` may be NULL. */
cJSON *record_of_ending(const struct target *target, enum ending ending, const char *note,
                        const struct verdict *verdict);

/* Adds what a record says. On failure, `err` tells what is wrong with it. */
int results_add_record(struct results *results, const cJSON *record, struct error *err);

#endif
