/* The system that one allocation found for a library and shape. */
#ifndef TUNER_MODEL_SURVEY_H
#define TUNER_MODEL_SURVEY_H

#include "tuner/model/recipe.h"

enum origin { ORIGIN_MEASURED, ORIGIN_IMPORTED, ORIGIN_SIMULATED };

/* Indexed by origin; ends in NULL. */
extern const char *const origin_names[];

/* Texts are NULL, and counts 0, where unknown. */
struct survey {
    char *allocation;
    enum origin origin;
    char *date;    /* UTC, ISO 8601 */
    char *library; /* "MPICH 4.0.2" */
    char *library_file;
    char *ucx;
    char *launcher;
    char *cpu;
    char *kernel;
    char *cluster, *partition; /* as the scheduler names them, never from the plan, since pages show them */
    char *interconnect;
    char *profile; /* the digest of the one that chose the cells */
    int method;    /* MPITUNER_METHOD_VERSION */
    int sockets;
    int numa_domains;
    int cores; /* of one node, that the job may use */
    int cpus;
    bool vets_gpus;  /* the advice has to pass with GPU buffers, or this build of the library takes none */
    double seconds;  /* of a launch that times nothing */
    double budget_s; /* of that run, for this node count */
    struct strlist hosts;
    struct strlist variables;  /* inherited ones that affect MPI, as NAME=VALUE, sorted */
    struct strlist transports; /* UCX's */
    struct strlist warnings;   /* that any advice from here must carry */
    struct recipe recipe;      /* of the default */
    /* What its public form has in place of unknown `variables`, and of `library_file`. */
    struct omissions omitted_variables, omitted_file;
};

void survey_clear(struct survey *survey);
void survey_map(struct json_map *map, struct survey *survey);
/* Adds a line for each difference in what makes timings comparable: "UCX: 1.13.1, now 1.17.0". */
void survey_compare_stacks(const struct survey *before, const struct survey *now,
                           struct strlist *differences);

#endif
