/* Rows of delimited text, as people type them and spreadsheets save them. */
#ifndef TUNER_FORMAT_ROWS_H
#define TUNER_FORMAT_ROWS_H

#include "common/strlist.h"

struct row_reader {
    const char *at;
    char separator;      /* a space stands for any run of blanks */
    const size_t *inner; /* for each of the first `inner_count` columns, how many separators its text holds */
    size_t inner_count;
    size_t line; /* of the last row, from 1 */
    size_t lines_read;
};

/* Replaces `fields` with the next row's, trimmed and unquoted. False at the end of the text. */
bool row_read(struct row_reader *reader, struct strlist *fields);
/* Drops empty fields from the end, down to `least` fields. */
void row_trim(struct strlist *fields, size_t least);
/* Whether its first filled field is a word such as "Total". */
bool row_is_sum(const struct strlist *fields);

/* As is_one_of(), in any letter case. */
bool field_is_one_of(const char *field, const char *const *words);

/* Where the next line starts, or the end of the text. Lines end in LF, CR or both. */
const char *line_next(const char *text);
/* Fails if the text has too many lines, or one is too long. That bounds the memory of a parser. */
int lines_check(const char *text, size_t most_lines, struct error *err);

#endif
