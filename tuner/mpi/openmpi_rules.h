/* coll_tuned's rules file. */
#ifndef TUNER_MPI_OPENMPI_RULES_H
#define TUNER_MPI_OPENMPI_RULES_H

#include "tuner/mpi/family.h"
#include "tuner/mpi/merging.h"

/* For mpi_family. */
struct rule_terms openmpi_rule_terms(const struct mpi_library *library, const struct shape *shape,
                                     const char *name, const char *algorithm);
int openmpi_apply_rules(const struct mpi_library *library, const struct shape *shape,
                        const struct candidate *candidate, struct recipe *recipe, struct error *err);

/* For struct merger. */
char *openmpi_rules_merge(const struct shaped_files *files, struct error *err);

/* Why the algorithm could give a program wrong results, or NULL. `name` is without a segment size. */
const char *openmpi_hazard(const struct mpi_library *library, const char *collective, const char *name);
/* Tells whoever follows the recipe, if the algorithm needs commutative operations. */
void openmpi_caution_commutative(const char *collective, const char *name, struct recipe *recipe);
/* Fails for a file in the classic format that Open MPI would drop without a word. */
int openmpi_rules_check(const char *text, struct error *err);

#endif
