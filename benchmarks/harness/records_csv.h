/* The result records as rows of CSV. The caller checks the stream. */
#ifndef BENCHMARKS_HARNESS_RECORDS_CSV_H
#define BENCHMARKS_HARNESS_RECORDS_CSV_H

#include "benchmarks/ranks/world.h"
#include "common/json.h"

void csv_heading_write(FILE *out);
/* Frees the record. */
void csv_result_write(const struct world *world, cJSON *record, FILE *out);

#endif
