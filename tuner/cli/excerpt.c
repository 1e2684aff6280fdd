#include "tuner/cli/excerpt.h"

#include "tuner/analysis/completion.h"
#include "tuner/plan/public_plan.h"
#include "tuner/store/directory.h"

#include <limits.h>
#include <stdlib.h>

int option_gpus(const struct option_spec *spec, const char *text, void *field, struct error *err)
{
    if (option_whole(spec, text, field, err))
        return -1;
    *(int *)field += *(int *)field < INT_MAX;
    return 0;
}

static int or_any(int count)
{
    return count ? count : ANY_COUNT;
}

static struct shape shape_wanted(const struct excerpt_request *request)
{
    return (struct shape){ or_any(request->nodes), or_any(request->ranks_per_node),
                           or_any(request->threads_per_rank),
                           request->gpus_plus_one ? request->gpus_plus_one - 1 : ANY_COUNT };
}

static void count_repeat(const char *option, int count, struct strlist *words)
{
    if (count != ANY_COUNT) {
        strlist_add(words, option);
        strlist_addf(words, "%d", count);
    }
}

void excerpt_request_words(const struct excerpt_request *request, struct strlist *words)
{
    const struct shape shape = shape_wanted(request);

    if (request->mpi) {
        strlist_add(words, "--mpi");
        strlist_add(words, request->mpi);
    }
    count_repeat("--nodes", shape.nodes, words);
    count_repeat("--ranks-per-node", shape.ranks_per_node, words);
    count_repeat("--threads-per-rank", shape.threads_per_rank, words);
    count_repeat("--gpus-per-node", shape.gpus_per_node, words);
}

static void waiting_note(const struct results *results, const struct plan *plan, struct strlist *notes)
{
    for (size_t i = 0; plan && i < plan->nodes.count; i++) {
        const int nodes = plan->nodes.items[i];
        struct completion completion = completion_at(results, plan, nodes);

        if (!completion.launches && !completion.shortfalls.count)
            strlist_addf(notes,
                         "not known yet: anything about %d node%s, where nothing has been measured; see "
                         "`mpituner status`",
                         nodes, plural((size_t)nodes));
        completion_clear(&completion);
    }
}

int excerpt_make(const struct results *results, const struct excerpt_request *request,
                 struct excerpt *excerpt, struct error *err)
{
    struct selection *selection = &excerpt->selection;
    struct error absent;

    excerpt->plan = sweep_stored_plan(results->directory, &absent);
    if (selection_make(results, &(struct wanted){ request->mpi, shape_wanted(request) }, selection, err))
        return -1;
    if (excerpt->plan && plan_has_application(excerpt->plan))
        selection->application = &excerpt->plan->application;
    waiting_note(results, excerpt->plan, &selection->notes);
    ARRAY_FOREACH (const struct advice, advice, selection->advice)
        if (tuning_files_check(selection->tuning_directory, advice->recipe, err))
            return -1;
    return 0;
}

int excerpt_make_for_page(const struct results *results, const struct excerpt_request *request,
                          const char *tuning_path, struct excerpt *excerpt, struct error *err)
{
    struct selection *selection = &excerpt->selection;

    if (excerpt_make(results, request, excerpt, err))
        return -1;
    plan_make_public(excerpt->plan);
    if (selection->advice.items->is_nearest)
        return fail_input(err, "that shape was not measured; the nearest is %s",
                          shape_format(&selection->advice.items->target->shape).text);
    if (excerpt->plan && plan_is_study(excerpt->plan))
        strlist_add(
            &selection->notes,
            "this is a scaling study, which varies no setting; `mpituner scale` says which job to ask for");
    if (tuning_path) {
        free(selection->tuning_directory);
        selection->tuning_directory = xstrdup(tuning_path);
    }
    return 0;
}

void excerpt_clear(struct excerpt *excerpt)
{
    selection_clear(&excerpt->selection);
    plan_destroy(excerpt->plan);
    excerpt->plan = NULL;
}
