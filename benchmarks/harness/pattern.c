#include "benchmarks/harness/pattern.h"

#include "common/random.h"

#include <string.h>

enum { WORD_BYTES = sizeof(uint64_t) };

static uint64_t key_of(unsigned round, int rank, int block)
{
    struct random random = { round };

    random.state = random_next(&random) ^ ((uint64_t)rank << 32 | (uint64_t)block);
    return random_next(&random);
}

struct pattern pattern_of_bytes(unsigned round, int rank, int block)
{
    return (struct pattern){ .start = key_of(round, rank, block), .step = UINT64_C(0x9e3779b97f4a7c15) };
}

struct pattern pattern_of_sum(unsigned round, int first_rank, int ranks, size_t first_element)
{
    struct pattern sum = { .is_doubles = true };

    /* Each term is under 2^30 + 16 * 2^27, and above 0, so that one left out shows. */
    for (int rank = first_rank; rank < first_rank + ranks; rank++) {
        const uint64_t key = key_of(round, rank, 0);

        sum.start += 1 + (key >> 34);
        sum.step += 1 + key % 16;
    }
    sum.start += first_element * sum.step;
    return sum;
}

static inline uint64_t word_encode(uint64_t value, bool is_doubles)
{
    const double number = (double)(int64_t)value;

    if (is_doubles)
        memcpy(&value, &number, WORD_BYTES);
    return value;
}

static void words_write(struct pattern pattern, uint64_t flip, char *data, size_t bytes)
{
    uint64_t value = pattern.start, word;
    size_t at = 0;

    for (; at + WORD_BYTES <= bytes; at += WORD_BYTES, value += pattern.step) {
        word = word_encode(value, pattern.is_doubles) ^ flip;
        memcpy(data + at, &word, WORD_BYTES);
    }
    const uint64_t last = word_encode(value, pattern.is_doubles) ^ flip;
    memcpy(data + at, &last, bytes - at);
}

void pattern_write(struct pattern pattern, void *data, size_t bytes)
{
    words_write(pattern, 0, data, bytes);
}

void pattern_poison(struct pattern pattern, void *data, size_t bytes)
{
    words_write(pattern, UINT64_MAX, data, bytes);
}

size_t pattern_mismatch(struct pattern pattern, const void *data, size_t bytes)
{
    const unsigned char *found = data;
    unsigned char expected[WORD_BYTES];
    size_t at = 0;

    for (; at + WORD_BYTES <= bytes; at += WORD_BYTES, pattern.start += pattern.step) {
        uint64_t word;

        memcpy(&word, found + at, WORD_BYTES);
        if (word != word_encode(pattern.start, pattern.is_doubles))
            break;
    }
    pattern_write(pattern, expected, WORD_BYTES);
    for (size_t i = 0; i < WORD_BYTES && at < bytes && found[at] == expected[i]; i++)
        at++;
    return at;
}
