#include "tuner/launcher/local_rank.h"

#include "tuner/launcher/launcher.h"
#include "tuner/os/environment.h"
#include "tuner/os/proc_files.h"
#include "tuner/topology/mapping.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value ? value : "";
}

/* -1 unless it is a number. */
static long number_in(const char *name)
{
    const char *value = variable(name);

    return !*value || value[strspn(value, "0123456789")] ? -1 : strtol(value, NULL, 10);
}

/* From a list such as "4(x2),3". */
static long tasks_on_node(const char *list, long node)
{
    for (char *end; node >= 0 && *list; list = end + 1) {
        const long tasks = strtol(list, &end, 10);
        const long nodes = starts_with(end, "(x") ? strtol(end + 2, &end, 10) : 1;

        if (node < nodes)
            return tasks;
        node -= nodes;
        if (nodes < 1 || !(end = strchr(end, ',')))
            break;
    }
    return -1;
}

static long local_size_find(const struct launcher *launcher, long rank)
{
    const char *name = launcher->local_size_variable;

    if (launcher != &srun_launcher)
        return number_in(name);
    /* A batch script is a task too, though of no step. */
    if (!getenv(name))
        return rank ? -1 : 1;
    return tasks_on_node(variable(name), getenv("SLURM_NODEID") ? number_in("SLURM_NODEID") : 0);
}

static bool has_variable(pid_t process, const char *name)
{
    struct strlist environment = { 0 };

    proc_environment(process, &environment);
    const bool found = same_text(environment_get(&environment, name), variable(name));
    strlist_clear(&environment);
    return found;
}

/* Scripts may stand between it and us, and those already know their rank. */
static pid_t launcher_process(const char *rank_variable)
{
    pid_t process = getppid();

    for (pid_t above; has_variable(process, rank_variable) && (above = (pid_t)proc_status(process, "PPid"));)
        process = above;
    return process;
}

static bool has_process_manager(void)
{
    return getenv("PMI_RANK") || getenv("PMIX_RANK") || getenv("PALS_RANKID");
}

/* With such a list, the user keeps the job off the other CPUs. */
static bool mpiexec_has_cpu_list(void)
{
    return getenv("OMPI_MCA_hwloc_base_cpu_list") || getenv("OMPI_MCA_hwloc_base_cpu_set");
}

/* The first variable says what the node did; the others are only the job's requests. */
static bool slurm_has_bound_gpus(void)
{
    const char *done = getenv("SLURMD_TRES_BIND");

    if (done)
        return strstr(done, "gpu") && !strstr(done, "none");
    return getenv("SLURM_GPUS_PER_TASK") || strstr(variable("SLURM_TRES_PER_TASK"), "gpu");
}

int local_rank_find(int count, struct local_rank *local, struct error *err)
{
    struct strlist environment = { 0 };

    environment_inherit(&environment);
    const struct launcher *launcher = launcher_of_rank(&environment);
    strlist_clear(&environment);
    if (!launcher) {
        *local = (struct local_rank){ .count = 1, .launcher = getpid() };
        if (count > 1 || has_process_manager())
            return fail_input(err,
                              "no launcher has said which rank of its node this is; start it with srun or "
                              "mpiexec, or set MPI_LOCALRANKID and MPI_LOCALNRANKS");
        return 0;
    }
    const char *rank_name = launcher->local_rank_variable, *size_name = launcher->local_size_variable;
    const long rank = number_in(rank_name), ranks = count ? count : local_size_find(launcher, rank);
    if (rank < 0)
        return fail_input(err, "%s is \"%.100s\", which is not a rank", rank_name, variable(rank_name));
    if (ranks < 1)
        return fail_input(err,
                          "%s is \"%.100s\", which is not this node's count of ranks; give --ranks-per-node",
                          size_name, variable(size_name));
    if (ranks > MOST_LOCAL_RANKS)
        return fail_input(err, "a node may have at most %d ranks, not %ld", MOST_LOCAL_RANKS, ranks);
    if (rank >= ranks)
        return fail_input(err, "%s is %ld, but %s gives the node only %ld ranks", rank_name, rank,
                          count ? "--ranks-per-node" : size_name, ranks);
    const bool by_srun = launcher == &srun_launcher;
    *local = (struct local_rank){ .rank = (int)rank,
                                  .count = (int)ranks,
                                  .by_srun = by_srun,
                                  .has_launchers_cpus =
                                      !by_srun && has_process_manager() && !mpiexec_has_cpu_list(),
                                  .has_own_gpus = by_srun && ranks > 1 && slurm_has_bound_gpus(),
                                  .launcher = launcher_process(rank_name) };
    return 0;
}

/* hwloc would make room for any number. Returns 0 as its readers do. */
static int one_cpu_read(hwloc_bitmap_t cpus, const char *text)
{
    char *end;
    const unsigned long cpu = strtoul(text, &end, 0);

    return *end || cpu > UINT16_MAX ? -1 : hwloc_bitmap_only(cpus, (unsigned)cpu);
}

bool local_rank_slurm_masks(const struct local_rank *local, hwloc_bitmap_t *masks)
{
    const char *type = variable("SLURM_CPU_BIND_TYPE");
    const bool by_number = starts_with(type, "map_cpu");
    struct strlist entries = { 0 };

    if (local->by_srun && (by_number || strstr(type, "mask_cpu")))
        strlist_split(&entries, variable("SLURM_CPU_BIND_LIST"), ",");
    bool known = entries.count > 0;
    /* Slurm starts again at the beginning of a list that is too short. */
    for (size_t rank = 0; known && rank < (size_t)local->count; rank++) {
        const char *entry = entries.items[rank % entries.count];

        known = !(by_number ? one_cpu_read : hwloc_bitmap_taskset_sscanf)(masks[rank], entry);
    }
    strlist_clear(&entries);
    return known;
}

bool local_rank_is_confined(const struct local_rank *local, int cpus)
{
    const char *type = variable("SLURM_CPU_BIND_TYPE");
    const long per_task = number_in(ASKED_CPUS_VARIABLE);

    if (!local->by_srun || strstr(type, "none"))
        return false;
    return *type || cpus / local->count < (per_task > 1 ? per_task : 1);
}

void step_cpus_read(const struct strlist *environment, hwloc_bitmap_t cpus)
{
    const char *list = environment_get(environment, "SLURM_CPU_BIND_LIST"),
               *place = environment_get(environment, srun_launcher.local_rank_variable);
    struct strlist masks = { 0 };

    if (list && starts_with(list, "0x"))
        strlist_split(&masks, list, ",");
    if (masks.count)
        hwloc_bitmap_taskset_sscanf(cpus, masks.items[strtoul(place ? place : "0", NULL, 10) % masks.count]);
    strlist_clear(&masks);
}
