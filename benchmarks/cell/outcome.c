#include "benchmarks/cell/outcome.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void outcome_set(struct outcome *outcome, enum status status, const char *format, ...)
{
    va_list args;

    if (outcome->status != STATUS_OK)
        return;
    outcome->status = status;
    va_start(args, format);
    vsnprintf(outcome->detail, sizeof outcome->detail, format, args);
    va_end(args);
}

void outcome_note_call(struct outcome *outcome, int code)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length, rank;

    if (code == MPI_SUCCESS)
        return;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Error_string(code, text, &length);
    /* MPICH prints a stack of calls, with the cause last. */
    const char *last_line = strrchr(text, '\n');
    outcome_set(outcome, STATUS_FAILED, "the call failed on rank %d: %s", rank,
                last_line && last_line[1] ? last_line + 1 : text);
}

bool outcome_agree(struct outcome *outcome, const struct team *team)
{
    const double worst = team_max(team, outcome->status);

    if (worst == STATUS_OK)
        return true;
    team_broadcast(team, team_first(team, outcome->status == worst), outcome, sizeof *outcome);
    return false;
}
