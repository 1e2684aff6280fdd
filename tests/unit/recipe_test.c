#include "tests/unit/unit.h"
#include "tuner/model/recipe.h"

#include <stdlib.h>

TEST(a_later_value_replaces_an_earlier_one)
{
    struct recipe recipe = { 0 };

    recipe_set_file(&recipe, "A", "rules.json", "{}");
    recipe_set(&recipe, "A", "plain");
    char *value = recipe_value(recipe_find(&recipe, "A"), "/tuning");
    assert_string_equal(value, "plain");
    recipe_set(&recipe, "A", NULL);
    assert_null(recipe_value(recipe_find(&recipe, "A"), "/tuning"));
    assert_int_equal(recipe.variables.count, 1);
    assert_null(recipe_find(&recipe, "B"));
    free(value);
    recipe_clear(&recipe);
}

TEST(a_tuning_file_is_named_after_its_text)
{
    struct recipe recipe = { 0 };

    recipe_set_file(&recipe, "A", "rules.json", "one");
    recipe_set_file(&recipe, "B", "rules.json", "one");
    recipe_set_file(&recipe, "C", "rules.json", "two");
    assert_string_equal(recipe_find(&recipe, "A")->value, recipe_find(&recipe, "B")->value);
    assert_string_not_equal(recipe_find(&recipe, "A")->value, recipe_find(&recipe, "C")->value);
    assert_string_equal(recipe_find(&recipe, "C")->file_text, "two");
    recipe_clear(&recipe);
}

TEST(a_stored_recipe_finds_its_files_wherever_they_moved)
{
    cJSON *stored = cJSON_Parse("{\"setup\": \"module load mpich\", \"sbatch\": [\"--nodes=2\"],"
                                " \"env\": {\"UCX_TLS\": \"a b\", \"GONE\": null},"
                                " \"files\": {\"RULES\": \"01-rules.json\"},"
                                " \"launch\": [\"mpiexec\", \"-n\", \"2\"], \"wrapper\": [\"numactl\"]}");
    struct recipe recipe = { 0 };

    assert_true(recipe_from_json(stored, &recipe));
    char *path = recipe_value(recipe_find(&recipe, "RULES"), "/moved/tuning");
    cJSON *again = recipe_to_json(&recipe);
    assert_string_equal(path, "/moved/tuning/01-rules.json");
    assert_true(cJSON_Compare(stored, again, true));
    free(path);
    cJSON_Delete(stored);
    cJSON_Delete(again);
    recipe_clear(&recipe);
}

TEST(stored_names_that_are_not_plain_are_refused)
{
    static const char *const rows[] = {
        "{\"env\": {\"A B\": \"1\"}}",
        "{\"env\": [\"A\"]}",
        "{\"env\": {\"A\": 1}}",
        "{\"env\": \"A=1\"}",
        "{\"launch\": [\"mpiexec\", \"-n\", 2]}",
        "{\"setup\": true}",
        "{\"files\": {\"A\": \"../elsewhere\"}}",
        "{\"files\": {\"A\": null}}",
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        cJSON *object = cJSON_Parse(rows[i]);
        struct recipe recipe = { 0 };

        assert_non_null(object);
        assert_false(recipe_from_json(object, &recipe));
        cJSON_Delete(object);
        recipe_clear(&recipe);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_later_value_replaces_an_earlier_one),
        cmocka_unit_test(a_tuning_file_is_named_after_its_text),
        cmocka_unit_test(a_stored_recipe_finds_its_files_wherever_they_moved),
        cmocka_unit_test(stored_names_that_are_not_plain_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
