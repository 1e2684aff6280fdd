/* Preloaded, it makes MPICH 5 run each allreduce that should be a ring under a number that names no
 * algorithm. The library then reports success and does nothing. */
#include <mpi.h>
#include <stddef.h>

enum { RING = 8, NO_ALGORITHM = 99 };

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    MPI_T_cvar_handle handle;
    int index, elements, number;

    if (MPI_T_cvar_get_index("MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM", &index) != MPI_SUCCESS)
        return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
    MPI_T_cvar_handle_alloc(index, NULL, &handle, &elements);
    MPI_T_cvar_read(handle, &number);
    MPI_T_cvar_write(handle, &(int){ number == RING ? NO_ALGORITHM : number });
    const int code = PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
    MPI_T_cvar_write(handle, &number);
    MPI_T_cvar_handle_free(&handle);
    return code;
}
