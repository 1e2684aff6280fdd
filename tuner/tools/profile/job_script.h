/* Running a user's job script as a scheduler would, which needs no permission to execute it. */
#ifndef TUNER_TOOLS_PROFILE_JOB_SCRIPT_H
#define TUNER_TOOLS_PROFILE_JOB_SCRIPT_H

#include "common/strlist.h"

/* Whether the word names a text file, from the working directory, that is no launcher. */
bool is_job_script(const char *word);
/* Adds the command that runs `words`: for a script and its arguments, its interpreter comes first. */
void job_script_command(const struct strlist *words, struct strlist *argv);

#endif
