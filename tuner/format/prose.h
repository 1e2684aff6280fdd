/* Sentences for a terminal. */
#ifndef TUNER_FORMAT_PROSE_H
#define TUNER_FORMAT_PROSE_H

#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>

enum { SCREEN_COLUMNS = 100 };

/* Turns line breaks and other control characters into spaces, in place. Returns `text`. */
char *prose_flatten(char *text);
/* The same for code that is shown, which keeps its line feeds and tabs. */
char *prose_tame(char *code);
/* Formats text and flattens it. The caller frees it. */
char *prose_vformat(const char *format, va_list args);
/* Prints a paragraph within the screen's width. Its lines after the first are indented by `hang`. */
void prose_print(FILE *out, int hang, const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
