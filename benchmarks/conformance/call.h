/* One call of a collective in the conformance pass: its arguments, its data, and the results that it owes. */
#ifndef BENCHMARKS_CONFORMANCE_CALL_H
#define BENCHMARKS_CONFORMANCE_CALL_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

/* How a call differs from the plain one that a benchmark times. */
enum trait {
    IN_PLACE = 1 << 0,
    UNEVEN = 1 << 1,
    MIXED_DATATYPES = 1 << 2, /* odd ranks describe the same data as triples */
    OTHER_ROOT = 1 << 3,
    USER_OPERATION = 1 << 4,
    NON_COMMUTATIVE = 1 << 5,
    NON_BLOCKING = 1 << 6,
    EMPTY = 1 << 7,
    REORDERED = 1 << 8,
    SUBCOMMUNICATOR = 1 << 9,
    INTERCOMMUNICATOR = 1 << 10,
};

enum { UNTOUCHED = 0x5a5a5a5a, TRIPLE = 3, SECOND_GROUP = 1 << 20 };

/* Where each peer's block lies: in elements, and in units of this rank's datatype. */
struct blocks {
    int *lengths, *starts, *counts, *displacements;
    int total;
};

/* What all calls share. */
struct workspace {
    unsigned *send, *receive, *expected[2];
    struct blocks sent, received;
    MPI_Datatype triple, *types;
    MPI_Op user_sum, composition;
    unsigned serial; /* gives each call data that no earlier one had */
    char fault[128]; /* empty, or the first wrong element */
};

struct call {
    struct workspace *space;
    unsigned traits;
    bool has_counts; /* it is the form with a count for each peer, such as MPI_Gatherv */
    MPI_Comm comm;
    int rank, peers;
    int self, first_peer; /* whose data; they tell the groups of an intercommunicator apart */
    int root, root_argument;
    bool is_root, is_served; /* is_served: exchanges data with the root */
    int count;               /* of elements, which are unsigned ints */
    int width;               /* of this rank's datatype, in elements */
    MPI_Datatype type;
    MPI_Op operation;
};

/* A buffer as MPI takes it. In place, the count and type are ignored, so they are made unusable. */
struct argument {
    void *buffer;
    int count;
    MPI_Datatype type;
};

/* What the size of a call counts, as in the benchmark of the same name. */
enum measure { NO_SIZE, WHOLE_MESSAGE, EACH_BLOCK };

struct check {
    const char *collective;
    void (*run)(const struct call *call); /* makes the call, and checks its result */
    enum measure measure;
    unsigned traits; /* that its calls can have; UNEVEN selects the form with a count for each peer */
};

/* In checks.c. It ends in all zeroes. */
extern const struct check all_checks[];

/* Each buffer gets room for so many elements. */
struct workspace workspace_create(size_t ranks, size_t elements);
void workspace_clear(struct workspace *space);

void fill(const struct call *call, unsigned *buffer, int length, int owner, int first_position);
/* One element more than the result, to catch a write past its end. */
void receive_clear(const struct call *call, int length);
/* Uneven blocks differ by `key`. */
int block_length(const struct call *call, int key);
void blocks_plan(struct blocks *blocks, const struct call *call, int first_key, int key_step);
struct argument argument_of(const struct call *call, unsigned *buffer, int length, bool in_place);

/* These set the workspace's fault where the receive buffer differs. */
void expect(const struct call *call, int index, unsigned wanted);
void expect_block(const struct call *call, int start, int length, int owner, int first_position);
/* The reduction over the first `ranks` peers. */
void expect_reduced(const struct call *call, int length, int ranks, int first_position);

#endif
