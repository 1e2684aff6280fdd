#include "tuner/tools/import/import_known.h"

#include "common/hash.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { HASH_DIGITS = 16 };

/* A short table is told by the one before it too. */
static uint64_t figures_hash(const struct log_table *table, uint64_t previous)
{
    struct text text;
    FILE *out = text_open(&text);

    fprintf(out, "%s %" PRIx64, table->benchmark, table->rows.count < TELLING_ROWS ? previous : 0);
    for (size_t i = 0; i < table->parameters.count; i++)
        fprintf(out, " %s", table->parameters.items[i]);
    ARRAY_FOREACH (const struct log_row, row, table->rows)
        fprintf(out, " %zu %.9e", row->bytes, row->time_us);
    char *figures = text_close(&text);
    const uint64_t hash = hash_text(figures);
    free(figures);
    return hash;
}

void tables_mark(struct log *log, const struct import_request *request)
{
    char *settings = candidate_label(&request->candidate);
    uint64_t hash = 0;

    ARRAY_FOREACH (struct log_table, table, log->tables) {
        char *label =
            xformat("%d %d %s\n%s", table->shape.nodes, table->shape.ranks_per_node, request->mpi, settings);

        hash = figures_hash(table, hash);
        snprintf(table->mark, sizeof table->mark, "%016" PRIx64 "-%016" PRIx64, hash, hash_text(label));
        free(label);
    }
    free(settings);
}

static int text_order(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* Takes over `key`. Returns false if it was there already. */
static bool key_add(struct marks *marks, char *key)
{
    const bool is_new = *(char **)checked(tsearch(key, &marks->tree, text_order)) == key;

    if (!is_new)
        free(key);
    return is_new;
}

bool marks_add(struct marks *marks, const char *mark)
{
    key_add(marks, xstrndup(mark, HASH_DIGITS));
    return key_add(marks, xstrdup(mark));
}

bool marks_contradict(const struct marks *marks, const char *mark)
{
    char figures[HASH_DIGITS + 1] = "";

    memcpy(figures, mark, HASH_DIGITS);
    return tfind(figures, &marks->tree, text_order) && !tfind(mark, &marks->tree, text_order);
}

void marks_clear(struct marks *marks)
{
    tdestroy(marks->tree, free);
}
