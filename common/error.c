#include "common/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 4, 0))) static void
error_set(struct error *err, enum exit_status status, const char *cause, const char *format, va_list args)
{
    struct error next = { .exit_status = status };

    vsnprintf(next.text, sizeof next.text, format, args);
    const size_t used = strlen(next.text);
    if (cause)
        snprintf(next.text + used, sizeof next.text - used, ": %.*s", (int)(sizeof next.text - 3), cause);
    *err = next;
}

int fail(struct error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    error_set(err, EXIT_COULD_NOT, NULL, format, args);
    va_end(args);
    return -1;
}

int fail_input(struct error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    error_set(err, EXIT_BAD_INPUT, NULL, format, args);
    va_end(args);
    return -1;
}

int fail_errno(struct error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    error_set(err, EXIT_COULD_NOT, strerror(errno), format, args);
    va_end(args);
    return -1;
}

int fail_within(struct error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    error_set(err, err->exit_status, err->text, format, args);
    va_end(args);
    return -1;
}
