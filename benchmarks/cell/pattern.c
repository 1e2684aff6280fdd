#include "benchmarks/cell/pattern.h"

#include "common/random.h"

#include <string.h>

enum { WORD_BYTES = sizeof(uint64_t) };
/* A term of a sum is under 2^11 in a 4-byte type, and under 2^32 in the others. */
enum { MOST_FLOAT_TERMS = 1 << 13, MOST_INT_TERMS = 1 << 20, MOST_WIDE_TERMS = 1 << 21 };

#define GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)

size_t datatype_bytes(enum datatype datatype)
{
    return datatype == DATATYPE_FLOAT || datatype == DATATYPE_INT ? WORD_BYTES / 2 : WORD_BYTES;
}

bool reduction_is_exact(struct reduction reduction)
{
    if (reduction.operation != OPERATION_SUM || datatype_bytes(reduction.datatype) == WORD_BYTES)
        return reduction.all_ranks <= MOST_WIDE_TERMS;
    return reduction.all_ranks <= (reduction.datatype == DATATYPE_FLOAT ? MOST_FLOAT_TERMS : MOST_INT_TERMS);
}

static uint64_t key_of(unsigned round, int rank, int block)
{
    struct random random = { round };

    random.state = random_next(&random) ^ ((uint64_t)rank << 32 | (uint64_t)block);
    return random_next(&random);
}

struct pattern pattern_of_bytes(unsigned round, int rank, int block)
{
    return (struct pattern){ .reduction = { .datatype = DATATYPE_INT64 },
                             .start = key_of(round, rank, block),
                             .step = GOLDEN_STEP };
}

struct pattern pattern_of_reduction(struct reduction reduction, unsigned round, int first_rank, int ranks,
                                    size_t first_element)
{
    const bool is_wide = datatype_bytes(reduction.datatype) == WORD_BYTES;
    struct pattern pattern = { .reduction = reduction, .ranks = ranks, .first_element = first_element };

    if (reduction.operation != OPERATION_SUM) {
        pattern.start = (uint64_t)first_rank + round;
        pattern.step = 1 + key_of(round, 0, 0) % 1024;
        return pattern;
    }
    /* Each term is above 0, so that one left out shows. */
    for (int rank = first_rank; rank < first_rank + ranks; rank++) {
        const uint64_t key = key_of(round, rank, 0);

        pattern.start += 1 + (key >> (is_wide ? 34 : 54));
        pattern.step += 1 + key % (is_wide ? 16 : 4);
    }
    return pattern;
}

/* Under 256, and without a short period. */
static inline uint64_t weight_at(size_t element)
{
    return element * GOLDEN_STEP >> 56;
}

/* The ranks' values stand in a ring that turns by one for each element, so each rank wins in turn. */
static uint64_t extreme_at(const struct pattern *pattern, size_t element)
{
    const uint64_t ring = (uint64_t)pattern->reduction.all_ranks, first = (pattern->start + element) % ring;
    const uint64_t end = first + (uint64_t)pattern->ranks, floor = pattern->step + weight_at(element);

    if (pattern->reduction.operation == OPERATION_MAX)
        return floor + (end > ring ? ring : end) - 1;
    return floor + (end > ring ? 0 : first);
}

static inline int64_t number_at(const struct pattern *pattern, size_t index, bool is_wide)
{
    const size_t element = pattern->first_element + index;

    if (pattern->reduction.operation != OPERATION_SUM)
        return (int64_t)extreme_at(pattern, element);
    return (int64_t)(pattern->start + pattern->step * (is_wide ? element : weight_at(element)));
}

static uint64_t narrow_word_at(const struct pattern *pattern, size_t index)
{
    union {
        uint64_t word;
        float floats[2];
        int32_t ints[2];
    } pair;

    for (size_t half = 0; half < 2; half++) {
        const int64_t number = number_at(pattern, 2 * index + half, false);

        if (pattern->reduction.datatype == DATATYPE_FLOAT)
            pair.floats[half] = (float)number;
        else
            pair.ints[half] = (int32_t)number;
    }
    return pair.word;
}

static inline uint64_t word_at(const struct pattern *pattern, size_t index)
{
    if (pattern->reduction.datatype == DATATYPE_INT64)
        return (uint64_t)number_at(pattern, index, true);
    if (pattern->reduction.datatype != DATATYPE_DOUBLE)
        return narrow_word_at(pattern, index);

    const double number = (double)number_at(pattern, index, true);
    uint64_t word;
    memcpy(&word, &number, WORD_BYTES);
    return word;
}

static void words_write(struct pattern pattern, uint64_t flip, char *data, size_t bytes)
{
    const size_t words = bytes / WORD_BYTES;

    for (size_t i = 0; i < words; i++) {
        const uint64_t word = word_at(&pattern, i) ^ flip;

        memcpy(data + i * WORD_BYTES, &word, WORD_BYTES);
    }
    const uint64_t last = word_at(&pattern, words) ^ flip;
    memcpy(data + words * WORD_BYTES, &last, bytes % WORD_BYTES);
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

    for (; at + WORD_BYTES <= bytes; at += WORD_BYTES) {
        uint64_t word;

        memcpy(&word, found + at, WORD_BYTES);
        if (word != word_at(&pattern, at / WORD_BYTES))
            break;
    }
    const uint64_t word = word_at(&pattern, at / WORD_BYTES);
    memcpy(expected, &word, WORD_BYTES);
    for (size_t i = 0; i < WORD_BYTES && at < bytes && found[at] == expected[i]; i++)
        at++;
    return at;
}
