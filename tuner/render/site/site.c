#include "tuner/render/site/site.h"

#include <stdlib.h>

/* In the order of the page. */
#define SITE_KINDS(ROW)                                                                                      \
    ROW("system", "The system", site_add_system, "a survey of the system")                                   \
    ROW("settings", "Settings to use", site_add_settings, "a survey of the system")                          \
    ROW("variables", "What the variables do", site_add_variables, "advice that sets a variable")             \
    ROW("snippets", "For your job script", site_add_snippets, "a launch line, which imported logs lack")     \
    ROW("libraries", "Which library", site_add_libraries, "several libraries at one shape")                  \
    ROW("avoid", "Settings to avoid", site_add_avoid, "a setting that failed, did not apply or was slower")  \
    ROW("application", "The application", site_add_application, "runs of a plan's application")              \
    ROW("point-to-point", "Latency and bandwidth", site_add_point_to_point,                                  \
        "timings of latency or bandwidth")                                                                   \
    ROW("collectives", "Collectives and exchanges", site_add_collectives, "timings of other benchmarks")     \
    ROW("distributions", "Distributions and bindings", site_add_distributions,                               \
        "launches that vary the distribution or the binding")                                                \
    ROW("transports", "Transports", site_add_transports, "launches that vary the transport")                 \
    ROW("algorithms", "Collective algorithms", site_add_algorithms, "timings of algorithms")

#define KIND_OF(...) { __VA_ARGS__ },
const struct site_kind site_kinds[] = { SITE_KINDS(KIND_OF) };

#define NAME_OF(name, ...) name,
const char *const site_kind_names[] = { SITE_KINDS(NAME_OF) NULL };

size_t site_count_runs(const struct selection *selection)
{
    bool *is_counted = xcalloc(selection->results->allocations.count, sizeof *is_counted);
    size_t count = 0;

    ARRAY_FOREACH (const struct advice, advice, selection->advice)
        ARRAY_FOREACH (const struct launch, launch, advice->target->launches) {
            count += !is_counted[launch->allocation];
            is_counted[launch->allocation] = target_is_imported(advice->target);
        }
    free(is_counted);
    return count;
}

static bool has_origin(const struct selection *selection, enum origin origin)
{
    ARRAY_FOREACH (const struct advice, advice, selection->advice)
        ARRAY_FOREACH (const struct survey, survey, advice->target->surveys)
            if (survey->origin == origin)
                return true;
    return false;
}

void site_add_origins(const struct selection *selection, struct document *document)
{
    if (has_origin(selection, ORIGIN_SIMULATED))
        document_paragraph(document, "Figures marked simulated come from a model, and were not measured.");
    if (has_origin(selection, ORIGIN_IMPORTED))
        document_paragraph(
            document, "Figures marked imported come from the logs of other benchmarks. Those did not run "
                      "side by side, and nothing shows that their settings took effect.");
}

void site_add_kind(const struct selection *selection, const struct site_kind *kind, const char *command,
                   struct document *document)
{
    char *own_command = xformat("%s --kind %s", command, kind->name);

    kind->add(&(struct sheet){ selection, document, .command = own_command });
    free(own_command);
}

void site_add_page(const struct selection *selection, const char *command, struct document *document)
{
    document_heading(document, 1, "MPI settings and performance");
    document_paragraph(document,
                       "mpituner generated this page from %s, so time your own program before you "
                       "rely on a gain. A speed-up is the time with the default settings divided by the time "
                       "with others: above 1 is faster.",
                       series_list_application(&selection->series) ? "a sweep for one application"
                                                                   : "microbenchmarks");
    site_add_origins(selection, document);
    for (size_t i = 0; i < COUNT_OF(site_kinds); i++) {
        document_heading(document, 2, "%s", site_kinds[i].heading);
        const size_t before = document->blocks.count;
        site_add_kind(selection, &site_kinds[i], command, document);
        if (document->blocks.count == before)
            document_remove_last(document);
    }
}
