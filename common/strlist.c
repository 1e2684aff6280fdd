#include "common/strlist.h"

#include "common/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_COMPARED_NAME = 64, MOST_NAMES_LISTED = 24 };

void strlist_take(struct strlist *list, char *text)
{
    if (!list->items)
        list->items = array_grow(NULL, 0, sizeof *list->items);
    list->items[list->count++] = text;
    list->items = array_grow(list->items, list->count, sizeof *list->items);
}

void strlist_add(struct strlist *list, const char *text)
{
    strlist_take(list, xstrdup(text));
}

void strlist_addf(struct strlist *list, const char *format, ...)
{
    va_list args;
    struct text text;

    va_start(args, format);
    vfprintf(text_open(&text), format, args);
    va_end(args);
    strlist_take(list, text_close(&text));
}

void strlist_add_once(struct strlist *list, const char *text)
{
    if (!strlist_contains(list, text))
        strlist_add(list, text);
}

void strlist_add_all(struct strlist *list, const struct strlist *more)
{
    for (size_t i = 0; i < more->count; i++)
        strlist_add(list, more->items[i]);
}

void strlist_split(struct strlist *list, const char *text, const char *separators)
{
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        const size_t length = strcspn(text, separators);

        strlist_take(list, xstrndup(text, length));
        text += length;
    }
}

void strlist_remove(struct strlist *list, size_t index)
{
    free(list->items[index]);
    memmove(&list->items[index], &list->items[index + 1], (list->count - index) * sizeof *list->items);
    list->count--;
}

bool strlist_contains(const struct strlist *list, const char *text)
{
    return list->count && is_one_of(text, (const char *const *)list->items);
}

bool strlist_contains_any_case(const struct strlist *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (!strcasecmp(list->items[i], text))
            return true;
    return false;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strlist_sort(struct strlist *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_texts);
}

bool strlist_sorted_contains(const struct strlist *sorted, const char *text)
{
    return sorted->count &&
           bsearch(&text, sorted->items, sorted->count, sizeof *sorted->items, compare_texts);
}

char *strlist_join(const struct strlist *list, const char *separator)
{
    struct text text;
    FILE *out = text_open(&text);

    for (size_t i = 0; i < list->count; i++)
        fprintf(out, "%s%s", i ? separator : "", list->items[i]);
    return text_close(&text);
}

void strlist_clear(struct strlist *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct strlist){ 0 };
}

bool same_text(const char *a, const char *b)
{
    return a && b ? !strcmp(a, b) : a == b;
}

bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

bool is_one_of(const char *text, const char *const *names)
{
    while (*names && strcmp(*names, text) != 0)
        names++;
    return *names != NULL;
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

size_t edit_distance(const char *a, const char *b)
{
    const size_t a_length = strnlen(a, LONGEST_COMPARED_NAME), b_length = strnlen(b, LONGEST_COMPARED_NAME);
    size_t row[LONGEST_COMPARED_NAME + 1];

    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;

        for (size_t j = 0; j < b_length; j++) {
            const size_t replace = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            const size_t shift = 1 + (row[j] < row[j + 1] ? row[j] : row[j + 1]);

            diagonal = row[j + 1];
            row[j + 1] = replace < shift ? replace : shift;
        }
    }
    return row[b_length];
}

int fail_unknown(struct error *err, const char *kind, const char *given, const char *const *names)
{
    struct strlist all = { 0 };
    const char *nearest = NULL;
    size_t least = SIZE_MAX;

    for (; *names; names++) {
        const size_t distance = edit_distance(given, *names);

        strlist_add(&all, *names);
        if (distance < least) {
            least = distance;
            nearest = *names;
        }
    }
    fail_input(err, "unknown %s \"%.200s\"", kind, given);
    if (nearest)
        fail_input(err, "%s; the nearest is \"%s\"", err->text, nearest);
    if (all.count > 1 && all.count <= MOST_NAMES_LISTED) {
        char *joined = strlist_join(&all, ", ");

        fail_input(err, "%s (valid: %s)", err->text, joined);
        free(joined);
    }
    strlist_clear(&all);
    return -1;
}
