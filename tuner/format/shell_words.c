#include "tuner/format/shell_words.h"

#include "common/memory.h"

#include <string.h>

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%"

bool shell_is_plain(const char *word)
{
    return !word[strspn(word, PLAIN_CHARACTERS)];
}

char *shell_quote_always(const char *word)
{
    struct text text;
    FILE *out = text_open(&text);

    fputc('\'', out);
    for (const char *c = word; *c; c++)
        if (*c == '\'')
            fputs("'\\''", out);
        else
            fputc(*c, out);
    fputc('\'', out);
    return text_close(&text);
}

char *shell_quote(const char *word)
{
    return *word && *word != '=' && shell_is_plain(word) ? xstrdup(word) : shell_quote_always(word);
}
