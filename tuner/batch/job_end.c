#include "tuner/batch/job_end.h"

#include "common/file.h"
#include "common/json.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECORD_PATH "%s.end"

enum { MOST_FILE_BYTES = 64 << 20 };

static const char *const end_names[] = { "unknown", "done", "interrupted", "failed" };

void job_end_store(const char *log_path, size_t start, enum job_end end, const char *message)
{
    if (access(log_path, F_OK))
        return;
    char *path = xformat(RECORD_PATH, log_path);
    cJSON *record = checked(cJSON_CreateObject());
    struct error ignored; /* the job then looks as if it was killed */

    json_add_text(record, "end", end_names[end]);
    json_add_text(record, "message", message);
    cJSON_AddNumberToObject(record, "log_start", (double)start);
    json_save(record, path, &ignored);
    free(path);
}

size_t job_start_store(const char *log_path)
{
    struct stat log;
    const size_t start = stat(log_path, &log) ? 0 : (size_t)log.st_size;

    job_end_store(log_path, start, JOB_END_UNKNOWN, NULL);
    return start;
}

/* Slurm's last notice, as in "slurmstepd: error: *** JOB 12 ON n1 CANCELLED AT ... ***". Failing that, the
 * last line if `takes_any_line`, or else NULL. */
static char *log_reason(const char *log_path, size_t start, bool takes_any_line)
{
    struct error absent;
    size_t length = 0;
    char *log = file_read(log_path, MOST_FILE_BYTES, &length, &absent);
    const char *notice = NULL, *last = NULL;

    for (char *rest = start < length ? log + start : NULL; rest;) {
        const char *line = strsep(&rest, "\n");

        if (strstr(line, "*** JOB "))
            notice = strstr(line, "JOB ");
        else if (*line && takes_any_line)
            last = line;
    }
    const char *stars = notice ? strstr(notice, " ***") : NULL;
    char *reason = stars ? xstrndup(notice, (size_t)(stars - notice)) : xstrdup(notice ? notice : last);
    free(log);
    return reason;
}

enum job_end job_end_read(const char *log_path, bool has_failed, char **reason)
{
    char *path = xformat(RECORD_PATH, log_path);
    struct error absent;
    cJSON *record = json_load(path, MOST_FILE_BYTES, &absent);
    enum job_end end = JOB_END_FAILED;

    while (end != JOB_END_UNKNOWN && !same_text(json_text(record, "end"), end_names[end]))
        end--;
    /* Slurm's notice says more than that the job was interrupted. Without a record, mpituner may not have
     * started. */
    *reason = log_reason(log_path, (size_t)json_count(record, "log_start", 0), has_failed && !record);
    if (!*reason)
        *reason = xstrdup(json_text(record, "message"));
    cJSON_Delete(record);
    free(path);
    return end;
}
