/* An output may replace an earlier one of its kind, and nothing else. */
#ifndef COMMON_OVERWRITE_H
#define COMMON_OVERWRITE_H

#include "common/error.h"

#include <stdbool.h>

enum own_kind { OWN_PAGE, OWN_CHART, OWN_PROFILE, OWN_RECORDS, OWN_PROGRESS, OWN_JOB_SCRIPT };

/* Whether it is a plain file that starts as our outputs of that kind do. */
bool file_is_own(const char *path, enum own_kind kind);
/* Whether it names what standard output or standard error writes to. */
bool file_is_our_stream(const char *path);
/* For a file that is written in place. Fails if that would destroy anything but an output of that kind. */
int overwrite_check(const char *path, enum own_kind kind, struct error *err);
/* For file_replace(), which would also destroy a link, a pipe or a device. */
int replacement_check(const char *path, enum own_kind kind, struct error *err);

#endif
