#ifndef TUNER_OS_ERROR_LINE_H
#define TUNER_OS_ERROR_LINE_H

/* The line of a failed program's output that best names the cause, tidied, for the caller to free.
 * NULL if it printed nothing of use. */
char *error_line(const char *output);
/* The same for a user's program, whose other lines are not taken for a cause. */
char *application_error_line(const char *output);
/* `output` less the lines that a healthy run printed too, whatever their numbers. The caller frees it. */
char *unusual_lines(const char *output, const char *healthy);

#endif
