#ifndef COMMON_STRLIST_H
#define COMMON_STRLIST_H

#include "common/error.h"

#include <stdbool.h>
#include <stddef.h>

/* Owned strings. It starts as all zeroes. Once it has an item, `items` ends in NULL, as an argv does. */
struct strlist {
    char **items;
    size_t count;
};

void strlist_add(struct strlist *list, const char *text);
void strlist_addf(struct strlist *list, const char *format, ...) PRINTF_LIKE(2);
/* Takes over `text`, which came from malloc. */
void strlist_take(struct strlist *list, char *text);
void strlist_add_once(struct strlist *list, const char *text);
void strlist_add_all(struct strlist *list, const struct strlist *more);
/* Appends the non-empty pieces of `text` between any of the `separators`. */
void strlist_split(struct strlist *list, const char *text, const char *separators);
void strlist_remove(struct strlist *list, size_t index);
bool strlist_contains(const struct strlist *list, const char *text);
bool strlist_contains_any_case(const struct strlist *list, const char *text);
void strlist_sort(struct strlist *list);
bool strlist_sorted_contains(const struct strlist *sorted, const char *text);
/* The caller frees the result. */
char *strlist_join(const struct strlist *list, const char *separator);
void strlist_clear(struct strlist *list);

/* NULL equals only NULL. */
bool same_text(const char *a, const char *b);
bool starts_with(const char *text, const char *prefix);
/* Whether `text` is in a list that ends in NULL. */
bool is_one_of(const char *text, const char *const *names);
/* "" for one, "s" for any other count. */
const char *plural(size_t count);

/* Levenshtein distance, blind to letter case. */
size_t edit_distance(const char *a, const char *b);
/* Reports that `given` is no known `kind` ("benchmark"), with the nearest of `names` and, where they are
 * few, all of them. `names` ends in NULL. Returns -1. */
int fail_unknown(struct error *err, const char *kind, const char *given, const char *const *names);

#endif
