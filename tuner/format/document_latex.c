/* LaTeX that needs only the packages array and longtable, in any font encoding. */
#include "tuner/format/document.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* In characters. A wider table is set in small type, as paragraphs that share the line. */
enum { WIDEST_PLAIN_TABLE = 64, COLUMN_GAP = 2, LONGEST_UNBROKEN = 12 };
#define BREAKS_AFTER "_/,=:."

/* Code is escaped like the rest, since its text could end a verbatim environment. */
static void text_write(const char *text, bool is_code, FILE *out)
{
    static const char *const commands[] = {
        ['\n'] = "\\\\\n\\mbox{}",     ['"'] = "\\texttt{\\char34}", ['\''] = "\\textquotesingle{}",
        ['<'] = "\\textless{}",        ['>'] = "\\textgreater{}",    ['\\'] = "\\textbackslash{}",
        ['^'] = "\\textasciicircum{}", ['`'] = "\\textasciigrave{}", ['|'] = "\\textbar{}",
        ['~'] = "\\textasciitilde{}",
    };
    int unbroken = 0;

    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        unbroken = *c == ' ' || *c == '\n' ? 0 : unbroken + 1;
        if (unbroken > LONGEST_UNBROKEN / 2 && strchr(BREAKS_AFTER, c[-1]) && isalpha(*c))
            fputs("\\allowbreak{}", out);
        if (*c < COUNT_OF(commands) && commands[*c])
            fputs(commands[*c], out);
        else if (strchr("#$%&_{}", *c))
            fprintf(out, "\\%c", *c);
        else if (strchr("[]*", *c)) /* after \\ they would be its arguments */
            fprintf(out, "{%c}", *c);
        else if (strchr("-,", *c) && c[1] == *c) /* a ligature */
            fprintf(out, "%c{}", *c);
        else if (is_code && strchr(" \t", *c))
            fputs("\\ ", out);
        else
            fputc(*c, out);
    }
}

static bool table_is_wide(const struct table *table)
{
    size_t width = 0;

    for (size_t column = 0; column < table->columns.count; column++)
        width += table_column_width(table, column) + COLUMN_GAP;
    return width > WIDEST_PLAIN_TABLE;
}

/* Room for its longest word, and some more for long texts. */
static double column_weight(const struct table *table, size_t column)
{
    double word = 1;

    for (size_t row = 0; row < table_row_count(table); row++) {
        const char *text = table_text(table, row, column);
        /* "64 KiB" counts as one word. */
        const char *breaks = row && strlen(text) <= LONGEST_UNBROKEN ? "" : " ";

        for (const char *c = text; *c; c++)
            word = fmax(word, fmin(LONGEST_UNBROKEN, (double)strcspn(c, breaks)));
    }
    return COLUMN_GAP + word + sqrt(fmax(0, (double)table_column_width(table, column) - word));
}

static void columns_write(const struct table *table, bool is_wide, FILE *out)
{
    double total = 0;

    for (size_t column = 0; column < table->columns.count; column++)
        total += column_weight(table, column);
    for (size_t column = 0; column < table->columns.count; column++) {
        const bool is_right = table->columns.items[column].alignment == ALIGN_RIGHT;

        if (is_wide)
            fprintf(out, ">{\\ragged%s\\arraybackslash\\hspace{0pt}}p{\\dimexpr%.3f\\linewidth-2\\tabcolsep}",
                    is_right ? "left" : "right", floor(1000 * column_weight(table, column) / total) / 1000);
        else
            fputc(is_right ? 'r' : 'l', out);
    }
}

static void row_write(const struct table *table, size_t row, FILE *out)
{
    for (size_t column = 0; column < table->columns.count; column++) {
        fputs(column ? " & " : "", out);
        text_write(table_text(table, row, column), false, out);
    }
    fputs(" \\\\\n", out);
}

static void table_write(const struct table *table, FILE *out)
{
    const bool is_wide = table_is_wide(table);

    fputs(is_wide ? "\\begingroup\\scriptsize\\setlength{\\tabcolsep}{2pt}\n" : "", out);
    fputs("\\begin{longtable}{", out);
    columns_write(table, is_wide, out);
    fputs("}\n", out);
    if (table->caption) {
        fputs("\\caption{", out);
        text_write(table->caption, false, out);
        fputs("} \\\\\n", out);
    }
    for (int is_repeat = 0; is_repeat <= 1; is_repeat++) {
        fputs("\\hline\n", out);
        row_write(table, 0, out);
        fputs(is_repeat ? "\\hline\n\\endhead\n" : "\\hline\n\\endfirsthead\n", out);
    }
    for (size_t row = 1; row < table_row_count(table); row++)
        row_write(table, row, out);
    fputs("\\hline\n\\end{longtable}\n", out);
    fputs(is_wide ? "\\endgroup\n" : "", out);
    if (table->source) {
        fputs("\\begin{flushleft}\\footnotesize\n", out);
        text_write(table->source, false, out);
        fputs("\n" COMMAND_LEAD " \\texttt{", out);
        text_write(table->command, true, out);
        fputs("}\n\\end{flushleft}\n", out);
    }
}

void block_write_latex(const struct block *block, FILE *out)
{
    static const char *const headings[DEEPEST_HEADING] = { "section", "subsection", "subsubsection" };

    switch (block->kind) {
    case BLOCK_HEADING:
        fprintf(out, "\\%s*{", headings[block->level - 1]);
        text_write(block->text, false, out);
        fputs("}\n", out);
        break;
    case BLOCK_PARAGRAPH:
        text_write(block->text, false, out);
        fputc('\n', out);
        break;
    case BLOCK_CODE:
        fputs("\\begin{flushleft}\\ttfamily\n\\mbox{}", out);
        text_write(block->text, true, out);
        fputs("\n\\end{flushleft}\n", out);
        break;
    case BLOCK_TABLE:
        table_write(block->table, out);
        break;
    }
}
