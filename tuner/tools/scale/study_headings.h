/* What the columns of a user's table of timings hold, by their headings. */
#ifndef TUNER_TOOLS_SCALE_STUDY_HEADINGS_H
#define TUNER_TOOLS_SCALE_STUDY_HEADINGS_H

#include "common/strlist.h"

enum role {
    ROLE_NODES,
    ROLE_RANKS,
    ROLE_RANKS_PER_NODE,
    ROLE_THREADS,
    ROLE_CORES,
    ROLE_CORES_PER_NODE,
    ROLE_GPUS,
    ROLE_GPUS_PER_NODE,
    COUNTING_ROLES,
    ROLE_TIME = COUNTING_ROLES, /* or a rate in its place */
    ROLE_WAIT,
    ROLE_STATE,
    ROLE_JOB,
    ROLE_ASIDE,   /* an outcome or a remark, which says nothing of what was run */
    ROLE_REPEAT,  /* numbers the repeats, if all its cells pass is_repeat_id(); otherwise unknown */
    ROLE_LABEL,   /* its numbers may differ between sizes */
    ROLE_UNKNOWN, /* may be the solver, or the problem's size */
};

/* How sure it is that a column of times holds the run's. */
enum certainty {
    CERTAINTY_PART,
    CERTAINTY_RATE,
    CERTAINTY_MENTIONED,
    CERTAINTY_NAMED,
    CERTAINTY_REPEAT,
    CERTAINTY_CHOSEN
};

enum reading {
    READING_TIME,
    READING_TIME_PER_WORK, /* "s/step" */
    READING_RATE,
    READING_UNCLEAR,  /* "s/day" may be either way up */
    READING_PER_CORE, /* "GFLOPS per node", or an efficiency */
};

struct column {
    enum role role;
    enum role stand_in; /* what it counts if no other column gives a size, as "MPI" may; or ROLE_UNKNOWN */
    enum certainty certainty;
    enum reading reading;
    enum role divisor; /* ROLE_RANKS for "cells per rank"; ROLE_UNKNOWN if no count divides it */
    double unit_s;     /* of a bare number in a column of times */
    bool is_guessed;   /* the heading leaves room to doubt whether more is slower or faster */
    bool is_total;     /* the heading leaves no doubt that it counts the whole job */
    bool is_numbered;  /* "run 2" */
};

/* `time_heading` is the user's choice of a column of times, or NULL. */
struct column column_of(const char *heading, const char *time_heading);
/* Letter case and punctuation aside. */
bool headings_match(const char *a, const char *b);
/* "3", "run-3", "3rd", "4711_2", a moment, a hash, or nothing; but not "cg" or "gmres30". */
bool is_repeat_id(const char *cell);

#endif
