#include "benchmarks/cell/pair_file.h"

#include "common/file.h"
#include "common/strlist.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 4096 };
enum { WORD_FROM, WORD_TO, WORD_FACTOR, WORD_COUNT };

int pair_file_open(const char *path, struct pair_file *file, struct error *err)
{
    *file = (struct pair_file){ .in = fopen(path, "re"), .path = path };
    return file->in ? 0 : fail_input(err, "cannot read %s: %s", path, strerror(errno));
}

static bool rank_read(const char *word, int *rank)
{
    char *end;
    const long number = strtol(word, &end, 10);

    *rank = (int)number;
    return !*end && number >= 0 && number <= INT_MAX;
}

static bool pair_read(const struct strlist *words, struct listed_pair *pair)
{
    char *end;

    if (words->count != WORD_COUNT)
        return false;
    pair->factor = strtod(words->items[WORD_FACTOR], &end);
    return !*end && isfinite(pair->factor) && pair->factor > 0 &&
           rank_read(words->items[WORD_FROM], &pair->from) && rank_read(words->items[WORD_TO], &pair->to);
}

int pair_file_next(struct pair_file *file, struct listed_pair *pair, struct error *err)
{
    for (char line[LONGEST_LINE]; fgets(line, sizeof line, file->in);) {
        char *text = line + byte_order_mark_length(line);
        struct strlist words = { 0 };

        file->line++;
        if (!strchr(line, '\n') && !feof(file->in))
            return fail_input(err,
                              "%s:%ld: the line is too long, or is not plain text; save the file as UTF-8",
                              file->path, file->line);
        text[strcspn(text, "#\n")] = '\0';
        strlist_split(&words, text, " \t\r");
        const bool is_blank = !words.count, is_pair = pair_read(&words, pair);
        strlist_clear(&words);
        if (is_pair)
            return 1;
        if (!is_blank)
            return fail_input(err, "%s:%ld: write two ranks and a factor above 0, such as \"0 1 0.5\"",
                              file->path, file->line);
    }
    return ferror(file->in) ? fail_input(err, "cannot read %s: %s", file->path, strerror(errno)) : 0;
}

int pair_file_check(const char *path, struct error *err)
{
    struct pair_file file;
    struct listed_pair pair;

    if (!path)
        return 0;
    if (pair_file_open(path, &file, err))
        return fail_within(err, "--pattern");
    int rc = pair_file_next(&file, &pair, err);
    if (!rc)
        rc = fail_input(err, "%s lists no pairs", path);
    while (rc > 0)
        rc = pair_file_next(&file, &pair, err);
    fclose(file.in);
    return rc ? fail_within(err, "--pattern") : 0;
}
