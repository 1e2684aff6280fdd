#include "benchmarks/ranks/clock.h"

#include "benchmarks/ranks/sampling.h"

#include <math.h>

enum { TAG_CLOCK = 101, EXCHANGES = 16, NOTICE_TRIALS = 5 };

/* Quartz clocks drift apart by some 10 ppm, which is 0.1 us in this time. */
#define RESET_AFTER_S 10e-3
#define SHORTEST_NOTICE_S 1e-6
#define LONGEST_NOTICE_S 1e-3

static void time_tell(const struct clock *clock, const struct team *team, int child)
{
    for (int i = 0; i < EXCHANGES; i++) {
        MPI_Recv(NULL, 0, MPI_BYTE, child, TAG_CLOCK, team->comm, MPI_STATUS_IGNORE);
        const double now = MPI_Wtime() + clock->offset_s;
        MPI_Send(&now, 1, MPI_DOUBLE, child, TAG_CLOCK, team->comm);
    }
}

/* The quickest round trip bounds the error best (Cristian, 1989). */
static void time_ask(struct clock *clock, const struct team *team, int parent)
{
    double quickest_s = INFINITY, theirs;

    for (int i = 0; i < EXCHANGES; i++) {
        const double asked = MPI_Wtime();

        MPI_Send(NULL, 0, MPI_BYTE, parent, TAG_CLOCK, team->comm);
        MPI_Recv(&theirs, 1, MPI_DOUBLE, parent, TAG_CLOCK, team->comm, MPI_STATUS_IGNORE);
        const double trip_s = MPI_Wtime() - asked;
        if (trip_s < quickest_s) {
            quickest_s = trip_s;
            clock->offset_s = theirs - (asked + trip_s / 2);
        }
    }
}

static double latest_time(const struct clock *clock, const struct team *team)
{
    return team_max(team, MPI_Wtime() + clock->offset_s);
}

static void clock_set(struct clock *clock, const struct team *team)
{
    double trials[NOTICE_TRIALS];

    /* The members that know the time double at each step. */
    for (int known = 1; known < team->size; known *= 2) {
        if (team->index < known && team->index + known < team->size)
            time_tell(clock, team, team_rank_of(team, team->index + known));
        else if (team->index >= known && team->index < 2 * known)
            time_ask(clock, team, team_rank_of(team, team->index - known));
    }
    for (int i = 0; i < NOTICE_TRIALS; i++) {
        const double latest = latest_time(clock, team);

        trials[i] = MPI_Wtime() + clock->offset_s - latest;
    }
    const double agreeing_s = team_max(team, median_of(trials, NOTICE_TRIALS));
    clock->notice_s = fmin(SHORTEST_NOTICE_S + 2 * agreeing_s, LONGEST_NOTICE_S);
    clock->is_set = true;
}

double clock_start(struct clock *clock, const struct team *team)
{
    double latest = latest_time(clock, team);

    if (!clock->is_set || latest > clock->set_at + RESET_AFTER_S) {
        clock_set(clock, team);
        latest = clock->set_at = latest_time(clock, team);
    }
    const double start = latest + clock->notice_s - clock->offset_s;
    double now = MPI_Wtime();

    if (now > start)
        return start;
    while (now < start)
        now = MPI_Wtime();
    return now;
}
