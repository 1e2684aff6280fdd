/* `check` on a script's launch line, just before it runs, and the changes under which its faults are gone. */
#ifndef TUNER_TUNE_INSPECTION_H
#define TUNER_TUNE_INSPECTION_H

#include "tuner/tools/profile/recording.h"
#include "tuner/tune/changes.h"

struct fault {
    char *what, *fix;
    bool is_mended;
    bool slows_computation; /* so that the profile shows waiting where there would be none */
};

/* The fix of one of check's findings. */
struct remedy {
    struct strlist variables; /* NAME=VALUE to set, and NAME alone to unset */
    char *options;            /* or NULL */
};

struct inspection {
    struct launch_words words; /* only the launch's own directory can tell them */
    char *failure;             /* why the line was not checked, or NULL */
    char *launcher;            /* its row's name */
    char *findings;            /* what check prints as JSON */
    bool is_wrapped;           /* by something that the probe could not run under */
    int threads;               /* of a rank, once mended; 0 if nothing says */
    ARRAY_OF(struct fault) faults;
    ARRAY_OF(struct remedy) remedies; /* for findings that only runs of the program can judge */
    struct changes mends;
};

void remedy_apply(const struct remedy *remedy, const struct launch_words *words,
                  const struct strlist *environment, struct changes *changes);

/* Its words are read and have a program, and the line starts from our working directory. */
void inspection_probe(const struct recording *recording, const struct recorded_launch *launch,
                      struct inspection *inspection);

/* Launches with the same key differ only in the program's arguments, and share an inspection. */
uint64_t inspection_key(const struct recorded_launch *launch);
/* Makes and stores it, for the first launch of each of the first few keys. */
launch_inspector inspection_make;
/* Always fills it in, if only with the failure. Free with inspection_clear(). */
void inspection_load(const struct recording *recording, const struct recorded_launch *launch,
                     struct inspection *inspection);
void inspection_clear(struct inspection *inspection);

#endif
