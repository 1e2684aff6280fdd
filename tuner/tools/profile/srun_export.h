/* Which variables srun takes to the ranks. `#SBATCH --export=NONE` limits them for every srun of the job. */
#ifndef TUNER_TOOLS_PROFILE_SRUN_EXPORT_H
#define TUNER_TOOLS_PROFILE_SRUN_EXPORT_H

#include "common/strlist.h"

/* True for any other launcher. */
bool srun_exports_all(const struct strlist *argv, const struct strlist *environment);
/* Changes a launch that would not pass on this variable. */
void srun_export_add(const char *name, struct strlist *argv, struct strlist *environment);

#endif
