#include "tuner/mpi/openmpi_rules.h"

#include "common/openmpi_names.h"
#include "tuner/mpi/openmpi_info.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* How a rules file measures a call, against the benchmark's size. */
enum measure { BY_NOTHING, BY_SIZE, BY_SIZE_TIMES_RANKS };

/* Gather, scatter and allgatherv are measured by send arguments in which ranks may differ, and they would
 * then run different algorithms. Scans are measured without their count. */
static const struct collective {
    const char *name;
    int id;
    enum measure measure;
    /* Of a reduction, the algorithms that are right for non-commutative operations. */
    const char *keeping_order[5];
} collectives[] = {
    { "allgather", 0, BY_SIZE_TIMES_RANKS, { NULL } },
    { "allgatherv", 1, BY_NOTHING, { NULL } },
    { "allreduce", 2, BY_SIZE, { "basic_linear", "nonoverlapping", "recursive_doubling", "rabenseifner" } },
    { "alltoall", 3, BY_SIZE_TIMES_RANKS, { NULL } },
    { "alltoallv", 4, BY_NOTHING, { NULL } },
    { "barrier", 6, BY_NOTHING, { NULL } },
    { "bcast", 7, BY_SIZE, { NULL } },
    { "exscan", 8, BY_NOTHING, { "linear", "recursive_doubling" } },
    { "gather", 9, BY_NOTHING, { NULL } },
    { "reduce", 11, BY_SIZE, { "linear", "in-order_binary", "rabenseifner" } },
    { "reduce_scatter", 12, BY_SIZE, { "non-overlapping", "butterfly" } },
    { "reduce_scatter_block",
      13,
      BY_SIZE,
      { "basic_linear", "recursive_doubling", "recursive_halving", "butterfly" } },
    { "scan", 14, BY_NOTHING, { "linear", "recursive_doubling" } },
    { "scatter", 15, BY_NOTHING, { NULL } },
};

static const struct collective *collective_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(collectives); i++)
        if (same_text(collectives[i].name, name))
            return &collectives[i];
    return NULL;
}

static bool needs_commutative(const char *collective_name, const char *name)
{
    const struct collective *collective = collective_find(collective_name);

    return collective && collective->keeping_order[0] && !is_one_of(name, collective->keeping_order);
}

void openmpi_caution_commutative(const char *collective, const char *name, struct recipe *recipe)
{
    if (needs_commutative(collective, name))
        caution_commutative(collective, name, recipe);
}

const char *openmpi_hazard(const struct mpi_library *library, const char *collective, const char *name)
{
    if (needs_commutative(collective, name) && !library->assumes_commutative)
        return HAZARD_NON_COMMUTATIVE;
    /* They split the message by its count of elements. */
    if (same_text(name, "split_binary_tree") || starts_with(name, "scatter_allgather"))
        return HAZARD_MIXED_DATATYPES;
    return same_text(name, "sparbit") ? HAZARD_IN_PLACE : NULL;
}

/* What stands against any rule for the collective whose algorithm is `parameter`. */
static const char *surroundings_refusal(const struct openmpi_info *info, const struct recipe *recipe,
                                        const char *parameter)
{
    const char *file = openmpi_info_value(info, recipe, OPENMPI_RULES_FILE), *refusal = NULL;
    const bool is_dynamic = openmpi_is_on(openmpi_info_value(info, recipe, OPENMPI_DYNAMIC_RULES));
    struct strlist parameters = { 0 };

    if (!openmpi_info_field(info, parameter, "value"))
        return "no ompi_info of this release lists coll_tuned's algorithms for it";
    if (!same_text(openmpi_info_field(info, parameter, "status"), "writeable"))
        return "Open MPI cannot switch this collective's algorithm within a launch";
    if (file && *file)
        return OPENMPI_RULES_FILE " is set already; unset it to tune algorithms";
    openmpi_info_match(info, "coll_tuned_*_algorithm", &parameters);
    for (size_t i = 0; i < parameters.count && !refusal; i++) {
        const char *value = openmpi_info_value(info, recipe, parameters.items[i]);
        int number = 0;

        if (!value || !openmpi_info_choice(info, parameters.items[i], value, &number) || !number)
            continue;
        if (same_text(parameters.items[i], parameter))
            refusal = "its coll_tuned algorithm is set already; unset it to tune this collective";
        else if (!is_dynamic)
            refusal = "a coll_tuned algorithm is set but not in force, and a rules file would switch it on";
    }
    strlist_clear(&parameters);
    return refusal;
}

/* NULL if the algorithm can be handed out. Then it sets `number`. */
static const char *refusal_find(const struct mpi_library *library, const struct shape *shape,
                                const struct recipe *recipe, const char *collective,
                                const struct openmpi_choice *choice, int *number)
{
    const struct openmpi_info *info = openmpi_info_get(library);
    char *parameter = xformat("coll_tuned_%s_algorithm", collective);
    const char *refusal = collective_find(collective) ? surroundings_refusal(info, recipe, parameter)
                                                      : "mpituner writes no rules for this collective";

    if (!refusal && (!same_text(openmpi_info_choice(info, parameter, choice->name, number), choice->name) ||
                     *number <= 0))
        refusal = "this library has no such algorithm";
    free(parameter);
    if (refusal)
        return refusal;
    if (choice->segment_bytes > INT_MAX ||
        (choice->segment_bytes && !openmpi_takes_segments(collective, choice->name)))
        return "it takes no such segment size";
    refusal = openmpi_hazard(library, collective, choice->name);
    return refusal ? refusal : openmpi_ranks_obstacle(collective, choice->name, shape_ranks(shape));
}

static size_t size_factor(const struct collective *collective, const struct shape *shape)
{
    return collective->measure == BY_SIZE_TIMES_RANKS ? (size_t)shape_ranks(shape) : 1;
}

static size_t largest_bound(const struct collective *collective, const struct shape *shape)
{
    return LONG_MAX / size_factor(collective, shape) - 1;
}

/* With fewer elements than these need, rabenseifner becomes the linear algorithm, allreduce's ring recursive
 * doubling, and segmented_ring ring. A rule counts bytes, so it allows for elements of a double complex. */
static size_t least_bytes(const char *collective, const struct openmpi_choice *choice,
                          const struct shape *shape)
{
    const size_t ranks = (size_t)shape_ranks(shape), element_bytes = 2 * sizeof(double);
    size_t power = 1;

    while (2 * power <= ranks)
        power *= 2;
    if (same_text(choice->name, "rabenseifner"))
        return power * element_bytes;
    if (same_text(choice->name, "segmented_ring"))
        return ranks * choice->segment_bytes;
    return same_text(choice->name, "ring") && same_text(collective, "allreduce") ? ranks * element_bytes : 0;
}

struct rule_terms openmpi_rule_terms(const struct mpi_library *library, const struct shape *shape,
                                     const char *name, const char *algorithm)
{
    const struct collective *collective = collective_find(name);
    const struct openmpi_choice choice = openmpi_choice_of(algorithm);
    int number;
    const char *refusal = refusal_find(library, shape, NULL, name, &choice, &number);

    if (refusal)
        return (struct rule_terms){ .refusal = refusal };
    return (struct rule_terms){ NULL, collective->measure != BY_NOTHING, largest_bound(collective, shape),
                                .least_bytes = least_bytes(name, &choice, shape) };
}

static const char *sizes_refusal(const struct collective *collective, const struct shape *shape,
                                 struct size_range sizes)
{
    if (collective->measure == BY_NOTHING && !size_range_is_all(sizes))
        return "a rules file cannot safely tell this collective's sizes apart";
    if (sizes.min_bytes > sizes.max_bytes)
        return "its range of sizes is empty";
    if ((sizes.max_bytes == NO_UPPER_SIZE ? sizes.min_bytes : sizes.max_bytes) >
        largest_bound(collective, shape))
        return "a rules file cannot name so large a size";
    return NULL;
}

/* A row holds from its size up to the next row's, and the first must start at 0. Algorithm 0 fills the gaps.
 */
static int rows_make(const struct mpi_library *library, const struct shape *shape,
                     const struct candidate *candidate, const struct collective *collective,
                     struct recipe *recipe, struct strlist *rows, struct error *err)
{
    const size_t factor = size_factor(collective, shape);
    size_t next = 0;

    ARRAY_FOREACH (const struct setting, rule, *candidate) {
        if (rule->knob != KNOB_ALGORITHM || !same_text(rule->name, collective->name))
            continue;
        const struct openmpi_choice choice = openmpi_choice_of(rule->value);
        int number = 0;
        const char *refusal = refusal_find(library, shape, recipe, rule->name, &choice, &number);

        if (refusal || (refusal = sizes_refusal(collective, shape, rule->sizes)))
            return fail(err, "cannot hand out %s=%s: %s", rule->name, rule->value, refusal);
        size_t first = rule->sizes.min_bytes * factor;
        /* These are measured by their send count, so a call in place looks empty, however large it is. */
        if (!first && collective->measure == BY_SIZE_TIMES_RANKS && !size_range_is_all(rule->sizes))
            first = 1;
        if (first > next)
            strlist_addf(rows, "%zu 0 0 0", next);
        strlist_addf(rows, "%zu %d %d %zu # %s", first, number,
                     same_text(choice.name, "chain") ? OPENMPI_CHAIN_FANOUT : 0, choice.segment_bytes,
                     rule->value);
        next = rule->sizes.max_bytes == NO_UPPER_SIZE ? NO_UPPER_SIZE : (rule->sizes.max_bytes + 1) * factor;
        openmpi_caution_commutative(rule->name, choice.name, recipe);
    }
    if (rows->count && next != NO_UPPER_SIZE)
        strlist_addf(rows, "%zu 0 0 0", next);
    return 0;
}

#define FIRST_BLOCK "0 1 # smaller communicators\n0 0 0 0\n"
#define END_OF_RULES " 1 # larger communicators\n0 0 0 0\n"

/* A block holds for all communicators up to the next block's, so ours get blocks of algorithm 0 on both
 * sides. Each of `blocks` starts with its number of ranks, and they ascend. */
static char *section_text(const struct collective *collective, const struct strlist *blocks)
{
    struct strlist all = { 0 };

    strlist_add(&all, FIRST_BLOCK);
    for (size_t i = 0; i < blocks->count; i++) {
        const long larger = strtol(blocks->items[i], NULL, 10) + 1;

        strlist_add(&all, blocks->items[i]);
        if (i + 1 == blocks->count || strtol(blocks->items[i + 1], NULL, 10) != larger)
            strlist_addf(&all, "%ld" END_OF_RULES, larger);
    }
    char *body = strlist_join(&all, ""),
         *text = xformat("%d # %s\n%zu # blocks\n%s", collective->id, collective->name, all.count, body);
    free(body);
    strlist_clear(&all);
    return text;
}

static char *file_text(const char *title, const struct strlist *sections)
{
    char *body = strlist_join(sections, "\n"),
         *text = xformat("%s\n# A row is: from bytes, algorithm (0: the default), fan-out, segment bytes.\n"
                         "%zu # collectives\n\n%s",
                         title, sections->count, body);

    free(body);
    return text;
}

/* Adds the block that openmpi_apply_rules() wrote into the file, if it has one for the collective. */
static void own_block_add(const struct shaped_file *file, const struct collective *collective,
                          struct strlist *blocks)
{
    char *head = xformat("\n%d # %s\n3 # blocks\n" FIRST_BLOCK, collective->id, collective->name),
         *tail = xformat("\n%d" END_OF_RULES, shape_ranks(&file->shape) + 1);
    const char *start = strstr(file->text, head), *end = start ? strstr(start += strlen(head), tail) : NULL;

    if (end)
        strlist_take(blocks, xstrndup(start, (size_t)(end - start) + 1));
    free(head);
    free(tail);
}

char *openmpi_rules_merge(const struct shaped_files *files, struct error *err)
{
    struct strlist sections = { 0 };

    for (size_t i = 0; i < COUNT_OF(collectives); i++) {
        struct strlist blocks = { 0 };

        ARRAY_FOREACH (const struct shaped_file, file, *files)
            own_block_add(file, &collectives[i], &blocks);
        if (blocks.count)
            strlist_take(&sections, section_text(&collectives[i], &blocks));
        strlist_clear(&blocks);
    }
    char *title = xstrndup(files->items->text, strcspn(files->items->text, "\n")),
         *text = file_text(title, &sections);
    strlist_clear(&sections);
    free(title);
    if (!openmpi_rules_check(text, err))
        return text;
    free(text);
    return NULL;
}

static long number_of(const struct openmpi_info *info, const struct recipe *recipe, const char *component,
                      const char *suffix, long fallback)
{
    char *parameter = xformat("coll_%s_%s", component, suffix);
    const long number = openmpi_info_number(info, recipe, parameter, fallback);

    free(parameter);
    return number;
}

/* The rules reach only the calls that coll_tuned gets. To outrank a rival would displace it on every
 * communicator, so that is a setting of its own, which has to beat the default by itself. The algorithms are
 * then timed under it, against the algorithm 0 that fills the file's gaps. */
static int rivals_check(const struct openmpi_info *info, const struct shape *shape,
                        const struct recipe *recipe, struct error *err)
{
    static const char *const rivals[] = { "han", "ucc", "hcoll", "adapt", "sm", "xhc", "acoll", "basic" };
    const bool suits_han = shape->nodes > 1 && shape->ranks_per_node > 1;

    for (size_t i = 0; i < COUNT_OF(rivals); i++)
        if (number_of(info, recipe, rivals[i], "priority", -1) >=
                number_of(info, recipe, "tuned", "priority", 0) &&
            number_of(info, recipe, rivals[i], "enable", 1) && (suits_han || !same_text(rivals[i], "han")))
            return fail(err,
                        "coll %s outranks coll_tuned here, so a rules file would not act; to tune without "
                        "it, put " OPENMPI_PREFIX "coll_%s_priority=0 in the plan's \"env\"",
                        rivals[i], rivals[i]);
    return 0;
}

int openmpi_apply_rules(const struct mpi_library *library, const struct shape *shape,
                        const struct candidate *candidate, struct recipe *recipe, struct error *err)
{
    struct strlist sections = { 0 };
    int rc = 0;

    ARRAY_FOREACH (const struct setting, rule, *candidate)
        if (rule->knob == KNOB_ALGORITHM && !collective_find(rule->name))
            return fail(err, "mpituner writes no rules for %s", rule->name);
    for (size_t i = 0; i < COUNT_OF(collectives) && !rc; i++) {
        struct strlist rows = { 0 }, blocks = { 0 };

        rc = rows_make(library, shape, candidate, &collectives[i], recipe, &rows, err);
        char *lines = strlist_join(&rows, "\n");

        strlist_addf(&blocks, "%d %zu # ranks, rows\n%s\n", shape_ranks(shape), rows.count, lines);
        if (rows.count)
            strlist_take(&sections, section_text(&collectives[i], &blocks));
        free(lines);
        strlist_clear(&rows);
        strlist_clear(&blocks);
    }
    if (!rc && sections.count && !(rc = rivals_check(openmpi_info_get(library), shape, recipe, err))) {
        char *title = xformat("# Rules for %.*s, written by mpituner.",
                              (int)strcspn(library->version_text, ",\r\n"), library->version_text),
             *text = file_text(title, &sections);

        recipe_set(recipe, OPENMPI_PREFIX OPENMPI_DYNAMIC_RULES, "1");
        recipe_set_file(recipe, OPENMPI_PREFIX OPENMPI_RULES_FILE, "coll_tuned.rules", text);
        free(text);
        free(title);
    }
    strlist_clear(&sections);
    return rc;
}

/* Like the library, it passes over comments and whatever else is no number. -1 at the end. */
static long number_next(const char **at)
{
    while (*(*at += strcspn(*at, "#-0123456789"))) {
        char *end;
        const long number = strtol(*at, &end, 0);

        if (end != *at) {
            *at = end;
            return number;
        }
        *at += **at == '#' ? strcspn(*at, "\n") : 1;
    }
    return -1;
}

static int block_check(const char **at, struct error *err)
{
    const long ranks = number_next(at), rows = number_next(at);
    bool is_whole = ranks >= 0 && rows >= 0;

    for (long row = 0; row < rows && is_whole; row++) {
        const long bytes = number_next(at);

        if (!row && bytes > 0)
            return fail(err, "its first size for %ld ranks is not 0", ranks);
        for (int column = 0; column < 3; column++)
            is_whole &= bytes >= 0 && number_next(at) >= 0;
    }
    return is_whole ? 0 : fail(err, "it ends early, or has a negative number");
}

int openmpi_rules_check(const char *text, struct error *err)
{
    const long sections = number_next(&text);

    if (sections <= 0)
        return fail(err, "it holds no rules");
    for (long section = 0; section < sections; section++) {
        const long id = number_next(&text), blocks = number_next(&text);

        if (id < 0 || blocks < 0)
            return fail(err, "it ends early, or has a negative number");
        for (long block = 0; block < blocks; block++)
            if (block_check(&text, err))
                return -1;
    }
    return 0;
}
