/* What the point-to-point, one-sided and neighbourhood benchmarks share. */
#ifndef BENCHMARKS_OPS_POINT_TO_POINT_H
#define BENCHMARKS_OPS_POINT_TO_POINT_H

#include "benchmarks/cell/bench.h"

enum { WINDOW = 64 }; /* messages in flight at once */
enum { TAG_ACKNOWLEDGEMENT, TAG_DATA };

/* For the two members of the team: a block each way, or one from the leader. */
const char *pair_prepare(struct cell *cell);
const char *one_way_prepare(struct cell *cell);
struct origin partner_origin(const struct cell *cell, int block);
/* One round trip of that block, under a tag of its own. */
int round_trip_run(const struct cell *cell, int block);
/* The leader waits for an empty message. */
int window_acknowledge(const struct cell *cell);

/* A benchmark in which each rank has one partner to receive from. */
#define PARTNER_BENCH(bench_name, text, ...)                                                                 \
    BENCH(bench_name, text, .honours = HONOURS_LOOP, .may_batch = true, .origin = partner_origin, __VA_ARGS__)

/* What the plain and the persistent form of each have in common. */
#define AS_LATENCY .kind = BENCH_PAIR, .messages_per_call = 2, .directions = 1, .prepare = pair_prepare
#define AS_BANDWIDTH                                                                                         \
    .kind = BENCH_PAIR, .messages_per_call = WINDOW, .directions = 1, .prepare = one_way_prepare
#define AS_BIBANDWIDTH                                                                                       \
    .kind = BENCH_PAIR, .messages_per_call = WINDOW, .directions = 2, .prepare = pair_prepare

static inline bool leads_pair(const struct cell *cell)
{
    return cell->rank < cell->to;
}

static inline int first_error(int earlier, int later)
{
    return earlier != MPI_SUCCESS ? earlier : later;
}

static inline char *block_of(const struct buffer *buffer, int block)
{
    return (char *)buffer->data + (size_t)block * buffer->block_bytes;
}

#endif
