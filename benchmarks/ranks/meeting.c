#include "benchmarks/ranks/meeting.h"

#include "common/memory.h"

#include <string.h>

#if IS_SIMULATED
#include <simgrid/barrier.h>

struct meeting {
    sg_bar_t barrier;
    int arrived;
    double *values[]; /* of each member */
};

struct meeting *meeting_create(const struct team *team)
{
    struct meeting *meeting = NULL;

    if (!team->index) {
        meeting = xcalloc(1, sizeof *meeting + (size_t)team->size * sizeof *meeting->values);
        meeting->barrier = sg_barrier_init((unsigned)team->size);
    }
    team_broadcast(team, 0, &meeting, sizeof(struct meeting *));
    return meeting;
}

/* The simulator runs one rank at a time, so the last to arrive can do the work of all. */
void meeting_combine(const struct team *team, enum team_operation operation, double *values, size_t count)
{
    struct meeting *meeting = team->meeting;

    smpi_bench_end(); /* or the others' turns would count as this rank's computation */
    meeting->values[team->index] = values;
    if (++meeting->arrived == team->size) {
        double *const result = meeting->values[0];

        for (int member = 1; member < team->size; member++)
            team_fold(operation, meeting->values[member], result, count);
        for (int member = 1; member < team->size; member++)
            memcpy(meeting->values[member], result, count * sizeof *result);
        meeting->arrived = 0;
    }
    sg_barrier_wait(meeting->barrier);
    smpi_bench_begin();
}
#endif
