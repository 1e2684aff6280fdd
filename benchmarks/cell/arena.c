#include "benchmarks/cell/arena.h"

#include "benchmarks/ranks/headroom.h"
#include "common/memory.h"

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

struct arena arena_create(size_t rank_limit_bytes, const struct gpu *gpu)
{
    size_t gpu_free_bytes = 0, gpu_total_bytes;
    const double free_bytes = USABLE_SHARE * headroom_of_node("");

    if (gpu->buffers)
        gpu_driver_memory(&gpu_free_bytes, &gpu_total_bytes);
    return (struct arena){
        .rank_limit_bytes =
            rank_limit_bytes ? (double)rank_limit_bytes : USABLE_SHARE * headroom_of_process(),
        .node_limit_bytes = rank_limit_bytes ? INFINITY : free_bytes,
        .node_free_bytes = free_bytes,
        .gpu = gpu,
        .gpu_limit_bytes = USABLE_SHARE * (double)gpu_free_bytes / fmax(1, gpu->sharers),
    };
}

/* What is in use includes each process's context, and the library's pools. */
static double gpu_share_taken(const struct arena *arena)
{
    size_t free_bytes, total_bytes;

    if (!arena->gpu->buffers || arena->gpu->is_exclusive)
        return arena->gpu->is_exclusive;
    gpu_driver_memory(&free_bytes, &total_bytes);
    return ((double)(total_bytes - free_bytes) + arena->gpu->sharers * arena->largest_need_bytes) /
           (USABLE_SHARE * (double)total_bytes);
}

/* The buffers count twice, which leaves room for settings that take more than these. */
double arena_copies_that_fit(const struct arena *arena, const struct world *world)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    const double node_bytes =
        team_sum(&world->node, 1024.0 * (double)usage.ru_maxrss + arena->largest_need_bytes);

    return fmax(1,
                1 / team_max(&world->all, fmax(node_bytes / arena->node_free_bytes, gpu_share_taken(arena))));
}

void arena_release(struct arena *arena)
{
    if (arena->data)
        munmap(arena->data, arena->bytes);
    gpu_release();
    arena->data = arena->gpu_data = NULL;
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

/* The host's buffers become the mirrors. */
static void buffers_move_to_gpu(struct arena *arena, struct cell *cell, struct outcome *outcome)
{
    struct buffer *const buffers[] = { &cell->send, &cell->receive };

    if (!arena->gpu_data && !(arena->gpu_data = gpu_allocate(arena->bytes))) {
        outcome_set(outcome, STATUS_SKIPPED, "the GPU of rank %d has no room for %.1f MiB", cell->rank,
                    (double)arena->bytes / MIB);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        buffers[i]->mirror = buffers[i]->data;
        buffers[i]->data = arena->gpu_data + ((char *)buffers[i]->mirror - arena->data);
    }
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
    if (cell->is_on_gpu)
        limit_check((double)(send_bytes + receive_bytes), arena->gpu_limit_bytes, "rank's GPU", outcome);
    if (outcome->status != STATUS_OK)
        return;
    arena->largest_need_bytes = fmax(arena->largest_need_bytes, need_bytes);
    if (!arena_resize(arena, receive_offset + receive_bytes)) {
        outcome_set(outcome, STATUS_SKIPPED, "rank %d cannot get memory: %s", cell->rank, strerror(errno));
        return;
    }
    cell->send.data = arena->data;
    cell->receive.data = arena->data + receive_offset;
    if (cell->is_on_gpu)
        buffers_move_to_gpu(arena, cell, outcome);
}
