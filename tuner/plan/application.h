/* The user's own program, which a plan measures in place of the benchmarks. */
#ifndef TUNER_PLAN_APPLICATION_H
#define TUNER_PLAN_APPLICATION_H

#include "tuner/model/shape.h"
#include "tuner/plan/fields.h"

#include <regex.h>

enum better { BETTER_UNSAID, BETTER_LOWER, BETTER_HIGHER };

/* In the command, the first stands for the directory of a build. A recipe names that in the second. */
#define BUILD_PLACEHOLDER "{build}"
#define BUILD_VARIABLE "MPITUNER_BUILD_DIR"

struct build_step {
    char *name; /* fit to name a directory */
    char *code; /* for a shell */
};

/* All zeroes is none. The texts may be NULL. */
struct application {
    struct strlist command;
    char *workdir;
    char *reset;                        /* shell code, before each run */
    char *check;                        /* shell code, after each run */
    char *metric;                       /* a regular expression; without one, wall time is measured */
    ARRAY_OF(struct build_step) builds; /* the first that works is the default */
    enum better better;
    int repeats; /* of each shape in a study; 0 if the plan names none */
};

field_reader application_read; /* struct application */
void application_clear(struct application *application);

/* On success, free `pattern` with regfree(). */
int application_compile_metric(const char *metric, regex_t *pattern, struct error *err);

/* Replaces {nodes}, {ranks}, {threads}, {cores} and {gpus}. The caller frees the result. */
char *placeholders_fill(const char *text, const struct shape *shape);
/* Adds the pieces of a word of the command, before, between and after its BUILD_PLACEHOLDERs. */
void build_placeholders_split(const char *word, struct strlist *pieces);
/* Sets the same counts as MPITUNER_NODES and so on. */
void placeholders_export(const struct shape *shape, struct strlist *environment);

#endif
