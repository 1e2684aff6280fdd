#include "tests/unit/unit.h"

#include "benchmarks/ops/catalog.h"
#include "common/strlist.h"
#include "tuner/analysis/series.h"

static struct series series_of(const char *benchmark, const char *parameters)
{
    struct cells cells = { 0 };

    cells_intern(&cells, &(struct cell){ benchmark, parameters, 8, .messages = 1 });
    struct series_list list = series_list_make(&cells);
    const struct series series = list.items[0];

    series_list_clear(&list);
    cells_clear(&cells);
    return series;
}

TEST(no_latency_or_bandwidth_of_the_catalog_is_missing_from_the_table)
{
#define NAME_OF(name, ...) #name,
    static const char *const names[] = { BENCHMARK_CATALOG(NAME_OF) };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct series series = series_of(names[i], "");
        const bool is_bandwidth = strstr(names[i], "bandwidth");

        assert_int_equal(series.group == GROUP_PAIRS, is_bandwidth || strstr(names[i], "latency"));
        assert_int_equal(series.reading == READING_BANDWIDTH, is_bandwidth);
    }
}

TEST(only_whole_names_and_values_count)
{
    assert_int_equal(series_of("low_bandwidth_bcast", "").group, GROUP_CALLS);
    assert_true(series_of("bcast", "buffers=rewritten suite=osu").is_rewritten);
    assert_string_equal(series_of("bcast", "buffers=rewritten suite=osu").suite, "OSU");
    assert_false(series_of("bcast", "send_buffers=rewritten buffers_kind=rewritten").is_rewritten);
    assert_null(series_of("bcast", "suite=osu2").suite);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_latency_or_bandwidth_of_the_catalog_is_missing_from_the_table),
        cmocka_unit_test(only_whole_names_and_values_count),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
