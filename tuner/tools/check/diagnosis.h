/* What is wrong with a launch line, judged from its probe. */
#ifndef TUNER_TOOLS_CHECK_DIAGNOSIS_H
#define TUNER_TOOLS_CHECK_DIAGNOSIS_H

#include "tuner/mpi/family.h"
#include "tuner/tools/check/probe.h"

/* In the order in which they are best fixed. */
enum problem_kind {
    PROBLEM_SEPARATE_JOBS,
    PROBLEM_BINDING_CONFLICT,
    PROBLEM_UNEVEN,
    PROBLEM_UNBOUND,
    PROBLEM_SHARED_CORE,
    PROBLEM_ACROSS_NUMA,
    PROBLEM_CPUS_PER_TASK,
    PROBLEM_THREADS,
    PROBLEM_THREAD_BINDING,
    PROBLEM_PROGRESS_THREAD,
    PROBLEM_BUSY_CORE,
    PROBLEM_GPU_BUFFERS,
    PROBLEM_SHARED_GPU,
    PROBLEM_FAR_GPU,
    PROBLEM_FAR_NIC,
    PROBLEM_TCP,
    PROBLEM_GPU_STAGED,
    PROBLEM_VARIABLE,
    PROBLEM_SLOW_NODE,
    PROBLEM_SLOW_LINK,
    PROBLEM_KIND_COUNT
};
extern const char *const problem_names[PROBLEM_KIND_COUNT];

struct problem {
    enum problem_kind kind;
    char *what; /* a sentence on the first case */
    char *fix;
    size_t cases;
    hwloc_bitmap_t ranks; /* of all cases; it may be empty */
    struct strlist hosts;

    /* The fix as data. The last two, taken together, mend it; both are empty if no setting does. */
    char *culprit;            /* the variable or the launcher's option at fault; or NULL */
    struct strlist variables; /* NAME=VALUE to set, and NAME alone to unset */
    char *options;            /* for the launcher, in place of those for the same purpose; or NULL */
};

/* What the best quarter of the links reach; all zeroes if none were timed. */
struct link_norm {
    double latency_us, mb_per_s;
    double least_mb_per_s; /* a link below it is slow */
};

struct diagnosis {
    const struct probe *probe;      /* borrowed */
    const struct launch_line *line; /* borrowed */
    char *library;
    const struct mpi_family *family;
    ARRAY_OF(struct problem) problems;
    struct strlist notes; /* worth knowing, but no problem */
    struct link_norm norm;
};

/* The probe has at least one rank. Free with diagnosis_clear(). */
void diagnosis_make(const struct probe *probe, const struct launch_line *line, struct diagnosis *diagnosis);
void diagnosis_clear(struct diagnosis *diagnosis);

/* Unless `in_full`, a large job is folded to about a screen. */
void diagnosis_write_text(const struct diagnosis *diagnosis, bool in_full, FILE *out);
void diagnosis_write_json(const struct diagnosis *diagnosis, FILE *out);
/* The table of where the ranks ran. */
void rank_table_write(const struct probe *probe, bool in_full, FILE *out);

/* For the judges. Cases of one kind that have the same fix make one problem. It takes over `what` and `fix`.
 * `host` may be NULL. The caller adds the case's ranks to the result, which holds until the next call. */
struct problem *diagnosis_add(struct diagnosis *diagnosis, enum problem_kind kind,
                              const struct probed_host *host, char *what, char *fix);
/* Each records a part of the fix. The first variable is the culprit, and a NULL `value` unsets it. */
void problem_mend_variable(struct problem *problem, const char *name, const char *value);
void problem_mend_options(struct problem *problem, const char *options);
/* For questions to the library's tools. It borrows from the diagnosis. */
struct mpi_library diagnosis_library(const struct diagnosis *diagnosis);
/* Whether any of its threads has other CPUs than the rank. */
bool rank_binds_threads(const struct probed_rank *rank);
/* Sites and batch systems set these for every library, whichever is in use. */
bool variable_is_for_site(const char *name);
/* Open MPI's launcher reads these, and need not pass them on. */
bool variable_is_for_launcher(const char *name);
/* Says whether it is a parameter of Open MPI 4's launcher under version 5, and reports it then. */
bool old_parameter_judge(struct diagnosis *diagnosis, const char *parameter, const char *value,
                         const char *place);

typedef void judge(struct diagnosis *diagnosis);
judge judge_job, judge_binding, judge_devices, judge_gpus, judge_tcp, judge_variables, judge_links;
judge judge_threads, judge_load, judge_names;

#endif
