#include "tuner/tools/import/import_imb.h"

#include <fnmatch.h>
#include <string.h>

static const struct imb_test tests[] = {
    { "pingpong", "latency", PATTERN_PAIR, 1 },
    { "pingpongspecificsource", "latency", PATTERN_PAIR, 1 },
    { "pingponganysource", "any_source_latency", PATTERN_PAIR, 1 },
    { "pingping", "pingping", PATTERN_PAIR, 1 },
    { "pingpingspecificsource", "pingping", PATTERN_PAIR, 1 },
    { "pingpinganysource", "any_source_pingping", PATTERN_PAIR, 1 },
    { "sendrecv", "ring", PATTERN_GROUP, 2 },
    { "exchange", "exchange", PATTERN_GROUP, 4 },
    { "uniband", "message_rate", PATTERN_WINDOWS, 1 },
    { "biband", "bimessage_rate", PATTERN_WINDOWS, 2 },
    { "reduce_local", "reduce_local", PATTERN_GROUP, 0 },
};

static const char *const collectives[] = {
    "barrier",  "bcast",    "reduce",    "allreduce", "gather",     "gatherv",        "scatter",
    "scatterv", "alltoall", "alltoallv", "allgather", "allgatherv", "reduce_scatter", "reduce_scatter_block",
    NULL
};

/* One transfer for each synchronisation gives a latency, and many give a bandwidth. */
static const struct {
    const char *title, *single, *aggregate;
} one_sided[] = {
    { "unidir_put", "put_latency", "put_bandwidth" },
    { "unidir_get", "get_latency", "get_bandwidth" },
    { "accumulate", "accumulate_latency", "accumulate_bandwidth" },
    { "get_accumulate", "get_accumulate_latency", NULL },
    { "fetch_and_op", "fetch_and_op_latency", NULL },
    { "compare_and_swap", "compare_and_swap_latency", NULL },
};

static const char *const files[][2] = { { "p_write_expl", "file_write" },
                                        { "p_read_expl", "file_read" },
                                        { "c_write_expl", "file_write_all" },
                                        { "c_read_expl", "file_read_all" } };

/* Those that keep IMB's names. */
static const char *const own_names[PART_OTHER] = {
    [PART_RMA] = ("@(bidir_@(put|get)|put_?(all_)local|@(one|all)_@(put|get)_all|exchange_@(put|get)|"
                  "truly_passive_put|get_accumulate|fetch_and_op|compare_and_swap)"),
    [PART_EXT] = "@(bidir_@(put|get)|window|accumulate)",
    [PART_IO] = "[spc]_@(write|read)_@(indv|expl|shared|priv)",
    [PART_P2P] = "@(pingping|@(uni|bi|co)random|stencil[23]d|sendrecv_replace)",
};

enum imb_part imb_part_of(const char *banner)
{
    static const struct {
        const char *word;
        enum imb_part part;
    } parts[] = { { "MPI-1", PART_MAIN }, { "NBC", PART_MAIN }, { "RMA", PART_RMA },   { "MPI-2", PART_EXT },
                  { "MPI-IO", PART_IO },  { "P2P", PART_P2P },  { "part", PART_OTHER } };

    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strcasestr(banner, parts[i].word))
            return parts[i].part;
    return PART_MAIN;
}

static struct imb_test main_test_find(const char *title)
{
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        if (same_text(title, tests[i].title))
            return tests[i];
    const bool is_known = is_one_of(title + (*title == 'i'), collectives);
    return (struct imb_test){ title, is_known ? title : NULL, PATTERN_COLLECTIVE, 0 };
}

struct imb_test imb_test_find(enum imb_part part, const char *title, enum imb_mode mode, int processes)
{
    /* In IMB-EXT, all ranks accumulate at once. */
    const bool is_one_sided = part == PART_RMA || (part == PART_EXT && starts_with(title, "unidir"));

    if (part == PART_MAIN)
        return main_test_find(title);
    for (size_t i = 0; is_one_sided && mode != MODE_NONE && i < COUNT_OF(one_sided); i++) {
        const char *name = mode == MODE_AGGREGATE ? one_sided[i].aggregate : one_sided[i].single;

        if (name && same_text(title, one_sided[i].title))
            return (struct imb_test){ title, name, PATTERN_PAIR, mode == MODE_AGGREGATE };
    }
    for (size_t i = 0; part == PART_IO && i < COUNT_OF(files); i++)
        if (same_text(title, files[i][0]))
            return (struct imb_test){ title, files[i][1], PATTERN_COLLECTIVE, 0 };
    if (part == PART_P2P && same_text(title, "pingpong"))
        return (struct imb_test){ title, processes == 2 ? "latency" : "multi_latency", PATTERN_PAIR,
                                  processes == 2 };
    const bool is_known = part != PART_OTHER && !fnmatch(own_names[part], title, FNM_EXTMATCH);
    return (struct imb_test){ title, is_known ? title : NULL, PATTERN_COLLECTIVE, 0 };
}
