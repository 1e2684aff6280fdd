#ifndef COMMON_FILE_H
#define COMMON_FILE_H

#include "common/strlist.h"

#include <stddef.h>

/* Who may read a file or enter a directory. The last two hold whatever the umask. */
enum readers { READERS_BY_UMASK, READERS_OWNER, READERS_ALL };

/* The whole file, ending in NUL, for the caller to free. `length` may be NULL.
 * Returns NULL if it cannot be read or holds more than `most_bytes`. */
char *file_read(const char *path, size_t most_bytes, size_t *length, struct error *err);
/* The same for text that a user names, less any byte order mark. Every failure counts as bad input. */
char *file_read_text(const char *path, size_t most_bytes, struct error *err);
/* 0 unless the text starts with UTF-8's. */
size_t byte_order_mark_length(const char *text);
/* Afterwards the file holds all of `text`, or what it held before. */
int file_replace(const char *path, const char *text, struct error *err);
int file_replace_for(enum readers readers, const char *path, const char *text, struct error *err);
/* The same for an executable, which only its owner may change. */
int program_replace(const char *path, const char *bytes, size_t length, struct error *err);
/* For an output that a user names. Fails for a link, a pipe or a device, which replacing would destroy. */
int file_check_replaceable(const char *path, struct error *err);
/* Like mkdir -p. */
int directory_create(const char *path, struct error *err);
/* `readers` holds for the directories that it creates. */
int directory_create_for(enum readers readers, const char *path, struct error *err);
/* Leaves links alone, and whatever it may not change, such as another user's file. */
void path_set_readers(const char *path, enum readers readers);
/* Like rm -rf. It follows no links. */
void directory_remove(const char *path);

/* Also of what does not exist yet. The caller frees it. */
char *path_absolute(const char *path);
/* Adds the paths of the entries that match a shell pattern, with numbers in order. Fails with errno set. */
int directory_glob(const char *directory, const char *pattern, struct strlist *paths);

#endif
