#ifndef COMMON_VERSION_H
#define COMMON_VERSION_H

#define MPITUNER_VERSION "0.2.0"

/* Raise it when a change to the benchmarks makes old and new timings incomparable. */
#define MPITUNER_METHOD_VERSION 1

#endif
