#include "tuner/batch/directives.h"

#include <stdlib.h>
#include <string.h>

#include "tuner/batch/scheduler.h"

size_t header_length(const char *script)
{
    const char *line = script;

    while (*line && strchr("#\n", line[strspn(line, " \t")])) {
        line = strchrnul(line, '\n');
        line += *line != '\0';
    }
    return (size_t)(line - script);
}

/* Without their quotes, and up to a comment. */
static void words_add(const char *line, struct strlist *words)
{
    while (line += strspn(line, " \t"), *line && *line != '#') {
        struct text word;

        text_open(&word);
        for (char quote = 0; *line && (quote || !strchr(" \t#", *line)); line++)
            if (quote ? *line == quote : *line == '"' || *line == '\'')
                quote = quote ? 0 : *line;
            else
                fputc(*line, word.out);
        strlist_take(words, text_close(&word));
    }
}

void directives_read(const struct scheduler *scheduler, const char *script, struct strlist *words)
{
    char *header = xstrndup(script, header_length(script));
    const char *prefix = scheduler->directive;

    for (char *rest = header, *line; (line = strsep(&rest, "\n"));)
        if (starts_with(line, prefix))
            words_add(line + strlen(prefix), words);
    free(header);
}

const char *directive_value(const struct strlist *words, const char *brief, const char *full)
{
    const char *value = NULL;

    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];

        if (same_text(word, brief) || same_text(word, full))
            value = words->items[i + 1];
        else if (starts_with(word, full) && word[strlen(full)] == '=')
            value = word + strlen(full) + 1;
        else if (starts_with(word, brief))
            value = word + strlen(brief);
    }
    return value;
}
