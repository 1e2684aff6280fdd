#include "benchmarks/ranks/cpus.c"     /* NOLINT(bugprone-suspicious-include): it is in no library */
#include "benchmarks/ranks/headroom.c" /* NOLINT(bugprone-suspicious-include): it is in no library */
#include "common/file.h"
#include "common/memory.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static void put(const char *root, const char *directory, const char *name, const char *text)
{
    char *parent = xformat("%s/%s", root, directory), *path = xformat("%s/%s", parent, name);
    struct error err;

    assert_int_equal(directory_create(parent, &err), 0);
    assert_int_equal(file_replace(path, text, &err), 0);
    free(path);
    free(parent);
}

TEST(the_tightest_limit_on_the_way_up_counts)
{
    char root[] = "/tmp/headroom-XXXXXX";

    assert_non_null(mkdtemp(root));
    assert_true(headroom_of_node(root) > 1e300);
    put(root, "proc", "meminfo", "MemTotal:  900 kB\nMemAvailable:  100 kB\n");
    assert_int_equal(headroom_of_node(root), 102400);

    put(root, "proc/self", "cgroup", "0::/job/step\n");
    put(root, "sys/fs/cgroup/job/step", "memory.max", "max\n");
    put(root, "sys/fs/cgroup/job", "memory.max", "50000\n");
    put(root, "sys/fs/cgroup/job", "memory.current", "20000\n");
    put(root, "sys/fs/cgroup/job", "memory.stat", "anon 17000\ninactive_file 2000\nactive_file 1000\n");
    assert_int_equal(headroom_of_node(root), 33000);

    /* As in a container, which sees its own cgroup at the top. */
    put(root, "proc/self", "cgroup", "4:memory:/out/of/sight\n3:cpuset:/job\n0::/\n");
    put(root, "sys/fs/cgroup/memory", "memory.limit_in_bytes", "9000\n");
    put(root, "sys/fs/cgroup/memory", "memory.usage_in_bytes", "1000\n");
    assert_int_equal(headroom_of_node(root), 8000);
    directory_remove(root);
}

TEST(cpus_are_written_as_linux_lists_them)
{
    const struct cpus cpus = { (int[]){ 0, 1, 2, 3, 8, 2046, 2047 }, 7 };
    char *text = cpus_text(&cpus);

    assert_string_equal(text, "0-3,8,2046-2047");
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_limit_on_the_way_up_counts),
        cmocka_unit_test(cpus_are_written_as_linux_lists_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
