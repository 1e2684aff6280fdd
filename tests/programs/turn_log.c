/* Preloaded, it appends "TURN_NAME:COUNT" to the file TURN_LOG at each MPI_Allreduce of any rank. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    static int log = -1;
    const char *path = getenv("TURN_LOG"), *name = getenv("TURN_NAME");

    if (log < 0 && path)
        log = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    dprintf(log, "%s:%d\n", name ? name : "", count);
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}
