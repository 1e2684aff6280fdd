#include "common/hash.h"
#include "common/random.h"
#include "tests/unit/unit.h"

TEST(the_generator_is_splitmix64)
{
    struct random random = { 0 };

    assert_int_equal(random_next(&random), UINT64_C(0xe220a8397b1dcdaf));
    assert_int_equal(random_next(&random), UINT64_C(0x6e789e6aa1b965f4));
}

TEST(every_order_is_equally_likely)
{
    struct random random = { 1 };
    int seen[3][3] = { 0 };

    for (int trial = 0; trial < 60000; trial++) {
        size_t order[3];

        random_order(&random, order, 3);
        assert_int_equal(1 << order[0] | 1 << order[1] | 1 << order[2], 7);
        seen[order[0]][order[1]]++;
    }
    /* The standard deviation is 91. */
    for (int first = 0; first < 3; first++)
        for (int step = 1; step < 3; step++)
            assert_in_range(seen[first][(first + step) % 3], 9600, 10400);
}

/* Hashes are stored, so they may never change, nor depend on whether char is signed. */
TEST(hashes_are_fixed)
{
    assert_int_equal(hash_text("allreduce"), UINT64_C(0x6375f017936e671b));
    assert_int_equal(hash_text("\u00b5s"), UINT64_C(0x547a6c670966b963));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_generator_is_splitmix64),
        cmocka_unit_test(every_order_is_equally_likely),
        cmocka_unit_test(hashes_are_fixed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
