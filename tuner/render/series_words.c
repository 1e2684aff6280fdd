#include "tuner/render/series_words.h"

#include "common/strlist.h"

#include <string.h>

char *series_title(const struct series *series, bool names_suite)
{
    static const char *const shown_apart[] = { "locality", "suite", NULL };
    static const char *const shown_bare[] = { "datatype", "buffers", NULL };
    static const char *const counts[] = { "pairs", "groups", "senders", "receivers", NULL };
    const struct short_text locality = cell_parameter(series->first, "locality");
    struct strlist parameters = { 0 };
    struct text text;
    FILE *out = text_open(&text);

    fprintf(out, "%s%s", series->first->benchmark,
            same_text(locality.text, "intra-node")   ? " within a node"
            : same_text(locality.text, "inter-node") ? " between nodes"
                                                     : "");
    strlist_split(&parameters, series->first->parameters, " ");
    for (size_t i = 0; i < parameters.count; i++) {
        char *value = parameters.items[i];
        const char *name = strsep(&value, "=");

        if (!value)
            fprintf(out, ", %s ", name);
        else if (is_one_of(name, shown_bare))
            fprintf(out, ", %s", value);
        else if (is_one_of(name, counts))
            fprintf(out, ", %s %.*s", value, (int)strlen(name) - same_text(value, "1"), name);
        else if (!is_one_of(name, shown_apart))
            fprintf(out, ", %s %s", name, value);
    }
    if (names_suite && series->suite)
        fprintf(out, ", %s", series->suite);
    strlist_clear(&parameters);
    return text_close(&text);
}

char *series_file_name(const char *lead, const struct series *series)
{
    struct strlist words = { 0 };
    struct text text;

    strlist_split(&words, series->first->parameters, " ");
    fprintf(text_open(&text), "%s %s", lead, series->first->benchmark);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const bool is_bare = starts_with(word, "locality=") || same_text(word, "buffers=rewritten");

        fprintf(text.out, " %s", is_bare ? strchr(word, '=') + 1 : word);
    }
    strlist_clear(&words);
    return text_close(&text);
}

const char *reading_unit(enum reading reading, const struct cell *cell)
{
    return reading == READING_BANDWIDTH ? "MB/s" : reading == READING_MESSAGE_RATE ? "million/s" : cell->unit;
}
