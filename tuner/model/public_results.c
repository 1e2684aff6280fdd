#include "tuner/model/public.h"

#include "tuner/model/known_variables.h"

#include <stdlib.h>
#include <string.h>

static void text_replace(char **text, char *replacement)
{
    free(*text);
    *text = replacement;
}

static void detail_publish(char **detail, enum status status)
{
    if (*detail)
        text_replace(detail, status_is_fault(status) ? public_fault(*detail) : public_sentence(*detail));
}

static void sentences_publish(struct strlist *sentences)
{
    for (size_t i = 0; i < sentences->count; i++)
        detail_publish(&sentences->items[i], STATUS_OK);
}

/* Clears `words`. */
static void words_omit(struct omissions *omissions, const char *what, struct strlist *words)
{
    char *text = strlist_join(words, "\n");

    if (words->count)
        omissions_add(omissions, what, text);
    free(text);
    strlist_clear(words);
}

void public_launch_words(const struct strlist *words, struct strlist *public, struct omissions *omissions)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *name = basename(word);
        const bool is_path = name != word && *word != '-';

        if (is_path && !(starts_with(word, "/usr/bin/") && name == word + strlen("/usr/bin/"))) {
            char *what = xformat("the directory of %s", name);

            omissions_add(omissions, what, NULL);
            free(what);
            word = name;
        }
        strlist_add(public, word);
    }
}

/* A placement's wrapper comes before the plan's, which is all that a default has. */
static void wrapper_publish(const struct strlist *wrapper, size_t plan_words, struct recipe *public)
{
    const struct strlist own = { wrapper->items,
                                 wrapper->count > plan_words ? wrapper->count - plan_words : 0 };
    struct strlist rest = { 0 };

    public_launch_words(&own, &public->wrapper, &public->omissions);
    for (size_t i = own.count; i < wrapper->count; i++)
        strlist_add(&rest, wrapper->items[i]);
    words_omit(&public->omissions, "the plan's wrapper", &rest);
}

static bool variable_is_public(const struct recipe_variable *variable, const struct candidate *tried)
{
    const struct setting *setting = candidate_find(tried, KNOB_VARIABLE, variable->name);

    return variable->names_file || !variable->value ||
           (setting && same_text(setting->value, variable->value)) ||
           variable_is_known(variable->name, variable->value);
}

/* It is built anew, so that a member that recipes gain later is left out until it is named here. */
static void recipe_publish(struct recipe *recipe, const struct candidate *tried, size_t plan_wrapper_words)
{
    struct strlist rest = { 0 };
    struct recipe public = { .setup = public_setup(recipe->setup, &rest),
                             .scheduler = xstrdup(recipe->scheduler) };

    for (size_t i = 0; i < recipe->job_options.count; i++)
        if (job_option_is_public(recipe->job_options.items[i]))
            strlist_add(&public.job_options, recipe->job_options.items[i]);
        else
            omissions_add(&public.omissions, "other job options", NULL);
    words_omit(&public.omissions, "setup commands", &rest);
    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables)
        if (variable_is_public(variable, tried))
            *ARRAY_APPEND(public.variables) =
                (struct recipe_variable){ xstrdup(variable->name), xstrdup(variable->value),
                                          variable->names_file, NULL };
        else
            omissions_add(&public.omissions, variable->name, variable->value);
    public_launch_words(&recipe->launch, &public.launch, &public.omissions);
    wrapper_publish(&recipe->wrapper, plan_wrapper_words, &public);
    strlist_add_all(&public.cautions, &recipe->cautions);
    recipe_clear(recipe);
    *recipe = public;
}

static void survey_publish(struct survey *survey)
{
    struct strlist known = { 0 };

    for (size_t i = 0; i < survey->variables.count; i++) {
        char *value = survey->variables.items[i];
        const char *name = strsep(&value, "=");

        if (value && variable_is_known(name, value))
            strlist_addf(&known, "%s=%s", name, value);
        else if (value)
            omissions_add(&survey->omitted_variables, name, value);
    }
    strlist_clear(&survey->variables);
    survey->variables = known;
    sentences_publish(&survey->warnings);
    recipe_publish(&survey->recipe, &(struct candidate){ 0 }, SIZE_MAX);
    /* It has no place in a script, but tells two builds of one version apart. */
    if (survey->library_file)
        omissions_add(&survey->omitted_file, "library file", survey->library_file);
    text_replace(&survey->library_file, NULL);
}

static void launch_publish(struct launch *launch)
{
    detail_publish(&launch->detail, launch->status);
    ARRAY_FOREACH (struct gap, gap, launch->gaps)
        detail_publish(&gap->detail, gap->status);
    ARRAY_FOREACH (struct check, check, launch->checks)
        detail_publish(&check->evidence, check->status);
}

/* The reason for an exclusion is our own, even if it tells of a fault. */
static bool is_excluded(const struct target *target, const struct rejection *rejection)
{
    ARRAY_FOREACH (const struct exclusion, exclusion, target->exclusions)
        if (same_text(exclusion->detail, rejection->detail))
            return true;
    return false;
}

static void target_publish(struct target *target)
{
    size_t plan_wrapper_words = 0;

    ARRAY_FOREACH (struct survey, survey, target->surveys) {
        if (survey->recipe.wrapper.count > plan_wrapper_words)
            plan_wrapper_words = survey->recipe.wrapper.count;
        survey_publish(survey);
    }
    ARRAY_FOREACH (struct proposal, proposal, target->proposals)
        recipe_publish(&proposal->recipe, &target->candidates.items[proposal->candidate], plan_wrapper_words);
    ARRAY_FOREACH (struct launch, launch, target->launches)
        launch_publish(launch);
    if (target->verdict) {
        ARRAY_FOREACH (struct rejection, rejection, target->verdict->rejected)
            detail_publish(&rejection->detail,
                           is_excluded(target, rejection) ? STATUS_OK : rejection->status);
        sentences_publish(&target->verdict->notes);
    }
    ARRAY_FOREACH (struct exclusion, exclusion, target->exclusions)
        detail_publish(&exclusion->detail, STATUS_OK);
    detail_publish(&target->ending_note, STATUS_OK);
}

void results_make_public(struct results *results)
{
    for (size_t i = 0; i < results->targets.count; i++)
        target_publish(results->targets.items[i]);
}
