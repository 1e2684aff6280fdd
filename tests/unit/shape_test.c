#include "common/memory.h"
#include "tests/unit/unit.h"
#include "tuner/model/shape.h"

TEST(shapes_are_named_in_words)
{
    assert_string_equal(shape_format(&(struct shape){ 1, 1, 1, 0, BUFFERS_HOST }).text, "1 node x 1 rank");
    assert_string_equal(shape_format(&(struct shape){ 2, 4, 8, 1, BUFFERS_HOST }).text,
                        "2 nodes x 4 ranks x 8 threads with 1 GPU");
}

TEST(shapes_ascend_by_nodes_first)
{
    static const struct shape ascending[] = {
        { 1, 112, 1, 0, BUFFERS_HOST }, { 2, 1, 4, 0, BUFFERS_HOST }, { 2, 2, 1, 4, BUFFERS_HOST },
        { 2, 2, 2, 0, BUFFERS_HOST },   { 2, 2, 2, 1, BUFFERS_HOST },
    };

    for (size_t i = 1; i < COUNT_OF(ascending); i++) {
        assert_true(shape_compare(&ascending[i - 1], &ascending[i]) < 0);
        assert_true(shape_compare(&ascending[i], &ascending[i - 1]) > 0);
        assert_int_equal(shape_compare(&ascending[i], &ascending[i]), 0);
    }
}

TEST(a_shape_survives_storage)
{
    const struct shape written = { 16, 28, 4, 2, BUFFERS_HOST };
    struct shape read;
    cJSON *object = cJSON_CreateObject();

    shape_write(&written, object);
    assert_true(shape_read(object, &read));
    assert_memory_equal(&read, &written, sizeof read);
    assert_int_equal(shape_ranks(&read), 448);
    cJSON_Delete(object);
}

TEST(impossible_shapes_are_refused)
{
    static const char *const rows[] = {
        "{\"nodes\": 2}",
        "{\"nodes\": 0, \"ranks_per_node\": 2}",
        "{\"nodes\": 1.5, \"ranks_per_node\": 2}",
        "{\"nodes\": 1, \"ranks_per_node\": 2, \"threads_per_rank\": 0}",
        "{\"nodes\": 1, \"ranks_per_node\": 2, \"threads_per_rank\": \"4\"}",
        "{\"nodes\": 1, \"ranks_per_node\": 2, \"gpus_per_node\": -1}",
        "{\"nodes\": 65536, \"ranks_per_node\": 65536}",
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        cJSON *object = cJSON_Parse(rows[i]);
        struct shape shape;

        assert_non_null(object);
        assert_false(shape_read(object, &shape));
        cJSON_Delete(object);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_are_named_in_words),
        cmocka_unit_test(shapes_ascend_by_nodes_first),
        cmocka_unit_test(a_shape_survives_storage),
        cmocka_unit_test(impossible_shapes_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
