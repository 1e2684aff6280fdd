/* LaTeX that needs only the package longtable, in any font encoding. */
#include "tuner/render/document.h"

#include <string.h>

/* In characters. A column that is wider is set as a paragraph. */
enum { WIDEST_PLAIN_COLUMN = 30 };
#define PARAGRAPH_COLUMNS_SHARE 0.5

/* Code is escaped like the rest, since its text could end a verbatim environment. */
static void text_write(const char *text, bool is_code, FILE *out)
{
    static const char *const commands[] = {
        ['\n'] = "\\\\\n\\mbox{}",     ['"'] = "\\texttt{\\char34}", ['\''] = "\\textquotesingle{}",
        ['<'] = "\\textless{}",        ['>'] = "\\textgreater{}",    ['\\'] = "\\textbackslash{}",
        ['^'] = "\\textasciicircum{}", ['`'] = "\\textasciigrave{}", ['|'] = "\\textbar{}",
        ['~'] = "\\textasciitilde{}",
    };

    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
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

static void columns_write(const struct table *table, FILE *out)
{
    double wide = 0;

    for (size_t column = 0; column < table->columns.count; column++)
        wide += table_column_width(table, column) > WIDEST_PLAIN_COLUMN;
    for (size_t column = 0; column < table->columns.count; column++)
        if (table_column_width(table, column) > WIDEST_PLAIN_COLUMN)
            fprintf(out, "p{%.2f\\linewidth}", PARAGRAPH_COLUMNS_SHARE / wide);
        else
            fputc(table->columns.items[column].alignment == ALIGN_RIGHT ? 'r' : 'l', out);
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
    fputs("\\begin{longtable}{", out);
    columns_write(table, out);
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
