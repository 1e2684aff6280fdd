/* Rows, numbers and times, as people type them and spreadsheets save them. */
#ifndef TUNER_STORE_TYPED_H
#define TUNER_STORE_TYPED_H

#include "common/strlist.h"

enum decimal_mark { DECIMAL_POINT, DECIMAL_COMMA, DECIMAL_UNKNOWN };

struct row_reader {
    const char *at;
    char separator; /* a space stands for any run of blanks */
    size_t line;    /* of the last row, from 1 */
    size_t lines_read;
};

/* Replaces `fields` with the next row's, trimmed and unquoted, less the empty ones at its end. False at the
 * end of the text. */
bool row_read(struct row_reader *reader, struct strlist *fields);

/* The mark that this number shows its writer to use. "1.5" and "1.234,5" show one; "15" and "1.234" do not.
 */
enum decimal_mark decimal_mark_shown(const char *text);
/* A whole number from 0 to `most`: "1024", "1,024", "1 024", "1024.0". */
int typed_count(const char *text, enum decimal_mark mark, int most, int *count, struct error *err);
/* A bare number, which counts `unit_s`; a number with its own unit; or [D-]H:MM:SS. It may be 0. */
int typed_seconds(const char *text, enum decimal_mark mark, double unit_s, double *seconds,
                  struct error *err);

#endif
