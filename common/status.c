#include "common/status.h"

#include "common/strlist.h"

const char *const status_names[] = {
    "ok", "unverified", "skipped", "ignored", "timeout", "failed", "wrong", NULL,
};

bool status_parse(const char *name, enum status *status)
{
    for (int i = 0; status_names[i]; i++)
        if (same_text(name, status_names[i])) {
            *status = (enum status)i;
            return true;
        }
    return false;
}

bool status_is_usable(enum status status)
{
    return status <= STATUS_UNVERIFIED;
}

bool status_is_fault(enum status status)
{
    return status >= STATUS_TIMEOUT;
}
