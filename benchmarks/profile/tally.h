/* This rank's sums. Callers hold the lock. */
#ifndef BENCHMARKS_PROFILE_TALLY_H
#define BENCHMARKS_PROFILE_TALLY_H

#include "benchmarks/profile/call.h"

#include <stdio.h>

struct cost {
    uint64_t ticks;
    uint64_t waiting_ns;
};

/* Returns false if there is no memory. */
bool tally_open(int world_size);

/* Returns how many calls have come from that site; 0 if it has no room. */
uint64_t tally_call(const struct call *call, const void *site, struct cost cost);
void tally_bin(const struct call *call, uint64_t bytes, int ranks, struct cost cost);
/* A call whose size or peer had no room in a table. */
void tally_overflow(void);
/* These pass over NO_PEER. */
void tally_message(int peer, uint64_t bytes);
void tally_blocked(int peer, uint64_t blocked_ticks);

/* Writes members of a JSON object, and needs no lock. Numbers are integers, which no locale changes. */
void tally_write(double ns_per_tick, FILE *out);
void json_string_write(const char *text, FILE *out);

#endif
