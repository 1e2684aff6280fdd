/* The JSON Lines of --output, as docs/results.md describes them. The caller checks the stream. */
#ifndef BENCHMARKS_HARNESS_RECORDS_H
#define BENCHMARKS_HARNESS_RECORDS_H

#include "benchmarks/algorithms/variants.h"
#include "benchmarks/harness/session.h"

/* The run, rank and variable records, and the last one. Every rank calls both. */
void records_write_opening(const struct session *session);
void records_write_end(const struct session *session);

void records_write_algorithms(const struct bench *bench, const struct strlist *names, FILE *out);
void records_write_result(const struct session *session, const struct cell *cell,
                          const struct variant *variant);

#endif
