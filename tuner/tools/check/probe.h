/* What a probe found under a launch line. */
#ifndef TUNER_TOOLS_CHECK_PROBE_H
#define TUNER_TOOLS_CHECK_PROBE_H

#include "tuner/tools/check/launch_line.h"
#include "tuner/topology/devices.h"

#define PROBE_RANK_COMMAND "probe-rank"
#define PROBE_NODE_COMMAND "probe-node"

/* In place of the path of the program's OpenMP runtime. */
#define OPENMP_NONE "no-openmp"
#define OPENMP_UNKNOWN "any-openmp"

/* The probe's files start with these. A host's name follows. */
#define PROBE_JOB_PREFIX "job-"
#define PROBE_HOST_PREFIX "host-"
#define PROBE_LOG_PREFIX "log-"

enum device_role { ROLE_GPU, ROLE_NIC, ROLE_COUNT };

struct probed_rank {
    int rank;
    size_t host;
    hwloc_bitmap_t cpus;
    int first_cpu_count; /* that it had before MPI_Init; 0 if that is not known */
    /* By index: the GPUs that it sees, and the adapters that UCX_NET_DEVICES keeps it to, if any. */
    hwloc_bitmap_t devices[ROLE_COUNT];
    hwloc_bitmap_t daemon_cpus;    /* those to which Slurm bound the daemon of mpiexec; empty if it did not */
    int threads;                   /* that it is known to run; otherwise 0 */
    ARRAY_OF(hwloc_bitmap_t) team; /* the CPUs of each thread; empty if they are not known */
    int cpus_asked;                /* of Slurm; 0 if none were */
    int job_cpus;                  /* that Slurm gave the job on its first node; 0 outside a job */
    int job_gpus;                  /* that it gave the job on this node */
    int tcp_from;                  /* a rank whose message came over tcp, or -1 */
};

/* Another program's thread that never sleeps. */
struct busy_task {
    int pid, cpu;
    char *name;
    hwloc_bitmap_t cpus; /* that it may use */
};

struct probed_host {
    struct node node; /* `allowed` is of one rank only */
    struct devices devices;
    struct strlist environment; /* what affects MPI, as one of its ranks got it */
    char *log;
    char *openmp_complaints; /* of its runtime; or NULL */
    ARRAY_OF(struct busy_task) busy;
    ARRAY_OF(const struct probed_rank *) ranks; /* ascending */
};

/* One direction between two hosts. */
struct probed_link {
    size_t from, to;
    double latency_us, mb_per_s;
    double shared_mb_per_s; /* while other pairs were at work; a slow link is then timed alone too */
};

struct gpu_trial {
    enum buffers buffers; /* BUFFERS_HOST if none was made */
    char *failure;        /* or NULL */
};

/* All zeroes is empty. */
struct probe {
    cJSON *job;       /* the opening record of the first MPI job */
    size_t job_count; /* 1, unless the launcher and the library do not understand each other */
    ARRAY_OF(struct probed_rank) ranks; /* ascending */
    ARRAY_OF(struct probed_host) hosts; /* in the order of their first ranks */
    ARRAY_OF(struct probed_link) links;
    bool is_running; /* these are the ranks of a user's job, so nothing was asked of MPI */
    char *culprit;   /* of a failed launch: the variable that made it fail; or NULL */
    struct gpu_trial gpu_trial;
};

/* Runs the probe under the line, and builds it for the line's library if it must. It works in a temporary
 * directory under the current one, which the nodes must share. Free `probe` with probe_clear(), also after a
 * failure. */
int probe_launch(struct launch_line *line, bool with_links, double timeout_s, struct probe *probe,
                 struct error *err);
/* For probe_launch(): where the ranks see GPUs, or the line says that it uses them, tries a message between
 * them. Fails only if nothing can be launched. */
int gpu_trial_run(const struct launch_line *line, const char *directory, double timeout_s,
                  struct probe *probe, struct error *err);
/* Runs in the place of each rank: it describes what the rank was given, then becomes the MPI probe, which may
 * not link hwloc. The arguments are that directory, the benchmark, PROBE_ARGUMENT_LINKS and the OpenMP
 * runtime. Returns only if it fails. */
int probe_rank_run(char *const *arguments, struct error *err);

/* Looks at a job's ranks through Slurm, and leaves them running. It fills in `line` as far as they tell. Free
 * both, also after a failure. */
int probe_running_job(const char *job, struct launch_line *line, struct probe *probe, struct error *err);
/* What each node does for that. The arguments are the directory and the step. */
int probe_node_run(char *const *arguments, struct error *err);
/* Makes the directory for the probe's files, in `parent` or else here. The caller removes and frees it. NULL
 * if that fails. */
char *probe_directory_create(const char *parent, struct error *err);
/* Adds the entries of `environment` that a host's file holds. */
void probe_variables_select(const struct strlist *environment, struct strlist *selected);

/* Starts a team of OpenMP threads in a child, and adds where each ran to a rank's record. Returns what the
 * runtime complained of, for the caller to free; or NULL. */
char *probe_team_add(const char *runtime, cJSON *facts);
/* The variable that decides where OpenMP's threads run, or NULL. */
const char *thread_binder(const struct strlist *environment);
/* Adds this node's busy tasks to a host's file, less our ancestors and those for which `is_ours` holds. */
void probe_busy_add(bool (*is_ours)(pid_t pid, const char *context), const char *context, cJSON *host);
/* Whether a thread is running or waits for a CPU. Sets the CPU time that it has had, and the CPU of its last.
 */
bool thread_is_runnable(pid_t thread, long *ticks, int *cpu);
/* Its CPUs, for the caller to free; none if it has ended. */
hwloc_bitmap_t thread_cpus(pid_t thread);

/* A host's file. */
cJSON *probe_host_to_json(const struct node *node, const struct devices *devices,
                          const struct strlist *environment);
/* A directory without any job's file gives an empty probe. Free with probe_clear(), also after a failure. */
int probe_read(const char *directory, struct probe *probe, struct error *err);
void probe_clear(struct probe *probe);

const struct device_list *probed_host_devices(const struct probed_host *host, enum device_role role);

#endif
