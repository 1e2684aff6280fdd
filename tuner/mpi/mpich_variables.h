/* MPICH's control variables in an environment. Names are given without their prefix. */
#ifndef TUNER_MPI_MPICH_VARIABLES_H
#define TUNER_MPI_MPICH_VARIABLES_H

#include "common/strlist.h"
#include "tuner/mpi/mpich_tree.h"
#include "tuner/plan/recipe.h"
#include "tuner/plan/shape.h"

/* MPICH takes each variable under all of these, and the first wins. Ends in NULL. */
extern const char *const mpich_prefixes[];

/* Borrowed from the environment. Both are NULL if the variable is not set. */
struct mpich_variable {
    const char *entry; /* NAME=VALUE, as the user spelt it */
    const char *value;
};

struct mpich_variable mpich_variable_get(const struct strlist *environment, const char *name);
/* The entry that takes the choice for `collective` away from the selection files; NULL if there is none. */
const char *mpich_variable_overriding(const struct strlist *environment, const char *collective);
/* MPI_COMM_WORLD of a job of this shape, allowing for the variables that make MPICH see other nodes. */
struct mpich_fence mpich_fence_for(const struct strlist *environment, const struct shape *shape);
/* Like recipe_set_file(), and unsets the variable's other spellings. */
void mpich_variable_set_file(struct recipe *recipe, const struct strlist *environment, const char *name,
                             const char *kind, const char *text);

#endif
