#include "benchmarks/conformance/choice.h"

#include "common/memory.h"
#include "common/units.h"

#include <string.h>

/* In the order of enum trait. */
static const char *const trait_names[] = {
    "in-place",     "uneven", "mixed-datatypes", "other-root",      "user-operation",    "non-commutative",
    "non-blocking", "empty",  "reordered",       "subcommunicator", "intercommunicator", NULL,
};

static int word_add(const char *word, struct call_pattern *pattern, struct error *err)
{
    struct strlist known = { 0 };

    for (const struct check *check = all_checks; check->collective; check++) {
        strlist_add(&known, check->collective);
        pattern->check = same_text(word, check->collective) ? check : pattern->check;
    }
    for (size_t i = 0; trait_names[i]; i++) {
        strlist_add(&known, trait_names[i]);
        pattern->traits |= (unsigned)same_text(word, trait_names[i]) << i;
    }
    const int rc = strlist_contains(&known, word) ? 0
                                                  : fail_unknown(err, "collective or kind of call", word,
                                                                 (const char *const *)known.items);

    strlist_clear(&known);
    return rc;
}

int option_call_patterns(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    struct strlist items = { 0 };
    int rc = option_list(spec, text, &items, err);

    for (size_t i = 0; i < items.count && !rc; i++) {
        struct call_pattern *pattern = ARRAY_APPEND(*(struct call_patterns *)field);
        char *size = items.items[i], *words = strsep(&size, ":");

        rc = size ? bytes_parse(size, &pattern->bytes, err) : 0;
        for (const char *word; !rc && (word = strsep(&words, "+"));)
            rc = *word ? word_add(word, pattern, err) : 0;
    }
    strlist_clear(&items);
    return rc;
}

char *traits_text(unsigned traits)
{
    struct strlist names = { 0 };

    for (size_t i = 0; trait_names[i]; i++)
        if (traits & 1U << i)
            strlist_add(&names, trait_names[i]);
    char *text = strlist_join(&names, "+");

    strlist_clear(&names);
    return text;
}
