/* The variables of MPI, and of what lies under or beside it, whose meaning is known. */
#ifndef TUNER_MODEL_KNOWN_VARIABLES_H
#define TUNER_MODEL_KNOWN_VARIABLES_H

#include <stdbool.h>

struct known_variable {
    const char *pattern;    /* of names, for fnmatch(). A row that has more than `characters` names one */
    const char *characters; /* that its values are made of */
    bool picks_transport;
    bool acts_within_node; /* of one that does */
};

/* It ends in all zeroes. */
extern const struct known_variable known_variables[];

/* Also of the tunables. False for a value that such a variable cannot have. */
bool variable_is_known(const char *name, const char *value);

#endif
