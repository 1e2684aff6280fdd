/* On synthetic timings. */
#include <stdlib.h>

#include "common/random.h"
#include "tests/unit/unit.h"
#include "tuner/analysis/contradictions.h"

/* Launches differ threefold and cells by a fifth. `slow` takes three times as long at 1 KiB and 2 KiB. */
static char *found_with(const char *slow, uint64_t seed)
{
    static const char *const benchmarks[] = {
        "latency", "bcast", "reduce", "allreduce", "gather", "allgather"
    };
    static const double costs[] = { 1, 1, 1, 2, 1, 2 };
    struct results *results = results_create(NULL);
    struct target *target = results_target(results, "m", &(struct shape){ 1, 4, 1, 0, BUFFERS_HOST });
    struct random random = { seed };
    struct text text;

    for (int round = 0; round < 10; round++) {
        struct launch *launch = ARRAY_APPEND(target->launches);
        const double mode = random_next(&random) % 3 ? 1 : 3;

        for (size_t i = 0; i < COUNT_OF(benchmarks); i++)
            for (size_t bytes = 8; bytes <= 65536; bytes *= 2) {
                const uint32_t cell = cells_intern(
                    &results->cells,
                    &(struct cell){ .benchmark = benchmarks[i], .parameters = "", .bytes = bytes });
                const double planted =
                    same_text(slow, benchmarks[i]) && bytes >= 1024 && bytes <= 2048 ? 3 : 1;

                *ARRAY_APPEND(launch->timings) =
                    (struct timing){ cell, DEFAULT_ALGORITHM,
                                     costs[i] * mode * planted *
                                         (0.8 + 0.004 * (double)(random_next(&random) % 100)) };
            }
    }
    const struct contradictions found = contradictions_find(results, target);
    FILE *out = text_open(&text);
    ARRAY_FOREACH (const struct contradiction, item, found)
        fprintf(out, "%s %zu-%zu > %s;", item->benchmark, item->sizes.min_bytes, item->sizes.max_bytes,
                item->than);
    free(found.items);
    results_destroy(results);
    return text_close(&text);
}

TEST(planted_contradictions_are_found_with_their_sizes)
{
    static const char *const rows[][2] = {
        { "allreduce", "allreduce 1024-2048 > reduce plus bcast;" },
        { "allgather", "allgather 1024-2048 > gather plus bcast;" },
        { "latency", "latency 2048-2048 > a larger message;" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *found = found_with(rows[i][0], 1);

        assert_contains(found, rows[i][1]);
        free(found);
    }
}

TEST(noise_alone_gives_none)
{
    int alarms = 0;

    for (uint64_t seed = 1; seed <= 100; seed++) {
        char *found = found_with(NULL, seed);

        alarms += *found != '\0';
        free(found);
    }
    assert_true(alarms <= 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(planted_contradictions_are_found_with_their_sizes),
                                        cmocka_unit_test(noise_alone_gives_none) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
