/* coll_tuned's rules file. */
#ifndef TUNER_MPI_OPENMPI_RULES_H
#define TUNER_MPI_OPENMPI_RULES_H

#include "tuner/mpi/family.h"
#include "tuner/mpi/merging.h"

#define OPENMPI_NEEDS_COMMUTATIVE                                                                            \
    "it can give wrong results for non-commutative operations; \"assume_commutative\": true in the plan "    \
    "allows it"

/* For mpi_family. */
struct rule_terms openmpi_rule_terms(const struct mpi_library *library, const struct shape *shape,
                                     const char *collective, const char *algorithm);
int openmpi_apply_rules(const struct mpi_library *library, const struct shape *shape,
                        const struct candidate *candidate, struct recipe *recipe, struct error *err);

/* For struct merger. */
char *openmpi_rules_merge(const struct shaped_files *files, struct error *err);

/* `name` is the library's own, without a segment size. */
bool openmpi_needs_commutative(const char *collective, const char *name);
/* Tells whoever follows the recipe, if the algorithm needs commutative operations. */
void openmpi_caution_commutative(const char *collective, const char *name, struct recipe *recipe);
/* Fails for a file in the classic format that Open MPI would drop without a word. */
int openmpi_rules_check(const char *text, struct error *err);

#endif
