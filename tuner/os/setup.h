/* The shell code that makes a library available, such as "module load openmpi". */
#ifndef TUNER_OS_SETUP_H
#define TUNER_OS_SETUP_H

#include "common/error.h"
#include "common/strlist.h"

/* Runs `code` in a bash where `module` works, starting from `environment`, and replaces that with what the
 * code leaves. Fails at the first command of the code that fails, and then changes nothing. */
int setup_run(const char *code, double timeout_s, struct strlist *environment, struct error *err);

#endif
