/* Round trips between two ranks from several threads at once. Thread t has block t and a tag of its own. */
#include "benchmarks/ops/point_to_point.h"
#include "benchmarks/ranks/cpus.h"
#include "common/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    USUAL_THREADS = 2,
    ROUND_TRIPS = 16 /* in one call, so that releasing the threads counts for little */
};

struct worker {
    pthread_t thread;
    const struct cell *cell;
    int block, code;
};

/* The workers poll, since waking from a sleep takes longer than a round trip. */
struct pool {
    atomic_uint calls; /* asked for so far */
    atomic_int busy;
    atomic_bool is_stopped;
    int size;
    struct worker workers[]; /* beside the main thread */
};

static int thread_count(const struct cell *cell)
{
    return cell->options->threads ? cell->options->threads : USUAL_THREADS;
}

static bool threads_describe(struct cell *cell)
{
    label_add(cell, "threads", "%d", thread_count(cell));
    return cell->form == 0;
}

static bool has_cpu_for_each_thread(const struct cell *cell)
{
    struct cpus cpus = cpus_allowed();
    const int first = cpus.count ? cpus.items[0] : 0;
    const bool start_alike = !team_any(cell->team, first != team_max(cell->team, first));
    const int sharers = start_alike && !strcmp(cell->locality, "intra-node") ? 2 : 1;

    free(cpus.items);
    return (int)cpus.count >= sharers * thread_count(cell);
}

static const char *threads_prepare(struct cell *cell)
{
    int level = MPI_THREAD_SINGLE;

    pair_prepare(cell);
    cell->send.blocks = cell->receive.blocks = thread_count(cell);
    if (!cell->options->threads && !has_cpu_for_each_thread(cell))
        return "each rank needs 2 CPUs of its own; bind it to more, or give --threads to run regardless";
    if (!IS_SIMULATED)
        MPI_Query_thread(&level);
    return level == MPI_THREAD_MULTIPLE ? NULL : "the library does not provide MPI_THREAD_MULTIPLE";
}

static int round_trips_run(const struct cell *cell, int block)
{
    int code = MPI_SUCCESS;

    for (int i = 0; i < ROUND_TRIPS; i++)
        code = first_error(code, round_trip_run(cell, block));
    return code;
}

static void *worker_run(void *argument)
{
    struct worker *worker = argument;
    struct pool *pool = worker->cell->state;

    for (unsigned made = 0; !pool->is_stopped;)
        if (made == pool->calls)
            sched_yield();
        else {
            worker->code = round_trips_run(worker->cell, worker->block);
            made++;
            pool->busy--;
        }
    return NULL;
}

static int pool_stop(struct cell *cell)
{
    struct pool *pool = cell->state;

    pool->is_stopped = true;
    for (int i = 0; i < pool->size; i++)
        pthread_join(pool->workers[i].thread, NULL);
    return MPI_SUCCESS;
}

static int pool_start(struct cell *cell)
{
    const int wanted = thread_count(cell) - 1;
    struct pool *pool = cell->state = xcalloc(1, sizeof *pool + (size_t)wanted * sizeof *pool->workers);

    for (; pool->size < wanted; pool->size++) {
        struct worker *worker = &pool->workers[pool->size];

        *worker = (struct worker){ .cell = cell, .block = pool->size + 1 };
        if (pthread_create(&worker->thread, NULL, worker_run, worker))
            break;
    }
    if (!team_any(cell->team, pool->size < wanted))
        return MPI_SUCCESS;
    pool_stop(cell);
    return MPI_ERR_NO_MEM;
}

static int threads_run(const struct cell *cell)
{
    struct pool *pool = cell->state;

    pool->busy = pool->size;
    pool->calls++;
    int code = round_trips_run(cell, 0);
    while (pool->busy)
        sched_yield();
    for (int i = 0; i < pool->size; i++)
        code = first_error(code, pool->workers[i].code);
    return code;
}

BENCH(threaded_latency, "half a round trip between two ranks, from several threads at once",
      .kind = BENCH_PAIR, .needs_threads = true, .messages_per_call = 2 * ROUND_TRIPS,
      .form_describe = threads_describe, .prepare = threads_prepare, .open = pool_start, .close = pool_stop,
      .run = threads_run, .origin = partner_origin);
