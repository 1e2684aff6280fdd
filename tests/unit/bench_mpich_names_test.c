#include "benchmarks/algorithms/mpich_names.c" /* NOLINT(bugprone-suspicious-include): it is in no library */
#include "common/memory.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

TEST(numbers_come_from_positions_and_doubtful_names_are_left_out)
{
    static const struct {
        const char *description, *expected;
    } cases[] = {
        { "Pick\nauto - a - b\nnb   - c\nccl - d\nosu_sharp - d\nbrand_new - e", "nb=1 brand_new=4 " },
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

static bool lacks_chunks(const char *variable)
{
    return !strstr(variable, "CHUNK");
}

TEST(radixes_follow_the_ranks_and_the_library)
{
    static const struct {
        int ranks;
        size_t count;
        const char *last;
    } cases[] = { { 3, 2, "tree" }, { 4, 3, "tree/k=4" }, { 8, 4, "tree/k=8" } };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct algorithms algorithms = mpich_names_parse("Pick\nauto - a\nnb - b\ntree - c");

        mpich_variations_add("allreduce", cases[i].ranks, lacks_chunks, &algorithms);
        assert_int_equal(algorithms.count, cases[i].count);
        assert_string_equal(algorithms.items[algorithms.count - 1].name, cases[i].last);
        assert_int_equal(algorithms.items[algorithms.count - 1].number, 2);
        free(algorithms.items);
    }
    assert_string_equal(mpich_variation_find("bcast", "tree/k=8")->variable, "MPIR_CVAR_BCAST_TREE_KVAL");
    assert_null(mpich_variation_find("bcast", "tree"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_come_from_positions_and_doubtful_names_are_left_out),
        cmocka_unit_test(radixes_follow_the_ranks_and_the_library),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
