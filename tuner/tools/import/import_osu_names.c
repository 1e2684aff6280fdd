#include "tuner/tools/import/import_osu.h"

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

struct osu_title osu_title_read(struct name words)
{
    static const char *const devices[][2] = {
        { "cuda_", "cuda" }, { "rocm_", "rocm" }, { "openacc_", "openacc" }, { "sycl_", "sycl" }
    };
    char *name = words.text;
    const bool is_of_mpi = word_take(name, "mpi_");
    struct osu_title title = { .is_nonblocking = word_take(name, "non_blocking_") };

    word_take(name, "one_sided_");
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        if (word_take(name, devices[i][0]))
            title.device = devices[i][1];
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        if (is_of_mpi && same_text(name, tests[i].title))
            title.test = &tests[i];
    return title;
}
