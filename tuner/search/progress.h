/* What a sweep tells its user as it goes: one changing line on a terminal, plain lines in a log. */
#ifndef TUNER_SEARCH_PROGRESS_H
#define TUNER_SEARCH_PROGRESS_H

#include "common/error.h"

#include <stdbool.h>
#include <stdio.h>

struct progress {
    FILE *out; /* NULL says nothing */
    bool is_terminal;
    bool line_is_open;
    const char *logged_activity;
    double logged_at;
};

struct progress progress_create(FILE *out);
/* `activity` is a string constant. A log gets a line when it changes, and now and then. */
void progress_update(struct progress *progress, const char *activity, size_t launches, double seconds_left);
/* A line that stays. */
void progress_say(struct progress *progress, const char *format, ...) PRINTF_LIKE(2);
/* Wipes the changing line. */
void progress_finish(struct progress *progress);

#endif
