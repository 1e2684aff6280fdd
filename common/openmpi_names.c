#include "common/openmpi_names.h"

#include "common/strlist.h"
#include "common/units.h"

#include <stdio.h>
#include <string.h>

struct openmpi_choice openmpi_choice_of(const char *algorithm)
{
    struct openmpi_choice choice = { 0 };
    struct error no_size;

    snprintf(choice.name, sizeof choice.name, "%s", algorithm);
    char *mark = strstr(choice.name, OPENMPI_SEGMENT_MARK);
    if (mark && !bytes_parse(mark + strlen(OPENMPI_SEGMENT_MARK), &choice.segment_bytes, &no_size))
        *mark = '\0';
    return choice;
}

bool openmpi_takes_segments(const char *collective, const char *name)
{
    static const char *const trees[] = {
        "chain",   "pipeline", "split_binary_tree", "binary_tree", "binomial",
        "knomial", "binary",   "in-order_binary",   NULL,
    };

    if (same_text(collective, "bcast") || same_text(collective, "reduce"))
        return is_one_of(name, trees);
    return same_text(name, "segmented_ring");
}

const char *openmpi_ranks_obstacle(const char *collective, const char *name, int ranks)
{
    if (same_text(name, "two_proc") && ranks != 2)
        return "two_proc needs exactly 2 ranks";
    if (same_text(name, "neighbor") && ranks % 2)
        return "neighbor needs an even number of ranks, or Open MPI runs ring";
    if (same_text(name, "recursive_doubling") && same_text(collective, "allgather") && (ranks & (ranks - 1)))
        return "recursive_doubling needs a power-of-two number of ranks, or Open MPI runs bruck";
    return NULL;
}
