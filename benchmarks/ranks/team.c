#include "benchmarks/ranks/team.h"

#include "benchmarks/ranks/meeting.h"
#include "benchmarks/ranks/sampling.h"
#include "common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { TAG_STEP, TAG_REST, TAG_DATA };
enum { REST_US = 500, CALIBRATION_TRIALS = 5 };

/* A step that takes longer was held up by the scheduler, not by the network. */
#define LONGEST_STEP_S 100e-6
#define SIMULATED_WAIT_S 1e-3

struct team team_of_comm(MPI_Comm comm)
{
    struct team team = { .comm = comm };

    MPI_Comm_rank(comm, &team.index);
    MPI_Comm_size(comm, &team.size);
#if IS_SIMULATED
    team.meeting = meeting_create(&team);
#endif
    return team;
}

int team_rank_of(const struct team *team, int index)
{
    return team->members ? team->members[index] : index;
}

static int neighbour(const struct team *team, int distance)
{
    return team_rank_of(team, (team->index + distance + team->size) % team->size);
}

/* One step of the dissemination barrier (Hensgen, Finkel and Manber, 1988). */
static void step_take(const struct team *team, int distance)
{
    MPI_Sendrecv(NULL, 0, MPI_BYTE, neighbour(team, distance), TAG_STEP, NULL, 0, MPI_BYTE,
                 neighbour(team, -distance), TAG_STEP, team->comm, MPI_STATUS_IGNORE);
}

void team_barrier(const struct team *team)
{
    /* A simulator pays for every message. */
    if (IS_SIMULATED)
        team_max(team, 0);
    for (int distance = 1; distance < team->size && !IS_SIMULATED; distance *= 2)
        step_take(team, distance);
}

void team_rest(const struct team *team)
{
    if (IS_SIMULATED) {
        team_barrier(team);
        return;
    }
    for (int distance = 1; distance < team->size; distance *= 2) {
        MPI_Request requests[2];
        MPI_Status statuses[2];
        int is_done;

        MPI_Irecv(NULL, 0, MPI_BYTE, neighbour(team, -distance), TAG_REST, team->comm, &requests[0]);
        MPI_Isend(NULL, 0, MPI_BYTE, neighbour(team, distance), TAG_REST, team->comm, &requests[1]);
        while (!MPI_Testall(2, requests, &is_done, statuses) && !is_done)
            usleep(REST_US);
        MPI_Waitall(2, requests, statuses);
    }
}

void team_calibrate(struct team *team)
{
    for (int step = 0; 1 << step < team->size; step++) {
        double trials[CALIBRATION_TRIALS];

        step_take(team, 1 << step);
        /* Partners take turns to be the late one, so only two steps together take a steady time. */
        for (int i = 0; i < CALIBRATION_TRIALS; i++) {
            const double start = MPI_Wtime();

            step_take(team, 1 << step);
            step_take(team, 1 << step);
            trials[i] = (MPI_Wtime() - start) / 2;
        }
        const double step_s = median_of(trials, CALIBRATION_TRIALS);
        team->step_s[step] = step_s < LONGEST_STEP_S ? step_s : 0;
    }
}

/* The last member to enter a step finds its message waiting, and would leave a whole latency before its
 * partner. That is as long as a small collective takes. So it waits while its own message travels. */
double team_start(const struct team *team)
{
    double now = MPI_Wtime();

    /* Simulated ranks share one clock, and waiting costs them nothing. */
    if (IS_SIMULATED) {
        const double start = team_max(team, now) + SIMULATED_WAIT_S;

        nanosleep(&(struct timespec){ .tv_nsec = (long)(1e9 * fmax(0, start - MPI_Wtime())) }, NULL);
        return MPI_Wtime();
    }
    for (int step = 0; 1 << step < team->size; step++) {
        const double delivered = now + team->step_s[step];

        step_take(team, 1 << step);
        do
            now = MPI_Wtime();
        while (now < delivered);
    }
    return now;
}

void team_broadcast(const struct team *team, int root_index, void *data, size_t bytes)
{
    const int place = (team->index - root_index + team->size) % team->size;
    int distance = 1;

    while (distance < team->size && !(place & distance))
        distance *= 2;
    if (place)
        MPI_Recv(data, (int)bytes, MPI_BYTE, neighbour(team, -distance), TAG_DATA, team->comm,
                 MPI_STATUS_IGNORE);
    while (distance /= 2)
        if (place + distance < team->size)
            MPI_Send(data, (int)bytes, MPI_BYTE, neighbour(team, distance), TAG_DATA, team->comm);
}

/* In the binomial tree below member 0, children are at the powers of two under this distance. */
static int child_distance_bound(const struct team *team)
{
    const int to_end = team->size - team->index, to_parent = team->index & -team->index;

    return team->index && to_parent < to_end ? to_parent : to_end;
}

static void parent_send(const struct team *team, const void *data, size_t bytes)
{
    if (team->index)
        MPI_Send(data, (int)bytes, MPI_BYTE, neighbour(team, -(team->index & -team->index)), TAG_DATA,
                 team->comm);
}

void team_fold(enum team_operation operation, const double *theirs, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = operation == TEAM_SUM ? values[i] + theirs[i] : fmax(values[i], theirs[i]);
}

void team_combine(const struct team *team, enum team_operation operation, double *values, size_t count)
{
#if IS_SIMULATED
    if (!team->members) {
        meeting_combine(team, operation, values, count);
        return;
    }
#endif
    const size_t bytes = count * sizeof *values;
    double *theirs = xcalloc(count, sizeof *theirs);

    for (int distance = 1; distance < child_distance_bound(team); distance *= 2) {
        MPI_Recv(theirs, (int)bytes, MPI_BYTE, neighbour(team, distance), TAG_DATA, team->comm,
                 MPI_STATUS_IGNORE);
        team_fold(operation, theirs, values, count);
    }
    free(theirs);
    parent_send(team, values, bytes);
    team_broadcast(team, 0, values, bytes);
}

double team_max(const struct team *team, double value)
{
    team_combine(team, TEAM_MAX, &value, 1);
    return value;
}

double team_sum(const struct team *team, double value)
{
    team_combine(team, TEAM_SUM, &value, 1);
    return value;
}

bool team_any(const struct team *team, bool condition)
{
    return team_max(team, condition) > 0;
}

int team_first(const struct team *team, bool condition)
{
    return (int)-team_max(team, condition ? -team->index : -team->size);
}

int team_count_before(const struct team *team, bool condition)
{
    int count = condition;

    for (int distance = 1; distance < team->size; distance *= 2) {
        int earlier;

        MPI_Sendrecv(&count, 1, MPI_INT, neighbour(team, distance), TAG_DATA, &earlier, 1, MPI_INT,
                     neighbour(team, -distance), TAG_DATA, team->comm, MPI_STATUS_IGNORE);
        if (team->index >= distance)
            count += earlier;
    }
    return count - condition;
}

char *team_gather_records(const struct team *team, cJSON *record)
{
    struct text line;

    json_write_line(record, text_open(&line));
    char *joined = text_close(&line);
    size_t length = line.length;

    for (int distance = 1; distance < child_distance_bound(team); distance *= 2) {
        MPI_Status status;
        int more;

        MPI_Probe(neighbour(team, distance), TAG_DATA, team->comm, &status);
        MPI_Get_count(&status, MPI_BYTE, &more);
        joined = checked(realloc(joined, length + (size_t)more + 1));
        MPI_Recv(joined + length, more, MPI_BYTE, status.MPI_SOURCE, TAG_DATA, team->comm, &status);
        length += (size_t)more;
        joined[length] = '\0';
    }
    parent_send(team, joined, length);
    if (!team->index)
        return joined;
    free(joined);
    return NULL;
}

int team_agree(const struct team *team, int rc, struct error *err)
{
    const int first = team_first(team, rc != 0);

    if (first == team->size)
        return 0;
    team_broadcast(team, first, err, sizeof *err);
    return -1;
}
