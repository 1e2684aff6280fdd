/* What the two sides of a recording share. */
#ifndef TUNER_TOOLS_PROFILE_RECORDING_FILES_H
#define TUNER_TOOLS_PROFILE_RECORDING_FILES_H

#include "tuner/tools/profile/recording.h"

int recording_options_store(const struct recording *recording, struct error *err);
/* Adds the intercepting library, if there is one. */
void recording_preload(const struct recording *recording, struct strlist *environment);
/* Returns false if there is no such launch. Free with recorded_launch_clear() in any case. */
bool recorded_launch_load(const struct recording *recording, int number, struct recorded_launch *launch);

#endif
