#ifndef COMMON_STATUS_H
#define COMMON_STATUS_H

#include <stdbool.h>

/* What became of a setting, a launch, or one cell. Later values are worse. */
enum status {
    STATUS_OK,
    STATUS_UNVERIFIED, /* there is no way to check that it applied */
    STATUS_SKIPPED,
    STATUS_IGNORED, /* it did not apply, or fell back */
    STATUS_TIMEOUT,
    STATUS_FAILED,
    STATUS_WRONG,
};

/* Indexed by status; ends in NULL. */
extern const char *const status_names[];

bool status_parse(const char *name, enum status *status);
/* Its timings count. */
bool status_is_usable(enum status status);
/* A hang, a crash or a wrong result. */
bool status_is_fault(enum status status);

#endif
