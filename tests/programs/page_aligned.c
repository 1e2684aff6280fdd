/* Preloaded into IMB, this makes its buffers begin on a page, as ours and OSU's do. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

int MPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *baseptr)
{
    (void)info;
    return posix_memalign(baseptr, (size_t)sysconf(_SC_PAGESIZE), (size_t)size) ? MPI_ERR_NO_MEM
                                                                                : MPI_SUCCESS;
}

int MPI_Free_mem(void *base)
{
    free(base);
    return MPI_SUCCESS;
}
