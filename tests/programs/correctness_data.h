/* Part of correctness.c: a call, its buffers, and the results that are expected. */
#ifndef TESTS_PROGRAMS_CORRECTNESS_DATA_H
#define TESTS_PROGRAMS_CORRECTNESS_DATA_H

#include "common/memory.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>

enum { UNTOUCHED = 0x5a5a5a5a, LARGEST_COUNT = 66001, LARGEST_COUNT_OFF_WORLD = 513, SECOND_GROUP = 1 << 20 };
enum { LONGEST_IN_PLACE_TO_ANY_ROOT = 512 };
enum { BARRIER_POLLS = 20, TAG_BARRIER = 1, TAG_DONE = 2 };

struct operation {
    const char *name;
    unsigned (*combine)(unsigned left, unsigned right);
    MPI_Op handle;
};

/* Where each peer's block lies: in elements, and in units of this rank's datatype. */
struct layout {
    int *lengths, *starts, *counts, *displacements;
    int total;
};

struct call {
    const char *collective, *comm_name;
    MPI_Comm comm;
    bool inter;
    int rank, peers;
    int self, first_peer; /* whose data; they tell the groups of an intercommunicator apart */
    int root, root_argument;
    bool is_root, is_served; /* is_served: exchanges data with the root */
    int count;
    bool in_place, uneven;
    bool mixed; /* odd ranks describe the same data as pairs */
    int width;
    MPI_Datatype type;
    const struct operation *operation;
};

static unsigned *send, *receive;
static struct layout sent, received;
static MPI_Datatype pair_type, *types;
static unsigned call_number;

static unsigned add(unsigned left, unsigned right)
{
    return left + right;
}

static unsigned add_with_carry(unsigned left, unsigned right)
{
    return left + right + 1;
}

/* Composes maps x -> ax + b, held as two halves. An odd `a` keeps every rank's share in the result. */
static unsigned compose(unsigned left, unsigned right)
{
    const unsigned a = left >> 16 | 1;

    return (a * (right >> 16 | 1)) << 16 | ((a * right + left) & 0xffff);
}

static void combine_all(unsigned (*combine)(unsigned, unsigned), const unsigned *left, unsigned *right,
                        int count)
{
    for (int i = 0; i < count; i++)
        right[i] = combine(left[i], right[i]);
}

static void user_add(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    combine_all(add_with_carry, left, right, *count);
}

static void user_compose(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    combine_all(compose, left, right, *count);
}

static unsigned datum(int owner, int position)
{
    const unsigned mixed =
        ((unsigned)owner * 7919U + (unsigned)position + call_number * 104729U) * 2654435761U;

    return mixed ^ mixed >> 15;
}

static void fill(unsigned *buffer, int length, int owner, int first_position)
{
    for (int i = 0; i < length; i++)
        buffer[i] = datum(owner, first_position + i);
}

/* One element more than the result, to catch a write past its end. */
static void receive_clear(int length)
{
    for (int i = 0; i <= length; i++)
        receive[i] = UNTOUCHED;
}

static void expect(const struct call *call, int index, unsigned wanted)
{
    if (receive[index] == wanted)
        return;
    fprintf(stderr, "WRONG: %s on %s, count %d, root %d%s%s%s%s%s: element %d of rank %d is %#x, not %#x\n",
            call->collective, call->comm_name, call->count, call->root, call->in_place ? ", in place" : "",
            call->uneven ? ", uneven" : "", call->mixed ? ", mixed datatypes" : "",
            call->operation ? ", " : "", call->operation ? call->operation->name : "", index, call->rank,
            receive[index], wanted);
    exit(EXIT_FAILURE); /* MPI_Abort can end the job before the launcher has passed the line on */
}

static void expect_block(const struct call *call, int start, int length, int owner, int first_position)
{
    for (int i = 0; i < length; i++)
        expect(call, start + i, datum(owner, first_position + i));
}

/* The reduction over the first `ranks` peers. */
static void expect_reduced(const struct call *call, int length, int ranks, int first_position)
{
    for (int i = 0; i < length; i++) {
        unsigned wanted = datum(call->first_peer, first_position + i);

        for (int peer = 1; peer < ranks; peer++)
            wanted = call->operation->combine(wanted, datum(call->first_peer + peer, first_position + i));
        expect(call, i, wanted);
    }
}

static int block_length(const struct call *call, int key)
{
    const int uneven[] = { call->count, call->count / 3 + 1, 0, call->count + 2 };

    return (call->uneven ? uneven[key % 4] : call->count) * (call->mixed ? 2 : 1);
}

static void layout_plan(struct layout *layout, const struct call *call, int first_key, int key_step)
{
    layout->total = 0;
    for (int peer = 0; peer < call->peers; peer++) {
        layout->lengths[peer] = block_length(call, first_key + peer * key_step);
        layout->starts[peer] = layout->total;
        layout->counts[peer] = layout->lengths[peer] / call->width;
        layout->displacements[peer] = layout->total / call->width;
        layout->total += layout->lengths[peer];
    }
}

/* A buffer as MPI takes it. In place, the count and type are ignored, so they are made unusable. */
struct argument {
    void *buffer;
    int count;
    MPI_Datatype type;
};

static struct argument argument_of(const struct call *call, unsigned *buffer, int length, bool in_place)
{
    return in_place ? (struct argument){ MPI_IN_PLACE, 0, MPI_DATATYPE_NULL }
                    : (struct argument){ buffer, length / call->width, call->type };
}

#endif
