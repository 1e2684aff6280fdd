/* Which command of a script made a launch that was seen. */
#ifndef TUNER_TUNE_LAUNCH_SITES_H
#define TUNER_TUNE_LAUNCH_SITES_H

#include "tuner/tools/profile/recording.h"
#include "tuner/tune/shell_words.h"

/* It borrows from the commands. */
struct launch_site {
    const struct shell_command *command;
    const struct shell_word *launcher;
};

struct launch_sites {
    struct launch_site *items;
    size_t count;
};

/* Adds those that fit the launch best, unless they are there: none if another file holds the line. Returns
 * whether any fits. */
bool launch_sites_find(const char *text, const struct shell_commands *commands,
                       const struct recorded_launch *launch, struct launch_sites *sites);
bool launch_sites_hold(const struct launch_sites *sites, const struct shell_command *command);

/* Whether it has the form NAME=..., for any name if `name` is NULL. */
bool shell_word_assigns(const struct shell_word *word, const char *name);
bool shell_word_is_reserved(const struct shell_word *word);

#endif
