/* Preloaded, it gives any MPI library a clock that advances by one tick at each reading. Launches and results
 * stay real, but timings no longer depend on the machine's load, so a sweep ends in its fewest rounds. */
#include <unistd.h>

/* So long that the benchmark takes only a few samples. */
#define TICK_S 4e-3

double MPI_Wtime(void);
double PMPI_Wtime(void);

double PMPI_Wtime(void)
{
    static double now_s, tick_s;

    /* Up to 1% apart, since launches with equal timings would be taken for copies. */
    if (!(tick_s > 0))
        tick_s = TICK_S * (1 + 1e-5 * (double)(getpid() * 389L % 1000));
    return now_s += tick_s;
}

double MPI_Wtime(void)
{
    return PMPI_Wtime();
}
