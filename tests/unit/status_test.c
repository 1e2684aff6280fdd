#include "common/memory.h"
#include "common/status.h"
#include "tests/unit/unit.h"

TEST(each_name_has_its_meaning)
{
    static const struct {
        const char *name;
        enum status status;
        bool usable, fault;
    } rows[] = {
        { "ok", STATUS_OK, true, false },
        { "unverified", STATUS_UNVERIFIED, true, false },
        { "skipped", STATUS_SKIPPED, false, false },
        { "ignored", STATUS_IGNORED, false, false },
        { "timeout", STATUS_TIMEOUT, false, true },
        { "failed", STATUS_FAILED, false, true },
        { "wrong", STATUS_WRONG, false, true },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        enum status status;

        assert_true(status_parse(rows[i].name, &status));
        assert_int_equal(status, rows[i].status);
        assert_int_equal(status_is_usable(status), rows[i].usable);
        assert_int_equal(status_is_fault(status), rows[i].fault);
    }
}

TEST(other_names_are_refused)
{
    enum status status;

    assert_false(status_parse("OK", &status));
    assert_false(status_parse(NULL, &status));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_name_has_its_meaning),
        cmocka_unit_test(other_names_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
