/* What differs between MPI libraries. Each family is one file, which family.c lists. */
#ifndef TUNER_MPI_FAMILY_H
#define TUNER_MPI_FAMILY_H

#include "common/status.h"
#include "tuner/model/candidate.h"
#include "tuner/model/recipe.h"
#include "tuner/model/shape.h"

/* A library as the benchmark's ranks found it. Everything is borrowed. */
struct mpi_library {
    const char *version_text;          /* from MPI_Get_library_version */
    const char *file;                  /* the shared object that was loaded; NULL if linked statically */
    const struct strlist *environment; /* what a launch of the default gets */
    const cJSON *run;                  /* the benchmark's "run" record, from that launch */
    /* Runs one of the library's tools. The caller frees its output, which is NULL if there is no such tool.
     * `words` ends in NULL. */
    char *(*ask)(const struct mpi_library *library, const char *const *words);
    const char *platform;     /* of a simulated cluster, or NULL */
    bool does_io;             /* the plan measures MPI-IO */
    bool assumes_commutative; /* the plan allows algorithms that other operations would break */
};

/* Why an algorithm is refused. */
#define HAZARD_NON_COMMUTATIVE                                                                               \
    "it can give wrong results for non-commutative operations; \"assume_commutative\": true in the plan "    \
    "allows it"
#define HAZARD_MIXED_DATATYPES                                                                               \
    "it gives wrong results where ranks describe the message with different datatypes"
#define HAZARD_IN_PLACE "it gives wrong results for calls in place"

/* How a rule for an algorithm can be handed out. */
struct rule_terms {
    const char *refusal; /* why it cannot be; NULL if it can. It lasts as long as the program */
    bool by_size;        /* false: it would hold for every message size */
    /* With by_size, the largest size at which a rule can start or end. NO_UPPER_SIZE is always an end. */
    size_t largest_bound_bytes;
    bool allows_no_gaps; /* with one rule, the library's own choice is lost for the whole collective */
    size_t least_bytes;  /* below this, the library may run another algorithm in its place */
};

/* One launch that ran to its end. Everything is borrowed. */
struct mpi_launch {
    const struct mpi_library *library;
    const struct shape *shape;
    const struct strlist *environment;
    const cJSON *run;       /* the benchmark's "run" record */
    const cJSON *variables; /* its "variable" records, by name */
    const char *log;        /* what it printed after enable_log(); NULL unless it is a candidate's first */
};

struct mpi_family {
    const char *name;
    bool is_simulated;
    /* Variables that start with one of these affect the library. Ends in NULL. */
    const char *const *variable_prefixes;
    const char *title;   /* what stands before the number in MPI_Get_library_version's text */
    const char *product; /* what stands before it in ours: "MPICH 4.0.2" */

    /* Each of the next five may be NULL. */
    /* Whether the library has a control variable for every valid name that starts like this one, so that
     * one which MPI_T does not know is misspelt. */
    bool (*lists_variable)(const char *name);
    /* Adds NAME=VALUE for each variable that a plan without "vary" should try. */
    void (*offer)(const struct mpi_library *library, const struct shape *shape, struct strlist *settings);
    /* Adds to `recipe` what the candidate's variables need in order to act. */
    void (*complete)(const struct mpi_library *library, const struct candidate *candidate,
                     struct recipe *recipe);
    /* Makes the library print, at its start, what judge() reads. */
    void (*enable_log)(struct strlist *environment);
    /* Has the first word on whether a variable or a rule applied. It sets `evidence`, for the caller to free,
     * or leaves it NULL to let the general checks decide. */
    enum status (*judge)(const struct mpi_launch *launch, const struct setting *setting, char **evidence);

    /* For a library that cannot switch algorithms within a launch: adds "allreduce:ring" for each algorithm.
     * Otherwise NULL, and the benchmark lists them. */
    void (*list_algorithms)(const struct mpi_library *library, struct strlist *algorithms);
    /* The next two are NULL for a family whose algorithms cannot be chosen. */
    struct rule_terms (*rule_terms)(const struct mpi_library *library, const struct shape *shape,
                                    const char *collective, const char *algorithm);
    /* Adds to `recipe` the variables and tuning files that carry out the candidate's rules, for jobs of this
     * shape only. Other collectives, sizes and communicators behave as they do by default. */
    int (*apply_rules)(const struct mpi_library *library, const struct shape *shape,
                       const struct candidate *candidate, struct recipe *recipe, struct error *err);
};

extern const struct mpi_family mpich_family, mvapich_family, intel_family, smpi_family, openmpi_family,
    cray_family;

/* Never NULL: a library of no known family gets one that tunes no algorithms.
 * Sets `version` to the library's name and version, for the caller to free. */
const struct mpi_family *mpi_family_find(const char *version_text, char **version);
/* Whether a shared object of this name, such as "libmpi_gnu_123.so.12", is an MPI library and none of its
 * companions for GPUs or other languages. */
bool names_mpi_library(const char *file_name);
/* Tells whoever follows the recipe that the algorithm needs commutative operations. */
void caution_commutative(const char *collective, const char *algorithm, struct recipe *recipe);
/* Whether an environment variable affects MPI or the layers below it. */
bool variable_affects_mpi(const char *name);
/* The same for an entry NAME=VALUE, unless the batch system puts that into every job. */
bool entry_is_sites_choice(const char *entry);
/* Whether it starts with a prefix of any family. */
bool variable_has_family(const char *name);
/* Calls every family's enable_log(), for a launch whose library is not yet known. */
void mpi_logs_enable(struct strlist *environment);

#endif
