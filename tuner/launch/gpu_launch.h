/* Launches that validate GPU buffers, on nodes that have GPUs. Advice for host buffers ends up in GPU jobs
 * too, so it must pass them as well. */
#ifndef TUNER_LAUNCH_GPU_LAUNCH_H
#define TUNER_LAUNCH_GPU_LAUNCH_H

#include "tuner/launch/bench_runner.h"

/* After the survey: learns in which benchmarks the default handles GPU buffers. If the shape has such buffers
 * and the default handles none, it sets `obstacle`, for the caller to free. A rehearsal on a node without
 * GPUs goes on with host buffers. Fails only if nothing can be launched. */
int gpu_survey(struct bench_runner *runner, bool is_rehearsal, char **obstacle, struct error *err);
/* Runs those benchmarks under a conformance pass's recipe, and makes any failure that pass's own. */
int gpu_validate(struct bench_runner *runner, const struct trial *trial, struct bench_job *pass,
                 struct error *err);

#endif
