/* Part of correctness.c: a call, its buffers, and the results that are expected. */
#ifndef TESTS_PROGRAMS_CORRECTNESS_DATA_H
#define TESTS_PROGRAMS_CORRECTNESS_DATA_H

#include "common/memory.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { UNTOUCHED = 0x5a5a5a5a, LARGEST_COUNT = 66001, LARGEST_COUNT_OFF_WORLD = 513, SECOND_GROUP = 1 << 20 };
enum { LONGEST_IN_PLACE_TO_ANY_ROOT = 512 };
enum { BARRIER_POLLS = 20, TAG_BARRIER = 1, TAG_DONE = 2 };

struct operation {
    const char *name;
    void (*combine)(const unsigned *left, unsigned *right, int count); /* into `right` */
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

static unsigned *send, *receive, *expected[2];
static struct layout sent, received;
static MPI_Datatype pair_type, *types;
static unsigned call_number;

static void add(const unsigned *restrict left, unsigned *restrict right, int count)
{
    for (int i = 0; i < count; i++)
        right[i] += left[i];
}

static void add_with_carry(const unsigned *restrict left, unsigned *restrict right, int count)
{
    for (int i = 0; i < count; i++)
        right[i] += left[i] + 1;
}

/* Composes maps x -> ax + b, held as two halves. An odd `a` keeps every rank's share in the result. */
static void compose(const unsigned *restrict left, unsigned *restrict right, int count)
{
    for (int i = 0; i < count; i++) {
        const unsigned a = left[i] >> 16 | 1;

        right[i] = (a * (right[i] >> 16 | 1)) << 16 | ((a * right[i] + left[i]) & 0xffff);
    }
}

static void user_add(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    add_with_carry(left, right, *count);
}

static void user_compose(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    compose(left, right, *count);
}

static void fill(unsigned *buffer, int length, int owner, int first_position)
{
    const unsigned step = 2654435761U;
    unsigned mixed = ((unsigned)owner * 7919U + (unsigned)first_position + call_number * 104729U) * step;

    for (int i = 0; i < length; i++, mixed += step)
        buffer[i] = mixed ^ mixed >> 15;
}

/* One element more than the result, to catch a write past its end. */
static void receive_clear(int length)
{
    memset(receive, UNTOUCHED & 0xff, (size_t)(length + 1) * sizeof *receive);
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

static void expect_all(const struct call *call, int start, int length, const unsigned *wanted)
{
    if (memcmp(receive + start, wanted, (size_t)length * sizeof *wanted) != 0)
        for (int i = 0; i < length; i++)
            expect(call, start + i, wanted[i]);
}

static void expect_block(const struct call *call, int start, int length, int owner, int first_position)
{
    fill(expected[0], length, owner, first_position);
    expect_all(call, start, length, expected[0]);
}

/* The reduction over the first `ranks` peers. */
static void expect_reduced(const struct call *call, int length, int ranks, int first_position)
{
    for (int peer = 0; peer < ranks; peer++) {
        fill(expected[peer % 2], length, call->first_peer + peer, first_position);
        if (peer)
            call->operation->combine(expected[(peer - 1) % 2], expected[peer % 2], length);
    }
    expect_all(call, 0, length, expected[(ranks - 1) % 2]);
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
