#include "tests/unit/unit.h"

#include "tuner/format/chart.h"
#include "tuner/format/heatmap.h"

#include <math.h>
#include <stdlib.h>

TEST(ticks_are_round_and_values_lie_on_the_axis)
{
    static const struct {
        enum quantity quantity;
        bool is_log;
        double values[3];
        const char *ticks;
    } rows[] = {
        { QUANTITY_SIZE, true, { 8, 64, 1 << 20 }, "32 B|256 B|2 KiB|16 KiB|128 KiB|1 MiB" },
        { QUANTITY_SIZE, true, { 0, 1, 4 }, "0 B|1 B|2 B|4 B" },
        { QUANTITY_SIZE, true, { 0, 0, 0 }, "0 B" },
        { QUANTITY_SIZE, true, { 1000, 1000, 1500 }, "1000 B|1500 B" },
        { QUANTITY_COUNT, true, { 1, 2, 12 }, "1|2|4|8" },
        { QUANTITY_COUNT, false, { 1, 2, 3 }, "0|1|2|3" },
        { QUANTITY_TIME, true, { 0.3, 1, 4000 }, "1 µs|10 µs|100 µs|1 ms" },
        { QUANTITY_TIME, true, { 2, 2, 2 }, "2 µs|5 µs" },
        { QUANTITY_NUMBER, false, { -900, 0, 3100 }, "-1,000|0|1,000|2,000|3,000|4,000" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct axis axis = { "", rows[i].quantity, rows[i].is_log };
        const struct scale scale = scale_fit(&axis, rows[i].values, COUNT_OF(rows[i].values));
        struct text text;
        FILE *out = text_open(&text);

        for (size_t tick = 0; tick < scale.tick_count; tick++)
            fprintf(out, "%s%s", tick ? "|" : "", quantity_format(axis.quantity, scale.ticks[tick]).text);
        assert_string_equal(text_close(&text), rows[i].ticks);
        free(text.data);
        for (size_t at = 0; at < COUNT_OF(rows[i].values); at++)
            assert_true(fabs(scale_place(&scale, rows[i].values[at]) - 0.5) <= 0.5);
    }
}

TEST(a_scaling_curve_has_a_dashed_reference_and_drops_what_it_cannot_show)
{
    struct chart chart = { .caption = { "a<b", NULL, "simulated" },
                           .x = { "Nodes", QUANTITY_COUNT, true },
                           .y = { "Time", QUANTITY_TIME, true } };
    struct chart_series *series = chart_add_series(&chart, "run", 1);
    struct text text;

    *ARRAY_APPEND(series->points) = (struct chart_point){ 1, { 90, 100, 1200 } };
    *ARRAY_APPEND(series->points) = (struct chart_point){ 2, { -INFINITY, 60, INFINITY } };
    *ARRAY_APPEND(series->points) = (struct chart_point){ 4, { NAN, NAN, NAN } };
    series = chart_add_series(&chart, "ideal", 0);
    series->is_reference = true;
    *ARRAY_APPEND(series->points) = (struct chart_point){ 1, { .median = 100 } };
    *ARRAY_APPEND(series->points) = (struct chart_point){ 2, { .median = 50 } };
    chart_write_svg(&chart, SVG_IN_FILE, text_open(&text));
    char *svg = text_close(&text);
    assert_contains(svg, "<title>1\nrun: 100 µs (90 µs to 1.2 ms)\nideal: 100 µs</title>");
    assert_contains(svg, "<title>2\nrun: 60 µs\nideal: 50 µs</title>");
    assert_contains(svg, "class=\"line k0 dashed\" d=\"M76.0 212.1 372.0 244.0 \"");
    assert_contains(svg, ">a&lt;b<");
    assert_null(strstr(svg, "nan"));
    free(svg);
    chart_clear(&chart);
}

TEST(a_matrix_is_shaded_from_zero)
{
    static const double bytes[] = { 32768, 49152, 32768, 65536 };
    struct heatmap map = { .caption.title = "Traffic",
                           .scale = HEAT_LINEAR,
                           .quantity = QUANTITY_SIZE,
                           .key_title = "Sent",
                           .column_title = "Receiver" };
    struct text text;

    strlist_split(&map.rows, "a b", " ");
    strlist_split(&map.columns, "a b", " ");
    for (size_t i = 0; i < COUNT_OF(bytes); i++)
        *ARRAY_APPEND(map.tiles) = (struct heat_tile){ .row = i / 2, .column = i % 2, .value = bytes[i] };
    heatmap_write_svg(&map, SVG_IN_PAGE, text_open(&text));
    char *svg = text_close(&text);
    assert_contains(svg,
                    "b, a: 32 KiB</title><rect x=\"28.5\" y=\"78.0\" width=\"62.0\" height=\"22.0\" rx=\"2\" "
                    "class=\"up\" fill-opacity=\"0.43\"");
    assert_contains(svg, ">0 B</text>");
    free(svg);
    heatmap_clear(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_are_round_and_values_lie_on_the_axis),
        cmocka_unit_test(a_scaling_curve_has_a_dashed_reference_and_drops_what_it_cannot_show),
        cmocka_unit_test(a_matrix_is_shaded_from_zero),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
