#include "tuner/cli/one_file.h"

#include <stdlib.h>
#include <string.h>

#include "tuner/mpi/merging.h"
#include "tuner/render/advice/fenced_rules.h"
#include "tuner/store/directory.h"

static const struct merger *merger_of(const struct recipe_variable *variable)
{
    return variable && variable->names_file ? merger_find(variable->value) : NULL;
}

/* The files of a shape work together, so all of them must be the same in both. */
static bool files_are_among(const struct recipe *recipe, const struct recipe *other)
{
    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables) {
        const struct recipe_variable *its = recipe_find(other, variable->name);

        if (merger_of(variable) && !(its && same_text(its->value, variable->value)))
            return false;
    }
    return true;
}

/* Advice with other rules, or none, for a shape that the library takes for this one. NULL if there is none.
 */
static const struct advice *rival_of(const struct selection *all, const struct advice *advice)
{
    const struct merger *merger = NULL;

    ARRAY_FOREACH (const struct recipe_variable, variable, advice->recipe->variables)
        merger = merger ? merger : merger_of(variable);
    ARRAY_FOREACH (const struct advice, other, all->advice)
        if (merger && !merger_compare(merger, &advice->target->shape, &other->target->shape) &&
            !(files_are_among(advice->recipe, other->recipe) &&
              files_are_among(other->recipe, advice->recipe)))
            return other;
    return NULL;
}

static int file_compare(const void *a, const void *b, void *merger)
{
    return merger_compare(merger, &((const struct shaped_file *)a)->shape,
                          &((const struct shaped_file *)b)->shape);
}

/* Points the variable in `recipe` to a file with the rules of all shapes that have no rival. */
static int variable_merge(const struct selection *all, const struct recipe_variable *variable,
                          const struct merger *merger, struct recipe *recipe, struct strlist *shapes,
                          struct error *err)
{
    struct shaped_files files = { 0 };
    bool failed = false;

    ARRAY_FOREACH (const struct advice, advice, all->advice) {
        const struct recipe_variable *its = recipe_find(advice->recipe, variable->name);
        const struct shape shape = advice->target->shape;
        bool is_known = false;

        if (failed || merger_of(its) != merger || rival_of(all, advice) ||
            !(all->for_one_shape || recipe_has_fenced_rules(advice->recipe)))
            continue;
        for (size_t i = 0; i < advice->recipe->cautions.count; i++)
            strlist_add_once(&recipe->cautions, advice->recipe->cautions.items[i]);
        strlist_add_once(shapes, shape_format(&shape).text);
        ARRAY_FOREACH (const struct shaped_file, file, files)
            is_known |= !merger_compare(merger, &file->shape, &shape);
        char *text = is_known ? NULL : tuning_file_read(all->tuning_directory, its, err);
        if (text)
            *ARRAY_APPEND(files) = (struct shaped_file){ shape, text };
        failed = !text && !is_known;
    }
    if (!failed && files.count) {
        qsort_r(files.items, files.count, sizeof *files.items, file_compare, (void *)merger);
        char *text = merger->merge(&files, err);

        failed = !text && fail(err, "cannot merge the files that %s names: %s", variable->name, err->text);
        if (text)
            recipe_set_file(recipe, variable->name, merger->kind, text);
        free(text);
    }
    ARRAY_FOREACH (struct shaped_file, file, files)
        free(file->text);
    free(files.items);
    return failed ? -1 : 0;
}

static int variables_merge(const struct selection *all, struct advice *advice, struct recipe *recipe,
                           struct error *err)
{
    struct strlist done = { 0 }, shapes = { 0 };
    int rc = 0;

    ARRAY_FOREACH (const struct advice, other, all->advice)
        ARRAY_FOREACH (const struct recipe_variable, variable, other->recipe->variables) {
            const struct merger *merger = merger_of(variable);

            if (!rc && merger && !strlist_contains(&done, variable->name)) {
                strlist_add(&done, variable->name);
                rc = variable_merge(all, variable, merger, recipe, &shapes, err);
            }
        }
    for (size_t i = 0; i < recipe->cautions.count; i++)
        strlist_add_once(&advice->notes, recipe->cautions.items[i]);
    char *list = strlist_join(&shapes, "; ");
    if (shapes.count > 1)
        strlist_addf(&advice->notes,
                     "the tuning files hold the rules for %s. Each job size's rules were confirmed "
                     "together with the other settings advised for it",
                     list);
    free(list);
    strlist_clear(&done);
    strlist_clear(&shapes);
    return rc;
}

static bool has_rules_file(const struct recipe *recipe)
{
    return !files_are_among(recipe, &(const struct recipe){ 0 });
}

int advice_share_files(const struct selection *selection, struct advice *advice, struct recipe *recipe,
                       struct error *err)
{
    struct selection all = { 0 };

    /* Advice without such a file lacks the variables that put one in force. */
    if (!has_rules_file(advice->recipe))
        return 0;
    const struct wanted alike = { advice->target->mpi,
                                  .buffers = { true, (int)advice->target->shape.buffers } };
    int rc = selection_make(selection->results, NULL, &alike, &all, err);
    all.for_one_shape = selection->for_one_shape;
    const struct advice *rival = rc ? NULL : rival_of(&all, advice);
    if (rival) {
        strlist_addf(&advice->notes,
                     "these tuning files are for this job size alone: the library cannot tell it from %s, "
                     "which has other advice",
                     shape_format(&rival->target->shape).text);
    } else if (!rc) {
        cJSON *copy = recipe_to_json(advice->recipe);

        recipe_from_json(copy, recipe);
        cJSON_Delete(copy);
        rc = variables_merge(&all, advice, recipe, err) ||
             tuning_files_store(selection->tuning_directory, recipe, err) ||
             tuning_files_check(selection->tuning_directory, recipe, err);
        advice->recipe = recipe;
    }
    selection_clear(&all);
    return rc ? -1 : 0;
}
