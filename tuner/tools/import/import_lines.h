/* What the parsers of OSU and IMB output share. */
#ifndef TUNER_TOOLS_IMPORT_IMPORT_LINES_H
#define TUNER_TOOLS_IMPORT_IMPORT_LINES_H

#include "tuner/tools/import/import_log.h"

enum { NO_COLUMN = -1, LONGEST_NAME = 100 };

struct name {
    char text[LONGEST_NAME + 1];
};

struct log_line {
    size_t number;
    const char *text;  /* without labels, markup or a leading '#', and with one space between words */
    bool is_comment;   /* it began with '#' */
    bool is_explained; /* a parser has read it, or said why not */
};

/* Those that are not blank. */
struct log_lines {
    struct log_line *items;
    size_t count;
};

/* Cuts `text` up in place, and borrows it. The caller frees the items. */
struct log_lines log_lines_split(char *text);

void osu_parse(const struct log_lines *lines, const char *path, struct log *log);
void imb_parse(const struct log_lines *lines, struct log *log);

/* What follows `prefix`, in any letter case, and a space or colon after it. NULL if it starts otherwise. */
const char *text_after(const char *text, const char *prefix);
/* The first `length` characters at most, in lower case, with '_' for all but letters and digits. */
struct name name_of_part(const char *text, size_t length);
struct name name_of(const char *text);
/* The count that starts `text`, which may be NULL. 0 if there is none, or if it is beyond any job. */
int leading_count(const char *text);
bool word_as_whole(const char *word, size_t *value);
/* Both suites print two decimals or more, so a figure with fewer was cut short. */
bool word_as_figure(const char *word, double *value);
/* Drops the words that someone has added after a row of at least so many columns. Further figures stay. */
void row_drop_remark(struct strlist *words, size_t columns);
/* Whether it starts with a number. */
bool line_is_numeric(const struct log_line *line);

struct log_table *log_add_table(struct log *log, size_t line, const char *benchmark, const char *suite);
/* `name` is MPI's, or NULL if unknown. Bytes are the rule for moving data, and are left unsaid. */
void table_add_datatype(struct log_table *table, const char *name);
/* Whether a row of this size can belong to the table. After other text, it must be the very next size. */
bool table_continues(const struct log_table *table, size_t bytes, bool is_after_text);
/* A time of 0 or infinity, which a figure of 0.00 gives, becomes a gap. Gaps are noted. */
void table_add_row(struct log *log, struct log_table *table, size_t line, struct log_row row);

#define DAMAGED_ROW "a row that is cut short, or whose figures are not written like 1234.56"

#endif
