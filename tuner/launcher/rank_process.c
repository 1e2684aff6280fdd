#include "tuner/launcher/rank_process.h"

#include "common/file.h"
#include "common/profiling.h"
#include "tuner/launcher/launcher.h"
#include "tuner/os/environment.h"
#include "tuner/os/proc_files.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_NUMBER = 1 << 24 };

/* A wrapper can have the library too, through LD_PRELOAD; an interpreter has nothing more. */
enum mpi_sign { SIGN_NONE, SIGN_LOADS_LIBRARY, SIGN_STARTS_MPI };

static int number_of(const struct strlist *environment, const char *name, int fallback)
{
    const char *text = name ? environment_get(environment, name) : NULL;
    const long number = text && *text ? strtol(text, NULL, 10) : -1;

    return number >= 0 && number < LARGEST_NUMBER ? (int)number : fallback;
}

struct rank_identity rank_identity_of(const struct strlist *environment)
{
    const struct launcher *started_by = launcher_of_rank(environment);
    struct rank_identity identity = { -1, 0, NO_STEP };

    if (!started_by || started_by == &srun_launcher)
        identity.step = number_of(environment, "SLURM_STEP_ID", NO_STEP);
    /* Not only those of `started_by`: srun --mpi=pmi2 sets Hydra's too. */
    for (size_t i = 0; launchers[i] && identity.rank < 0; i++) {
        const char *const *names = launchers[i]->rank_variables;

        if (launchers[i]->is_imitated && started_by == &srun_launcher)
            continue;
        identity.rank = number_of(environment, names[0], number_of(environment, names[1], -1));
        identity.size = number_of(environment, launchers[i]->size_variable, 0);
    }
    return identity;
}

static bool is_this_program(const struct stat *file)
{
    struct stat self;

    return !stat("/proc/self/exe", &self) && self.st_dev == file->st_dev && self.st_ino == file->st_ino;
}

static bool names_symbol(const char *data, size_t bytes, const char *symbol)
{
    const size_t length = strlen(symbol) + 1;

    /* A linker may store MPI_Init as the end of PMPI_Init. */
    for (const char *at = data; (at = memmem(at + 1, bytes - (size_t)(at + 1 - data), symbol, length));)
        if (!at[-1] || at[-1] == 'P' || at[-1] == 'p')
            return true;
    return false;
}

bool program_starts_mpi(const char *path)
{
    static const char *const symbols[] = { "MPI_Init",  "MPI_Init_thread",  "MPI_Session_init",
                                           "mpi_init_", "mpi_init_thread_", "mpi_init_f08_" };
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat file;
    bool starts = false;

    if (fd < 0)
        return false;
    const bool is_worth_reading = !fstat(fd, &file) && file.st_size > SELFMAG && !is_this_program(&file);
    char *data =
        is_worth_reading ? mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    close(fd);
    if (data == MAP_FAILED)
        return false;
    for (size_t i = 0; i < COUNT_OF(symbols) && !starts && !memcmp(data, ELFMAG, SELFMAG); i++)
        starts = names_symbol(data, (size_t)file.st_size, symbols[i]);
    munmap(data, (size_t)file.st_size);
    return starts;
}

/* Not our profiler, which is preloaded into shells and launchers too. */
static bool maps_hold_mpi(const char *maps)
{
    for (const char *at = maps; at && (at = strstr(at, "/libmpi")); at++)
        if (!starts_with(at + 1, PROFILE_LIBRARY_NAME))
            return true;
    return false;
}

static enum mpi_sign mpi_sign_of(pid_t pid)
{
    char *program = xformat("/proc/%ld/exe", (long)pid), *maps = proc_read(pid, "maps", NULL);
    const enum mpi_sign sign = program_starts_mpi(program) ? SIGN_STARTS_MPI
                               : maps_hold_mpi(maps)       ? SIGN_LOADS_LIBRARY
                                                           : SIGN_NONE;

    free(program);
    free(maps);
    return sign;
}

/* Of a process and its descendant that claim one rank, keeps the one with the clearer sign of MPI, or else
 * the ancestor. */
static void rank_add(struct rank_processes *ranks, struct rank_process found, enum mpi_sign sign)
{
    ARRAY_FOREACH (struct rank_process, known, *ranks) {
        if (known->identity.rank != found.identity.rank)
            continue;
        const bool is_ancestor = proc_descends_from(known->pid, found.pid);
        if (!is_ancestor && !proc_descends_from(found.pid, known->pid))
            continue;
        const enum mpi_sign known_sign = mpi_sign_of(known->pid);
        if (sign > known_sign || (sign == known_sign && is_ancestor))
            *known = found;
        return;
    }
    *ARRAY_APPEND(*ranks) = found;
}

/* Those of `job`, or if that is NULL, those under `launcher`. */
static struct rank_processes ranks_find(pid_t launcher, const char *job, int step)
{
    struct rank_processes ranks = { 0 };
    struct strlist entries = { 0 };

    directory_glob("/proc", "[0-9]*", &entries);
    for (size_t i = 0; i < entries.count; i++) {
        const pid_t pid = (pid_t)strtol(basename(entries.items[i]), NULL, 10);
        struct strlist environment = { 0 };

        if (pid <= 0 || (!job && !proc_descends_from(pid, launcher)))
            continue;
        proc_environment(pid, &environment);
        const struct rank_process process = { pid, rank_identity_of(&environment) };
        const bool belongs =
            !job || (same_text(environment_get(&environment, "SLURM_JOB_ID"), job) &&
                     (step == NO_STEP || step == number_of(&environment, "SLURM_STEP_ID", NO_STEP)));
        const enum mpi_sign sign = belongs && process.identity.rank >= 0 ? mpi_sign_of(pid) : SIGN_NONE;
        /* Slurm numbers the batch script like a task, and all that it starts inherits the number. */
        const bool is_script =
            launcher_of_rank(&environment) == &srun_launcher && process.identity.step == NO_STEP;
        if (sign >= (is_script ? SIGN_STARTS_MPI : SIGN_LOADS_LIBRARY))
            rank_add(&ranks, process, sign);
        strlist_clear(&environment);
    }
    strlist_clear(&entries);
    return ranks;
}

struct rank_processes ranks_under(pid_t launcher)
{
    return ranks_find(launcher, NULL, NO_STEP);
}

struct rank_processes ranks_of_job(const char *job, int step)
{
    return ranks_find(0, job, step);
}
