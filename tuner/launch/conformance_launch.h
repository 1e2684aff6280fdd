/* The conformance pass under a candidate. */
#ifndef TUNER_LAUNCH_CONFORMANCE_LAUNCH_H
#define TUNER_LAUNCH_CONFORMANCE_LAUNCH_H

#include "tuner/launch/bench_runner.h"

/* Libraries fail some legal calls untuned. Those are left out, and not held against the settings. */
int conformance_launch(struct bench_runner *runner, struct trial *trial, struct error *err);

#endif
