#include "benchmarks/harness/mpich_names.c" /* NOLINT(bugprone-suspicious-include): it is in no library */
#include "common/memory.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

TEST(numbers_come_from_positions_and_doubtful_names_are_left_out)
{
    static const struct {
        const char *description, *expected;
    } cases[] = {
        { "Pick\nauto - a - b\nnb   - c\nccl - d\nbrand_new - e", "nb=1 brand_new=3 " },
        { "Pickauto - a (B)binomial   - One Treenb - wordscatter_ring_allgather - c",
          "binomial=1 nb=2 scatter_ring_allgather=3 " },
        { "Pickauto - wordnew_ring - wordnovel - wordk_brucks - wordring - c", "k_brucks=3 ring=4 " },
        { "Pick\nnb - a\nring - b", "" },
        { "", "" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct algorithms algorithms = mpich_names_parse(cases[i].description);
        struct text text;

        text_open(&text);
        ARRAY_FOREACH (const struct algorithm, algorithm, algorithms)
            fprintf(text.out, "%s=%d ", algorithm->name, algorithm->number);
        char *found = text_close(&text);
        assert_string_equal(found, cases[i].expected);
        free(found);
        free(algorithms.items);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_come_from_positions_and_doubtful_names_are_left_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
