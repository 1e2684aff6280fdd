/* UCX's own account of its settings, from its log. */
#ifndef TUNER_MPI_UCX_LOG_H
#define TUNER_MPI_UCX_LOG_H

#include "common/status.h"
#include "tuner/model/candidate.h"

bool is_ucx_variable(const struct setting *setting);
/* Adds the names of the variables in what `ucx_info -c` prints. */
void ucx_names_parse(const char *listing, struct strlist *names);
/* Makes UCX log what ucx_log_judge() reads. It writes only while connecting, so timings are unaffected. */
void ucx_log_enable(struct strlist *environment);
/* Whether a UCX variable applied. Sets `evidence` to a sentence for the caller to free. */
enum status ucx_log_judge(const char *log, const struct setting *setting, char **evidence);

/* Whether an adapter could not be used for that reason. Open MPI then goes on without UCX, over tcp. */
bool ucx_log_lacks_locked_memory(const char *log);
#define LOCKED_MEMORY_FIX                                                                                    \
    "raise the limit on locked memory (`ulimit -l unlimited`); under Slurm, jobs inherit the login node's "  \
    "limit unless given --propagate=NONE"

#endif
