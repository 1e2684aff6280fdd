/* The sockets have abstract names, which leave no file and end with their process. */
#include "benchmarks/ranks/lockstep.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum { NO_SOCKET = -1, CPU_SETS = 8 };
/* A spinning thread gets this share of a CPU even where the threads of every job compete for it. */
#define BUSY_SHARE 0.04
#define LEAST_DISTURBANCE_S 2e-3
enum signal { TURN_ENDED = 't', WORK_ENDED = 'w' };

/* The roster is on a shared file system, so it is read less often the longer the wait. */
static int pause_ms(int *waited_ms)
{
    const int ms = 2 + *waited_ms / 50;

    *waited_ms += ms;
    return ms;
}

static int socket_open(const struct seat *seat, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){ .sun_family = AF_UNIX };
    memcpy(address->sun_path + 1, seat->name, sizeof seat->name);
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

static void socket_close(int *fd)
{
    if (*fd != NO_SOCKET)
        close(*fd);
    *fd = NO_SOCKET;
}

/* Abstract sockets have no permissions. */
static bool peer_is_our_user(int fd)
{
    struct ucred peer;
    socklen_t length = sizeof peer;

    return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &length) && peer.uid == geteuid();
}

static bool byte_send(int fd, int byte)
{
    return TEMP_FAILURE_RETRY(send(fd, &(char){ (char)byte }, 1, MSG_NOSIGNAL)) == 1;
}

/* EOF once the other end has closed. */
static int byte_receive(int fd)
{
    unsigned char byte;

    return TEMP_FAILURE_RETRY(read(fd, &byte, 1)) == 1 ? byte : EOF;
}

static int seat_call(const struct seat *seat, int own_seat)
{
    struct sockaddr_un address;
    int fd = socket_open(seat, &address);

    if (connect(fd, (struct sockaddr *)&address, sizeof address) || !peer_is_our_user(fd) ||
        !byte_send(fd, own_seat))
        socket_close(&fd);
    return fd;
}

static void caller_accept(struct lockstep *lockstep, int listener)
{
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    const int seat = fd != NO_SOCKET && peer_is_our_user(fd) ? byte_receive(fd) : EOF;

    if (seat == lockstep->seat)
        *ARRAY_APPEND(lockstep->ranks) = fd;
    else if (seat > lockstep->seat && seat < lockstep->seats) {
        lockstep->jobs[seat] = fd;
        lockstep->is_working[seat] = true;
    } else
        socket_close(&fd);
}

/* Each job calls those in the seats before its own. */
static int node_connect(struct lockstep *lockstep, int listener, struct error *err)
{
    struct roster roster;

    for (int waited_ms = 0; !roster_read(lockstep->roster_path, &roster, err);) {
        bool is_complete = (int)lockstep->ranks.count == lockstep->world->node.size - 1;

        for (int seat = 0; seat < lockstep->seats; seat++) {
            if (seat == lockstep->seat || lockstep->jobs[seat] != NO_SOCKET || roster.seats[seat].is_gone)
                continue;
            if (seat < lockstep->seat)
                lockstep->jobs[seat] = seat_call(&roster.seats[seat], lockstep->seat);
            is_complete &= lockstep->is_working[seat] = lockstep->jobs[seat] != NO_SOCKET;
        }
        if (is_complete)
            return 0;
        for (int ms = pause_ms(&waited_ms); poll(&(struct pollfd){ listener, POLLIN, 0 }, 1, ms) > 0; ms = 0)
            caller_accept(lockstep, listener);
    }
    return -1;
}

/* A job that died may have ranks that still spin, until its launcher has ended them. */
static void departure_await(const struct lockstep *lockstep, int seat)
{
    struct roster roster;
    struct error unread;

    for (int waited_ms = 0;
         !roster_read(lockstep->roster_path, &roster, &unread) && !roster.seats[seat].is_gone;)
        poll(NULL, 0, pause_ms(&waited_ms));
}

static void job_await(struct lockstep *lockstep, int seat)
{
    const int signal = lockstep->is_working[seat] ? byte_receive(lockstep->jobs[seat]) : WORK_ENDED;

    if (signal == EOF)
        departure_await(lockstep, seat);
    lockstep->is_working[seat] = signal == TURN_ENDED;
}

static void ranks_wake(const struct lockstep *lockstep)
{
    ARRAY_FOREACH (const int, fd, lockstep->ranks)
        if (lockstep->world->node.index)
            byte_receive(*fd);
        else
            byte_send(*fd, TURN_ENDED);
}

/* The nearest of the `earlier` seats comes first. It is the last to end its turn, so the wait is one sleep.
 * A rank sleeps tied to its CPU: the kernel would wake unbound ranks on their waker's, where a job that runs
 * without a break does not stay. */
static void turn_await(struct lockstep *lockstep, int earlier)
{
    cpu_set_t allowed[CPU_SETS], current[CPU_SETS] = { 0 };
    const bool is_tied =
        !sched_getaffinity(0, sizeof allowed, allowed) && CPU_COUNT_S(sizeof allowed, allowed) > 1;

    CPU_SET_S((size_t)sched_getcpu(), sizeof current, current);
    if (is_tied)
        sched_setaffinity(0, sizeof current, current);
    for (int back = 1; back <= earlier; back++)
        job_await(lockstep, (lockstep->seat - back + lockstep->seats) % lockstep->seats);
    ranks_wake(lockstep);
    if (is_tied)
        sched_setaffinity(0, sizeof allowed, allowed);
    team_barrier(&lockstep->world->all);
}

static void turn_end(struct lockstep *lockstep, enum signal signal)
{
    team_barrier(&lockstep->world->all);
    progress_count_turns(lockstep->progress, ++lockstep->turns);
    for (int back = 1; back < lockstep->seats; back++) {
        const int seat = (lockstep->seat - back + lockstep->seats) % lockstep->seats;

        if (lockstep->is_working[seat] || signal == WORK_ENDED)
            byte_send(lockstep->jobs[seat], (int)signal);
    }
}

static int seat_open(const char *roster_path, int seat, struct roster *roster, int *listener,
                     struct error *err)
{
    struct sockaddr_un address;

    if (roster_read(roster_path, roster, err))
        return -1;
    if (seat >= roster->count)
        return fail_input(err, "%s has no seat %d", roster_path, seat);
    *listener = socket_open(&roster->seats[seat], &address);
    return bind(*listener, (struct sockaddr *)&address, sizeof address) || listen(*listener, SOMAXCONN)
               ? fail_errno(err, "cannot take seat %d of %s", seat, roster_path)
               : 0;
}

int lockstep_join(struct lockstep *lockstep, const char *roster_path, int seat, const struct world *world,
                  struct progress *progress, struct error *err)
{
    struct roster roster = { 0 };
    int listener = NO_SOCKET;

    if (team_agree(&world->all, world->node.index ? 0 : seat_open(roster_path, seat, &roster, &listener, err),
                   err)) {
        socket_close(&listener);
        return -1;
    }
    team_broadcast(&world->node, 0, &roster, sizeof roster);
    *lockstep = (struct lockstep){ world, progress, roster_path, seat, roster.count, .turns = 0 };
    for (int other = 0; other < MOST_SEATS; other++)
        lockstep->jobs[other] = NO_SOCKET;
    progress_count_turns(progress, 0);
    if (world->node.index &&
        (*ARRAY_APPEND(lockstep->ranks) = seat_call(&roster.seats[seat], seat)) == NO_SOCKET)
        fail_errno(err, "cannot reach the first rank of this node");
    else if (world->node.index || !node_connect(lockstep, listener, err)) {
        socket_close(&listener);
        turn_await(lockstep, seat);
        return 0;
    }
    /* The other ranks are asleep, and cannot be told. */
    fprintf(stderr, "mpituner-bench: %s\n", err->text);
    return MPI_Abort(MPI_COMM_WORLD, EXIT_COULD_NOT);
}

static double clock_seconds(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double other_threads_seconds(void)
{
    return clock_seconds(CLOCK_PROCESS_CPUTIME_ID) - clock_seconds(CLOCK_THREAD_CPUTIME_ID);
}

void lockstep_pass(struct lockstep *lockstep)
{
    if (!lockstep->seats)
        return;
    turn_end(lockstep, TURN_ENDED);
    lockstep->asleep_s -= clock_seconds(CLOCK_MONOTONIC);
    lockstep->busy_asleep_s -= other_threads_seconds();
    turn_await(lockstep, lockstep->seats - 1);
    lockstep->busy_asleep_s += other_threads_seconds();
    lockstep->asleep_s += clock_seconds(CLOCK_MONOTONIC);
}

bool lockstep_disturbs_others(const struct lockstep *lockstep)
{
    return lockstep->seats &&
           team_any(&lockstep->world->all,
                    lockstep->busy_asleep_s > fmax(LEAST_DISTURBANCE_S, BUSY_SHARE * lockstep->asleep_s));
}

void lockstep_leave(struct lockstep *lockstep)
{
    if (!lockstep->seats)
        return;
    turn_end(lockstep, WORK_ENDED);
    /* From the last seat back, so that this job sleeps through the others' last turns. */
    for (int seat = lockstep->seats; seat--;) {
        while (lockstep->is_working[seat])
            job_await(lockstep, seat);
        socket_close(&lockstep->jobs[seat]);
    }
    ranks_wake(lockstep);
    ARRAY_FOREACH (int, fd, lockstep->ranks)
        socket_close(fd);
    free(lockstep->ranks.items);
}
