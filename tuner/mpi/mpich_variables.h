/* MPICH's control variables in an environment. Names are given without their prefix. */
#ifndef TUNER_MPI_MPICH_VARIABLES_H
#define TUNER_MPI_MPICH_VARIABLES_H

#include "common/strlist.h"
#include "tuner/model/recipe.h"
#include "tuner/model/shape.h"
#include "tuner/mpi/family.h"
#include "tuner/mpi/mpich_tree.h"

/* A library takes each variable under all of its prefixes, and the first wins. Each list ends in NULL. */
extern const char *const mpich_prefixes[], *const mvapich_prefixes[];

/* An environment as one library reads it. Both are borrowed. */
struct mpich_environment {
    const struct strlist *entries;
    const char *const *prefixes;
};

/* Borrowed from the environment. Both are NULL if the variable is not set. */
struct mpich_variable {
    const char *entry; /* NAME=VALUE, as the user spelt it */
    const char *value;
};

struct mpich_environment mpich_environment_of(const struct mpi_library *library,
                                              const struct strlist *entries);
/* `variable` without its prefix; NULL if it has none of them. */
const char *mpich_variable_name(struct mpich_environment environment, const char *variable);
struct mpich_variable mpich_variable_get(struct mpich_environment environment, const char *name);
/* The entry that takes the choice for `collective` away from the selection files; NULL if there is none. */
const char *mpich_variable_overriding(struct mpich_environment environment, const char *collective);
/* MPI_COMM_WORLD of a job of this shape, allowing for the variables that make MPICH see other nodes. */
struct mpich_fence mpich_fence_for(struct mpich_environment environment, const struct shape *shape);
/* Like recipe_set_file(), and unsets the variable's other spellings. */
void mpich_variable_set_file(struct recipe *recipe, struct mpich_environment environment, const char *name,
                             const char *kind, const char *text);

#endif
