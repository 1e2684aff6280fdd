#ifndef COMMON_FILE_H
#define COMMON_FILE_H

#include "common/error.h"

#include <stddef.h>

/* The whole file, ending in NUL, for the caller to free. `length` may be NULL.
 * Returns NULL if it cannot be read or holds more than `most_bytes`. */
char *file_read(const char *path, size_t most_bytes, size_t *length, struct error *err);
/* Afterwards the file holds all of `text`, or what it held before. */
int file_replace(const char *path, const char *text, struct error *err);
/* Like mkdir -p. */
int directory_create(const char *path, struct error *err);
/* Like rm -rf. It follows no links. */
void directory_remove(const char *path);

/* Also of what does not exist yet. The caller frees it. */
char *path_absolute(const char *path);

#endif
