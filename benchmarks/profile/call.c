#include "benchmarks/profile/call.h"

#include <stddef.h>

#define PLACE(unused, place, role) [ROLE_##role] = place
#define ONE(unused, place, role) 1
#define PLAIN(Name, name, action, ...)                                                                       \
    { "MPI_" #Name,                                                                                          \
      ACTION_##action,                                                                                       \
      sizeof((char[]){ EACH_ROLE(ONE, , __VA_ARGS__) }),                                                     \
      { EACH_ROLE(PLACE, , __VA_ARGS__) } },
#define COUNTED PLAIN

const struct call calls[ALL_IDS] = { ALL_CALLS };

struct predefined predefined;

/* Variables that hold the addresses by which Fortran ignores a status. The library may set them late. */
static void *const *fortran_ignores[4];

enum call_kind call_kind_of(const struct call *call)
{
    if (call->action >= ACTION_VECTOR)
        return call->place[ROLE_request] || call->place[ROLE_persistent] ? CALL_NONBLOCKING_COLLECTIVE
                                                                         : CALL_COLLECTIVE;
    if (call->action == ACTION_RECEIVE || call->action == ACTION_PROBE)
        return CALL_RECEIVE;
    return call->action == ACTION_SEND ? CALL_SEND : call->action == ACTION_COMPLETE ? CALL_WAIT : CALL_OTHER;
}

void predefined_find(void)
{
    static const char *const names[] = { "MPI_F_STATUS_IGNORE", "MPI_F_STATUSES_IGNORE",
                                         "MPI_F08_STATUS_IGNORE", "MPI_F08_STATUSES_IGNORE" };

    predefined = (struct predefined){ MPI_COMM_WORLD, MPI_COMM_NULL, MPI_BYTE };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        fortran_ignores[i] = dlsym(RTLD_DEFAULT, names[i]);
}

/* In MPICH and Open MPI, a status of mpi_f08 is laid out like the array of the older bindings. */
MPI_Status status_at(const struct arguments *arguments, const void *array, int index)
{
    const MPI_Status *given = (const MPI_Status *)array + index;
    MPI_Status status;

    if (!arguments->binding.is_fortran)
        return *given;
    PMPI_Status_f2c((const MPI_Fint *)given, &status);
    return status;
}

bool status_is_ignored(const struct arguments *arguments, const void *status)
{
    if (!arguments->binding.is_fortran)
        return status == MPI_STATUS_IGNORE; /* both families give MPI_STATUSES_IGNORE the same value */
    for (size_t i = 0; i < sizeof fortran_ignores / sizeof *fortran_ignores; i++)
        if (fortran_ignores[i] && status == *fortran_ignores[i])
            return true;
    return false;
}
