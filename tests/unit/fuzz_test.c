/* Replays the seeds and the findings of scripts/fuzz. */
#include "tests/fixtures/sweep.h"
#include "tests/fuzz/parsers.h"

#include <glob.h>

static char *cases;

TEST(every_case_is_survived_and_every_seed_is_understood)
{
    for (const struct parser *parser = parsers; parser->name; parser++) {
        char *pattern = xformat("%s/%s/*", cases, parser->name);
        size_t seeds = 0;
        glob_t found;

        assert_int_equal(glob(pattern, 0, NULL, &found), 0);
        for (size_t i = 0; i < found.gl_pathc; i++) {
            const bool is_seed = !strncmp(strrchr(found.gl_pathv[i], '/'), "/seed", strlen("/seed"));
            struct error err;
            size_t length = 0;
            char *data = checked(file_read(found.gl_pathv[i], 1 << 20, &length, &err));

            if (!parser_feed(parser, data, length) && is_seed)
                fail_msg("%s no longer gets past its parser", found.gl_pathv[i]);
            seeds += is_seed;
            free(data);
        }
        assert_true(seeds > 0);
        globfree(&found);
        free(pattern);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { SCRATCH_TEST(every_case_is_survived_and_every_seed_is_understood) };

    const char *directory = getenv("TESTS_DIR");
    cases = directory ? xformat("%s/fuzz/cases", directory) : path_absolute("tests/fuzz/cases");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
