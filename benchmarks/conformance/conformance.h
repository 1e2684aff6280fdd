/* The conformance pass: calls every collective in the ways that break algorithms, and checks each result. */
#ifndef BENCHMARKS_CONFORMANCE_CONFORMANCE_H
#define BENCHMARKS_CONFORMANCE_CONFORMANCE_H

#include "benchmarks/harness/session.h"

/* Every rank calls it. It fails on all, with EXIT_FOUND_PROBLEM, at the first wrong result. */
int conformance_run(struct session *session, struct error *err);

#endif
