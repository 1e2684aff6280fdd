/* What several schedulers' rows do alike. */
#ifndef TUNER_BATCH_ROW_PARTS_H
#define TUNER_BATCH_ROW_PARTS_H

#include "tuner/batch/scheduler.h"

/* For the scheduler's own remarks on a job whose script opens the log itself. */
#define OWN_OUTPUT_NAME "%d-nodes.out"

/* Takes the commonest kind of node from the cores of each, and empties `cores`. */
void cluster_take_commonest(struct cluster *cluster, struct counts *cores);

/* Adds the lines of the file that this variable names. Fails if there are none. */
int host_file_read(const char *variable, struct strlist *lines, struct error *err);
/* Writes a file of this name for the shape, and returns its path for the caller to free. If that fails, so
 * will the launcher that is to read it, naming the path. */
char *host_file_write(const struct allocation *allocation, const struct shape *shape, const char *name,
                      const struct strlist *lines);
/* Adds each word, quoted, for a command that joins them and hands them to a shell. */
void shell_words_quote(const struct strlist *words, struct strlist *argv);

/* Adds the partition and the account, each after its option, and the plan's own options. */
void options_add_keys(const struct plan_job *keys, const char *partition, const char *account,
                      struct strlist *options);
/* Adds one option that holds all the items. */
void options_add_list(struct strlist *options, const char *start, const struct strlist *items,
                      const char *separator, const char *end);

#endif
