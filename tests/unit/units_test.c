#include "common/units.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdlib.h>

TEST(bytes_are_read_as_people_type_them)
{
    static const struct {
        const char *text;
        size_t bytes;
    } rows[] = {
        { "0", 0 },          { "512", 512 },     { "64K", 65536 },       { "64k", 65536 },
        { "64 KiB", 65536 }, { " 8 bytes ", 8 }, { "1.5M", 1536 << 10 }, { "4GB", (size_t)4 << 30 },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error err;
        size_t bytes = 1;

        assert_int_equal(bytes_parse(rows[i].text, &bytes, &err), 0);
        assert_int_equal(bytes, rows[i].bytes);
    }
}

TEST(other_text_is_no_size)
{
    static const char *const rows[] = { "",    "K",   "-1",  "1.5", "1e3",   "0x10",
                                        "nan", "4 4", "4K4", "8Q",  "1.2.3", "99999999999999999999" };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error err;
        size_t bytes;

        if (!bytes_parse(rows[i], &bytes, &err))
            fail_msg("\"%s\" was read as %zu", rows[i], bytes);
        assert_int_equal(err.exit_status, EXIT_BAD_INPUT);
        assert_contains(err.text, "is not a size");
    }
}

TEST(durations_are_read_as_people_type_them)
{
    static const struct {
        const char *text;
        double seconds;
    } rows[] = {
        { "90", 90 },      { "90s", 90 },    { "2 min", 120 },    { "1h30m", 5400 },       { "1h 30m", 5400 },
        { "500us", 5e-4 }, { "0.5 s", 0.5 }, { "1:30:00", 5400 }, { "1-02:00:01", 93601 }, { "2d", 172800 },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error err;
        double seconds = 0;

        if (duration_parse(rows[i].text, &seconds, &err) || fabs(seconds - rows[i].seconds) > 1e-9)
            fail_msg("\"%s\" was read as %g", rows[i].text, seconds);
    }
}

TEST(other_text_is_no_duration)
{
    static const char *const rows[] = { "",         "0",      "0s",      "-5",     "soon",
                                        "1h30",     "1:30",   "400d",    "1::2:3", "1:2:3-4",
                                        "-1:2:3:4", "1:2:3:", "1-2-3:4", "1:2:3x", "1:2:3:4" };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error err;
        double seconds;

        if (!duration_parse(rows[i], &seconds, &err))
            fail_msg("\"%s\" was read as %g", rows[i], seconds);
        assert_contains(err.text, "is not a duration");
    }
}

TEST(sizes_are_sorted_and_written_back_as_ranges)
{
    static const char *const rows[][2] = {
        { "8:1M", "8:1M" }, { "64K, 8,8", "8,64K" }, { "8:64,1000", "8:64,1000" }, { "0:4", "0,1:4" },
        { "3:20", "3:12" }, { "1G", "1G" },          { "1.5M", "1536K" },          { "1536:3072", "1536:3K" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct sizes sizes = { 0 };
        struct error err;

        assert_int_equal(sizes_parse(rows[i][0], &sizes, &err), 0);
        char *text = sizes_text(&sizes);
        assert_string_equal(text, rows[i][1]);
        free(text);
        sizes_clear(&sizes);
    }
}

static void assert_sizes_refused(const char *text, const char *cause)
{
    struct sizes sizes = { 0 };
    struct error err;

    assert_int_equal(sizes_parse(text, &sizes, &err), -1);
    assert_contains(err.text, cause);
    sizes_clear(&sizes);
}

TEST(bad_sizes_name_their_cause)
{
    assert_sizes_refused(",", "no sizes given");
    assert_sizes_refused("1M:8", "1M:8 runs backwards");
    assert_sizes_refused("8:2G", "2 GiB is above the largest message size, 1 GiB");
    assert_sizes_refused("8:", "\"\" is not a size");
    assert_sizes_refused("8:64:2", "\"64:2\" is not a size");
    assert_sizes_refused("1,024", "thousands");
    assert_sizes_refused("1,536", "\"1,536\" is ambiguous");
    assert_sizes_refused("8:65,536", "thousands");
    assert_sizes_refused("100,200", "Put a space after it");
    assert_sizes_refused("8:1,048,576", "thousands");
}

TEST(sizes_that_resemble_thousands_are_written_apart)
{
    static const char *const rows[][2] = {
        { "1, 536", "1, 536" },   { "1;536", "1, 536" },     { "8,512", "8,512" },
        { "1024,100", "100,1K" }, { "8;102400", "8, 100K" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct sizes sizes = { 0 };
        struct error err;

        assert_int_equal(sizes_parse(rows[i][0], &sizes, &err), 0);
        char *text = sizes_text(&sizes);
        assert_string_equal(text, rows[i][1]);
        assert_int_equal(sizes_parse(text, &sizes, &err), 0);
        assert_int_equal(sizes.count, 2);
        free(text);
        sizes_clear(&sizes);
    }
}

TEST(the_number_of_sizes_is_limited)
{
    struct text text;
    FILE *out = text_open(&text);

    for (int i = 0; i <= MOST_SIZES; i++)
        fprintf(out, "%d, ", i);
    char *list = text_close(&text);
    assert_sizes_refused(list, "more than 1024 sizes");
    free(list);
}

TEST(bytes_are_written_exactly)
{
    assert_string_equal(bytes_format(0).text, "0 B");
    assert_string_equal(bytes_format(512).text, "512 B");
    assert_string_equal(bytes_format(1025).text, "1025 B");
    assert_string_equal(bytes_format(1536).text, "1.5 KiB");
    assert_string_equal(bytes_format(1025 << 10).text, "1025 KiB");
    assert_string_equal(bytes_format(4 << 20).text, "4 MiB");
    for (size_t bytes = 0; bytes < 8 << 20; bytes += 256 + (bytes % 7 == 1)) {
        struct error err;
        size_t read_back;

        assert_int_equal(bytes_parse(bytes_format(bytes).text, &read_back, &err), 0);
        assert_int_equal(read_back, bytes);
    }
}

TEST(ranges_are_inclusive_and_read_naturally)
{
    static const struct {
        struct size_range range;
        const char *text;
    } rows[] = {
        { { 0, NO_UPPER_SIZE }, "all sizes" },
        { { 0, 4096 }, "up to 4 KiB" },
        { { 8192, NO_UPPER_SIZE }, "from 8 KiB" },
        { { 4097, NO_UPPER_SIZE }, "over 4 KiB" },
        { { 1024, 4096 }, "1 KiB to 4 KiB" },
        { { 4097, 1 << 20 }, "over 4 KiB to 1 MiB" },
        { { 4097, 4097 }, "4097 B" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct size_range range = rows[i].range;

        assert_string_equal(size_range_format(range).text, rows[i].text);
        assert_true(size_range_holds(range, range.min_bytes) && size_range_holds(range, range.max_bytes));
    }
    assert_false(size_range_holds((struct size_range){ 8, 64 }, 7));
    assert_false(size_range_holds((struct size_range){ 8, 64 }, 65));
}

TEST(durations_are_written_to_a_useful_precision)
{
    assert_string_equal(duration_format(2e-5).text, "0 s");
    assert_string_equal(duration_format(0.4).text, "0.4 s");
    assert_string_equal(duration_format(9.96).text, "10 s");
    assert_string_equal(duration_format(119).text, "119 s");
    assert_string_equal(duration_format(185).text, "3 min 5 s");
    assert_string_equal(duration_format(1790).text, "30 min");
    assert_string_equal(duration_format(7800).text, "2 h 10 min");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_are_read_as_people_type_them),
        cmocka_unit_test(other_text_is_no_size),
        cmocka_unit_test(durations_are_read_as_people_type_them),
        cmocka_unit_test(other_text_is_no_duration),
        cmocka_unit_test(sizes_are_sorted_and_written_back_as_ranges),
        cmocka_unit_test(bad_sizes_name_their_cause),
        cmocka_unit_test(sizes_that_resemble_thousands_are_written_apart),
        cmocka_unit_test(the_number_of_sizes_is_limited),
        cmocka_unit_test(bytes_are_written_exactly),
        cmocka_unit_test(ranges_are_inclusive_and_read_naturally),
        cmocka_unit_test(durations_are_written_to_a_useful_precision),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
