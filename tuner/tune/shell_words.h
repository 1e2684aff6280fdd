/* Where the words of a shell script stand, so that it can be edited. What they mean, only running it tells.
 */
#ifndef TUNER_TUNE_SHELL_WORDS_H
#define TUNER_TUNE_SHELL_WORDS_H

#include "common/memory.h"

#include <stdbool.h>

struct shell_word {
    size_t start, end;
    char *pattern; /* for fnmatch(): without quotes, and with a * for each expansion */
};

/* A simple command, without its redirections. Reserved words such as `do` count as its first words. */
struct shell_command {
    ARRAY_OF(struct shell_word) words; /* at least one */
    bool opens_line;                   /* another line may go before it */
};

struct shell_commands {
    struct shell_command *items;
    size_t count;
};

/* Passes over comments and here-documents. It takes any text. */
struct shell_commands shell_commands_find(const char *text);
void shell_commands_clear(struct shell_commands *commands);

#endif
