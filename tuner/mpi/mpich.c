/* MPICH, and the libraries built on it. */
#include "tuner/mpi/family.h"

#include "common/file.h"
#include "tuner/model/results.h"
#include "tuner/mpi/mpich_builtin.h"
#include "tuner/mpi/mpich_device.h"
#include "tuner/mpi/mpich_variables.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_SITE_FILE_BYTES = 16 << 20 };

static const struct {
    const char *variable, *file_kind;
} layers[LAYER_COUNT] = {
    [LAYER_ALGORITHMS] = { "COLL_SELECTION_TUNING_JSON_FILE", "algorithms.json" },
    [LAYER_COMPOSITIONS] = { "CH4_COLL_SELECTION_TUNING_JSON_FILE", "compositions.json" },
};

/* How a launch chooses its algorithms: at first without rules, then with those added so far. */
struct selection {
    struct strlist entries;
    struct mpich_environment environment; /* of those entries */
    struct mpich_fence fence;
    const struct mpich_builtin *builtin;
    cJSON *trees[LAYER_COUNT];
    const char *sources[LAYER_COUNT]; /* where each tree is from */
};

static int tree_load(struct selection *selection, enum mpich_layer layer, struct error *err)
{
    const struct mpich_variable site = mpich_variable_get(selection->environment, layers[layer].variable);

    if (!site.value || !*site.value) {
        selection->sources[layer] = "the library's built-in rules";
        selection->trees[layer] = checked(cJSON_Duplicate(selection->builtin->trees[layer], true));
        return 0;
    }
    char *text = file_read(site.value, LARGEST_SITE_FILE_BYTES, NULL, err);
    selection->sources[layer] = site.entry;
    selection->trees[layer] = text ? json_parse(text, err) : NULL;
    free(text);
    return selection->trees[layer] ? 0 : fail_within(err, "cannot add to %s", site.entry);
}

/* `selection` starts as all zeroes, and needs clearing even after a failure. */
static int selection_load(struct selection *selection, const struct mpi_library *library,
                          const struct shape *shape, const struct candidate *candidate, struct error *err)
{
    if (library->environment)
        strlist_add_all(&selection->entries, library->environment);
    candidate_export(candidate, &selection->entries);
    selection->environment = mpich_environment_of(library, &selection->entries);
    selection->fence = mpich_fence_for(selection->environment, shape);
    if (!library->file)
        return fail(err, "MPI is linked statically, so its built-in selection rules cannot be read");
    if (!(selection->builtin = mpich_builtin_get(library->file, err)))
        return -1;
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        if (tree_load(selection, layer, err))
            return -1;
    return 0;
}

static void selection_clear(struct selection *selection)
{
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        cJSON_Delete(selection->trees[layer]);
    strlist_clear(&selection->entries);
}

/* NULL if the collective can have no rules. */
static const struct mpich_collective *collective_admit(const struct selection *selection, const char *name,
                                                       struct error *err)
{
    const struct mpich_collective *collective = mpich_collective_find(name);
    const char *overriding = mpich_variable_overriding(selection->environment, name);
    int rc = 0;

    if (!collective)
        rc = fail(err, "mpituner writes no selection rules for %s", name);
    else if (overriding) /* unsetting it would change the calls outside the rule too */
        rc = fail(err, "%s overrides any selection file; unset it to tune %s", overriding, name);
    for (int layer = 0; layer < LAYER_COUNT && !rc; layer++)
        if (mpich_tree_check(selection->trees[layer], collective, err) ||
            (layer == LAYER_ALGORITHMS && !mpich_tree_entry(selection->trees[layer], collective) &&
             fail(err, "there is no entry for %s", name)))
            rc = fail_within(err, "cannot add to %s", selection->sources[layer]);
    return rc ? NULL : collective;
}

static int algorithm_check(const struct mpich_algorithm *algorithm, struct mpich_fence fence,
                           struct error *err)
{
    if (algorithm->refusal)
        return fail(err, "%s", algorithm->refusal);
    if ((algorithm->needs & NEEDS_POWER_OF_TWO) && (fence.ranks & (fence.ranks - 1)))
        return fail(err, "it needs a number of ranks that is a power of two, not %d", fence.ranks);
    if ((algorithm->needs & NEEDS_SHARED_NODE) && fence.ranks_per_node == 1)
        return fail(err, "it needs more than one rank on a node");
    return 0;
}

/* As this library's parser spells it. NULL for a tree that needs more than a radix. */
static const char *tree_type_of(const char *name, const struct mpich_builtin *builtin)
{
    static const char *const types[][2] = { { "kary", "0" }, { "knomial_1", "1" }, { "knomial_2", "2" } };

    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (same_text(name, types[i][0]))
            return types[i][!builtin->reads_tree_names];
    return NULL;
}

static int parameter_add(cJSON *parameters, const struct mpich_parameter *parameter,
                         const struct selection *selection, struct error *err)
{
    const struct mpich_variable set = mpich_variable_get(selection->environment, parameter->variable);
    const char *value = set.value ? set.value : parameter->fallback;

    if (same_text(parameter->key, "tree_type") ? !(value = tree_type_of(value, selection->builtin))
                                               : !*value || value[strspn(value, "0123456789")])
        return fail(err, "%s cannot be carried into a selection file", set.entry);
    char *key = xformat("%s=%s", parameter->key, value);
    cJSON_AddObjectToObject(parameters, key);
    free(key);
    return 0;
}

static int radix_check(const struct mpich_algorithm *algorithm, const cJSON *parameters, struct error *err)
{
    const cJSON *parameter;

    cJSON_ArrayForEach (parameter, parameters)
        if (algorithm->largest_radix && starts_with(parameter->string, "k=") &&
            strtol(parameter->string + strlen("k="), NULL, 10) > algorithm->largest_radix)
            return fail(err, "MPICH can crash when a selection file gives it a radix above %d",
                        algorithm->largest_radix);
    return 0;
}

/* Fills in all but the sizes. The caller frees the leaf, even after a failure. */
static int branch_make(const struct selection *selection, const char *collective, const char *name,
                       struct mpich_branch *branch, struct error *err)
{
    const struct mpich_parameter *changed;
    const struct mpich_algorithm *algorithm = mpich_algorithm_find(collective, name, &changed);

    if (!algorithm)
        return fail(
            err, "mpituner does not know which calls it is correct for, and a selection file checks nothing");
    if (algorithm_check(algorithm, selection->fence, err))
        return -1;
    char *key = mpich_leaf_key(collective, algorithm->name);
    int rc = 0;

    branch->needs = algorithm->needs;
    branch->leaf = checked(cJSON_CreateObject());
    cJSON *parameters = cJSON_AddObjectToObject(branch->leaf, key);
    if (!strlist_contains(&selection->builtin->leaf_keys, key))
        rc = fail(err, "this library's selection files have no \"%s\"", key);
    for (const struct mpich_parameter *parameter = algorithm->parameters; parameter->key && !rc; parameter++)
        if (parameter == changed)
            cJSON_AddObjectToObject(parameters, strchr(name, '/') + 1);
        else
            rc = parameter_add(parameters, parameter, selection, err);
    free(key);
    return rc ? rc : radix_check(algorithm, parameters, err);
}

static struct rule_terms mpich_rule_terms(const struct mpi_library *library, const struct shape *shape,
                                          const char *collective_name, const char *algorithm)
{
    const struct mpich_collective *collective = NULL;
    struct selection selection = { 0 };
    struct mpich_branch branch = { 0 };
    struct rule_terms terms = { 0 };
    struct error err;
    static struct strlist refusals;

    if (selection_load(&selection, library, shape, &(struct candidate){ 0 }, &err) ||
        !(collective = collective_admit(&selection, collective_name, &err)) ||
        branch_make(&selection, collective_name, algorithm, &branch, &err)) {
        const size_t index = results_intern(&refusals, err.text);

        terms.refusal = refusals.items[index];
    } else if ((terms.by_size = collective->size_test != NULL))
        terms.largest_bound_bytes = mpich_largest_bound(collective, selection.fence);
    cJSON_Delete(branch.leaf);
    selection_clear(&selection);
    return terms;
}

/* `previous` is the collective's rule before this one, or NULL. */
static int sizes_check(const struct mpich_collective *collective, struct mpich_fence fence,
                       struct size_range sizes, const struct setting *previous, struct error *err)
{
    const size_t largest = mpich_largest_bound(collective, fence);

    if (!collective->size_test && !size_range_is_all(sizes))
        return fail(err,
                    "a selection file cannot safely tell sizes of %s apart, so the rule must cover all sizes",
                    collective->name);
    if (sizes.min_bytes > sizes.max_bytes)
        return fail(err, "its range of sizes is empty");
    if (previous && previous->sizes.max_bytes >= sizes.min_bytes)
        return fail(err, "its sizes overlap those of %s", previous->value);
    if ((sizes.max_bytes == NO_UPPER_SIZE ? sizes.min_bytes : sizes.max_bytes) > largest)
        return fail(err, "with %d ranks, a selection file cannot name a size above %s", fence.ranks,
                    bytes_format(largest).text);
    return 0;
}

static int rule_blame(const struct setting *rule, struct error *err)
{
    char *label = setting_label(rule);

    fail_within(err, "cannot hand out %s", label);
    free(label);
    return -1;
}

/* Adds the rules of one collective to both trees. They get the same tests, so a call leaves the device layer
 * exactly when an algorithm awaits it. */
static int rules_add(struct selection *selection, const struct setting *rules, size_t count,
                     struct error *err)
{
    const struct mpich_collective *collective = collective_admit(selection, rules->name, err);

    if (!collective)
        return rule_blame(rules, err);
    struct mpich_branch *branches = xcalloc(count, sizeof *branches);
    int rc = 0;

    for (size_t i = 0; i < count && !rc; i++) {
        branches[i].sizes = rules[i].sizes;
        if (branch_make(selection, rules->name, rules[i].value, &branches[i], err) ||
            sizes_check(collective, selection->fence, rules[i].sizes, i ? &rules[i - 1] : NULL, err))
            rc = rule_blame(&rules[i], err);
    }
    if (!rc)
        mpich_tree_add(selection->trees[LAYER_ALGORITHMS], collective, selection->fence, branches, count);
    for (size_t i = 0; i < count; i++) {
        cJSON_Delete(branches[i].leaf);
        branches[i].leaf = NULL;
    }
    /* Without an entry, every call leaves the device layer already. */
    if (!rc && mpich_tree_entry(selection->trees[LAYER_COMPOSITIONS], collective))
        mpich_tree_add(selection->trees[LAYER_COMPOSITIONS], collective, selection->fence, branches, count);
    free(branches);
    return rc;
}

static int mpich_apply_rules(const struct mpi_library *library, const struct shape *shape,
                             const struct candidate *candidate, struct recipe *recipe, struct error *err)
{
    const struct setting *rule = candidate_find(candidate, KNOB_ALGORITHM, NULL);
    struct selection selection = { 0 };

    if (!rule)
        return 0;
    const struct setting *after_rules = candidate->items + candidate->count;
    int rc = selection_load(&selection, library, shape, candidate, err);

    /* Rules sort last, and those of one collective stand together. */
    for (const struct setting *end = rule; rule < after_rules && !rc; rule = end) {
        while (end < after_rules && same_text(end->name, rule->name))
            end++;
        rc = rules_add(&selection, rule, (size_t)(end - rule), err);
    }
    for (int layer = 0; layer < LAYER_COUNT && !rc; layer++) {
        char *text = mpich_tree_text(selection.trees[layer]);

        mpich_variable_set_file(recipe, selection.environment, layers[layer].variable,
                                layers[layer].file_kind, text);
        free(text);
    }
    selection_clear(&selection);
    return rc;
}

static bool mpich_lists_variable(const char *name)
{
    /* Second names of variables, which MPI_T does not list. */
    static const char *const aliases[] = {
        "NO_LOCAL",
        "EVEN_ODD_CLIQUES",
        "INTERFACE_HOSTNAME",
        "NETWORK_IFACE",
        "PORTRANGE",
        "PORT_RANGE",
        "NAMEPUB_DIR",
        "MEM_CATEGORY_INFORMATION",
        "CH4_OFI_CAPABILITY_SETS_DEBUG",
        "CH4_UCX_CAPABILITY_DEBUG",
        "CH4_UCC_ENABLE",
        "CH4_UCC_ENABLE_DEBUG",
        "CH4_UCC_VERBOSITY_LEVEL",
        "ALLTOALL_PAIRWISE_NEW",
        "ALLTOALLW_PAIRWISE_NEW",
        "DEBUG_PROGRESS_TIMEOUT",
        NULL,
    };

    return starts_with(name, mpich_prefixes[0]) && !is_one_of(name + strlen(mpich_prefixes[0]), aliases);
}

#define MPICH_HOOKS                                                                                          \
    .lists_variable = mpich_lists_variable, .offer = mpich_device_offer, .complete = mpich_device_complete,  \
    .enable_log = mpich_device_enable_log, .judge = mpich_device_judge, .rule_terms = mpich_rule_terms,      \
    .apply_rules = mpich_apply_rules

const struct mpi_family mpich_family = {
    .name = "mpich",
    .variable_prefixes = mpich_prefixes,
    .title = "MPICH Version:",
    .product = "MPICH",
    MPICH_HOOKS,
};

const struct mpi_family mvapich_family = {
    .name = "mvapich",
    .variable_prefixes = mvapich_prefixes,
    .title = "MVAPICH Version:",
    .product = "MVAPICH",
    MPICH_HOOKS,
};
