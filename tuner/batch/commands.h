/* Running a batch system's own commands, and reading what they print. */
#ifndef TUNER_BATCH_COMMANDS_H
#define TUNER_BATCH_COMMANDS_H

#include "tuner/os/process.h"

#include <stdio.h>

/* Runs it within a time limit of its own, and adds the lines that it prints; `lines` may be NULL. A failure
 * is told in the command's words. */
int command_run(struct process process, struct strlist *lines, struct error *err);
#define COMMAND_ASK(lines, err, ...) command_ask(NULL, (const char *const[]){ __VA_ARGS__, NULL }, lines, err)
/* A sweep's job is submitted from the jobs' directory, so that no scheduler has to carry its path. */
#define COMMAND_SUBMIT(request, lines, err, ...)                                                             \
    command_ask((request)->nodes ? (request)->jobs_directory : NULL,                                         \
                (const char *const[]){ __VA_ARGS__, NULL }, lines, err)
/* `directory` may be NULL. */
int command_ask(const char *directory, const char *const *words, struct strlist *lines, struct error *err);
/* Whether it succeeds soon, and prints the phrase. */
bool command_answers(const char *line, const char *phrase);

/* What follows `label` in the first line that has it, or NULL. */
const char *lines_find(const struct strlist *lines, const char *label);
/* The number that follows `prefix` at the start of the last line that has one there, or 0. */
long lines_last_number(const struct strlist *lines, const char *prefix);
/* The variable's value if that is a number, or NULL. */
const char *number_variable(const char *name);
/* Of "SS", "MM:SS" or "HH:MM:SS". INFINITY for anything else, and for NULL. */
double limit_parse(const char *text);
/* Since a local time in this format of strptime(). NAN for anything else, and for NULL. */
double seconds_since(const char *text, const char *format);

#endif
