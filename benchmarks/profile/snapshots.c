#include "benchmarks/profile/snapshots.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

#ifndef SAMPLE_MS
#define SAMPLE_MS 0
#endif

/* The pauses double, so a snapshot holds half of the run or more. A large job begins later, to spare the file
 * system. */
enum { FIRST_MS = 1000, MS_PER_RANK = 4, LONGEST_PAUSE_MS = 600000, GRACE_MS = 1000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stopping = PTHREAD_COND_INITIALIZER;
static pthread_t thread;
static pid_t owner; /* 0 unless the thread is wanted; a forked child has none */
static int64_t first_ms;
static struct timespec started;
static void (*snapshot_write)(bool is_last);

/* Returns false if the thread is to stop. */
static bool sleep_until(int64_t ms)
{
    const int64_t ns = started.tv_nsec + ms % 1000 * 1000000;
    const struct timespec due = { started.tv_sec + ms / 1000 + ns / 1000000000, ns % 1000000000 };

    while (owner && pthread_cond_timedwait(&stopping, &mutex, &due) != ETIMEDOUT)
        continue;
    return owner;
}

static void *snapshots_take(void *unused)
{
    const int64_t last_ms = SAMPLE_MS ? SAMPLE_MS : INT64_MAX / 2;

    pthread_mutex_lock(&mutex);
    for (int64_t ms = first_ms; ms < last_ms && sleep_until(ms);
         ms += ms < LONGEST_PAUSE_MS ? ms : LONGEST_PAUSE_MS)
        snapshot_write(false);
    if (SAMPLE_MS && sleep_until(last_ms)) {
        snapshot_write(true);
        /* The launcher ends all ranks with the first, so the others get time to write. */
        if (sleep_until(last_ms + GRACE_MS + first_ms))
            kill(owner, SIGTERM);
    }
    pthread_mutex_unlock(&mutex);
    return unused;
}

void snapshots_start(int world_size, void (*write)(bool is_last))
{
    sigset_t all, before;

    snapshot_write = write;
    first_ms = FIRST_MS + (int64_t)world_size * MS_PER_RANK;
    clock_gettime(CLOCK_REALTIME, &started);
    owner = getpid();
    /* The program's signals must go to its own threads. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, snapshots_take, NULL))
        owner = 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void snapshots_stop(void)
{
    if (owner != getpid())
        return;
    pthread_mutex_lock(&mutex);
    owner = 0;
    pthread_cond_signal(&stopping);
    pthread_mutex_unlock(&mutex);
    pthread_join(thread, NULL);
}
