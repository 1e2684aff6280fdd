/* What the kernel, a launcher and the machine's tools tell. */
#include "tests/fuzz/targets.h"

#include "common/file.h"
#include "tuner/launch/linked_mpi.h"
#include "tuner/launch/wrapper.h"
#include "tuner/launcher/local_rank.h"
#include "tuner/launcher/rank_process.h"
#include "tuner/mpi/ucx_log.h"
#include "tuner/os/environment.h"
#include "tuner/os/proc_files.h"
#include "tuner/os/shared_memory.h"
#include "tuner/sweep/discovery.h"
#include "tuner/tools/check/failed_launch.h"
#include "tuner/tools/check/probe.h"
#include "tuner/tools/profile/profiler.h"
#include "tuner/topology/interconnect.h"

#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>

static const char *kernel_files;
static int removed_segments;

/* The linker's --wrap puts these in place of the real ones. */
char *__wrap_file_read(const char *path, size_t most_bytes, size_t *length, struct error *err);
char *__real_file_read(const char *path, size_t most_bytes, size_t *length, struct error *err);
FILE *__wrap_fopen(const char *path, const char *mode);
FILE *__real_fopen(const char *path, const char *mode);
int __wrap_shmctl(int id, int command, struct shmid_ds *status);

/* NULL if there is no such file. */
static const char *contents_find(const char *path, size_t *length)
{
    char *heading = xformat("\f%s\n", basename(path));
    const char *part = strstr(kernel_files, heading), *contents = part ? part + strlen(heading) : NULL;

    *length = contents ? strcspn(contents, "\f") : 0;
    free(heading);
    return contents;
}

char *__wrap_file_read(const char *path, size_t most_bytes, size_t *length, struct error *err)
{
    if (!kernel_files)
        return __real_file_read(path, most_bytes, length, err);
    size_t bytes;
    const char *contents = contents_find(path, &bytes);

    if (contents && length)
        *length = bytes;
    return contents ? xstrndup(contents, bytes) : NULL;
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
    if (!kernel_files)
        return __real_fopen(path, mode);
    size_t bytes;
    const char *contents = contents_find(path, &bytes);

    return contents ? fmemopen((char *)contents, bytes, "r") : NULL;
}

int __wrap_shmctl(int id, int command, struct shmid_ds *status)
{
    (void)id;
    (void)status;
    removed_segments += command == IPC_RMID;
    return 0;
}

/* Since a date so far ahead that no real file is swept up. */
static bool segments_ask(void)
{
    removed_segments = 0;
    shared_memory_sweep_up(9999999999);
    return removed_segments;
}

static bool driver_ask(enum device_kind kind)
{
    struct device_list gpus = { 0 };
    hwloc_bitmap_t none = checked(hwloc_bitmap_alloc());

    device_list_add(&gpus, &(struct device){ kind, .pci = "0000:01:00.0", .cpus = none, .bridges = none });
    gpu_driver_consult(&gpus);
    const bool found = gpus.items->uuid != NULL;
    device_list_clear(&gpus);
    hwloc_bitmap_free(none);
    return found;
}

static bool kernel_ask(const char *text)
{
    hwloc_bitmap_t cpus = thread_cpus(1);
    char *network = interconnect_describe("sys/class");
    long ticks;
    int cpu;
    bool found = network && !hwloc_bitmap_iszero(cpus);

    found |= thread_is_runnable(1, &ticks, &cpu);
    found |= proc_status(1, "PPid") > 0;
    found |= driver_ask(DEVICE_NVIDIA);
    found |= driver_ask(DEVICE_AMD);
    found |= segments_ask();
    found |= bench_kernel_files_read(text);
    hwloc_bitmap_free(cpus);
    free(network);
    return found;
}

/* Files of /proc and /sys: a form feed, a line with the last part of the path, and the contents. */
bool kernel_files_read(const char *text)
{
    static const char *const directories[] = { "proc/driver/nvidia/gpus",
                                               "dev/nvidia0",
                                               "dev/dri/renderD128",
                                               "sys/class/kfd/kfd/topology/nodes/0",
                                               "sys/class/infiniband/mlx5_0/ports/1",
                                               "sys/class/net/eth0" };
    struct error err;

    for (size_t i = 0; i < COUNT_OF(directories); i++)
        directory_create(directories[i], &err);
    kernel_files = text;
    const bool found = read_under((char *[]){ "HWLOC_FSROOT=.", NULL }, kernel_ask, text);
    kernel_files = NULL;
    return found;
}

static bool tools_ask(const char *text)
{
    struct strlist words = { 0 }, environment = { 0 };
    char *answer = xformat("\f\n%s", text);

    answers = answer;
    wrapper_show(CRAY_WRAPPER, &environment, &words);
    free(wrapper_library("mpicc", &environment));
    char *place = place_from_addr2line("/bin/app", "0x10");

    require(!strchr(place, '\n'), "a call site is named in one line", text);
    const bool found = strlist_contains(&words, "-lmpi_gnu") || !starts_with(place, "app+");

    answers = "";
    free(place);
    free(answer);
    strlist_clear(&words);
    return found;
}

/* The text as the answer of `module avail`, `ucx_info -c`, ldd, a compiler wrapper and addr2line, as MPICH's
 * description of a variable, and as a program. */
bool listings_read(const char *text)
{
    struct strlist names = { 0 };
    char *library = mpi_in_listing(text);

    module_names_parse(text, &names);
    for (size_t i = 0; i < names.count; i++)
        require(!strpbrk(names.items[i], " (<\n"), "a module's name has no marks", text);
    ucx_names_parse(text, &names);
    bool found = names.count || library;
    found |= tools_ask(text);
    found |= mpich_names_read(text);
    found |= program_starts_mpi("input");
    strlist_clear(&names);
    free(library);
    return found;
}

static bool never_works(char *const *names, size_t count, const void *context)
{
    (void)names;
    (void)count;
    (void)context;
    return false;
}

static bool rank_ask(const char *text)
{
    static const struct launch_line line;
    struct failed_launch launch = {
        .line = &line, .log = text, .host_count = 2, .works_without = never_works
    };
    hwloc_bitmap_t masks[] = { checked(hwloc_bitmap_alloc()), checked(hwloc_bitmap_alloc()) };
    struct local_rank local;
    struct error err;
    char *culprit = NULL;

    environment_inherit(&launch.environment);
    char *why = failed_launch_explain(&launch, &culprit);
    const bool found = rank_identity_of(&launch.environment).rank >= 0 || why;

    step_cpus_read(&launch.environment, masks[0]);
    if (!local_rank_find(0, &local, &err)) {
        require(local.rank >= 0 && local.rank < local.count, "a rank lies within its node's", text);
        local_rank_is_confined(&local, 4);
        local.count = COUNT_OF(masks);
        local_rank_slurm_masks(&local, masks);
    }
    hwloc_bitmap_free(masks[0]);
    hwloc_bitmap_free(masks[1]);
    strlist_clear(&launch.environment);
    free(culprit);
    free(why);
    return found;
}

/* A rank's environment, with NAME=VALUE on each line. */
bool rank_environment_read(const char *text)
{
    struct strlist entries = { 0 };

    strlist_split(&entries, text, "\n");
    const bool found = entries.count && read_under(entries.items, rank_ask, text);
    strlist_clear(&entries);
    return found;
}
