/* A user's command, run as if mpituner were not there: with its terminal, its streams and no deadline. */
#ifndef TUNER_OS_FOREGROUND_H
#define TUNER_OS_FOREGROUND_H

#include "common/strlist.h"

/* Returns the exit status as a shell gives it, or -1. Signals that are sent to us go on to the command. */
int foreground_run(const struct strlist *argv, const struct strlist *environment, struct error *err);
/* Whether a signal that ends jobs came during the latest such run, as from a time limit or Ctrl-C. */
bool foreground_was_stopped(void);

#endif
