#include "tuner/cli/preview.h"

#include "tuner/format/prose.h"
#include "tuner/render/shell.h"
#include "tuner/search/ceilings.h"
#include "tuner/search/library_rounds.h"
#include "tuner/search/schedule.h"

#include <math.h>
#include <stdlib.h>

static char *command_line(const struct search *search, const struct recipe *recipe)
{
    const struct plan *plan = search->plan;
    struct strlist commands = { 0 };
    /* With a profile, the benchmarks screen the candidates. */
    char *launch = shell_launch(recipe),
         *program = plan_has_application(plan) && !plan->profile
                        ? shell_program(&plan->application, &search->target->shape)
                        : xstrdup("mpituner-bench");

    shell_preparation(recipe, "tuning", &commands);
    strlist_addf(&commands, "%s %s", launch, program);
    /* A semicolon could land in a comment, or at the start of a line. */
    char *line = strlist_join(&commands, recipe->setup && strpbrk(recipe->setup, "#\n") ? "\n" : "; ");
    free(program);
    free(launch);
    strlist_clear(&commands);
    return line;
}

static void skipped_add(cJSON *object, const char *setting, const char *detail)
{
    cJSON *item = json_append_object(cJSON_GetObjectItemCaseSensitive(object, "skipped"));

    json_add_text(item, "setting", setting);
    json_add_text(item, "detail", detail);
}

static void candidate_add(cJSON *object, const struct search *search, const struct candidate *candidate)
{
    struct runner *runner = search->runner;
    char *label = candidate_label(candidate);
    struct recipe recipe = { 0 };
    struct error refusal;

    if (runner->recipe(runner, candidate, &recipe, &refusal))
        skipped_add(object, label, refusal.text);
    else {
        cJSON *item = json_append_object(cJSON_GetObjectItemCaseSensitive(object, "candidates"));
        char *line = command_line(search, &recipe);

        json_add_text(item, "settings", label);
        json_add_text(item, "command", line);
        free(line);
    }
    recipe_clear(&recipe);
    free(label);
}

static bool space_names(const struct space *space, const char *name)
{
    const struct candidate tried = { space->settings.items, space->settings.count },
                           dormant = { space->dormant.items, space->dormant.count };

    ARRAY_FOREACH (const struct offered_row, threshold, space->thresholds)
        if (same_text(threshold->row->name, name))
            return true;
    return candidate_find(&tried, KNOB_VARIABLE, name) || candidate_find(&dormant, KNOB_VARIABLE, name);
}

static void tunables_describe(const struct space *space, cJSON *object)
{
    struct strlist thresholds = { 0 }, dormant = { 0 };
    cJSON *left_out = cJSON_AddObjectToObject(object, "left_out");

    ARRAY_FOREACH (const struct offered_row, threshold, space->thresholds)
        strlist_add(threshold->is_dormant ? &dormant : &thresholds, threshold->row->name);
    ARRAY_FOREACH (const struct setting, setting, space->dormant)
        strlist_add_once(&dormant, setting->name);
    /* A variable may have a row for each of its versions. */
    ARRAY_FOREACH (const struct offered_row, offered, space->left_out)
        if (!space_names(space, offered->row->name) && !json_get(left_out, offered->row->name))
            json_add_text(left_out, offered->row->name, offered->obstacle);
    cJSON_AddItemToObject(object, "thresholds", json_from_strings(&thresholds));
    cJSON_AddItemToObject(object, "if_chosen", json_from_strings(&dormant));
    strlist_clear(&thresholds);
    strlist_clear(&dormant);
}

static void search_describe(const struct search *search, cJSON *object)
{
    const struct survey *survey = target_survey(search->target);
    cJSON *algorithms = cJSON_AddObjectToObject(object, "algorithms");
    struct strlist warnings = { 0 };

    json_add_text(object, "library", survey->library);
    strlist_add_all(&warnings, &survey->warnings);
    ceilings_describe(search, &warnings);
    cJSON_AddItemToObject(object, "warnings", json_from_strings(&warnings));
    strlist_clear(&warnings);
    cJSON_AddArrayToObject(object, "candidates");
    cJSON_AddArrayToObject(object, "skipped");
    candidate_add(object, search, &(struct candidate){ 0 });
    ARRAY_FOREACH (struct setting, setting, search->space->settings)
        candidate_add(object, search, &(struct candidate){ setting, 1 });
    ARRAY_FOREACH (struct setting, setting, search->space->on_application)
        candidate_add(object, search, &(struct candidate){ setting, 1 });
    ARRAY_FOREACH (const struct algorithm_choice, choice, search->space->algorithms) {
        cJSON *names = cJSON_GetObjectItemCaseSensitive(algorithms, choice->collective);

        cJSON_AddItemToArray(names ? names : cJSON_AddArrayToObject(algorithms, choice->collective),
                             cJSON_CreateString(choice->name));
    }
    ARRAY_FOREACH (const struct exclusion, exclusion, search->space->exclusions)
        if (!status_is_usable(exclusion->status))
            skipped_add(object, exclusion->setting, exclusion->detail);
    tunables_describe(search->space, object);
    const double share_s = search->budget_s + search->reserved_s;
    cJSON_AddNumberToObject(object, "budget_s", round(share_s));
    cJSON_AddNumberToObject(object, "least_s", ceil(schedule_least_seconds(search) + search->reserved_s));
    cJSON_AddNumberToObject(
        object, "expected_s",
        ceil(fmin(share_s, schedule_total_seconds(search) + library_rounds_seconds(search))));
}

static void algorithms_print(const cJSON *algorithms)
{
    const cJSON *collective;

    fputs(algorithms->child ? "\nAlgorithms, timed under the best settings\n" : "", stdout);
    cJSON_ArrayForEach (collective, algorithms) {
        struct strlist names = { 0 };

        json_read_strings(collective, &names);
        char *list = strlist_join(&names, ", ");
        prose_print(stdout, 4, "  %s: %s", collective->string, list);
        free(list);
        strlist_clear(&names);
    }
}

static void names_print(const char *heading, const cJSON *array)
{
    struct strlist names = { 0 };

    json_read_strings(array, &names);
    char *list = strlist_join(&names, ", ");

    if (names.count) {
        printf("\n%s\n", heading);
        prose_print(stdout, 2, "  %s", list);
    }
    free(list);
    strlist_clear(&names);
}

/* Neighbours with one reason share a line. */
static void left_out_print(const cJSON *left_out)
{
    struct strlist names = { 0 };
    const cJSON *item;

    fputs(left_out->child ? "\nNot tried here, of those that `mpituner variables` lists\n" : "", stdout);
    cJSON_ArrayForEach (item, left_out) {
        strlist_add(&names, item->string);
        if (item->next && same_text(item->next->valuestring, item->valuestring))
            continue;
        char *list = strlist_join(&names, ", ");

        prose_print(stdout, 4, "  %s: %s", list, item->valuestring);
        free(list);
        strlist_clear(&names);
    }
}

static void search_print(const struct target_run *run, const cJSON *object)
{
    const double least_s = json_number(object, "least_s", 0), budget_s = json_number(object, "budget_s", 0);
    const cJSON *item;

    prose_print(stdout, 0, "%s (%s) on %s", run->mpi, json_text(object, "library"),
                shape_format(&run->shape).text);
    cJSON_ArrayForEach (item, json_get(object, "warnings"))
        prose_print(stdout, 4, "  warning: %s", item->valuestring);
    puts(space_is_empty(&run->space) ? "\nOnly the default is measured"
                                     : "\nSettings to try; the promising ones are also combined");
    cJSON_ArrayForEach (item, json_get(object, "candidates"))
        printf("  %-31s  %s\n", json_text(item, "settings"), json_text(item, "command"));
    names_print("Thresholds, searched for the size at which the other protocol wins",
                json_get(object, "thresholds"));
    names_print("Tried only if the best settings use the layer that reads them",
                json_get(object, "if_chosen"));
    algorithms_print(json_get(object, "algorithms"));
    fputs(json_get(object, "skipped")->child ? "\nSkipped\n" : "", stdout);
    cJSON_ArrayForEach (item, json_get(object, "skipped"))
        prose_print(stdout, 4, "  %s: %s", json_text(item, "setting"), json_text(item, "detail"));
    left_out_print(json_get(object, "left_out"));
    if (least_s > budget_s)
        printf("\nIts budget of %s is too small for any conclusion, which takes at least %s.\n",
               duration_format(budget_s).text, duration_format(least_s).text);
    putchar('\n');
}

int preview_print(struct sweep *sweep, enum output_format format, struct error *err)
{
    cJSON *root = checked(cJSON_CreateObject());
    double expected_s = 0;

    cJSON_AddNumberToObject(root, "format", 1);
    cJSON *searches = cJSON_AddArrayToObject(root, "searches");
    ARRAY_FOREACH (const struct target_run, run, sweep->runs) {
        cJSON *object = json_append_object(searches);

        json_add_text(object, "mpi", run->mpi);
        shape_write(&run->shape, object);
        json_add_text(object, "failure", run->failure);
        if (run->failure && format == OUTPUT_TEXT)
            prose_print(stdout, 4, "%s on %s is left out: %s", run->mpi, shape_format(&run->shape).text,
                        run->failure);
        if (run->failure)
            continue;
        struct search search = sweep_search(sweep, run);
        search.budget_s = sweep_equal_share(sweep, run);
        if (search_rehearse(&search, err)) {
            cJSON_Delete(root);
            return -1;
        }
        library_rounds_reserve(&search);
        search_describe(&search, object);
        expected_s += json_number(object, "expected_s", 0);
        if (format == OUTPUT_TEXT)
            search_print(run, object);
    }
    cJSON_AddNumberToObject(root, "expected_s", expected_s);
    if (format == OUTPUT_JSON)
        json_write_indented(root, stdout);
    else {
        printf("Expected time: about %s, of a budget of %s per node count.\n",
               duration_format(expected_s).text, duration_format(sweep->request.budget_s).text);
        cJSON_Delete(root);
    }
    return 0;
}
