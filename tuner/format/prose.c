#include "tuner/format/prose.h"

#include "common/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

char *prose_flatten(char *text)
{
    for (char *c = text; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = ' ';
    return text;
}

void prose_print(FILE *out, int hang, const char *format, ...)
{
    struct text text;
    va_list args;
    int column = 0;

    va_start(args, format);
    vfprintf(text_open(&text), format, args);
    va_end(args);
    char *paragraph = prose_flatten(text_close(&text));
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
