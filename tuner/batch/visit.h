/* Running mpituner once on each node of a user's running job, beside its ranks. */
#ifndef TUNER_BATCH_VISIT_H
#define TUNER_BATCH_VISIT_H

#include "tuner/os/process.h"

/* Whether it has the form of 12, 12_3, 12+1 or 12.0. */
bool is_job_id(const char *text);
/* `job` has that form. The step, or -1 for all, follows `arguments`, which end in NULL. Adds the job's nodes
 * to `hosts`. Whether they answered is left to `result` and the output. */
int job_visit(const char *job, const char *const *arguments, int output_fd, struct strlist *hosts,
              struct process_result *result, struct error *err);
/* Whether the scheduler that allows visits is installed. */
bool jobs_can_be_visited(void);

/* On a visited node: the job's id, or NULL outside a visit; */
const char *visited_job(void);
/* and the node's name among `hosts`, or NULL. */
const char *visited_node(void);
/* Whether a process of this node belongs to the job. */
bool process_is_of_job(pid_t pid, const char *job);

#endif
