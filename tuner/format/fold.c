#include "tuner/format/fold.h"

#include "common/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PIECES = 6, SHORTEST_STRIDED_RUN = 5, MOST_DIGITS = 9 };

char *fold_numbers(hwloc_const_bitmap_t numbers)
{
    int left = hwloc_bitmap_weight(numbers), first = hwloc_bitmap_first(numbers);
    struct text text;
    FILE *out = text_open(&text);

    for (int piece = 0; left > 0 && piece < MOST_PIECES; piece++) {
        const int step = hwloc_bitmap_next(numbers, first) - first;
        int count = 1;

        while (step > 0 && hwloc_bitmap_next(numbers, first + (count - 1) * step) == first + count * step)
            count++;
        if (step != 1 && count < SHORTEST_STRIDED_RUN)
            count = 1;
        const int last = first + (count - 1) * step;
        fprintf(out, "%s%d", piece ? "," : "", first);
        if (count > 1 && step == 1)
            fprintf(out, "-%d", last);
        else if (count > 1)
            fprintf(out, ",%d,...,%d", first + step, last);
        left -= count;
        first = hwloc_bitmap_next(numbers, last);
    }
    if (left > 0)
        fprintf(out, " and %d more", left);
    return text_close(&text);
}

char *fold_ranks(hwloc_const_bitmap_t ranks)
{
    char *numbers = fold_numbers(ranks);
    char *text = xformat("rank%s %s", plural((size_t)hwloc_bitmap_weight(ranks)), numbers);

    free(numbers);
    return text;
}

/* What comes before the number that ends the name. */
static int stem_length(const char *host)
{
    const int length = (int)strlen(host);
    int stem = length;

    while (stem && length - stem < MOST_DIGITS && isdigit((unsigned char)host[stem - 1]))
        stem--;
    return stem;
}

static bool share_stem(const char *a, const char *b)
{
    const int stem = stem_length(a);

    return a[stem] && stem == stem_length(b) && b[stem] && !strncmp(a, b, (size_t)stem);
}

static bool follows(const char *earlier, const char *later)
{
    const int stem = stem_length(earlier);
    char *next = xformat("%.*s%0*ld", stem, earlier, (int)strlen(earlier + stem),
                         strtol(earlier + stem, NULL, 10) + 1);
    const bool is_next = earlier[stem] && !strcmp(next, later);

    free(next);
    return is_next;
}

static int compare_hosts(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

char *fold_hosts(const struct strlist *hosts)
{
    const char **names = (const char **)xcalloc(hosts->count + 1, sizeof *names);
    size_t count = 0, first = 0;
    bool in_brackets = false;
    struct text text;
    FILE *out = text_open(&text);

    for (size_t i = 0; i < hosts->count; i++)
        names[i] = hosts->items[i];
    qsort((void *)names, hosts->count, sizeof *names, compare_hosts);
    for (size_t i = 0; i < hosts->count; i++)
        if (!count || strcmp(names[count - 1], names[i]) != 0)
            names[count++] = names[i];
    for (int piece = 0; first < count && piece < MOST_PIECES; piece++) {
        const int stem = stem_length(names[first]);
        size_t last = first;

        while (last + 1 < count && follows(names[last], names[last + 1]))
            last++;
        const bool goes_on =
            last + 1 < count && piece + 1 < MOST_PIECES && share_stem(names[last], names[last + 1]);
        fputs(piece ? "," : "", out);
        if (!in_brackets)
            fprintf(out, "%.*s%s", stem, names[first], goes_on || last > first ? "[" : "");
        fputs(names[first] + stem, out);
        if (last > first)
            fprintf(out, "-%s", names[last] + stem);
        if (!goes_on && (in_brackets || last > first))
            fputc(']', out);
        in_brackets = goes_on;
        first = last + 1;
    }
    if (first < count)
        fprintf(out, " and %zu more", count - first);
    free((void *)names);
    return text_close(&text);
}
