#include "benchmarks/ops/collective.h"

#include <unistd.h>

enum { NAP_US = 50 };

#define SHORTEST_DELAY_S 200e-6

/* The late rank starts its delay after every rank has started its own clock. So no correct barrier can end
 * sooner on any of them, and the clocks need not agree. */
static void late_entry_check(const struct cell *cell, int late_rank, double delay_s, struct outcome *outcome)
{
    const double start = MPI_Wtime();
    const double released = team_start(cell->team);

    while (cell->rank == late_rank && MPI_Wtime() < released + delay_s)
        usleep(NAP_US);
    outcome_note_call(outcome, cell->bench->run(cell));
    if (MPI_Wtime() - start < delay_s / 2)
        outcome_set(outcome, STATUS_WRONG, "rank %d left the barrier before rank %d entered it", cell->rank,
                    late_rank);
}

static void barrier_check(const struct cell *cell, struct outcome *outcome)
{
    const double start = team_start(cell->team);
    const double synchronising_s = team_max(cell->team, team_start(cell->team) - start);
    const double delay_s = SHORTEST_DELAY_S + 8 * synchronising_s;

    late_entry_check(cell, 0, delay_s, outcome);
    team_barrier(cell->team);
    late_entry_check(cell, cell->ranks - 1, delay_s, outcome);
}

CALLS(barrier, Barrier, cell->comm)
COLLECTIVE(barrier, "no rank leaves until all have entered", BENCH_COLLECTIVE, 0, NULL, .has_no_size = true,
           .check = barrier_check);
