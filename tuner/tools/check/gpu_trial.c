/* One message between GPU buffers, in a launch of its own, since a library that is not GPU-aware dies of it.
 */
#include "tuner/tools/check/probe.h"

#include "tuner/os/process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GRACE_S = 2 };

struct watch {
    const char *path; /* which the benchmark makes once the message has arrived */
    double deadline;
};

static bool is_past_grace(void *context)
{
    struct watch *watch = context;

    if (!watch->deadline && !access(watch->path, F_OK))
        watch->deadline = monotonic_seconds() + GRACE_S;
    return watch->deadline && monotonic_seconds() > watch->deadline;
}

int gpu_trial_run(const struct launch_line *line, const char *directory, double timeout_s,
                  struct probe *probe, struct error *err)
{
    const size_t room = MOST_RANKS_ON_GPU * (size_t)json_count(probe->job, "gpu_count", 0);
    struct gpu_trial *trial = &probe->gpu_trial;

    trial->buffers = line->buffers;
    if (!trial->buffers && probe->hosts.items->ranks.count <= room)
        buffers_parse(json_text(probe->job, "gpus"), &trial->buffers);
    if (probe->job_count > 1 || probe->ranks.count < 2)
        trial->buffers = BUFFERS_HOST;
    if (!trial->buffers)
        return 0;
    char *path = xformat("%s/gpu-trial", directory), *output;
    struct strlist argv = { 0 };
    const struct process process = { .argv = &argv,
                                     .environment = &line->toolchain.environment,
                                     .timeout_s = timeout_s,
                                     .should_end = is_past_grace,
                                     .context = &(struct watch){ .path = path } };
    struct process_result result;

    strlist_add_all(&argv, &line->words);
    strlist_add(&argv, line->toolchain.bench);
    strlist_split(&argv, "--survey --quiet", " ");
    strlist_addf(&argv, "--buffers=%s", buffers_names[trial->buffers]);
    strlist_addf(&argv, "--output=%s", path);
    const int rc = process_collect(&process, &result, &output, NULL, err);

    if (!rc && access(path, F_OK)) {
        const char *complaint = strstr(output, NOT_GPU_AWARE);

        trial->failure =
            complaint ? xstrndup(complaint, strcspn(complaint, "\r\n")) : process_explain(&result, output);
    }
    strlist_clear(&argv);
    free(output);
    free(path);
    return rc;
}
