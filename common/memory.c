#include "common/memory.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void *checked(void *pointer)
{
    if (!pointer) {
        fputs("mpituner: out of memory\n", stderr);
        exit(EXIT_COULD_NOT);
    }
    return pointer;
}

void *array_grow(void *items, size_t count, size_t item_size)
{
    /* The capacity is not stored: it is at least the next power of two. */
    if ((count & (count - 1)) == 0)
        items = realloc(items, (count ? 2 * count : 1) * item_size);
    memset((char *)checked(items) + count * item_size, 0, item_size);
    return items;
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

char *xstrdup(const char *text)
{
    return text ? checked(strdup(text)) : NULL;
}

char *xstrndup(const char *text, size_t length)
{
    return checked(strndup(text, length));
}

char *xformat(const char *format, ...)
{
    va_list args;
    char *text = NULL;

    va_start(args, format);
    const int length = vasprintf(&text, format, args);
    va_end(args);
    return checked(length < 0 ? NULL : text);
}

FILE *text_open(struct text *text)
{
    return text->out = checked(open_memstream(&text->data, &text->length));
}

char *text_close(struct text *text)
{
    return checked(fclose(text->out) ? NULL : text->data);
}
