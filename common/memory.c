#include "common/memory.h"

#include <stdarg.h>
#include <stdbool.h>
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

static ssize_t text_write(void *cookie, const char *bytes, size_t count)
{
    struct text *text = cookie;
    const size_t needed = text->length + count + 1;

    if (needed > text->capacity) {
        const size_t capacity = needed + text->capacity / 2;
        char *grown = realloc(text->data, capacity);

        if (!grown)
            return 0;
        text->data = grown;
        text->capacity = capacity;
    }
    memcpy(text->data + text->length, bytes, count);
    text->data[text->length += count] = '\0';
    return (ssize_t)count;
}

/* As much of seeking as ftell() needs. */
static int text_seek(void *cookie, off64_t *offset, int whence)
{
    if (*offset || whence == SEEK_SET)
        return -1;
    *offset = (off64_t)((const struct text *)cookie)->length;
    return 0;
}

/* Not open_memstream(): when glibc's cannot grow, it drops the rest and reports no error. */
FILE *text_open(struct text *text)
{
    *text = (struct text){ 0 };
    return text->out = checked(
               fopencookie(text, "w", (cookie_io_functions_t){ .write = text_write, .seek = text_seek }));
}

char *text_try_close(struct text *text)
{
    const bool is_cut = ferror(text->out);

    if (fclose(text->out) || is_cut) {
        free(text->data);
        return text->data = NULL;
    }
    return text->data = text->data ? text->data : xstrdup("");
}

char *text_close(struct text *text)
{
    return checked(text_try_close(text));
}
