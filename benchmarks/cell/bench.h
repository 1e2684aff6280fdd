/* What a benchmark supplies. The harness allocates, fills, times and checks. */
#ifndef BENCHMARKS_CELL_BENCH_H
#define BENCHMARKS_CELL_BENCH_H

#include "benchmarks/cell/method.h"
#include "benchmarks/cell/outcome.h"
#include "benchmarks/ranks/team.h"

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

/* Equal blocks, end to end. */
struct buffer {
    void *data;
    int blocks;
    size_t block_bytes;
    const int *counts, *displacements; /* in bytes, where the blocks share the same room unequally; or NULL */
    void *mirror; /* where `data` is a GPU's: as much host memory, for filling and checking it; or NULL */
    size_t spare_bytes; /* at the end of a block, which MPI leaves undefined */
};

static inline size_t buffer_bytes(const struct buffer *buffer)
{
    return (size_t)buffer->blocks * buffer->block_bytes;
}

/* Options that only some benchmarks read. */
struct bench_options {
    const char *io_directory; /* or NULL */
    bool syncs_writes;
    int threads; /* 0 if not given */
    int pairing_seed;
    const char *pattern_path; /* or NULL */
};

enum { MOST_LABELS = 2 };

/* A parameter that one benchmark has of its own. */
struct label {
    const char *name; /* NULL if unused */
    char value[16];
};

/* One benchmark at one size, as one rank sees it. */
struct cell {
    const struct bench *bench;
    size_t bytes;
    const char *locality; /* NULL unless the benchmark runs on a pair */
    const char *memory;   /* NULL unless some rank has its buffers in a GPU */
    bool is_on_gpu;       /* this rank has */
    bool is_rewritten;    /* the send buffer gets new data before each sample */
    struct method method; /* as much of what was asked for as the benchmark honours */

    struct team *team; /* the ranks that take part */
    MPI_Comm comm;
    int rank, ranks, root; /* in `comm` */

    const struct bench_options *options;
    int form; /* see form_describe() */
    struct label labels[MOST_LABELS];
    double compute_s; /* to spend between the start of a non-blocking call and its wait */

    /* The benchmark's prepare() sets the rest, except the buffers' addresses. */
    struct buffer send, receive;
    int count;
    int to, from;
    int streams;                 /* that move at once, and multiply the bandwidth; 0 means 1 */
    void *state;                 /* the benchmark's own; the harness frees it */
    MPI_Datatype *types;         /* NULL, or one for each rank; the harness frees them */
    int *counts, *displacements; /* NULL, or one for each rank; the harness frees them */
};

/* For prepare(): whether this rank needs the root's buffers. */
static inline bool cell_may_be_root(const struct cell *cell)
{
    return cell->method.rotates_root || cell->rank == cell->root;
}

/* Where the data of a received block comes from. */
struct origin {
    int rank;
    int ranks; /* summed, from `rank` on: 1 for a copy, and 0 where MPI leaves the block undefined */
    int block; /* of the send buffer */
    size_t first_element;
};

enum bench_kind {
    BENCH_PAIR,     /* two ranks, once within a node and once between nodes */
    BENCH_EXCHANGE, /* point to point, on all ranks */
    BENCH_COLLECTIVE,
    BENCH_GROUP, /* all ranks make the call together, but its algorithm cannot be chosen */
};

struct startup;

/* For a figure of the launch as a whole, which is read once after validation in place of the loop. */
struct gauge {
    double (*read)(const struct startup *startup);
    const char *unit;
};

struct bench {
    const char *name;
    const char *summary;
    enum bench_kind kind;
    unsigned honours; /* HONOURS_ flags of method.h */
    bool has_no_size;
    bool reduces;
    bool may_batch;        /* calls in a row cannot overlap, so several may share two clock readings */
    int messages_per_call; /* divides the time; 0 means 1 */
    int directions;        /* multiplies the bandwidth; 0 if none is reported */
    bool counts_messages;  /* its rate over all streams is reported */
    bool overlaps;         /* run() honours `compute_s` */
    bool needs_threads;
    const struct bench *blocking; /* of which this is another form, or NULL */
    struct gauge gauge;

    /* Lays out the buffers. Returns NULL, or why this size cannot be measured. */
    const char *(*prepare)(struct cell *cell);
    /* For a benchmark with several series: labels number `cell->form`, or returns false after the last. */
    bool (*form_describe)(struct cell *cell);
    /* The team calls both together, around the loop. close() is left out if open() failed anywhere. */
    int (*open)(struct cell *cell);
    int (*close)(struct cell *cell);
    /* For validation, where run() alone does not carry data from the send to the receive buffers. */
    int (*checked_run)(const struct cell *cell);
    /* The operation and nothing else. Returns an MPI error code. */
    int (*run)(const struct cell *cell);
    struct origin (*origin)(const struct cell *cell, int block);
    /* In place of origin(), for an operation whose result is not data. */
    void (*check)(const struct cell *cell, struct outcome *outcome);
};

/* Defines the benchmark of that row of ops/catalog.h. The last arguments set its other members. */
#define BENCH(bench_name, text, ...)                                                                         \
    const struct bench bench_##bench_name = { .name = #bench_name, .summary = text, __VA_ARGS__ }

static inline bool bench_is_collective(const struct bench *bench)
{
    return bench->kind == BENCH_COLLECTIVE || bench->kind == BENCH_GROUP;
}

/* Others touch their buffers with the CPU, or crash in libraries that are GPU-aware. */
static inline bool bench_takes_gpu_buffers(const struct bench *bench)
{
    return bench->honours & HONOURS_LOOP && !bench->blocking && !bench->overlaps;
}

/* In the order of catalog.h. Both end in NULL. */
extern const struct bench *const all_benches[];
extern const char *const bench_names[];

/* In any letter case. NULL if there is none. */
const struct bench *bench_find(const char *name);
bool bench_is_in_default_set(const struct bench *bench);
/* For form_describe(), which may call it MOST_LABELS times. */
void label_add(struct cell *cell, const char *name, const char *format, ...) PRINTF_LIKE(3);

#endif
