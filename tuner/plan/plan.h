/* The plan: what to measure and what to vary. */
#ifndef TUNER_PLAN_PLAN_H
#define TUNER_PLAN_PLAN_H

#include "tuner/model/candidate.h"
#include "tuner/model/demand.h"
#include "tuner/plan/application.h"

enum { MOST_PLAN_BYTES = 1 << 20, MOST_LIST_ITEMS = 256, MOST_SETTINGS = 1024, MOST_SHAPES = 4096 };

/* Any of these may be NULL. */
struct library_entry {
    char *name;
    char *setup;
    char *mpicc;
    char *mpiexec;
    char *platform; /* SimGrid's description of a simulated cluster */
};

enum launcher_choice { LAUNCHER_AUTOMATIC, LAUNCHER_MPIEXEC, LAUNCHER_SRUN, LAUNCHER_FLUX };
/* The first is NULL, and so is one after the last. */
extern const char *const launcher_choice_names[];

/* Ascending. Empty if the plan leaves it open. */
struct counts {
    int *items;
    size_t count;
};

struct plan_vary {
    bool all_that_is_sensible;         /* the plan has no "vary" */
    ARRAY_OF(struct setting) settings; /* every value of every knob */
    bool all_tunables;
    bool all_algorithms;
    struct strlist algorithms; /* otherwise: "allreduce:ring", "bcast:all" */
};

/* What a batch job asks for, beyond its shape. */
struct plan_job {
    const char *scheduler; /* whose keys these are; NULL if the plan has none */
    char *partition;       /* or NULL */
    char *account;         /* or NULL */
    double time_s;         /* 0 to fit the budget */
    bool exclusive;
    char *chunk;                /* what else PBS is to select for each node, or NULL */
    char *parallel_environment; /* of Grid Engine, or NULL */
    struct strlist options;
};

struct plan {
    char *text;
    char *path;                               /* NULL if it came from no file */
    ARRAY_OF(struct library_entry) libraries; /* at least one */
    enum launcher_choice launcher;
    struct counts nodes;
    struct counts ranks_per_node;
    struct counts threads_per_rank;
    struct counts gpus_per_node;
    struct counts buffers; /* of enum buffers */
    int cores_per_node;    /* that every shape must fill; 0 for no such limit */
    struct application application;
    char *profile;        /* its path, or NULL */
    struct demand demand; /* from the profile, once plan_open() has read it */
    struct strlist benchmarks;
    struct strlist benchmark_options;
    struct sizes sizes;
    struct plan_vary vary;
    bool assume_commutative;
    struct candidate env; /* variables of every launch */
    struct strlist wrapper;
    double budget_s;
    double timeout_s;      /* 0 if the plan sets none */
    const char *scheduler; /* its name; NULL for the one that answers */
    struct plan_job job;
    double max_node_hours; /* 0 if the plan sets none */
};

/* Each returns NULL with `err` naming the key or line at fault. Free with plan_destroy(). */
struct plan *plan_parse(const char *text, struct error *err);
struct plan *plan_load(const char *path, struct error *err);
void plan_destroy(struct plan *plan);
void library_entry_clear(struct library_entry *entry);

bool counts_contain(const struct counts *counts, int value);
/* Whether the plan asks to try this algorithm of a collective. */
bool plan_varies_algorithm(const struct plan *plan, const char *collective, const char *algorithm);
/* Whether it names the distribution that is computed from its profile. */
bool plan_varies_rank_order(const struct plan *plan);
/* The shapes on so many nodes, ascending. Unless the plan names rank counts, the ranks fill the cores,
 * or with GPU buffers the GPUs. */
struct shapes plan_shapes(const struct plan *plan, int nodes, int cores_per_node);
/* Puts the plan's file before an error of input that was found after reading it. Returns -1. */
int plan_blame(const struct plan *plan, struct error *err);
/* The file that describes its simulated cluster; NULL if it runs on real nodes. */
const char *plan_platform(const struct plan *plan);
/* The keys that it has for this scheduler, or else the defaults. `plan` may be NULL. */
const struct plan_job *plan_job_keys(const struct plan *plan, const char *scheduler);
/* Whether it names a directory for the I/O benchmarks. */
bool plan_does_io(const struct plan *plan);
/* Those of its buffers that are in GPUs; BUFFERS_HOST if none are. */
enum buffers plan_gpu_buffers(const struct plan *plan);
bool plan_has_application(const struct plan *plan);
/* Whether it only times its application at each shape, and varies nothing. */
bool plan_is_study(const struct plan *plan);
/* Whether the libraries at these shapes take turns at the end, to show the fastest: if the shapes are equal,
 * or are layouts of the same cores for an application. */
bool plan_compares_shapes(const struct plan *plan, const struct shape *a, const struct shape *b);

#endif
