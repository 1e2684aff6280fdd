/* What the launch itself costs. Each is read once, after the ranks have reached each other. */
#include "benchmarks/cell/startup.h"
#include "benchmarks/ops/point_to_point.h"

#include <math.h>

enum { MESSAGE_BYTES = 64 };

static const char *launch_prepare(struct cell *cell, int peers)
{
    cell->count = MESSAGE_BYTES;
    cell->send = (struct buffer){ .blocks = 1, .block_bytes = MESSAGE_BYTES };
    cell->receive = (struct buffer){ .blocks = peers, .block_bytes = MESSAGE_BYTES };
    return IS_SIMULATED ? "simulated ranks share one process" : NULL;
}

static struct origin ring_origin(const struct cell *cell, int block)
{
    return (struct origin){ .rank = (cell->rank + cell->ranks - 1 - block) % cell->ranks, .ranks = 1 };
}

static int messages_run(const struct cell *cell)
{
    int code = MPI_SUCCESS;

    for (int block = 0; block < cell->receive.blocks; block++)
        code = first_error(
            code, MPI_Sendrecv(cell->send.data, cell->count, MPI_BYTE, (cell->rank + 1 + block) % cell->ranks,
                               TAG_DATA, block_of(&cell->receive, block), cell->count, MPI_BYTE,
                               ring_origin(cell, block).rank, TAG_DATA, cell->comm, MPI_STATUS_IGNORE));
    return code;
}

static const char *startup_prepare(struct cell *cell)
{
    return launch_prepare(cell, 1);
}

static double startup_read(const struct startup *startup)
{
    return 1e6 * startup->init_s;
}

BENCH(startup, "MPI_Init on the slowest rank", .kind = BENCH_EXCHANGE, .has_no_size = true,
      .gauge = { startup_read, "us" }, .prepare = startup_prepare, .run = messages_run,
      .origin = ring_origin);

static const char *memory_prepare(struct cell *cell)
{
    const char *obstacle = launch_prepare(cell, cell->ranks - 1);

    return !obstacle && isnan(resident_kib()) ? "/proc/self/smaps cannot be read" : obstacle;
}

static double memory_read(const struct startup *startup)
{
    return resident_kib() - startup->resident_kib;
}

BENCH(memory, "the most that a rank grows by MPI_Init and a message to every other", .kind = BENCH_EXCHANGE,
      .has_no_size = true, .gauge = { memory_read, "KiB" }, .prepare = memory_prepare, .run = messages_run,
      .origin = ring_origin);
