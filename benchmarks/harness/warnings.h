#ifndef BENCHMARKS_HARNESS_WARNINGS_H
#define BENCHMARKS_HARNESS_WARNINGS_H

#include "benchmarks/harness/session.h"

/* Names each option that does nothing in this launch, and whatever makes its times mislead. */
void warnings_print(const struct session *session, FILE *out);

#endif
