/* Allocation for bookkeeping: running out of memory ends the program with a message. */
#ifndef COMMON_MEMORY_H
#define COMMON_MEMORY_H

#include "common/error.h"

#include <stddef.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* A growable array. It starts as all zeroes, and its owner frees `items`. */
#define ARRAY_OF(type)                                                                                       \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count;                                                                                        \
    }

/* Appends a zeroed item and gives its address, which holds until the next append. */
#define ARRAY_APPEND(array)                                                                                  \
    ((array).items = array_grow((array).items, (array).count, sizeof(__typeof__(*(array).items))),           \
     &(array).items[(array).count++])

#define ARRAY_FOREACH(type, item, array)                                                                     \
    for (type *item = (array).items; item && item < (array).items + (array).count; item++)

void *array_grow(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));

/* Returns `pointer`, unless it is NULL. */
void *checked(void *pointer) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
/* Copies NULL as NULL. */
char *xstrdup(const char *text);
char *xstrndup(const char *text, size_t length) __attribute__((returns_nonnull));
char *xformat(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* Builds a string by printing to `out`. It must stay at one address while it is open. */
struct text {
    FILE *out;
    char *data;
    size_t length;
    size_t capacity;
};

FILE *text_open(struct text *text);
/* The caller frees the result. */
char *text_close(struct text *text);
/* The same, but NULL if memory ran out. */
char *text_try_close(struct text *text);

#endif
