#include "benchmarks/ranks/gpu_choice.h"

#include "common/file.h"
#include "common/hash.h"
#include "common/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { LONGEST_FILE_BYTES = 1 << 22, NAP_US = 2000, MOST_NAPS = 2000 };

struct gpu_claimant gpu_claimant_of_process(void)
{
    /* mpiexec may run within a step of Slurm's, so that comes last. */
    static const char *const variables[][2] = {
        { "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE" },
        { "MPI_LOCALRANKID", "MPI_LOCALNRANKS" },
        { "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE" },
        { "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE" },
        { "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE" },
    };
    struct gpu_claimant claimant = { getuid(), 0, 1 };
    struct error unread;
    size_t length = 0;
    char *words = file_read("/proc/self/cmdline", LONGEST_FILE_BYTES, &length, &unread);

    /* Jobs in lockstep differ in their arguments, and wrappers leave those alone. */
    for (const char *word = words; word && word < words + length; word += strlen(word) + 1)
        claimant.job = 31 * claimant.job + hash_text(word);
    free(words);
    for (size_t i = COUNT_OF(variables); i--;) {
        const char *rank = getenv(variables[i][0]), *ranks = getenv(variables[i][1]);

        if (rank && ranks) {
            claimant.rank = (int)strtol(rank, NULL, 10);
            claimant.ranks = (int)strtol(ranks, NULL, 10);
        }
    }
    return claimant;
}

bool gpu_is_near(const char *root, const char *address, const struct cpus *cpus)
{
    struct error unread;
    char *path = xformat("%s/sys/bus/pci/devices/%s/local_cpulist", root, address);
    char *list = file_read(path, LONGEST_FILE_BYTES, NULL, &unread);
    bool is_near = false;

    for (char *at = list; at && *at >= '0' && *at <= '9'; at += *at == ',') {
        const long first = strtol(at, &at, 10), last = *at == '-' ? strtol(at + 1, &at, 10) : first;

        ARRAY_FOREACH (const int, cpu, *cpus)
            is_near |= *cpu >= first && *cpu <= last;
    }
    free(list);
    free(path);
    return is_near;
}

/* A claim is the name of an abstract socket: one process can have it, and nothing outlives that process.
 * Returns whether it was free. No message is ever read. */
static bool name_try(const struct gpu_claimant *claimant, const char *what, int number, bool takes)
{
    struct sockaddr_un name = { .sun_family = AF_UNIX };
    const int length = snprintf(name.sun_path + 1, sizeof name.sun_path - 1,
                                "mpituner-gpu-%016" PRIx64 "-%s-%d", claimant->job, what, number);
    const socklen_t bytes = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    const int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return takes;
    const bool is_free = takes ? !bind(fd, (struct sockaddr *)&name, bytes) || errno != EADDRINUSE
                               : connect(fd, (struct sockaddr *)&name, bytes) != 0;
    if (!takes || !is_free)
        close(fd);
    return is_free;
}

/* Each GPU has numbered places. Those of an even share go first, near before far; then one more on each. */
static int place_take(const struct gpu_claimant *claimant, const struct gpu_option *options, int count)
{
    const int share = claimant->ranks > count ? claimant->ranks / count : 1;

    for (int first = 0, end = share;; first = end++)
        for (int is_near = 1; is_near >= 0; is_near--)
            for (int place = first; place < end; place++)
                for (int i = 0; i < count; i++)
                    if (options[i].is_near == is_near && name_try(claimant, options[i].address, place, true))
                        return i;
}

int gpu_claim(const struct gpu_claimant *claimant, const struct gpu_option *options, int count)
{
    /* In the order of the ranks, so that every launch ends up alike. */
    for (int naps = 0; count > 1 && claimant->rank > 0 && naps < MOST_NAPS &&
                       name_try(claimant, "rank", claimant->rank - 1, false);
         naps++)
        usleep(NAP_US);
    const int index = count > 1 ? place_take(claimant, options, count) : 0;

    name_try(claimant, "rank", claimant->rank, true);
    return index;
}
