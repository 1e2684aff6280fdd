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
    ROLE_TIME = COUNTING_ROLES,
    ROLE_WAIT,
    ROLE_CASE, /* what was run, such as the problem's size */
    ROLE_STATE,
    ROLE_JOB,
    ROLE_OTHER,
};

/* How sure it is that a column of times holds the run's. */
enum certainty { CERTAINTY_MENTIONED, CERTAINTY_NAMED, CERTAINTY_REPEAT, CERTAINTY_CHOSEN };

struct column {
    enum role role;
    enum certainty certainty;
    double unit_s;    /* of a bare number in a column of times */
    bool is_total;    /* the heading leaves no doubt that it counts the whole job */
    bool is_numbered; /* "run 2" */
};

/* `time_heading` is the user's choice of a column of times, or NULL. */
struct column column_of(const char *heading, const char *time_heading);

#endif
