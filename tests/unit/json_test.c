#include "common/json.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdlib.h>

static cJSON *parsed(const char *text)
{
    struct error err;
    cJSON *value = json_parse(text, &err);

    if (!value)
        fail_msg("%s", err.text);
    return value;
}

TEST(syntax_errors_name_the_line_and_the_cause)
{
    static const char *const rows[][3] = {
        { "", "line 1:", "ends before" },
        { "{\n\"a\": [1, 2\n", "line 3:", "ends before" },
        { "{\"a\": \"open}", "line 1:", "quote" },
        { "{\n\"a\": 1,\n}", "line 3:", "no comma before a closing bracket" },
        { "[1,\r\n2,\r\n]", "line 3:", "no comma before a closing bracket" },
        { "{\n// why\n\"a\": 1}", "line 2:", "no comments" },
        { "{\"a\": 1 # why\n}", "line 1:", "no comments" },
        { "{'a': 1}", "line 1:", "plain double quotes" },
        { "{\u201ca\u201d: 1}", "line 1:", "plain double quotes" },
        { "{\"a\": 1\n\"b\": 2}", "line 2:", "comma or colon may be missing" },
        { "{nodes: 2}", "at `nodes: 2}`", "pair of double quotes" },
        { "{\"a\": \"b\u201d,\n\"c\": 1}", "line 2:", "a curly one before this" },
        { "{\"a\":\u00a01}", "line 1:", "no-break space" },
        { "{\"a\": \"\\ud_x\"}", "line 1:", "backslash" },
        { "{}\n{}", "line 2:", "not valid JSON" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error err;

        assert_null(json_parse(rows[i][0], &err));
        assert_int_equal(err.exit_status, EXIT_BAD_INPUT);
        assert_contains(err.text, rows[i][1]);
        assert_contains(err.text, rows[i][2]);
    }
}

TEST(a_file_saved_on_windows_reads_the_same)
{
    cJSON *value = parsed("\xef\xbb\xbf{\r\n\"a\": 2\r\n}\r\n");

    assert_int_equal(json_count(value, "a", 0), 2);
    cJSON_Delete(value);
}

TEST(values_of_another_kind_give_the_fallback)
{
    cJSON *value = parsed("{\"text\": \"x\", \"half\": 1.5, \"minus\": -1, \"large\": 3e9, \"huge\": 1e999}");

    assert_string_equal(json_text(value, "text"), "x");
    assert_null(json_text(value, "TEXT"));
    assert_null(json_text(value, "half"));
    assert_null(json_get(NULL, "text"));
    assert_true(json_number(value, "half", 7) == 1.5);
    assert_true(json_number(value, "huge", 7) == 7);
    assert_true(json_number(value, "text", 7) == 7);
    assert_int_equal(json_count(value, "half", 7), 7);
    assert_int_equal(json_count(value, "minus", 7), 7);
    assert_int_equal(json_count(value, "large", 7), 7);
    cJSON_Delete(value);
}

TEST(size_ranges_survive_storage)
{
    const struct size_range rows[] = {
        ALL_SIZES, { 0, 0 }, { 4097, LARGEST_SIZE_BYTES }, { 8, NO_UPPER_SIZE }
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        cJSON *object = cJSON_CreateObject();

        json_add_size_range(object, rows[i]);
        const struct size_range range = json_size_range(object);
        assert_memory_equal(&range, &rows[i], sizeof range);
        cJSON_Delete(object);
    }
}

TEST(a_written_value_takes_one_line)
{
    cJSON *array = cJSON_CreateArray(), *object = json_append_object(array);
    struct text text;

    json_add_text(object, "text", "two\n\"lines\"");
    json_add_text(object, "none", NULL);
    cJSON_AddItemToArray(array, json_rounded(1234.5678, 5));
    cJSON_AddItemToArray(array, json_rounded(NAN, 5));
    json_write_line(array, text_open(&text));
    char *line = text_close(&text);
    assert_string_equal(line, "[{\"text\":\"two\\n\\\"lines\\\"\",\"none\":null},1234.6,null]\n");
    free(line);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(syntax_errors_name_the_line_and_the_cause),
        cmocka_unit_test(a_file_saved_on_windows_reads_the_same),
        cmocka_unit_test(values_of_another_kind_give_the_fallback),
        cmocka_unit_test(size_ranges_survive_storage),
        cmocka_unit_test(a_written_value_takes_one_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
