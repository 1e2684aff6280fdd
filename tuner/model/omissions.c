#include "tuner/model/omissions.h"

#include "common/hash.h"
#include "common/memory.h"

#include <stdlib.h>

void omissions_add(struct omissions *omissions, const char *what, const char *text)
{
    *ARRAY_APPEND(*omissions) = (struct omission){ xstrdup(what), text ? hash_text(text) : 0 };
}

char *omissions_describe(const struct omissions *omissions)
{
    struct strlist names = { 0 };

    ARRAY_FOREACH (const struct omission, omission, *omissions)
        strlist_add_once(&names, omission->what);
    char *list = strlist_join(&names, ", ");
    char *sentence = names.count ? xformat("Measured with more, which is not published: %s.", list) : NULL;
    free(list);
    strlist_clear(&names);
    return sentence;
}

static uint64_t digest_of(const struct omissions *omissions, const char *what)
{
    ARRAY_FOREACH (const struct omission, omission, *omissions)
        if (same_text(omission->what, what))
            return omission->digest;
    return 0;
}

void omissions_contrast(const struct omissions *before, const struct omissions *now,
                        struct strlist *differences)
{
    for (int turn = 0; turn < 2; turn++)
        ARRAY_FOREACH (const struct omission, omission, *(turn ? now : before)) {
            const uint64_t old = digest_of(before, omission->what), new = digest_of(now, omission->what);
            char *line = xformat("%s: %s (not published)", omission->what,
                                 old && new ? "changed"
                                 : old      ? "old side only"
                                            : "new side only");

            if (old != new)
                strlist_add_once(differences, line);
            free(line);
        }
}

void omissions_clear(struct omissions *omissions)
{
    ARRAY_FOREACH (struct omission, omission, *omissions)
        free(omission->what);
    free(omissions->items);
    *omissions = (struct omissions){ 0 };
}
