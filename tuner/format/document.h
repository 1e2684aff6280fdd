/* A page of plain text, and its writers. Callers never escape anything: each writer keeps text as text. */
#ifndef TUNER_FORMAT_DOCUMENT_H
#define TUNER_FORMAT_DOCUMENT_H

#include "common/memory.h"
#include "common/strlist.h"

enum alignment { ALIGN_LEFT, ALIGN_RIGHT };

struct table_column {
    char *heading;
    enum alignment alignment;
};

struct table {
    char *caption; /* or NULL */
    ARRAY_OF(struct table_column) columns;
    struct strlist cells; /* row by row */
    /* Where the figures come from, and what prints them again; both or neither. They follow the table, or in
     * CSV end each row. */
    char *source;
    char *command;
};

enum block_kind { BLOCK_HEADING, BLOCK_PARAGRAPH, BLOCK_CODE, BLOCK_TABLE };
enum { DEEPEST_HEADING = 3 };

struct block {
    enum block_kind kind;
    char *text;           /* unless it is a table */
    int level;            /* of a heading, from 1 */
    const char *language; /* of code: a literal such as "sh" */
    struct table *table;
};

/* All zeroes is empty. */
struct document {
    ARRAY_OF(struct block) blocks;
};

/* Line breaks and other control characters become spaces, except for code's line feeds and tabs. */
void document_heading(struct document *document, int level, const char *format, ...) PRINTF_LIKE(3);
void document_paragraph(struct document *document, const char *format, ...) PRINTF_LIKE(2);
/* A paragraph "Note: TEXT." for each. */
void document_notes(struct document *document, const struct strlist *notes);
void document_code(struct document *document, const char *language, const char *code);
/* The document owns the table, which never moves. Give it all its columns, then whole rows of cells. */
struct table *document_table(struct document *document, const char *caption);
void document_remove_last(struct document *document);
void document_clear(struct document *document);

void table_add_column(struct table *table, const char *heading, enum alignment alignment);
#define TABLE_ADD_COLUMNS(table, alignment, ...)                                                             \
    table_add_columns(table, alignment, (const char *const[]){ __VA_ARGS__, NULL })
void table_add_columns(struct table *table, enum alignment alignment, const char *const *headings);
void table_add_cell(struct table *table, const char *format, ...) PRINTF_LIKE(2);
/* Takes over `text`. */
void table_take_cell(struct table *table, char *text);
/* A NULL `source` takes both away. */
void table_set_source(struct table *table, const char *source, const char *command);
/* Row 0 holds the headings, and counts. */
size_t table_row_count(const struct table *table);
const char *table_text(const struct table *table, size_t row, size_t column);
/* The characters in the longest text of a column. */
size_t table_column_width(const struct table *table, size_t column);
size_t character_count(const char *utf8);

#define COMMAND_LEAD "Regenerate with"

/* A format is a row here, and its writer in a file of its own. The writer escapes all text.
 * HTML and LaTeX are fragments, to include in a page. LaTeX needs the packages array and longtable. */
#define DOCUMENT_FORMATS(ROW)                                                                                \
    ROW(DOCUMENT_TEXT, "text", block_write_text)                                                             \
    ROW(DOCUMENT_MARKDOWN, "markdown", block_write_markdown)                                                 \
    ROW(DOCUMENT_RST, "rst", block_write_rst)                                                                \
    ROW(DOCUMENT_HTML, "html", block_write_html)                                                             \
    ROW(DOCUMENT_LATEX, "latex", block_write_latex)

#define DOCUMENT_ID_OF(id, name, writer) id,
#define DOCUMENT_NAME_OF(id, name, writer) name,
#define DOCUMENT_WRITER_OF(id, name, writer) void writer(const struct block *block, FILE *out);

DOCUMENT_FORMATS(DOCUMENT_WRITER_OF)
/* CSV holds the tables alone. If there are several, each follows a row with its caption. */
enum document_format { DOCUMENT_FORMATS(DOCUMENT_ID_OF) DOCUMENT_CSV, DOCUMENT_FORMAT_COUNT };
/* In that order, for the choices of an option. */
#define DOCUMENT_FORMAT_NAMES DOCUMENT_FORMATS(DOCUMENT_NAME_OF) "csv"

void document_write(const struct document *document, enum document_format format, FILE *out);

/* Fit for an element or a quoted attribute, of HTML or SVG. */
void html_write_text(const char *text, FILE *out);

#endif
