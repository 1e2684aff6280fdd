/* Text as one word of a POSIX shell. */
#ifndef TUNER_FORMAT_SHELL_WORDS_H
#define TUNER_FORMAT_SHELL_WORDS_H

#include <stdbool.h>

/* Whether none of its characters means anything to a shell. */
bool shell_is_plain(const char *word);
/* One word for a POSIX shell, quoted only if it must be. The caller frees it. */
char *shell_quote(const char *word);
char *shell_quote_always(const char *word);

#endif
