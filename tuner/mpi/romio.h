/* Hints for ROMIO, the MPI-IO of MPICH and its relatives, and one of Open MPI's two. */
#ifndef TUNER_MPI_ROMIO_H
#define TUNER_MPI_ROMIO_H

#include "common/status.h"
#include "tuner/model/candidate.h"
#include "tuner/model/recipe.h"

/* NAME and VALUE of the hints that a plan without "vary" tries. Ends in a row of NULLs. */
extern const char *const romio_usual_hints[][2];

/* What ROMIO reads unless ROMIO_HINTS names another file. */
#define ROMIO_SYSTEM_FILE "/etc/romio-hints"

/* Adds a file with the candidate's hints, and with those that it displaces: of the file that `environment`
 * names, or else of `system_file`. */
int romio_apply_hints(const struct strlist *environment, const char *system_file,
                      const struct candidate *candidate, struct recipe *recipe, struct error *err);
/* Makes ROMIO print its hints for each file that it opens. */
void romio_log_enable(struct strlist *environment);
/* Sets `evidence` to a sentence for the caller to free. */
enum status romio_log_judge(const char *log, const struct setting *hint, char **evidence);

#endif
