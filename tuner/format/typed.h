/* Numbers and times, as people type them and spreadsheets save them. */
#ifndef TUNER_FORMAT_TYPED_H
#define TUNER_FORMAT_TYPED_H

#include "common/error.h"

#include <stdbool.h>

enum decimal_mark { DECIMAL_POINT, DECIMAL_COMMA, DECIMAL_UNKNOWN };

/* The mark that this number shows its writer to use. "1.5" and "1.234,5" show one; "15" and "1.234" do not.
 */
enum decimal_mark decimal_mark_shown(const char *text);
/* A whole number from 0 to `most`: "1024", "1,024", "1 024", "1024.0". */
int typed_count(const char *text, enum decimal_mark mark, int most, int *count, struct error *err);
/* A number from 0 on. All that may follow it is a part of `units`, or anything if that is NULL. */
int typed_number(const char *text, enum decimal_mark mark, const char *units, double *number,
                 struct error *err);
/* The seconds in [D-]H:MM:SS or M:SS, with an optional fraction. NAN for other text. */
double clock_seconds(const char *text);
/* Two fields may be hours and minutes, unless they end in a fraction, as time(1) and sacct print them. */
bool clock_is_ambiguous(const char *text);
/* A bare number, which counts `unit_s`; a number with its own unit; or [D-]H:MM:SS. It may be 0. */
int typed_seconds(const char *text, enum decimal_mark mark, double unit_s, double *seconds,
                  struct error *err);

#endif
