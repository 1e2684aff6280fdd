#include "tests/unit/unit.h"

#include "tuner/tools/stacks/stacks.h"

#include <stdlib.h>

TEST(a_backtrace_is_kept_from_the_mpi_call_outwards)
{
    static const char *const cases[][2] = {
        { "Thread 2 (LWP 8):\n#0  0x00007f1 in epoll_wait () from /lib/libc.so.6\n\nThread 1 (LWP 7):\n"
          "#0  0x00007f2 in ?? () from /lib/libmpich.so.12\n#1  0x00007f3 in PMPI_Wait () from "
          "/lib/libmpich.so.12\n"
          "#2  0x00007f4 in PMPI_File_open () from /lib/libmpich.so.12\n"
          "#3  0x0000551 in save (path=...) at src/io.c:9\n#4  main () at main.c:3\n",
          "MPI_File_open|save at io.c:9|main at main.c:3" },
        { "Thread 2 (LWP 8):\n#0  MPI_Recv (count=...) at recv.c:1\n#1  0x01 in listen () from /lib/a.so\n"
          "Thread 1 (LWP 7):\n#0  0x02 in pthread_join () from /lib/libc.so.6\n",
          "MPI_Recv|listen in a.so" },
        { "Thread 2 (LWP 8):\n#0  0x01 in poll ()\nThread 1 (LWP 7):\n#0  0x02 in MPIR_Helper ()\n"
          "#1  0x03 in Grid<void (*)(int)>::step (this=...) at /a b/grid.h:7\n#2  <signal handler called>\n",
          "MPIR_Helper|Grid<void (*)(int)>::step at grid.h:7|<signal handler called>" },
        { "ptrace: Operation not permitted.\n", "" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct strlist frames = { 0 };

        backtrace_parse(cases[i][0], &frames);
        char *joined = strlist_join(&frames, "|");
        assert_string_equal(joined, cases[i][1]);
        free(joined);
        strlist_clear(&frames);
    }
}

TEST(thousands_of_ranks_merge_with_the_odd_ones_first)
{
    enum { RANKS = 4096, PER_HOST = 128, RECEIVING = 5, COMPUTING = 3000, GONE = 4095 };
    struct stacks stacks = { 0 };
    struct text text;

    for (int rank = 0; rank < GONE; rank++) {
        struct rank_stack *stack = ARRAY_APPEND(stacks.ranks);

        *stack = (struct rank_stack){ .host = xformat("n%02d", rank / PER_HOST),
                                      .process = { 100 + rank, { rank, RANKS, 0 } } };
        strlist_split(&stack->frames,
                      rank == RECEIVING   ? "MPI_Recv|main"
                      : rank == COMPUTING ? "solve|main"
                                          : "MPI_Barrier|main",
                      "|");
    }
    stacks_merge(&stacks);
    stacks_write_text(&stacks, "Job 1", false, text_open(&text));
    assert_string_equal(
        text_close(&text),
        "Job 1: 4095 ranks in 3 places, the rarest first\n\n"
        "rank 3000 on n23 (pid 3100): outside MPI\n    solve\n    main\n\n"
        "rank 5 on n00 (pid 105): in MPI_Recv\n    MPI_Recv\n    main\n\n"
        "ranks 0-4,6-2999,3001-4094 on n[00-31] (4093 ranks): in MPI_Barrier\n    MPI_Barrier\n    main\n\n"
        "Note: Found no process for rank 4095: ended, not yet started, or on a node that was not reached.\n");
    free(text.data);
    stacks_clear(&stacks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_backtrace_is_kept_from_the_mpi_call_outwards),
        cmocka_unit_test(thousands_of_ranks_merge_with_the_odd_ones_first),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
