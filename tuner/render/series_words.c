#include "tuner/render/series_words.h"

#include "common/strlist.h"

#include <string.h>

#define REWRITTEN "buffers=rewritten"
#define LOCALITY "locality="

const char *series_suite(const struct cell *cell)
{
    return strstr(cell->parameters, "suite=osu")   ? "OSU"
           : strstr(cell->parameters, "suite=imb") ? "IMB"
                                                   : NULL;
}

static void parameter_write(const char *parameter, FILE *out)
{
    const int name_length = (int)strcspn(parameter, "=");
    const char *value = parameter + name_length + (parameter[name_length] != 0);

    if (starts_with(parameter, LOCALITY) || starts_with(parameter, "suite="))
        return;
    if (starts_with(parameter, "datatype=") || starts_with(parameter, "buffers="))
        fprintf(out, ", %s", value);
    else if (starts_with(parameter, "pairs=") || starts_with(parameter, "groups=") ||
             starts_with(parameter, "senders=") || starts_with(parameter, "receivers="))
        fprintf(out, ", %s %.*s", value, name_length - same_text(value, "1"), parameter);
    else
        fprintf(out, ", %.*s %s", name_length, parameter, value);
}

char *series_title(const struct cell *cell, bool names_suite)
{
    struct strlist parameters = { 0 };
    struct text text;
    FILE *out = text_open(&text);

    strlist_split(&parameters, cell->parameters, " ");
    fprintf(out, "%s%s", cell->benchmark,
            strlist_contains(&parameters, "locality=intra-node")   ? " within a node"
            : strlist_contains(&parameters, "locality=inter-node") ? " between nodes"
                                                                   : "");
    for (size_t i = 0; i < parameters.count; i++)
        parameter_write(parameters.items[i], out);
    if (names_suite && series_suite(cell))
        fprintf(out, ", %s", series_suite(cell));
    strlist_clear(&parameters);
    return text_close(&text);
}

bool cell_is_rewritten(const struct cell *cell)
{
    return strstr(cell->parameters, REWRITTEN);
}

char *series_file_name(const struct cell *cell)
{
    struct strlist words = { 0 };
    struct text text;
    FILE *out = text_open(&text);

    strlist_split(&words, cell->parameters, " ");
    fputs(cell->benchmark, out);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];

        fprintf(out, " %s",
                same_text(word, REWRITTEN)    ? "rewritten"
                : starts_with(word, LOCALITY) ? word + strlen(LOCALITY)
                                              : word);
    }
    strlist_clear(&words);
    return text_close(&text);
}

enum reading series_reading(const struct cell *cell)
{
    if (!(cell->messages > 0) || !same_text(cell->unit, TIME_UNIT))
        return READING_AS_STORED;
    return strstr(cell->benchmark, "bandwidth")      ? READING_BANDWIDTH
           : strstr(cell->benchmark, "message_rate") ? READING_MESSAGE_RATE
                                                     : READING_AS_STORED;
}

const char *reading_unit(enum reading reading, const struct cell *cell)
{
    return reading == READING_BANDWIDTH ? "MB/s" : reading == READING_MESSAGE_RATE ? "million/s" : cell->unit;
}

struct interval reading_of(enum reading reading, const struct cell *cell, struct interval stored)
{
    if (reading == READING_AS_STORED)
        return stored;
    const double in_one_us = reading == READING_BANDWIDTH ? cell_mb_per_s(cell, 1) : cell->messages;
    return (struct interval){ in_one_us / stored.high, in_one_us / stored.median, in_one_us / stored.low };
}
