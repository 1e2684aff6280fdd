/* Exchanges with the neighbours on a periodic 3-D grid of ranks. The size is that of one face. */
#include "benchmarks/ops/collective.h"
#include "benchmarks/ops/point_to_point.h"

#include <limits.h>

enum { DIMENSIONS = 3, MOST_FACES = 2 * DIMENSIONS };

struct stencil {
    int faces;
    int neighbours[MOST_FACES];
    int opposites[MOST_FACES]; /* the neighbour's face that touches this one */
    int counts[MOST_FACES], displacements[MOST_FACES];
    MPI_Aint wide_displacements[MOST_FACES];
    MPI_Datatype types[MOST_FACES];
    MPI_Comm graph;
};

#define STENCIL ((struct stencil *)cell->state)

/* A dimension of one rank has no faces. One of two has the same neighbour on both sides, and libraries
 * disagree on how a collective pairs those, so `merges_twins` leaves one. */
static void stencil_lay_out(struct cell *cell, bool merges_twins)
{
    struct stencil *stencil = cell->state = xcalloc(1, sizeof *stencil);
    int lengths[DIMENSIONS] = { 0 };

    MPI_Dims_create(cell->ranks, DIMENSIONS, lengths);
    for (int dimension = DIMENSIONS - 1, stride = 1; dimension >= 0; stride *= lengths[dimension--]) {
        const int length = lengths[dimension], place = cell->rank / stride % length, first = stencil->faces;
        const int sides = length == 1 ? 0 : length == 2 && merges_twins ? 1 : 2;

        for (int side = 0; side < sides; side++, stencil->faces++) {
            stencil->neighbours[first + side] =
                cell->rank + stride * ((place + (side ? 1 : length - 1)) % length - place);
            stencil->opposites[first + side] = first + sides - 1 - side;
        }
    }
    cell->count = (int)cell->bytes;
    cell->send = cell->receive = (struct buffer){ .blocks = stencil->faces, .block_bytes = cell->bytes };
}

static struct origin face_origin(const struct cell *cell, int block)
{
    const struct stencil *stencil = cell->state;

    return (struct origin){ .rank = stencil->neighbours[block],
                            .ranks = 1,
                            .block = cell->send.blocks > 1 ? stencil->opposites[block] : 0 };
}

static const char *halo_prepare(struct cell *cell)
{
    stencil_lay_out(cell, false);
    cell->streams = cell->send.blocks;
    return NULL;
}

static int halo_run(const struct cell *cell)
{
    const struct stencil *stencil = cell->state;
    MPI_Request requests[2 * MOST_FACES];
    MPI_Status statuses[2 * MOST_FACES];
    int started = 0, code = MPI_SUCCESS;

    for (int face = 0; face < stencil->faces && code == MPI_SUCCESS; face++) {
        code = MPI_Irecv(block_of(&cell->receive, face), cell->count, MPI_BYTE, stencil->neighbours[face],
                         TAG_DATA + stencil->opposites[face], cell->comm, &requests[started]);
        started += code == MPI_SUCCESS;
    }
    for (int face = 0; face < stencil->faces && code == MPI_SUCCESS; face++) {
        code = MPI_Isend(block_of(&cell->send, face), cell->count, MPI_BYTE, stencil->neighbours[face],
                         TAG_DATA + face, cell->comm, &requests[started]);
        started += code == MPI_SUCCESS;
    }
    return first_error(code, MPI_Waitall(started, requests, statuses));
}

BENCH(halo, "each rank exchanges faces with its neighbours on a 3-D grid", .kind = BENCH_EXCHANGE,
      .honours = HONOURS_LOOP, .may_batch = true, .directions = 2, .prepare = halo_prepare, .run = halo_run,
      .origin = face_origin);

static const char *each_own_prepare(struct cell *cell)
{
    if (IS_SIMULATED)
        return "the simulator has no neighbourhood collectives";
    stencil_lay_out(cell, true);

    struct stencil *stencil = cell->state;
    if (cell->bytes * (size_t)stencil->faces > INT_MAX)
        return "the blocks together overflow MPI's int counts";
    for (int face = 0; face < stencil->faces; face++) {
        stencil->counts[face] = cell->count;
        stencil->wide_displacements[face] = stencil->displacements[face] = face * cell->count;
        stencil->types[face] = MPI_BYTE;
    }
    return NULL;
}

static const char *all_alike_prepare(struct cell *cell)
{
    const char *obstacle = each_own_prepare(cell);

    cell->send.blocks = 1;
    return obstacle;
}

/* The counts stand in as weights, since gcc takes MPI_UNWEIGHTED for an empty array. */
static int graph_open(struct cell *cell)
{
    struct stencil *stencil = cell->state;

    return MPI_Dist_graph_create_adjacent(cell->comm, stencil->faces, stencil->neighbours, stencil->counts,
                                          stencil->faces, stencil->neighbours, stencil->counts, MPI_INFO_NULL,
                                          false, &stencil->graph);
}

static int graph_close(struct cell *cell)
{
    return MPI_Comm_free(&STENCIL->graph);
}

#define NEIGHBOR_FORM(bench_name, text, preparation, does_overlap)                                           \
    BENCH(bench_name, text, .kind = BENCH_GROUP, .honours = HONOURS_LOOP, .overlaps = does_overlap,          \
          .prepare = preparation, .open = graph_open, .close = graph_close, .run = bench_name##_run,         \
          .origin = face_origin)

#define NEIGHBOR_FORMS(base, preparation, ...)                                                               \
    CALLS_WITHOUT_PERSISTENT(neighbor_##base, Neighbor_##base, __VA_ARGS__, STENCIL->graph)                  \
    NEIGHBOR_FORM(neighbor_##base, #base " among the neighbours on a 3-D grid", preparation, false);         \
    NEIGHBOR_FORM(ineighbor_##base, "neighbor_" #base ", started and waited for, and its overlap",           \
                  preparation, true)

#define FACES(buffer) cell->buffer.data, STENCIL->counts, STENCIL->displacements, MPI_BYTE
#define TYPED_FACES(buffer) cell->buffer.data, STENCIL->counts, STENCIL->wide_displacements, STENCIL->types

NEIGHBOR_FORMS(allgather, all_alike_prepare, BLOCK(cell->send.data), BLOCK(cell->receive.data));
NEIGHBOR_FORMS(allgatherv, all_alike_prepare, BLOCK(cell->send.data), FACES(receive));
NEIGHBOR_FORMS(alltoall, each_own_prepare, BLOCK(cell->send.data), BLOCK(cell->receive.data));
NEIGHBOR_FORMS(alltoallv, each_own_prepare, FACES(send), FACES(receive));
NEIGHBOR_FORMS(alltoallw, each_own_prepare, TYPED_FACES(send), TYPED_FACES(receive));
