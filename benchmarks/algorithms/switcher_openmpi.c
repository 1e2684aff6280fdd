/* Open MPI's coll_tuned reads its variables when a communicator is made, so each algorithm gets its own. */
#include "benchmarks/algorithms/switcher.h"

#include "common/memory.h"
#include "common/openmpi_names.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct copy {
    struct algorithm algorithm;
    MPI_Comm comm;
    bool is_forced;
};

/* The communicators of the benchmark in hand. They are kept, since a new one's first calls build trees. */
static struct {
    const struct bench *bench;
    ARRAY_OF(struct copy) copies;
} current;

/* Version 4 takes the switch only from the environment. It would also wake any choice that lies dormant
 * there, and so change the default. */
static void openmpi_prepare(void)
{
    for (char **entry = environ; *entry; entry++)
        if (starts_with(*entry, OPENMPI_PREFIX "coll_tuned_") &&
            (strstr(*entry, "_algorithm=") || strstr(*entry, "_filename=")))
            return;
    setenv(OPENMPI_PREFIX OPENMPI_DYNAMIC_RULES, "1", false);
}

static struct algorithms openmpi_list(const char *collective)
{
    static const char *const segments[] = { "8K", "64K" };
    char *variable = xformat("coll_tuned_%s_algorithm", collective);
    struct algorithms listed = control_choices(variable), algorithms = { 0 };

    ARRAY_FOREACH (const struct algorithm, plain, listed) {
        /* 0 is the library's own choice, and segmented_ring without a segment size is ring. */
        if (plain->number && !same_text(plain->name, "segmented_ring"))
            *ARRAY_APPEND(algorithms) = *plain;
        for (size_t i = 0; i < COUNT_OF(segments) && openmpi_takes_segments(collective, plain->name); i++) {
            struct algorithm *variant = ARRAY_APPEND(algorithms);

            variant->number = plain->number;
            snprintf(variant->name, sizeof variant->name, "%.40s" OPENMPI_SEGMENT_MARK "%s", plain->name,
                     segments[i]);
        }
    }
    free(listed.items);
    free(variable);
    return algorithms;
}

/* Open MPI hands such calls to another algorithm without a word, so no probe could tell. */
static const char *size_obstacle(const struct openmpi_choice *choice, const struct cell *cell)
{
    const char *name = choice->name;
    const size_t ranks = (size_t)cell->ranks;

    if (same_text(name, "segmented_ring") && cell->bytes < ranks * choice->segment_bytes)
        return "segmented_ring needs a segment for each rank, or Open MPI runs ring";
    if (same_text(name, "split_binary_tree") && (cell->bytes < 2 || cell->bytes / 2 < choice->segment_bytes))
        return "split_binary_tree needs a segment in each half, or Open MPI runs chain";
    if (choice->segment_bytes && cell->bytes <= choice->segment_bytes)
        return "the message fits one segment";
    if (cell->count < cell->ranks && (starts_with(name, "scatter_allgather") ||
                                      (same_text(name, "ring") && same_text(cell->bench->name, "allreduce"))))
        return "it needs an element for each rank, or Open MPI runs another algorithm";
    /* The count is below the largest power of two among the ranks. */
    for (int power = 1; power <= cell->ranks && same_text(name, "rabenseifner"); power *= 2)
        if (cell->count < power)
            return "rabenseifner needs more elements, or Open MPI runs the linear algorithm";
    return NULL;
}

static const char *openmpi_obstacle(const struct algorithm *algorithm, const struct cell *cell,
                                    const struct world *world)
{
    const struct openmpi_choice choice = openmpi_choice_of(algorithm->name);
    const char *obstacle = openmpi_ranks_obstacle(cell->bench->name, choice.name, cell->ranks);

    if (!control_is(OPENMPI_DYNAMIC_RULES, "1"))
        return "Open MPI ignores a forced algorithm without " OPENMPI_PREFIX OPENMPI_DYNAMIC_RULES "=1";
    if (starts_with(world->library, "Open MPI v4") && !control_is(OPENMPI_RULES_FILE, ""))
        return "the rules in " OPENMPI_RULES_FILE " override a forced algorithm";
    if (!cell->bytes && !cell->bench->has_no_size)
        return "Open MPI runs no algorithm for an empty message";
    if (cell->method.is_in_place && starts_with(cell->bench->name, "alltoall"))
        return "Open MPI has one algorithm for this call in place";
    return obstacle ? obstacle : size_obstacle(&choice, cell);
}

static struct copy copy_create(const struct algorithm *algorithm, const struct cell *cell)
{
    const struct openmpi_choice choice = openmpi_choice_of(algorithm->name);
    const char *collective = cell->bench->name;
    const char *const suffixes[] = { "", "_segmentsize", "_chain_fanout" };
    const int values[] = { algorithm->number, (int)choice.segment_bytes, OPENMPI_CHAIN_FANOUT };
    const size_t count = openmpi_takes_segments(collective, choice.name) ? COUNT_OF(values) : 1;
    struct copy copy = { *algorithm, MPI_COMM_NULL, true };
    MPI_Info info;

    for (size_t i = 0; i < count; i++) {
        char *name = xformat("coll_tuned_%s_algorithm%s", collective, suffixes[i]);

        copy.is_forced &= control_override(name, values[i]);
        free(name);
    }
    /* han, ucc or hcoll may outrank coll_tuned, and would get the calls. */
    MPI_Info_create(&info);
    MPI_Info_set(info, "ompi_comm_coll_preference", "tuned");
    copy.is_forced &= MPI_Comm_dup_with_info(cell->comm, info, &copy.comm) == MPI_SUCCESS;
    MPI_Info_free(&info);
    controls_restore();
    return copy;
}

static bool openmpi_force(const struct algorithm *algorithm, struct cell *cell)
{
    size_t index = 0;

    for (; current.bench != cell->bench && current.copies.count; current.copies.count--)
        if (current.copies.items[current.copies.count - 1].comm != MPI_COMM_NULL)
            MPI_Comm_free(&current.copies.items[current.copies.count - 1].comm);
    current.bench = cell->bench;
    while (index < current.copies.count &&
           !same_text(current.copies.items[index].algorithm.name, algorithm->name))
        index++;
    if (index == current.copies.count)
        *ARRAY_APPEND(current.copies) = copy_create(algorithm, cell);
    const struct copy *copy = &current.copies.items[index];

    if (copy->is_forced)
        cell->comm = copy->comm;
    return copy->is_forced;
}

const struct switcher switcher_openmpi = {
    .version_prefix = "Open MPI v",
    .control_prefix = "",
    .variable_prefixes = { OPENMPI_PREFIX },
    .prepare = openmpi_prepare,
    .list = openmpi_list,
    .obstacle = openmpi_obstacle,
    .force = openmpi_force,
};
