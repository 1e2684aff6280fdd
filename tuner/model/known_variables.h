/* The variables of MPI, and of what lies under or beside it, whose meaning is known. */
#ifndef TUNER_MODEL_KNOWN_VARIABLES_H
#define TUNER_MODEL_KNOWN_VARIABLES_H

struct known_variable {
    const char *pattern;    /* of names, for fnmatch() */
    const char *characters; /* that its values are made of */
};

/* NULL for an unknown name, and for a value that such a variable cannot have. */
const struct known_variable *known_variable_find(const char *name, const char *value);

#endif
