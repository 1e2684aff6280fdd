#include "tuner/cli/excerpt.h"

#include "tuner/plan/public_plan.h"
#include "tuner/store/directory.h"

#include <stdlib.h>

int option_wanted_count(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    struct wanted_count *wanted = field;

    wanted->is_given = true;
    return option_count(spec, text, &wanted->count, err);
}

int option_wanted_whole(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    struct wanted_count *wanted = field;

    wanted->is_given = true;
    return option_whole(spec, text, &wanted->count, err);
}

int option_wanted_buffers(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    struct wanted_count *wanted = field;
    struct option_spec among = *spec;

    among.choices = buffers_names;
    wanted->is_given = true;
    return option_choice(&among, text, &wanted->count, err);
}

int excerpt_make(const struct results *results, const struct wanted *wanted, struct selection *selection,
                 struct error *err)
{
    struct error absent;

    if (selection_make(results, sweep_stored_plan(results->directory, &absent), wanted, selection, err))
        return -1;
    ARRAY_FOREACH (const struct advice, advice, selection->advice)
        if (tuning_files_check(selection->tuning_directory, advice->recipe, err))
            return -1;
    return 0;
}

int excerpt_make_for_page(const struct results *results, const struct wanted *wanted, const char *tuning_path,
                          struct selection *selection, struct error *err)
{
    if (excerpt_make(results, wanted, selection, err))
        return -1;
    plan_make_public(selection->plan);
    if (selection->advice.items->is_nearest)
        return fail_input(err, "that job size was not measured; the nearest is %s",
                          shape_format(&selection->advice.items->target->shape).text);
    if (selection->plan && plan_is_study(selection->plan))
        strlist_add(
            &selection->notes,
            "this is a scaling study, which varies no setting; `mpituner scale` says which job to ask for");
    if (tuning_path) {
        free(selection->tuning_directory);
        selection->tuning_directory = xstrdup(tuning_path);
    }
    selection_measure(selection);
    return 0;
}
