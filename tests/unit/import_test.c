#include "tests/fixtures/sweep.h"
#include "tuner/tools/import/import.h"

enum { MOST_LOGS = 16384 };

static const struct import_request request = {
    .directory = "logs", .mpi = "mpich", .nodes = 1, .ranks_per_node = 2
};

static struct imported_file log_read(const char *path, int latency_us)
{
    char *text = xformat("# OSU MPI Latency Test v7.4\n# Size Avg Latency(us)\n8 %d.50\n", latency_us);
    struct imported_file file;
    struct error err;

    file_put(path, text);
    free(text);
    assert_int_equal(imported_file_read(path, &request, &file, &err), 0);
    return file;
}

TEST(a_table_is_known_again_in_a_renamed_journal)
{
    struct imported_file files[] = { log_read("a.txt", 1), log_read("b.txt", 2) };
    struct error err;

    assert_int_equal(import_store(&request, files, 1, &err), 0);
    assert_int_equal(rename("logs/journal-001-imported.jsonl", "logs/journal-007-imported.jsonl"), 0);
    assert_int_equal(import_store(&request, files, 2, &err), 0);
    assert_true(files[0].known_tables == 1 && files[0].tables == 0);
    assert_true(files[1].known_tables == 0 && files[1].tables == 1);
    log_clear(&files[0].log);
    log_clear(&files[1].log);
}

TEST(one_log_too_many_stores_none)
{
    struct imported_file files[] = { log_read("a.txt", 1), log_read("b.txt", 2) };
    struct error err;
    struct text journal;
    FILE *out = text_open(&journal);

    fputs(HEADER_RECORD
          "\n" RECORD_OF("survey") "\"allocation\":\"0\",\"origin\":\"imported\",\"recipe\":{}}\n",
          out);
    for (int log = 1; log < MOST_LOGS; log++)
        fprintf(out,
                RECORD_OF("launch") "\"allocation\":\"%d\",\"stage\":\"race\",\"round\":0,\"candidate\":[],"
                                    "\"status\":\"ok\",\"checks\":[],\"timings\":[]}\n",
                log);
    assert_int_equal(directory_create("logs", &err), 0);
    file_put("logs/journal-001-imported.jsonl", text_close(&journal));
    assert_int_equal(import_store(&request, files, 2, &err), -1);
    assert_contains(err.text, "limit of 16384 allocations");
    assert_int_equal(access("logs/journal-002-imported.jsonl", F_OK), -1);
    free(journal.data);
    log_clear(&files[0].log);
    log_clear(&files[1].log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_table_is_known_again_in_a_renamed_journal),
        SCRATCH_TEST(one_log_too_many_stores_none),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
