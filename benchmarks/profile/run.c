#include "benchmarks/profile/run.h"

#include "benchmarks/profile/peers.h"
#include "benchmarks/profile/python.h"
#include "benchmarks/profile/snapshots.h"
#include "benchmarks/profile/tally.h"
#include "benchmarks/profile/ticks.h"
#include "benchmarks/profile/waiting.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef OPEN_MPI
#define IS_FOR_OPEN_MPI true
#else
#define IS_FOR_OPEN_MPI false
#endif

struct run run;

static char directory[PATH_MAX], library[MPI_MAX_LIBRARY_VERSION_STRING];
static bool may_begin;
static int world_rank, world_size;
static uint64_t began_ticks, began_ns, began_queued_ns;

/* The first note of a name stays. Returns false if there was one already. */
static bool __attribute__((format(printf, 2, 3))) note_write(const char *name, const char *format, ...)
{
    char path[PATH_MAX + NAME_MAX];
    va_list values;

    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *out = fopen(path, "wxe");
    if (!out)
        return errno != EEXIST;
    va_start(values, format);
    vfprintf(out, format, values);
    va_end(values);
    fclose(out);
    return true;
}

/* The longest that any living thread has been ready to run, with no CPU for it. 0 if the kernel does not
 * count. */
static uint64_t queued_ns(void)
{
    DIR *threads = opendir("/proc/self/task");
    uint64_t most = 0;

    for (const struct dirent *thread; threads && (thread = readdir(threads));) {
        char path[PATH_MAX], line[LINE_MAX] = "";

        snprintf(path, sizeof path, "/proc/self/task/%s/schedstat", thread->d_name);
        FILE *in = *thread->d_name == '.' ? NULL : fopen(path, "re");
        const char *second = in && fgets(line, sizeof line, in) ? strchr(line, ' ') : NULL;
        const uint64_t own = second ? strtoull(second, NULL, 10) : 0;
        most = own > most ? own : most;
        if (in)
            fclose(in);
    }
    if (threads)
        closedir(threads);
    return most;
}

void run_prepare(const void *site)
{
    Dl_info info;

    if (*directory || !dladdr(directory, &info))
        return;
    snprintf(directory, sizeof directory, "%.*s", (int)(strlen(info.dli_fname) - sizeof PROFILE_LIBRARY_NAME),
             info.dli_fname);
    /* An interpreter may have loaded the caller, and MPI with it, for its own use only. */
    if (!dlsym(RTLD_DEFAULT, "PMPI_Init") && dladdr(site, &info))
        dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    may_begin = (dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world") != NULL) == IS_FOR_OPEN_MPI;
    if (!may_begin)
        note_write(OBSTACLE_FILE,
                   "%s uses another MPI library than the one that the profiler was built for; name it with "
                   "--program",
                   program_invocation_name);
}

/* For a snapshot it reads the counters while they move, which can miss a call. Returns whether it wrote. */
static bool rank_write(const char *path)
{
    const uint64_t now = ticks(), elapsed_ticks = ticks_between(began_ticks, now),
                   elapsed_ns = nanoseconds() - began_ns,
                   mpi_ticks =
                       run.mpi_ticks + (run.threads_inside ? ticks_between(run.inside_since, now) : 0);
    const double ns_per_tick = elapsed_ticks ? (double)elapsed_ns / (double)elapsed_ticks : 0;
    char host[HOST_NAME_MAX + 1] = "";
    FILE *out = fopen(path, "we");

    if (!out)
        return false;
    gethostname(host, sizeof host - 1);
    fputs("{\"host\":", out);
    json_string_write(host, out);
    fputs(",\"library\":", out);
    json_string_write(library, out);
    fprintf(out, ",\"threads\":%s,\"elapsed_ns\":%" PRIu64 ",\"mpi_ns\":%.0f,\"late_ns\":%" PRIu64 ",\n",
            run.has_overlap ? "true" : "false", elapsed_ns, (double)mpi_ticks * ns_per_tick, run.late_ns);
    const uint64_t queued = queued_ns();
    fprintf(out, "\"queued_ns\":%" PRIu64 ",", queued > began_queued_ns ? queued - began_queued_ns : 0);
    tally_write(ns_per_tick, out);
    fputs("}\n", out);
    return !fclose(out);
}

static void snapshot_write(bool is_last)
{
    char path[PATH_MAX + NAME_MAX], draft[sizeof path + 1];

    snprintf(path, sizeof path, SNAPSHOT_FILE_FORMAT, directory, world_rank);
    snprintf(draft, sizeof draft, "%s~", path);
    if (rank_write(draft))
        rename(draft, path);
    if (is_last && !world_rank)
        note_write(SAMPLED_FILE, "%d", world_size);
}

void run_begin(void)
{
    MPI_Comm parent;
    int level = MPI_THREAD_SINGLE, length = 0;

    if (!may_begin)
        return;
    may_begin = false;
    predefined_find();
    PMPI_Comm_get_parent(&parent);
    if (parent != predefined.no_comm)
        return;
    PMPI_Comm_rank(predefined.world, &world_rank);
    PMPI_Comm_size(predefined.world, &world_size);
    if (!world_rank && !note_write(STARTED_FILE, "%d", world_size))
        note_write(OBSTACLE_FILE, "the command started several MPI jobs; profile one launch line, and check "
                                  "that the launcher belongs to the program's MPI library");
    if (!tally_open(world_size)) {
        note_write(OBSTACLE_FILE, "rank %d had no memory for the profile", world_rank);
        return;
    }
    PMPI_Query_thread(&level);
    if (!world_rank)
        PMPI_Get_library_version(library, &length);
    python_find();
    peer_groups_open();
    if (MEASURES_WAITING)
        waiting_open();
    began_queued_ns = queued_ns();
    began_ns = nanoseconds();
    began_ticks = ticks();
    run = (struct run){ .is_active = true, .needs_lock = level == MPI_THREAD_MULTIPLE };
    snapshots_start(world_size, snapshot_write);
}

void run_end(void)
{
    char path[PATH_MAX + NAME_MAX];

    if (!run.is_active)
        return;
    run.is_active = false;
    snapshots_stop();
    snprintf(path, sizeof path, RANK_FILE_FORMAT, directory, world_rank);
    if (!rank_write(path))
        fprintf(stderr, "mpituner: rank %d cannot write %s: %s\n", world_rank, path, strerror(errno));
    peer_groups_close();
    if (MEASURES_WAITING)
        waiting_close();
}

void run_abort(int code)
{
    if (run.is_active)
        note_write(OBSTACLE_FILE, "rank %d called MPI_Abort with code %d", world_rank, code);
}
