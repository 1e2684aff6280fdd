/* libFuzzer's entry points. FUZZ_PARSER names the parser. scripts/fuzz builds and runs this. */
#include "common/memory.h"
#include "common/random.h"
#include "common/strlist.h"
#include "tests/fuzz/parsers.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (const struct parser *parser = parsers; parser->name; parser++)
        if (same_text(parser->name, getenv("FUZZ_PARSER"))) {
            parser_feed(parser, size ? (const void *)data : "", size);
            return 0;
        }
    abort();
}

struct piece {
    const char *start;
    size_t length;
};

/* The first run of characters that are all among `set`, or all outside it, from a random place on. */
static struct piece piece_pick(const char *text, const char *set, bool among, struct random *random)
{
    const char *start = text + random_next(random) % (strlen(text) + 1);

    start += among ? strcspn(start, set) : strspn(start, set);
    while (start > text && (strchr(set, start[-1]) != NULL) == among)
        start--;
    return (struct piece){ start, among ? strspn(start, set) : strcspn(start, set) };
}

/* Changing bytes mostly breaks the syntax. Changing whole numbers, words and lines reaches what is behind. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    static const char *const numbers[] = { "0",       "1",          "2",          "3",
                                           "-1",      "0.5",        "64",         "65536",
                                           "1048576", "2147483647", "4294967296", "9007199254740992",
                                           "1e15",    "1e23",       "1e308",      "1e-9",
                                           "1e-320" };
    static const char *const words[] = { "", "null", "\\u001b", "\033", "\xff", "%n" };
    enum { NUMBER, ODD_WORD, OTHER_WORD, NO_LINE, OTHER_LINE, BYTES, KINDS };
    struct random random = { seed };
    const int kind = (int)(random_next(&random) % KINDS);

    if (kind == BYTES || !size)
        return LLVMFuzzerMutate(data, size, most);
    char *text = xstrndup((const char *)data, size);
    const char *set = kind == NUMBER ? "0123456789." : kind >= NO_LINE ? "\n" : "\"[]{},:;| \n";
    const struct piece old = piece_pick(text, set, kind == NUMBER, &random);
    struct piece new = piece_pick(text, set, false, &random);

    if (kind != OTHER_WORD && kind != OTHER_LINE) {
        const size_t pick = random_next(&random);

        new.start = kind == NUMBER     ? numbers[pick % COUNT_OF(numbers)]
                    : kind == ODD_WORD ? words[pick % COUNT_OF(words)]
                                       : "";
        new.length = strlen(new.start);
    }
    char *changed = xformat("%.*s%.*s%s", (int)(old.start - text), text, (int)new.length, new.start,
                            old.start + old.length);
    size = strnlen(changed, most);
    memcpy(data, changed, size);
    free(changed);
    free(text);
    return size;
}
