/* What runs in the place of each rank: it describes what the rank was given, then becomes the MPI probe,
 * which may not link hwloc. */
#ifndef TUNER_TOOLS_CHECK_PROBE_RANK_H
#define TUNER_TOOLS_CHECK_PROBE_RANK_H

#include "common/error.h"

/* A hidden command, with the three arguments below. */
#define PROBE_RANK_COMMAND "probe-rank"

/* Returns only if it fails. */
int probe_rank_run(const char *directory, const char *bench, const char *links, struct error *err);

#endif
