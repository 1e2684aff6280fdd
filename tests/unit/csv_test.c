#include "tests/unit/unit.h"

#include "common/memory.h"
#include "tuner/format/csv.h"

#include <stdlib.h>

TEST(text_stays_one_field_and_never_becomes_a_formula)
{
    static const char *const rows[][2] = {
        { "", "" },
        { "bind=core", "bind=core" },
        { "a b $HOME \xc3\xa9", "a b $HOME \xc3\xa9" },
        { "rc,sm", "\"rc,sm\"" },
        { "a;=1", "\"a;=1\"" },
        { "say \"hi\"", "\"say \"\"hi\"\"\"" },
        { "a\nb", "\"a\nb\"" },
        { "a\rb", "\"a\rb\"" },
        { "=1+1", "'=1+1" },
        { "+1", "'+1" },
        { "-", "-" },
        { "-x", "'-x" },
        { "@name", "'@name" },
        { "  =1", "'  =1" },
        { "\t=1", "\"'\t=1\"" },
        { "=SUM(1,2)", "\"'=SUM(1,2)\"" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct text text;

        csv_write_text(rows[i][0], text_open(&text));
        char *field = text_close(&text);
        assert_string_equal(field, rows[i][1]);
        free(field);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(text_stays_one_field_and_never_becomes_a_formula) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
