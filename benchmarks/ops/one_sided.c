/* One-sided operations. The leader of a pair is the origin, and the other rank the target. */
#include "benchmarks/ops/point_to_point.h"
#include "common/memory.h"

#include <stdint.h>
#include <string.h>

enum synchronisation { BY_LOCK, BY_FENCE, SYNCHRONISATIONS };

/* MPICH 4.0 misplaces the windows of a node unless their sizes are multiples of 16. */
enum { WINDOW_GRAIN_BYTES = 4096 };

struct window {
    MPI_Comm comm;
    MPI_Win win;
    void *base;
    int target; /* in `comm` */
};

typedef int operation_start(const struct cell *cell, const struct window *window);

static bool synchronisation_describe(struct cell *cell)
{
    label_add(cell, "sync", "%s", cell->form == BY_LOCK ? "lock" : "fence");
    return cell->form < SYNCHRONISATIONS;
}

/* The library provides the memory, as by default in OSU: only so can it use shared memory. */
static int window_open(struct cell *cell)
{
    struct window *window = cell->state = xcalloc(1, sizeof *window);
    const size_t bytes = (cell->bytes / WINDOW_GRAIN_BYTES + 1) * WINDOW_GRAIN_BYTES;
    MPI_Group all, pair;

    window->target = 1 - cell->team->index;
    MPI_Comm_group(cell->comm, &all);
    MPI_Group_incl(all, 2, cell->team->members, &pair);
    int code = MPI_Comm_create_group(cell->comm, pair, 0, &window->comm);
    MPI_Group_free(&pair);
    MPI_Group_free(&all);
    if (code != MPI_SUCCESS)
        return code;
    MPI_Comm_set_errhandler(window->comm, MPI_ERRORS_RETURN);
    code = MPI_Win_allocate((MPI_Aint)bytes, 1, MPI_INFO_NULL, window->comm, &window->base, &window->win);
    if (code != MPI_SUCCESS) {
        MPI_Comm_free(&window->comm);
        return code;
    }
    MPI_Win_set_errhandler(window->win, MPI_ERRORS_RETURN);
    memset(window->base, 0, bytes);
    return cell->form == BY_FENCE ? MPI_Win_fence(0, window->win) : MPI_SUCCESS;
}

/* The target's one buffer is the window. */
static int exposed_buffer_open(struct cell *cell)
{
    const int code = window_open(cell);
    const struct window *window = cell->state;

    if (!leads_pair(cell))
        (cell->send.blocks ? &cell->send : &cell->receive)->data = window->base;
    return code;
}

static int window_close(struct cell *cell)
{
    struct window *window = cell->state;
    int code = cell->form == BY_FENCE ? MPI_Win_fence(MPI_MODE_NOSUCCEED, window->win) : MPI_SUCCESS;

    code = first_error(code, MPI_Win_free(&window->win));
    return first_error(code, MPI_Comm_free(&window->comm));
}

/* Under a lock the target takes no part. It waits in the harness's next barrier, where the library runs. */
static inline int epoch_run(const struct cell *cell, operation_start *start)
{
    const struct window *window = cell->state;
    const int operations = cell->bench->messages_per_call;
    int code = MPI_SUCCESS;

    if (!leads_pair(cell))
        return cell->form == BY_FENCE ? MPI_Win_fence(0, window->win) : MPI_SUCCESS;
    if (cell->form == BY_LOCK)
        code = MPI_Win_lock(MPI_LOCK_SHARED, window->target, 0, window->win);
    for (int i = 0; i < operations && code == MPI_SUCCESS; i++)
        code = start(cell, window);
    return first_error(code, cell->form == BY_FENCE ? MPI_Win_fence(0, window->win)
                                                    : MPI_Win_unlock(window->target, window->win));
}

static int own_window_refresh(const struct cell *cell)
{
    const struct window *window = cell->state;
    const int code = MPI_Win_lock(MPI_LOCK_SHARED, cell->team->index, 0, window->win);

    return first_error(code, MPI_Win_unlock(cell->team->index, window->win));
}

/* Puts each rank's own loads and stores in order with the other's operations. */
static int window_settle(const struct cell *cell)
{
    const struct window *window = cell->state;

    if (cell->form == BY_FENCE)
        return MPI_Win_fence(0, window->win);
    const int code = own_window_refresh(cell);
    team_barrier(cell->team);
    return first_error(code, own_window_refresh(cell));
}

static int settled_run(const struct cell *cell)
{
    int code = window_settle(cell);

    code = first_error(code, cell->bench->run(cell));
    return first_error(code, window_settle(cell));
}

/* One run is an epoch of so many `operations`, each made by the function OPERATION_start. */
#define ONE_SIDED(operation, suffix, text, operations, ...)                                                  \
    static int operation##suffix##_run(const struct cell *cell)                                              \
    {                                                                                                        \
        return epoch_run(cell, operation##_start);                                                           \
    }                                                                                                        \
    BENCH(operation##suffix, text, .kind = BENCH_PAIR, .may_batch = true, .messages_per_call = operations,   \
          .form_describe = synchronisation_describe, .close = window_close, .run = operation##suffix##_run,  \
          .origin = partner_origin, __VA_ARGS__)

#define TRANSFER(operation, what, ...)                                                                       \
    ONE_SIDED(operation, _latency, "one " what " and its synchronisation", 1, .directions = 1,               \
              .open = exposed_buffer_open, __VA_ARGS__);                                                     \
    ONE_SIDED(operation, _bandwidth, "64 of " what " for each synchronisation", WINDOW, .directions = 1,     \
              .open = exposed_buffer_open, __VA_ARGS__)

static int put_start(const struct cell *cell, const struct window *window)
{
    return MPI_Put(cell->send.data, cell->count, MPI_BYTE, window->target, 0, cell->count, MPI_BYTE,
                   window->win);
}

TRANSFER(put, "MPI_Put", .prepare = one_way_prepare, .checked_run = settled_run);

static const char *get_prepare(struct cell *cell)
{
    pair_prepare(cell);
    (leads_pair(cell) ? &cell->send : &cell->receive)->blocks = 0;
    return NULL;
}

static int get_start(const struct cell *cell, const struct window *window)
{
    return MPI_Get(cell->receive.data, cell->count, MPI_BYTE, window->target, 0, cell->count, MPI_BYTE,
                   window->win);
}

TRANSFER(get, "MPI_Get", .prepare = get_prepare, .checked_run = settled_run);

static const char *accumulate_prepare(struct cell *cell)
{
    one_way_prepare(cell);
    cell->count = (int)(cell->bytes / sizeof(double));
    return cell->bytes % sizeof(double) ? "sums of doubles need a multiple of 8 bytes" : NULL;
}

static int accumulate_start(const struct cell *cell, const struct window *window)
{
    return MPI_Accumulate(cell->send.data, cell->count, MPI_DOUBLE, window->target, 0, cell->count,
                          MPI_DOUBLE, MPI_SUM, window->win);
}

/* The sums start at 1, so that replacing shows. Taking that back and dividing by a power of two are exact. */
static int accumulate_checked_run(const struct cell *cell)
{
    double *sums = cell->receive.data;
    const int count = cell->receive.blocks * cell->count;
    int code = window_settle(cell); /* the origin may still be in its last sample */

    for (int i = 0; i < count; i++)
        sums[i] = 1;
    code = first_error(code, settled_run(cell));
    for (int i = 0; i < count; i++)
        sums[i] = (sums[i] - 1) / cell->bench->messages_per_call;
    return code;
}

TRANSFER(accumulate, "MPI_Accumulate", .reduces = true, .prepare = accumulate_prepare,
         .checked_run = accumulate_checked_run);

/* 32 bits, since Open MPI 4 crashes in a compare-and-swap of 64 within a node. */
static const char *atomic_prepare(struct cell *cell)
{
    pair_prepare(cell);
    cell->send.block_bytes = cell->receive.block_bytes = sizeof(uint32_t);
    return NULL;
}

/* The origin fetches the target's number, and the target is left with the origin's. */
static int atomic_exchange_run(const struct cell *cell, int calls)
{
    const struct window *window = cell->state;
    int code = window_settle(cell);

    memcpy(window->base, cell->send.data, sizeof(uint32_t));
    for (int i = 0; i < calls; i++)
        code = first_error(code, settled_run(cell));
    if (!leads_pair(cell))
        memcpy(cell->receive.data, window->base, sizeof(uint32_t));
    return code;
}

static int fetch_and_op_start(const struct cell *cell, const struct window *window)
{
    return MPI_Fetch_and_op(cell->send.data, cell->receive.data, MPI_UINT32_T, window->target, 0, MPI_SUM,
                            window->win);
}

static int fetch_and_op_checked_run(const struct cell *cell)
{
    const int code = atomic_exchange_run(cell, 1);

    if (!leads_pair(cell))
        *(uint32_t *)cell->receive.data -= *(const uint32_t *)cell->send.data;
    return code;
}

ONE_SIDED(fetch_and_op, _latency, "one MPI_Fetch_and_op that adds 4 bytes, and its synchronisation", 1,
          .has_no_size = true, .prepare = atomic_prepare, .open = window_open,
          .checked_run = fetch_and_op_checked_run);

/* It expects what it last fetched, as a retry loop does. The origin's own window holds that meanwhile. */
static int compare_and_swap_start(const struct cell *cell, const struct window *window)
{
    memcpy(window->base, cell->receive.data, sizeof(uint32_t));
    return MPI_Compare_and_swap(cell->send.data, window->base, cell->receive.data, MPI_UINT32_T,
                                window->target, 0, window->win);
}

/* The first call expects poison, so it must not swap. The second must. */
static int compare_and_swap_checked_run(const struct cell *cell)
{
    return atomic_exchange_run(cell, 2);
}

ONE_SIDED(compare_and_swap, _latency, "one MPI_Compare_and_swap of 4 bytes, and its synchronisation", 1,
          .has_no_size = true, .prepare = atomic_prepare, .open = window_open,
          .checked_run = compare_and_swap_checked_run);
