/* Why a batch job of a sweep ended. The job stores that beside its log. */
#ifndef TUNER_BATCH_JOB_END_H
#define TUNER_BATCH_JOB_END_H

#include <stdbool.h>
#include <stddef.h>

/* Unknown: it still runs, it was killed outright, or an earlier release ran it. */
enum job_end { JOB_END_UNKNOWN, JOB_END_DONE, JOB_END_INTERRUPTED, JOB_END_FAILED };

/* Call these in the job, before and after its work. They do nothing in a job that has no such log. `start` is
 * what the first returned: the log's size, since a requeued job appends to it. `message` may be NULL. */
size_t job_start_store(const char *log_path);
void job_end_store(const char *log_path, size_t start, enum job_end end, const char *message);

/* Sets `reason` to a sentence for the caller to free, or to NULL. `has_failed` is what the scheduler says of
 * the job.
 */
enum job_end job_end_read(const char *log_path, bool has_failed, char **reason);

#endif
