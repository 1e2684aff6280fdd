#include "benchmarks/cell/validation.h"

#include "benchmarks/cell/pattern.h"
#include "benchmarks/ranks/gpu_driver.h"

static size_t block_offset(const struct buffer *buffer, int block)
{
    return buffer->counts ? (size_t)buffer->displacements[block] : (size_t)block * buffer->block_bytes;
}

static char *block_at(const struct buffer *buffer, int block)
{
    return (char *)(buffer->mirror ? buffer->mirror : buffer->data) + block_offset(buffer, block);
}

/* After a failed copy the GPU is of no more use, and stale data might pass for correct. */
static void mirror_copy(const struct buffer *buffer, enum copy_direction direction)
{
    if (!buffer->mirror ||
        gpu_driver_copy(direction == TO_GPU ? buffer->data : buffer->mirror,
                        direction == TO_GPU ? buffer->mirror : buffer->data, buffer_bytes(buffer), direction))
        return;
    fputs("mpituner-bench: a copy to or from the GPU failed\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, EXIT_COULD_NOT);
}

static size_t block_size(const struct buffer *buffer, int block)
{
    return buffer->counts ? (size_t)buffer->counts[block] : buffer->block_bytes;
}

static struct pattern pattern_from(const struct cell *cell, struct origin origin, unsigned round)
{
    if (cell->bench->reduces)
        return pattern_of_reduction(
            (struct reduction){ cell->method.datatype, cell->method.operation, cell->ranks }, round,
            origin.rank, origin.ranks, origin.first_element);
    return pattern_of_bytes(round, origin.rank, origin.block);
}

static struct origin own_block(const struct cell *cell, int block)
{
    return (struct origin){ .rank = cell->rank, .ranks = 1, .block = block };
}

/* In place, a rooted collective still needs it on the other ranks, or as the root of a scatter. */
static bool send_buffer_is_used(const struct cell *cell)
{
    const struct bench *plain = cell->bench->blocking ? cell->bench->blocking : cell->bench;

    return !cell->method.is_in_place || plain->honours & HONOURS_ROOT;
}

void validation_fill(const struct cell *cell, unsigned round)
{
    const struct buffer *send = &cell->send, *receive = &cell->receive;

    for (int block = 0; block < send->blocks; block++) {
        const struct pattern pattern = pattern_from(cell, own_block(cell, block), round);

        if (send_buffer_is_used(cell))
            pattern_write(pattern, block_at(send, block), block_size(send, block));
        /* The input takes the place of the result, or of this rank's block among the gathered ones. */
        if (cell->method.is_in_place && send->blocks <= receive->blocks)
            pattern_write(pattern, block_at(receive, send->blocks < receive->blocks ? cell->rank : block),
                          block_size(send, block));
    }
    mirror_copy(send, TO_GPU);
    if (cell->method.is_in_place)
        mirror_copy(receive, TO_GPU);
}

static void block_verify(const struct cell *cell, const struct buffer *buffer, int block,
                         struct origin origin, unsigned round, struct outcome *outcome)
{
    const size_t bytes = block_size(buffer, block) - buffer->spare_bytes;
    const size_t at = pattern_mismatch(pattern_from(cell, origin, round), block_at(buffer, block), bytes);

    if (at == bytes || !origin.ranks)
        return;
    const char *problem = buffer == &cell->send                     ? "had its send buffer changed"
                          : !cell->bench->reduces                   ? "received wrong data"
                          : cell->method.operation == OPERATION_SUM ? "received a wrong sum"
                                                                    : "received a wrong result";
    outcome_set(outcome, STATUS_WRONG, "rank %d %s at byte %zu", cell->rank, problem,
                block_offset(buffer, block) + at);
}

void validation_run(const struct cell *cell, unsigned round, struct outcome *outcome)
{
    const struct bench *bench = cell->bench;

    if (bench->check) {
        bench->check(cell, outcome);
        return;
    }
    for (int block = 0; block < cell->receive.blocks; block++)
        pattern_poison(pattern_from(cell, bench->origin(cell, block), round), block_at(&cell->receive, block),
                       block_size(&cell->receive, block));
    mirror_copy(&cell->receive, TO_GPU);
    validation_fill(cell, round);
    outcome_note_call(outcome, (bench->checked_run ? bench->checked_run : bench->run)(cell));
    mirror_copy(&cell->send, FROM_GPU);
    mirror_copy(&cell->receive, FROM_GPU);
    for (int block = 0; block < cell->receive.blocks; block++)
        block_verify(cell, &cell->receive, block, bench->origin(cell, block), round, outcome);
    for (int block = 0; block < cell->send.blocks && send_buffer_is_used(cell); block++)
        block_verify(cell, &cell->send, block, own_block(cell, block), round, outcome);
}
