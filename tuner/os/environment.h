/* Environments, as lists of NAME=VALUE. */
#ifndef TUNER_OS_ENVIRONMENT_H
#define TUNER_OS_ENVIRONMENT_H

#include "common/strlist.h"

/* Appends this process's environment. */
void environment_inherit(struct strlist *environment);
/* NULL if it is not set. */
const char *environment_get(const struct strlist *environment, const char *name);
/* A NULL `value` unsets it. */
void environment_set(struct strlist *environment, const char *name, const char *value);
/* Removes the entries that start with one of `prefixes`, which ends in NULL. "NAME=" matches one name. */
void environment_drop(struct strlist *environment, const char *const *prefixes);
/* Whether a shell can export a variable of this name. */
bool environment_name_is_valid(const char *name);

#endif
