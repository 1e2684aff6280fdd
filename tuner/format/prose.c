#include "tuner/format/prose.h"

#include "common/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

char *prose_flatten(char *text)
{
    for (char *c = text; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = ' ';
    return text;
}

char *prose_tame(char *code)
{
    for (char *c = code; *c; c++)
        if (iscntrl((unsigned char)*c) && *c != '\n' && *c != '\t')
            *c = ' ';
    return code;
}

char *prose_vformat(const char *format, va_list args)
{
    struct text text;

    vfprintf(text_open(&text), format, args);
    return prose_flatten(text_close(&text));
}

void prose_print(FILE *out, int hang, const char *format, ...)
{
    va_list args;
    int column = 0;

    va_start(args, format);
    char *paragraph = prose_vformat(format, args);
    va_end(args);
    for (const char *at = paragraph; *at;) {
        const int gap = (int)strspn(at, " "), word = (int)strcspn(at + gap, " ");

        if (word && column > hang && column + gap + word > SCREEN_COLUMNS)
            column = fprintf(out, "\n%*s%.*s", hang, "", word, at + gap) - 1;
        else if (word)
            column += fprintf(out, "%.*s", gap + word, at);
        at += gap + word;
    }
    fputc('\n', out);
    free(paragraph);
}
