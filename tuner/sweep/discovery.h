/* The MPI libraries that a user could name on this machine. */
#ifndef TUNER_SWEEP_DISCOVERY_H
#define TUNER_SWEEP_DISCOVERY_H

#include "tuner/plan/plan_options.h"

/* Adds each once: that of an empty plan, the others on PATH, and those of modules. A module that looks like
 * one and does not load gets a line on stderr. */
void libraries_discover(struct library_entries *found);
/* Adds the MPI libraries among what `module -t avail` prints. */
void module_names_parse(const char *listing, struct strlist *names);

#endif
