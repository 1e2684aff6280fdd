#include "benchmarks/cell/pair_file.h"

#include "common/file.h"
#include "common/memory.h"
#include "common/strlist.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 4096 };
enum { WORD_FROM, WORD_TO, WORD_FACTOR, WORD_COUNT };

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

/* `sent` counts each rank's pairs so far. */
static void pair_keep(struct own_pairs *pairs, struct listed_pair pair, int *sent)
{
    pairs->exceeds_job |= pair.from >= pairs->ranks || pair.to >= pairs->ranks;
    if (pairs->exceeds_job)
        return;
    pair.block = sent[pair.from]++;
    if (pair.from == pairs->rank || pair.to == pairs->rank)
        *ARRAY_APPEND(*pairs) = pair;
}

int pair_file_read(const char *path, struct own_pairs *pairs, struct error *err)
{
    FILE *in = fopen(path, "re");
    bool has_pair = false;
    int rc = 0;

    if (!in)
        return fail_input(err, "cannot read %s: %s", path, strerror(errno));
    int *sent = xcalloc((size_t)pairs->ranks, sizeof *sent);
    char line[LONGEST_LINE];

    for (long number = 1; !rc && fgets(line, sizeof line, in); number++) {
        const bool is_whole = strchr(line, '\n') || feof(in);
        struct strlist words = { 0 };
        struct listed_pair pair = { 0 };

        line[strcspn(line, "#\n")] = '\0';
        strlist_split(&words, line + byte_order_mark_length(line), " \t\r");
        if (!is_whole)
            rc = fail_input(err, "%s:%ld: the line is too long, or is not plain text; save the file as UTF-8",
                            path, number);
        else if (pair_read(&words, &pair)) {
            has_pair = true;
            pair_keep(pairs, pair, sent);
        } else if (words.count)
            rc = fail_input(err, "%s:%ld: write two ranks and a factor above 0, such as \"0 1 0.5\"", path,
                            number);
        strlist_clear(&words);
    }
    if (!rc && ferror(in))
        rc = fail_input(err, "cannot read %s: %s", path, strerror(errno));
    fclose(in);
    free(sent);
    return rc || has_pair ? rc : fail_input(err, "%s lists no pairs", path);
}
