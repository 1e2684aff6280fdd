/* What differs between batch systems. Each is one row in scheduler.c. */
#ifndef TUNER_BATCH_SCHEDULER_H
#define TUNER_BATCH_SCHEDULER_H

#include "tuner/batch/allocation.h"
#include "tuner/batch/directives.h"
#include "tuner/batch/jobs.h"
#include "tuner/model/recipe.h"

/* What a job needs before its limit, to store its work. */
enum { TIME_TO_STOP_S = 20 };

/* What a first plan needs to know of a cluster. */
struct cluster {
    int nodes;
    int cores_per_node;   /* 0 if a job can take whole nodes without knowing */
    int gpus_per_node;    /* 0 if there are none, or it does not say */
    double longest_job_s; /* 0 if there is no limit, or it does not say */
    cJSON *keys;          /* for the plan's key of the scheduler's name */
};

struct scheduler {
    const char *name;          /* in plans and stored recipes */
    const char *title;         /* in sentences */
    const char *submitter;     /* the program that takes a script */
    const char *submit_line;   /* that a user types before the script's name */
    const char *own_program;   /* that tells it from the others */
    const char *script_suffix; /* "sbatch" */
    const char *usage;         /* how a user submits THIS_FILE for a program */

    /* On a login node. */
    bool (*answers)(void);
    int (*cluster_describe)(struct cluster *cluster, struct error *err);

    /* In a job. allocation.h says what these do; those marked with * may be NULL. */
    const char *job_variable;                          /* that says we are in one */
    const char *cluster_variable, *partition_variable; /* * in which it tells a job where it runs */
    const char *(*job_id)(void);                       /* digits; NULL outside a job */
    int (*discover)(struct allocation *allocation, struct error *err);
    /* * NULL if it warns a job of its limit by SIGUSR1. INFINITY if it tells of no limit. */
    double (*seconds_left)(const char *job);
    void (*narrow)(const struct allocation *allocation, const struct shape *shape,
                   struct strlist *environment);
    bool has_slot_per_thread; /* so the hosts that it gives to mpiexec do not say how many ranks each takes */
    int (*most_launches)(const struct allocation *allocation, const struct shape *shape); /* * */
    int (*settle)(const struct allocation *allocation, struct error *err);                /* * */
    /* Either it starts a task on many nodes at once, which finds its node's name in a variable; */
    void (*reach)(const struct allocation *allocation, int nodes, struct strlist *argv,
                  struct strlist *environment);
    const char *node_variable;
    const char *lost_node_pattern; /* * of the line in which that finds a node dead, and not just slow */
    /* or our script runs on the first node, and this makes the line that runs `command` on another. */
    void (*reach_one)(const struct allocation *allocation, size_t node, const struct strlist *command,
                      struct strlist *argv);

    /* Its own launcher of ranks. Each may be NULL. */
    const char *launcher; /* the program */
    /* Adds the ways in which that may start an MPI job, `preferred` first. Fails if there is none. */
    int (*plugins)(const char *preferred, struct strlist *plugins, struct error *err);
    char *(*pmi_library)(void);                     /* its path, for the caller to free; or NULL */
    void (*mpiexec_prepare)(struct recipe *recipe); /* what a library's own launcher needs in a job */
    const char *bootstrap;                          /* for Intel MPI's */

    /* Jobs. An option is the text of one directive. */
    const char *directive;
    void (*option_write)(const char *option, FILE *out); /* * NULL if options are already in its quoting */
    const char *first_command;                           /* * of every script */
    /* Adds the options for the shape and the plan's keys, but for the time limit. Without `ranks_per_node`,
     * the job takes whole nodes. */
    void (*options)(const struct shape *shape, const struct plan_job *keys, struct strlist *options);
    bool needs_rank_count; /* it cannot ask for whole nodes */
    /* Adds the options that name a sweep's job, limit its time, and pass on our environment. */
    int (*request)(struct job_request *request, struct error *err);
    /* The job's id as a word of its script, which then opens the log itself. NULL if `request` names it. */
    const char *id_word;
    /* Adds the option to start only once these jobs have ended, however they did. */
    void (*follow)(const struct strlist *ids, struct strlist *options);
    /* * See job_test(). */
    int (*test)(const struct job_request *request, char **start, struct error *err);
    /* Leaves `id` at 0 if the answer holds none. */
    int (*submit)(const struct job_request *request, long *id, struct error *err);
    /* Calls job_report_offer() for each job of that name that it still lists. */
    int (*query)(const char *job_name, struct job_report *report, struct error *err);

    /* A user's own job. */
    struct job_wishes (*wishes_read)(const struct strlist *directives);
    /* * Adds the options that raise its limit from `own_minutes`. */
    void (*limit_extend)(const struct strlist *directives, double own_minutes, double minutes,
                         struct strlist *options);
    /* * In place of seconds_left, since such a job has not asked for the warning. */
    double (*seconds_unwarned)(const char *job);
    int (*restart_forbid)(const char *job, struct error *err); /* * as after preemption or a node's failure */
    const char *wait_option;     /* * makes the submitter wait for a job that has its environment */
    const char *origin_variable; /* * the directory from which it was submitted */
    const char *task_variable, *first_task_variable; /* * in an array */
};

extern const struct scheduler slurm_scheduler, pbs_scheduler, lsf_scheduler, sge_scheduler, flux_scheduler;

/* NULL if there is none of that name. */
const struct scheduler *scheduler_named(const char *name);
/* That of the job which this process belongs to, or NULL. */
const struct scheduler *scheduler_of_job(void);
/* One that answers here while we are in no job, or NULL. */
const struct scheduler *scheduler_of_login_node(void);
/* The one to submit to: the plan's, or else that of the sweep's earlier jobs, or else the one that is here.
 * Either argument may be NULL. Returns NULL if there is none, or several. */
const struct scheduler *scheduler_choose(const struct plan *plan, const char *directory, struct error *err);
/* That of the job in which the recipe was measured, or NULL. */
const struct scheduler *scheduler_of_recipe(const struct recipe *recipe);
/* The one whose own launcher has this name, or NULL. */
const struct scheduler *scheduler_of_launcher(const char *launcher);
/* Whether a scheduler's own launcher is on the environment's PATH. */
bool scheduler_launcher_is_found(const struct strlist *environment);

/* Whether the program only submits jobs. */
bool program_is_submitter(const char *name);
/* That program's wait_option, or NULL. */
const char *submitter_wait_option(const char *name);
/* `scheduler` may be NULL, as may the result. */
const char *scheduler_bootstrap(const struct scheduler *scheduler);
/* The directory from which this process's job was submitted, or NULL. */
const char *job_origin(void);
/* Whether that job is a task of an array, other than the first. */
bool job_is_further_task(void);
/* Of the job that this process belongs to. INFINITY outside one, and where the scheduler warns of its end. */
double scheduler_seconds_left(void);

void scheduler_write_directive(const struct scheduler *scheduler, const char *option, FILE *out);
/* Gives the recipe the options of a job of this shape. `plan` may be NULL. */
void scheduler_describe_job(const struct scheduler *scheduler, const struct plan *plan,
                            const struct shape *shape, struct recipe *recipe);

#endif
