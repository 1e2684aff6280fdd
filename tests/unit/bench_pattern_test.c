#include "benchmarks/cell/pattern.c" /* NOLINT(bugprone-suspicious-include): it is in no library */
#include "tests/unit/unit.h"

enum { BYTES = 29, ELEMENTS = 6 };

TEST(a_change_to_any_byte_is_found)
{
    const struct pattern pattern = pattern_of_bytes(1, 2, 3);
    unsigned char data[BYTES + 1] = { 0 };

    for (size_t bytes = 0; bytes <= BYTES; bytes++) {
        pattern_write(pattern, data, bytes);
        assert_int_equal(data[bytes], 0);
        assert_int_equal(pattern_mismatch(pattern, data, bytes), bytes);
        for (size_t at = 0; at < bytes; at++) {
            data[at] ^= 1;
            assert_int_equal(pattern_mismatch(pattern, data, bytes), at);
            data[at] ^= 1;
        }
    }
}

TEST(poison_differs_in_every_byte)
{
    unsigned char good[BYTES], poisoned[BYTES];

    pattern_write(pattern_of_bytes(1, 2, 3), good, BYTES);
    pattern_poison(pattern_of_bytes(1, 2, 3), poisoned, BYTES);
    for (size_t at = 0; at < BYTES; at++)
        assert_int_not_equal(good[at], poisoned[at]);
}

TEST(data_differ_by_round_rank_block_and_position)
{
    char data[BYTES];

    pattern_write(pattern_of_bytes(1, 2, 3), data, BYTES);
    assert_in_range(pattern_mismatch(pattern_of_bytes(2, 2, 3), data, BYTES), 0, 7);
    assert_in_range(pattern_mismatch(pattern_of_bytes(1, 3, 3), data, BYTES), 0, 7);
    assert_in_range(pattern_mismatch(pattern_of_bytes(1, 2, 2), data, BYTES), 0, 7);
    assert_in_range(pattern_mismatch(pattern_of_bytes(1, 2, 3), data + 8, 8), 0, 7);
}

TEST(sums_are_exact_at_the_end_of_the_largest_vector_on_a_million_ranks)
{
    const int ranks = 1 << 20;
    const size_t first_element = ((size_t)1 << 27) - ELEMENTS;
    double sum[ELEMENTS] = { 0 }, term[ELEMENTS];

    for (int rank = ranks - 1; rank >= 0; rank--) {
        pattern_write(
            pattern_of_reduction((struct reduction){ .all_ranks = ranks }, 9, rank, 1, first_element), term,
            sizeof term);
        for (size_t i = 0; i < ELEMENTS; i++)
            sum[i] += term[i];
    }
    assert_int_equal(pattern_mismatch(pattern_of_reduction((struct reduction){ .all_ranks = ranks }, 9, 0,
                                                           ranks, first_element),
                                      sum, sizeof sum),
                     sizeof sum);
    assert_in_range(pattern_mismatch(pattern_of_reduction((struct reduction){ .all_ranks = ranks }, 9, 0,
                                                          ranks - 1, first_element),
                                     sum, sizeof sum),
                    0, 7);
}

union vector {
    double doubles[ELEMENTS];
    float floats[ELEMENTS];
    int32_t ints[ELEMENTS];
    int64_t longs[ELEMENTS];
};

#define COMBINE(operation, into, term)                                                                       \
    ((into) = (operation) == OPERATION_SUM                          ? (into) + (term)                        \
              : ((operation) == OPERATION_MAX) == ((term) > (into)) ? (term)                                 \
                                                                    : (into))

static void vector_combine(struct reduction reduction, union vector *into, const union vector *term)
{
    for (size_t i = 0; i < ELEMENTS; i++)
        if (reduction.datatype == DATATYPE_DOUBLE)
            COMBINE(reduction.operation, into->doubles[i], term->doubles[i]);
        else if (reduction.datatype == DATATYPE_FLOAT)
            COMBINE(reduction.operation, into->floats[i], term->floats[i]);
        else if (reduction.datatype == DATATYPE_INT)
            COMBINE(reduction.operation, into->ints[i], term->ints[i]);
        else
            COMBINE(reduction.operation, into->longs[i], term->longs[i]);
}

/* Whether the vectors of the first `ranks` ranks but `absent` give what is expected of them all. */
static bool reduces_as_expected(struct reduction reduction, int ranks, int absent)
{
    const size_t bytes = ELEMENTS * datatype_bytes(reduction.datatype);
    union vector result = { 0 }, term = { 0 };

    for (int rank = 0, terms = 0; rank < ranks; rank++) {
        if (rank == absent)
            continue;
        pattern_write(pattern_of_reduction(reduction, 7, rank, 1, 1001), terms ? &term : &result, bytes);
        if (terms++)
            vector_combine(reduction, &result, &term);
    }
    return pattern_mismatch(pattern_of_reduction(reduction, 7, 0, ranks, 1001), &result, bytes) == bytes;
}

TEST(every_datatype_and_operation_predicts_each_prefix_and_misses_any_rank)
{
    for (enum datatype datatype = DATATYPE_DOUBLE; datatype <= DATATYPE_INT64; datatype++)
        for (enum operation operation = OPERATION_SUM; operation <= OPERATION_MIN; operation++) {
            const struct reduction reduction = { datatype, operation, ELEMENTS };

            for (int rank = 0; rank < ELEMENTS; rank++) {
                assert_true(reduces_as_expected(reduction, rank + 1, -1));
                assert_false(reduces_as_expected(reduction, ELEMENTS, rank));
            }
        }
}

TEST(float_sums_are_exact_up_to_their_limit_and_refused_beyond)
{
    const struct reduction most = { DATATYPE_FLOAT, OPERATION_SUM, 8192 };

    assert_true(reduction_is_exact(most) && reduces_as_expected(most, most.all_ranks, -1));
    assert_false(reduction_is_exact((struct reduction){ DATATYPE_FLOAT, OPERATION_SUM, 8193 }));
    assert_true(reduction_is_exact((struct reduction){ DATATYPE_FLOAT, OPERATION_MAX, 8193 }));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_to_any_byte_is_found),
        cmocka_unit_test(poison_differs_in_every_byte),
        cmocka_unit_test(data_differ_by_round_rank_block_and_position),
        cmocka_unit_test(every_datatype_and_operation_predicts_each_prefix_and_misses_any_rank),
        cmocka_unit_test(float_sums_are_exact_up_to_their_limit_and_refused_beyond),
        cmocka_unit_test(sums_are_exact_at_the_end_of_the_largest_vector_on_a_million_ranks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
