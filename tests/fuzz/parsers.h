/* Every reader of outside text, behind one signature. libFuzzer and tests/unit/fuzz_test.c both call these.
 */
#ifndef TESTS_FUZZ_PARSERS_H
#define TESTS_FUZZ_PARSERS_H

#include <stdbool.h>
#include <stddef.h>

/* Whether it made anything of the text, which is also in the file "input". */
typedef bool text_reader(const char *text);

struct parser {
    const char *name; /* also of its folder in tests/fuzz/cases */
    text_reader *read;
};

/* Ends in a row without a name. */
extern const struct parser parsers[];

/* Writes files into the working directory. Aborts if a promise about the output is broken. */
bool parser_feed(const struct parser *parser, const void *data, size_t size);

#endif
