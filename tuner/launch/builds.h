/* The builds of a plan's application, made with one library. */
#ifndef TUNER_LAUNCH_BUILDS_H
#define TUNER_LAUNCH_BUILDS_H

#include "tuner/plan/application.h"

struct build {
    const char *name; /* borrowed */
    char *directory;
    char *failure; /* why it was not made, or NULL */
};

struct builds {
    struct build *items;
    size_t count;
};

/* Everything is borrowed. */
struct build_request {
    const struct build_step *step;
    const char *workdir; /* NULL to start in the build's own directory */
    const char *parent;  /* of that directory, and of its log */
    const char *mpicc;   /* or NULL */
    const struct strlist *environment;
};

/* Adds the build, which it makes unless an earlier run of the sweep has. A build that fails is a result. */
int build_make(const struct build_request *request, struct builds *builds, struct error *err);
/* NULL if there is none of this name. */
const struct build *builds_find(const struct builds *builds, const char *name);
void builds_clear(struct builds *builds);

#endif
