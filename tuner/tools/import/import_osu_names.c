#include "tuner/tools/import/import_osu_names.h"

#include "tuner/tools/import/import_lines.h"

#include <stdlib.h>
#include <string.h>

static const struct osu_test tests[] = {
    { "latency", "latency", OSU_PAIR, 1, false },
    { "bandwidth", "bandwidth", OSU_PAIR, 1, true },
    { "bi_directional_bandwidth", "bibandwidth", OSU_PAIR, 2, true },
    { "latency_persistent", "persistent_latency", OSU_PAIR, 1, false },
    { "bandwidth_persistent", "persistent_bandwidth", OSU_PAIR, 1, true },
    { "bi_directional_bandwidth_persistent", "persistent_bibandwidth", OSU_PAIR, 2, true },
    { "multi_threaded_latency", "threaded_latency", OSU_PAIR, 0, false },
    { "multi_process_latency", "forked_latency", OSU_PAIR, 0, false },
    { "multi_latency", "multi_latency", OSU_PAIRS, 0, false },
    { "multiple_bandwidth___message_rate", "message_rate", OSU_PAIRS, 1, true },
    { "put_latency", "put_latency", OSU_PAIR, 0, false },
    { "put_bandwidth", "put_bandwidth", OSU_PAIR, 1, true },
    { "put_bi_directional_bandwidth", "put_bibandwidth", OSU_PAIR, 2, true },
    { "get_latency", "get_latency", OSU_PAIR, 0, false },
    { "get_bandwidth", "get_bandwidth", OSU_PAIR, 1, true },
    { "accumulate_latency", "accumulate_latency", OSU_PAIR, 0, false },
    { "get_accumulate_latency", "get_accumulate_latency", OSU_PAIR, 0, false },
    { "fetch_and_op_latency", "fetch_and_op_latency", OSU_PAIR, 0, false },
    { "compare_and_swap_latency", "compare_and_swap_latency", OSU_PAIR, 0, false },
#define FORM(title, name)                                                                                    \
    {                                                                                                        \
        title, name, OSU_COLLECTIVE, 0, false                                                                \
    }
#define COLLECTIVE(title, name) FORM(title "_latency", name), FORM(title "_persistent_latency", name "_init")
    COLLECTIVE("barrier", "barrier"),
    COLLECTIVE("broadcast", "bcast"),
    COLLECTIVE("reduce", "reduce"),
    COLLECTIVE("allreduce", "allreduce"),
    COLLECTIVE("reduce_scatter", "reduce_scatter"),
    COLLECTIVE("reduce_scatter_block", "reduce_scatter_block"),
    COLLECTIVE("gather", "gather"),
    COLLECTIVE("gatherv", "gatherv"),
    COLLECTIVE("scatter", "scatter"),
    COLLECTIVE("scatterv", "scatterv"),
    COLLECTIVE("allgather", "allgather"),
    COLLECTIVE("allgatherv", "allgatherv"),
    COLLECTIVE("all_to_all", "alltoall"),
    COLLECTIVE("all_to_all_personalized_exchange", "alltoall"),
    COLLECTIVE("all_to_allv_personalized_exchange", "alltoallv"),
    COLLECTIVE("all_to_allw_personalized_exchange", "alltoallw"),
};

static bool word_take(char *name, const char *word)
{
    char *found = strstr(name, word);

    if (found)
        memmove(found, found + strlen(word), strlen(found + strlen(word)) + 1);
    return found;
}

const struct osu_test *osu_test_find(const char *title, bool *is_nonblocking)
{
    /* A build for GPUs says so in its titles; where the buffers are has a line of its own. */
    static const char *const asides[] = { "one_sided_", "mpi_", "cuda_", "rocm_", "openacc_", "sycl_" };
    char *name = text_as_name(title);
    const bool is_of_mpi = strstr(name, "mpi_");
    const struct osu_test *found = NULL;

    for (size_t i = 0; i < COUNT_OF(asides); i++)
        word_take(name, asides[i]);
    *is_nonblocking = word_take(name, "non_blocking_");
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        if (is_of_mpi && same_text(name, tests[i].title))
            found = &tests[i];
    free(name);
    return found;
}
