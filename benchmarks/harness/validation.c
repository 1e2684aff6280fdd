#include "benchmarks/harness/validation.h"

#include "benchmarks/harness/pattern.h"

static char *block_at(const struct buffer *buffer, int block)
{
    return (char *)buffer->data + (size_t)block * buffer->block_bytes;
}

static struct pattern pattern_from(const struct cell *cell, struct origin origin, unsigned round)
{
    if (cell->bench->sums_doubles)
        return pattern_of_reduction(
            (struct reduction){ cell->method.datatype, cell->method.operation, cell->ranks }, round,
            origin.rank, origin.ranks, origin.first_element);
    return pattern_of_bytes(round, origin.rank, origin.block);
}

static struct origin own_block(const struct cell *cell, int block)
{
    return (struct origin){ .rank = cell->rank, .ranks = 1, .block = block };
}

void validation_fill(const struct cell *cell, unsigned round)
{
    for (int block = 0; block < cell->send.blocks; block++)
        pattern_write(pattern_from(cell, own_block(cell, block), round), block_at(&cell->send, block),
                      cell->send.block_bytes);
}

static void block_verify(const struct cell *cell, const struct buffer *buffer, int block,
                         struct origin origin, unsigned round, struct outcome *outcome)
{
    const size_t bytes = buffer->block_bytes;
    const size_t at = pattern_mismatch(pattern_from(cell, origin, round), block_at(buffer, block), bytes);

    if (at == bytes || !origin.ranks)
        return;
    const char *problem = buffer == &cell->send       ? "had its send buffer changed"
                          : cell->bench->sums_doubles ? "received a wrong sum"
                                                      : "received wrong data";
    outcome_set(outcome, STATUS_WRONG, "rank %d %s at byte %zu", cell->rank, problem,
                (size_t)block * bytes + at);
}

void validation_run(const struct cell *cell, unsigned round, struct outcome *outcome)
{
    const struct bench *bench = cell->bench;

    if (bench->check) {
        bench->check(cell, outcome);
        return;
    }
    validation_fill(cell, round);
    for (int block = 0; block < cell->receive.blocks; block++)
        pattern_poison(pattern_from(cell, bench->origin(cell, block), round), block_at(&cell->receive, block),
                       cell->receive.block_bytes);
    outcome_note_call(outcome, (bench->checked_run ? bench->checked_run : bench->run)(cell));
    for (int block = 0; block < cell->receive.blocks; block++)
        block_verify(cell, &cell->receive, block, bench->origin(cell, block), round, outcome);
    for (int block = 0; block < cell->send.blocks; block++)
        block_verify(cell, &cell->send, block, own_block(cell, block), round, outcome);
}
