#include "tuner/format/csv.h"

#include <stdbool.h>
#include <string.h>

void csv_write_text(const char *text, FILE *out)
{
    const char first = text[strspn(text, " ")];
    /* A lone dash stands for an unknown figure, and computes nothing. */
    const bool is_formula = first && strcmp(text, "-") != 0 && strchr("=+-@\t\r\n", first);
    /* Some spreadsheets also split at semicolons and tabs. */
    const bool needs_quotes = strpbrk(text, ",;\t\"\r\n") != NULL;

    fprintf(out, "%s%s", needs_quotes ? "\"" : "", is_formula ? "'" : "");
    for (const char *c = text; *c; c++) {
        if (*c == '"')
            fputc('"', out);
        fputc(*c, out);
    }
    fputs(needs_quotes ? "\"" : "", out);
}
