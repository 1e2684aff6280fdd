#include "benchmarks/cell/arena.h"

#include "benchmarks/ranks/headroom.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MIB = 1 << 20,
    SMALLEST_ARENA_BYTES = 16 * MIB, /* costs nothing until it is touched */
    TEMPORARY_COPIES = 2,            /* of the larger buffer, which Bruck's and doubling algorithms make */
};

/* The library's own pools grow too. */
#define USABLE_SHARE 0.9

struct arena arena_create(size_t rank_limit_bytes)
{
    const double free_bytes = USABLE_SHARE * headroom_of_node("");

    return (struct arena){
        .rank_limit_bytes =
            rank_limit_bytes ? (double)rank_limit_bytes : USABLE_SHARE * headroom_of_process(),
        .node_limit_bytes = rank_limit_bytes ? INFINITY : free_bytes,
        .node_free_bytes = free_bytes,
    };
}

/* The buffers count twice, which leaves room for settings that take more than these. */
double arena_copies_that_fit(const struct arena *arena, const struct world *world)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    const double node_bytes =
        team_sum(&world->node, 1024.0 * (double)usage.ru_maxrss + arena->largest_need_bytes);

    return fmax(1, 1 / team_max(&world->all, node_bytes / arena->node_free_bytes));
}

void arena_release(struct arena *arena)
{
    if (arena->data)
        munmap(arena->data, arena->bytes);
    arena->data = NULL;
    arena->bytes = 0;
}

/* Not malloc: freeing a large block moves glibc's thresholds, and with them the cost of the library's
 * temporaries. */
static bool arena_resize(struct arena *arena, size_t bytes)
{
    if (bytes < SMALLEST_ARENA_BYTES)
        bytes = SMALLEST_ARENA_BYTES;
    if (bytes == arena->bytes)
        return true;
    arena_release(arena);
    char *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return false;
    arena->data = data;
    arena->bytes = bytes;
    return true;
}

static void limit_check(double need_bytes, double limit_bytes, const char *holder, struct outcome *outcome)
{
    if (need_bytes > limit_bytes)
        outcome_set(outcome, STATUS_SKIPPED, "needs %.1f MiB of memory on one %s, where %.1f MiB may be used",
                    need_bytes / MIB, holder, limit_bytes / MIB);
}

void arena_place(struct arena *arena, struct cell *cell, const struct team *node, struct outcome *outcome)
{
    const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    const size_t send_bytes = buffer_bytes(&cell->send), receive_bytes = buffer_bytes(&cell->receive);
    const size_t receive_offset = (send_bytes / page_bytes + 1) * page_bytes;
    double need_bytes = (double)(send_bytes + receive_bytes);

    if (bench_is_collective(cell->bench))
        need_bytes += TEMPORARY_COPIES * fmax((double)send_bytes, (double)receive_bytes);
    limit_check(need_bytes, arena->rank_limit_bytes, "rank", outcome);
    limit_check(team_sum(node, need_bytes), arena->node_limit_bytes, "node", outcome);
    if (outcome->status != STATUS_OK)
        return;
    arena->largest_need_bytes = fmax(arena->largest_need_bytes, need_bytes);
    if (!arena_resize(arena, receive_offset + receive_bytes)) {
        outcome_set(outcome, STATUS_SKIPPED, "rank %d cannot get memory: %s", cell->rank, strerror(errno));
        return;
    }
    cell->send.data = arena->data;
    cell->receive.data = arena->data + receive_offset;
}
