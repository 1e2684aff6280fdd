#include "common/buffers.h"

#include "common/memory.h"
#include "common/strlist.h"

#include <fnmatch.h>
#include <stdlib.h>

const char *const buffers_names[] = { "host", "cuda", "rocm", NULL };
const char *const buffers_titles[] = { "host", "CUDA", "ROCm" };

bool buffers_parse(const char *name, enum buffers *buffers)
{
    for (enum buffers i = 0; i < BUFFERS_COUNT; i++)
        if (same_text(name, buffers_names[i])) {
            *buffers = i;
            return true;
        }
    return false;
}

bool means_off(const char *value)
{
    return value && !fnmatch("@(0|n|no|off|false|disable)", value, FNM_EXTMATCH | FNM_CASEFOLD);
}

bool ucx_tls_keeps(const char *value, enum buffers buffers, const char *transport)
{
    if (!value)
        return true;
    const bool excludes = *value == '^';
    char *name = xformat("%s_%s", buffers_names[buffers], transport);
    struct strlist listed = { 0 };

    strlist_split(&listed, value + excludes, ",\\");
    const bool is_listed = strlist_contains(&listed, name) || strlist_contains(&listed, "all") ||
                           strlist_contains(&listed, buffers_names[buffers]);

    strlist_clear(&listed);
    free(name);
    return is_listed != excludes;
}
