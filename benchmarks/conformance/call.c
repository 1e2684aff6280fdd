#include "benchmarks/conformance/call.h"

#include "common/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each rank works out a reduction alone. In a large job it checks a part, and its neighbours the next. */
enum { MOST_TERMS = 1 << 20 };

static void add(const unsigned *restrict left, unsigned *restrict right, int count, unsigned carry)
{
    for (int i = 0; i < count; i++)
        right[i] += left[i] + carry;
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
    add(left, right, *count, 1);
}

static void user_compose(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    compose(left, right, *count);
}

static struct blocks blocks_create(size_t ranks)
{
    int *numbers = xcalloc(4 * ranks, sizeof *numbers);

    return (struct blocks){ numbers, numbers + ranks, numbers + 2 * ranks, numbers + 3 * ranks, 0 };
}

struct workspace workspace_create(size_t ranks, size_t elements)
{
    struct workspace space = {
        .send = xcalloc(elements, sizeof(unsigned)),
        .receive = xcalloc(elements, sizeof(unsigned)),
        .expected = { xcalloc(elements, sizeof(unsigned)), xcalloc(elements, sizeof(unsigned)) },
        .sent = blocks_create(ranks),
        .received = blocks_create(ranks),
        .types = xcalloc(ranks, sizeof(MPI_Datatype)),
    };

    MPI_Type_contiguous(TRIPLE, MPI_UNSIGNED, &space.triple);
    MPI_Type_commit(&space.triple);
    MPI_Op_create(user_add, true, &space.user_sum);
    MPI_Op_create(user_compose, false, &space.composition);
    return space;
}

void workspace_clear(struct workspace *space)
{
    MPI_Op_free(&space->user_sum);
    MPI_Op_free(&space->composition);
    MPI_Type_free(&space->triple);
    free(space->send);
    free(space->receive);
    free(space->expected[0]);
    free(space->expected[1]);
    free(space->sent.lengths);
    free(space->received.lengths);
    free(space->types);
}

void fill(const struct call *call, unsigned *buffer, int length, int owner, int first_position)
{
    const unsigned step = 2654435761U;
    unsigned mixed =
        ((unsigned)owner * 7919U + (unsigned)first_position + call->space->serial * 104729U) * step;

    for (int i = 0; i < length; i++, mixed += step)
        buffer[i] = mixed ^ mixed >> 15;
}

void receive_clear(const struct call *call, int length)
{
    memset(call->space->receive, UNTOUCHED & 0xff, ((size_t)length + 1) * sizeof(unsigned));
}

int block_length(const struct call *call, int key)
{
    const int uneven[] = { call->count, call->count / 3 + 1, 0, call->count + 2 };
    const int length = call->traits & UNEVEN ? uneven[key % 4] : call->count;

    if (!(call->traits & MIXED_DATATYPES))
        return length;
    return length < TRIPLE ? length * TRIPLE : length / TRIPLE * TRIPLE;
}

void blocks_plan(struct blocks *blocks, const struct call *call, int first_key, int key_step)
{
    blocks->total = 0;
    for (int peer = 0; peer < call->peers; peer++) {
        blocks->lengths[peer] = block_length(call, first_key + peer * key_step);
        blocks->starts[peer] = blocks->total;
        blocks->counts[peer] = blocks->lengths[peer] / call->width;
        blocks->displacements[peer] = blocks->total / call->width;
        blocks->total += blocks->lengths[peer];
    }
}

struct argument argument_of(const struct call *call, unsigned *buffer, int length, bool in_place)
{
    return in_place ? (struct argument){ MPI_IN_PLACE, 0, MPI_DATATYPE_NULL }
                    : (struct argument){ buffer, length / call->width, call->type };
}

void expect(const struct call *call, int index, unsigned wanted)
{
    struct workspace *space = call->space;

    if (space->receive[index] != wanted && !*space->fault)
        snprintf(space->fault, sizeof space->fault, "element %d of rank %d is %#x, not %#x", index,
                 call->rank, space->receive[index], wanted);
}

static void expect_all(const struct call *call, int start, int length, const unsigned *wanted)
{
    if (memcmp(call->space->receive + start, wanted, (size_t)length * sizeof *wanted) != 0)
        for (int i = 0; i < length; i++)
            expect(call, start + i, wanted[i]);
}

void expect_block(const struct call *call, int start, int length, int owner, int first_position)
{
    fill(call, call->space->expected[0], length, owner, first_position);
    expect_all(call, start, length, call->space->expected[0]);
}

void expect_reduced(const struct call *call, int length, int ranks, int first_position)
{
    unsigned *const *expected = call->space->expected;
    const int most = MOST_TERMS / ranks + 1, checked = length < most ? length : most;
    /* Rank 0 takes the end, which lies in the last segment. */
    const int start = checked ? length - checked - call->rank % (length / checked) * checked : 0;

    for (int peer = 0; peer < ranks; peer++) {
        fill(call, expected[peer % 2], checked, call->first_peer + peer, first_position + start);
        if (peer && call->traits & NON_COMMUTATIVE)
            compose(expected[(peer - 1) % 2], expected[peer % 2], checked);
        else if (peer)
            add(expected[(peer - 1) % 2], expected[peer % 2], checked, (call->traits & USER_OPERATION) != 0);
    }
    expect_all(call, start, checked, expected[(ranks - 1) % 2]);
}
