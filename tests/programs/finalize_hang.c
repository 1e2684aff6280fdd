/* Preloaded, it hangs in MPI_Finalize the one rank that can delete the file named by HANG_ONCE. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

int MPI_Finalize(void)
{
    const char *marker = getenv("HANG_ONCE");

    if (marker && !unlink(marker))
        for (;;)
            pause();
    return PMPI_Finalize();
}
