#include "tuner/mpi/mpich_tree.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* MPICH checks a tree in MPI_Init, in time that doubles with each level. */
enum { DEEPEST_ENTRY = 13 };
enum { SMALLEST_PAGE_BYTES = 4096 };

/* Tests of a call, outermost first. */
static const struct guard {
    enum mpich_need need;
    const char *unmet, *met;
} guards[] = {
    { NEEDS_SEND_BUFFER, "is_sendbuf_inplace=yes", "is_sendbuf_inplace=no" },
    { NEEDS_COMMUTATIVE, "is_commutative=no", "is_commutative=yes" },
    { NEEDS_BUILT_IN_OPERATION, "is_op_built_in=no", "is_op_built_in=yes" },
    { NEEDS_ELEMENT_PER_RANK, "count<pow2", "count=any" },
    { NEEDS_EQUAL_BLOCKS, "is_block_regular=no", "is_block_regular=yes" },
};

static cJSON *copy_of(const cJSON *tree)
{
    return checked(cJSON_Duplicate(tree, true));
}

/* Takes over both subtrees. */
static cJSON *chain_of_two(const char *first_key, cJSON *first, const char *second_key, cJSON *second)
{
    cJSON *chain = checked(cJSON_CreateObject());

    cJSON_AddItemToObject(chain, first_key, first);
    cJSON_AddItemToObject(chain, second_key, second);
    return chain;
}

static void chain_add_up_to(cJSON *chain, const char *test, size_t most, cJSON *subtree)
{
    char *key = xformat("%s<=%zu", test, most);

    cJSON_AddItemToObject(chain, key, subtree);
    free(key);
}

/* The grammar has no test for equality. */
static cJSON *where_equal(const char *test, int value, cJSON *inside, const cJSON *otherwise)
{
    cJSON *chain = checked(cJSON_CreateObject());

    chain_add_up_to(chain, test, (size_t)value - 1, copy_of(otherwise));
    chain_add_up_to(chain, test, (size_t)value, inside);
    cJSON_AddItemToObject(chain, "comm_size=any", copy_of(otherwise));
    return chain;
}

/* The hierarchy test keeps out the communicators that MPICH makes for each node and for the nodes' leaders.
 * They can have the same size, and the default forms of other collectives run their steps on them. */
static cJSON *fenced(struct mpich_fence fence, cJSON *inside, const cJSON *otherwise)
{
    const bool shares_nodes = fence.ranks_per_node > 1;

    inside = chain_of_two(shares_nodes ? "comm_hierarchy=parent" : "comm_hierarchy=flat", inside,
                          "comm_hierarchy=any", copy_of(otherwise));
    if (shares_nodes)
        inside = where_equal("comm_avg_ppn", fence.ranks_per_node, inside, otherwise);
    return where_equal("comm_size", fence.ranks, inside, otherwise);
}

static cJSON *guarded(unsigned needs, cJSON *inside, const cJSON *otherwise)
{
    for (size_t i = COUNT_OF(guards); i--;)
        if (needs & guards[i].need)
            inside = chain_of_two(guards[i].unmet, copy_of(otherwise), guards[i].met, inside);
    return inside;
}

static bool is_leaf_key(const char *key)
{
    return starts_with(key, "algorithm=") || starts_with(key, "composition=");
}

/* A call that matches nothing in the device's tree goes straight to the tree of algorithms. A composition
 * would pass through the network or shared-memory module, which may have collectives of its own.
 * A chain cannot be empty, so this one has a test that fails, above any valid leaf. */
static cJSON *dead_end(const cJSON *tree)
{
    cJSON *chain = checked(cJSON_CreateObject());

    while (!is_leaf_key(tree->child->string))
        tree = tree->child;
    cJSON_AddItemToObject(chain, "comm_type=inter", copy_of(tree));
    return chain;
}

static cJSON *branch_subtree(const struct mpich_branch *branch, const cJSON *otherwise)
{
    return guarded(branch->needs, branch->leaf ? copy_of(branch->leaf) : dead_end(otherwise), otherwise);
}

static size_t size_factor(const struct mpich_collective *collective, struct mpich_fence fence)
{
    return collective->size_times_ranks ? (size_t)fence.ranks : 1;
}

size_t mpich_largest_bound(const struct mpich_collective *collective, struct mpich_fence fence)
{
    return INT_MAX / size_factor(collective, fence);
}

static cJSON *by_size(const char *test, size_t factor, const struct mpich_branch *branches, size_t count,
                      const cJSON *otherwise)
{
    if (size_range_is_all(branches->sizes))
        return branch_subtree(branches, otherwise);

    cJSON *chain = checked(cJSON_CreateObject()), *beyond = NULL;
    size_t uncovered = 0;

    for (const struct mpich_branch *branch = branches; branch < branches + count; branch++) {
        if (branch->sizes.min_bytes > uncovered)
            chain_add_up_to(chain, test, (branch->sizes.min_bytes - 1) * factor, copy_of(otherwise));
        if (branch->sizes.max_bytes == NO_UPPER_SIZE) {
            beyond = branch_subtree(branch, otherwise);
            break;
        }
        chain_add_up_to(chain, test, branch->sizes.max_bytes * factor, branch_subtree(branch, otherwise));
        uncovered = branch->sizes.max_bytes + 1;
    }
    char *any = xformat("%s=any", test);
    cJSON_AddItemToObject(chain, any, beyond ? beyond : copy_of(otherwise));
    free(any);
    return chain;
}

static bool tests_communicator(const char *key)
{
    return starts_with(key, "comm_") || starts_with(key, "is_node_consecutive=");
}

/* MPICH settles the leading tests of the communicator when it creates one. Below a test of the call, it
 * takes comm_size<N to hold for N too. So such a branch has to go before `chain` can move there. */
static void strict_bound_drop(cJSON *chain, const char *bound_key)
{
    for (cJSON *item = chain->child, *next; item && tests_communicator(item->string); item = next) {
        next = item->next;
        if (next && !strcmp(item->string, bound_key))
            cJSON_Delete(cJSON_DetachItemViaPointer(chain, item));
        else
            strict_bound_drop(item, bound_key);
    }
}

static cJSON *intra_subtree(const struct mpich_collective *collective, struct mpich_fence fence,
                            const struct mpich_branch *branches, size_t count, const cJSON *before)
{
    cJSON *otherwise = copy_of(before);
    char *bound_key = xformat("comm_size<%d", fence.ranks);

    strict_bound_drop(otherwise, bound_key);
    cJSON *inside =
        by_size(collective->size_test, size_factor(collective, fence), branches, count, otherwise);
    inside = guarded(collective->needs, inside, otherwise);
    cJSON_Delete(otherwise);
    free(bound_key);
    return fenced(fence, inside, before);
}

cJSON *mpich_tree_entry(const cJSON *tree, const struct mpich_collective *collective)
{
    char *key = xformat("collective=%s", collective->name);
    cJSON *entry = cJSON_GetObjectItemCaseSensitive(tree, key);

    free(key);
    return entry;
}

static void subtree_replace(cJSON *parent, cJSON *before, cJSON *after)
{
    char *key = xstrdup(before->string);

    cJSON_ReplaceItemInObjectCaseSensitive(parent, key, after);
    free(key);
}

void mpich_tree_add(cJSON *tree, const struct mpich_collective *collective, struct mpich_fence fence,
                    const struct mpich_branch *branches, size_t count)
{
    cJSON *entry = mpich_tree_entry(tree, collective), *first = entry->child;

    if (!strcmp(first->string, "comm_type=intra"))
        subtree_replace(entry, first, intra_subtree(collective, fence, branches, count, first));
    else
        subtree_replace(tree, entry,
                        chain_of_two("comm_type=intra",
                                     intra_subtree(collective, fence, branches, count, entry),
                                     "comm_type=inter", copy_of(entry)));
}

static int chain_check(const cJSON *chain, int depth, struct error *err)
{
    const cJSON *item;

    if (!cJSON_IsObject(chain) || !chain->child)
        return fail(err, "\"%s\" leads to no algorithm or composition", chain->string);
    if (depth > DEEPEST_ENTRY)
        return fail(err, "its tests nest more than %d deep, and more would slow MPI_Init", DEEPEST_ENTRY);
    cJSON_ArrayForEach (item, chain)
        if (!is_leaf_key(item->string) && chain_check(item, depth + 1, err))
            return -1;
    return 0;
}

/* MPICH's parser keeps the last value of a key, so it would pass over rules that went into the first. */
static int repeat_check(const cJSON *item, struct error *err)
{
    for (const cJSON *later = item->next; later; later = later->next)
        if (same_text(later->string, item->string))
            return fail(err, "\"%.200s\" appears twice; remove one", item->string);
    return 0;
}

int mpich_tree_check(const cJSON *tree, const struct mpich_collective *collective, struct error *err)
{
    const cJSON *item;

    if (!cJSON_IsObject(tree))
        return fail(err, "it is not a JSON object");
    cJSON_ArrayForEach (item, tree)
        if (!starts_with(item->string, "collective="))
            return fail(err, "it starts with the test \"%s\", not with a collective", item->string);
    const cJSON *entry = mpich_tree_entry(tree, collective);
    if (entry && (chain_check(entry, 1, err) || repeat_check(entry, err) || repeat_check(entry->child, err)))
        return -1;
    return 0;
}

char *mpich_tree_text(const cJSON *tree)
{
    char *json = checked(cJSON_Print(tree));
    /* MPICH maps the file and reads it as a C string, so it needs the zeroes that fill the last page. */
    char *text = xformat("%s\n%s", json, (strlen(json) + 1) % SMALLEST_PAGE_BYTES ? "" : "\n");

    cJSON_free(json);
    return text;
}

/* The chain that where_equal() made for this many ranks; NULL if the entry has no rules. */
static cJSON *fence_of(const cJSON *entry, int ranks)
{
    cJSON *chain = cJSON_GetObjectItemCaseSensitive(entry, "comm_type=intra");
    char *below = xformat("comm_size<=%d", ranks - 1), *own = xformat("comm_size<=%d", ranks);
    const bool is_fence = cJSON_IsObject(chain) && cJSON_GetArraySize(chain) == 3 &&
                          same_text(chain->child->string, below) &&
                          same_text(chain->child->next->string, own);

    free(below);
    free(own);
    return is_fence ? chain : NULL;
}

/* Puts the branches of one fence before the last of another, which is for fewer ranks or fewer on a node.
 * Chains grow longer and no deeper, so MPI_Init stays quick. Takes `from` apart. */
static void fence_splice(cJSON *into, cJSON *from)
{
    if (!cJSON_IsObject(into) || !cJSON_IsObject(from) || !into->child)
        return;
    cJSON *last = cJSON_DetachItemFromArray(into, cJSON_GetArraySize(into) - 1);

    while (from->child && from->child->next) {
        cJSON *branch = cJSON_DetachItemFromArray(from, 0),
              *present = cJSON_GetObjectItemCaseSensitive(into, branch->string);
        const bool holds_rules = !from->child->next;

        if (!present) {
            cJSON_AddItemToArray(into, branch);
            continue;
        }
        if (holds_rules)
            fence_splice(present, branch);
        cJSON_Delete(branch);
    }
    cJSON_AddItemToArray(into, last);
}

static void tree_absorb(cJSON *merged, cJSON *tree, int ranks, struct strlist *with_rules)
{
    cJSON *entry;

    cJSON_ArrayForEach (entry, tree) {
        cJSON *fence = fence_of(entry, ranks),
              *present = cJSON_GetObjectItemCaseSensitive(merged, entry->string);

        if (!fence)
            continue;
        if (strlist_contains(with_rules, entry->string))
            fence_splice(cJSON_GetObjectItemCaseSensitive(present, "comm_type=intra"), fence);
        else if (present)
            subtree_replace(merged, present, copy_of(entry));
        else
            cJSON_AddItemToObject(merged, entry->string, copy_of(entry));
        strlist_add_once(with_rules, entry->string);
    }
}

char *mpich_trees_merge(const struct shaped_files *files, struct error *err)
{
    struct strlist with_rules = { 0 };
    cJSON *merged = NULL;
    bool is_sound = true;

    for (size_t i = 0; i < files->count && is_sound; i++) {
        cJSON *tree = json_parse(files->items[i].text, err);

        is_sound = tree && (cJSON_IsObject(tree) || !fail(err, "it is not a JSON object"));
        if (is_sound) {
            merged = merged ? merged : copy_of(tree);
            tree_absorb(merged, tree, shape_ranks(&files->items[i].shape), &with_rules);
        }
        cJSON_Delete(tree);
    }
    char *text = is_sound ? mpich_tree_text(merged) : NULL;
    cJSON_Delete(merged);
    strlist_clear(&with_rules);
    return text;
}
