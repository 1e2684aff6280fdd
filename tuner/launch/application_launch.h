/* One run of the plan's application: reset, launch, check, and read its figure. */
#ifndef TUNER_LAUNCH_APPLICATION_LAUNCH_H
#define TUNER_LAUNCH_APPLICATION_LAUNCH_H

#include "tuner/launch/bench_runner.h"

/* Fails unless the program exists, and loads the surveyed MPI library if it loads any. Of its builds, the
 * first that passes a run too becomes the default. */
int application_survey(struct bench_runner *runner, struct error *err);
/* Sets the status of `launch`, and adds its one timing. A failed `reset` ends the sweep. */
int application_launch(const struct bench_runner *runner, const struct trial *trial, struct launch *launch,
                       struct error *err);

#endif
