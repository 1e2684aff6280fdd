/* What differs between launchers. Each is one file and one row in launcher.c. */
#ifndef TUNER_LAUNCH_LAUNCHER_H
#define TUNER_LAUNCH_LAUNCHER_H

#include "tuner/plan/placement.h"
#include "tuner/plan/recipe.h"
#include "tuner/plan/shape.h"
#include "tuner/topology/node.h"

/* Everything is borrowed. */
struct launch_request {
    const char *version_text; /* the launcher's answer to --version */
    const struct shape *shape;
    struct placement placement;
    const struct node *node; /* a typical one */
};

struct launcher {
    const char *name;
    bool (*recognise)(const char *version_text);
    /* Adds its arguments, and any variables, to a recipe whose launch line holds just the program.
     * Fails with the reason if it has no words for the placement. */
    int (*describe)(const struct launch_request *request, struct recipe *recipe, struct error *err);
};

extern const struct launcher hydra_launcher;

/* Never NULL: an unknown launcher gets the MPI standard's -n and no placement. */
const struct launcher *launcher_find(const char *version_text);

#endif
