/* The sweep directory: the plan, the journals and the tuning files. */
#ifndef TUNER_STORE_DIRECTORY_H
#define TUNER_STORE_DIRECTORY_H

#include "tuner/model/paths.h"
#include "tuner/model/results.h"
#include "tuner/plan/plan.h"

/* Ends the name of an imported log's journal. */
#define IMPORTED_ORIGIN "imported"

/* Where to put a sweep that was given no directory. The caller frees it. */
char *sweep_directory_invent(void);
/* The results of a sweep in their public form. Fails if `directory` holds no sweep. */
struct results *sweep_directory_read(const char *directory, struct error *err);
/* The same with all that they hold, for the owner's own advice. */
struct results *sweep_directory_read_private(const char *directory, struct error *err);
/* The results so far, for continuing them under `plan`. Creates a missing directory, and writes nothing else.
 * Fails if the directory holds results of another plan. */
struct results *sweep_directory_continue(const char *directory, const struct plan *plan, struct error *err);
int sweep_directory_store_plan(const struct results *results, const struct plan *plan, struct error *err);
/* Writes the files whose text the recipe carries into `tuning_directory`. */
int tuning_files_store(const char *tuning_directory, const struct recipe *recipe, struct error *err);
/* A file that is there already stays, and must hold the same. */
int tuning_files_copy(const char *from, const char *to, const struct recipe *recipe, struct error *err);
/* The caller frees the text. NULL if the file is missing, or does not hold what was confirmed. */
char *tuning_file_read(const char *tuning_directory, const struct recipe_variable *variable,
                       struct error *err);
/* Fails unless each of the recipe's files is there, and holds what was confirmed. */
int tuning_files_check(const char *tuning_directory, const struct recipe *recipe, struct error *err);

/* Fails if the directory, which need not exist, holds imported logs. */
int imports_refuse(const char *directory, struct error *err);
/* Whether it holds the scripts of batch jobs. */
bool sweep_was_submitted(const char *directory);
/* The plan that it holds. NULL, with `err` set, if there is none that can be read. */
struct plan *sweep_stored_plan(const char *directory, struct error *err);
/* Fails, naming the difference, unless `plan` continues the stored one. */
int sweep_check_plan(const char *directory, const struct plan *plan, struct error *err);

#endif
