#include "tuner/render/site/site_sheet.h"

#include <stdlib.h>

/* In the order of the page. */
#define SITE_KINDS(ROW)                                                                                      \
    ROW("overview", "Latency and bandwidth", site_add_overview, "timings of latency or bandwidth")           \
    ROW("settings", "Settings to use", site_add_settings, "launches, or logs of other settings")             \
    ROW("snippets", "For your job script", site_add_snippets, "a launch line, which imported logs lack")     \
    ROW("variables", "What the variables do", site_add_variables, "advice that sets a variable")             \
    ROW("libraries", "Which library", site_add_libraries,                                                    \
        "several libraries that took turns at one job size")                                                 \
    ROW("avoid", "Settings to avoid", site_add_avoid, "a setting that failed or was slower")                 \
    ROW("application", "The application", site_add_application, "runs of a plan's application")              \
    ROW("point-to-point", "Latency and bandwidth by size", site_add_point_to_point,                          \
        "timings of latency or bandwidth")                                                                   \
    ROW("collectives", "Collectives and exchanges", site_add_collectives, "timings of other benchmarks")     \
    ROW("distributions", "Distributions and bindings", site_add_distributions,                               \
        "launches that vary the distribution or the binding")                                                \
    ROW("transports", "Transports", site_add_transports, "launches that vary the transport")                 \
    ROW("algorithms", "Collective algorithms", site_add_algorithms, "timings of algorithms")                 \
    ROW("system", "The system", site_add_system, "a description of the system")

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
        if (target_has_origin(advice->target, origin))
            return true;
    return false;
}

void site_add_origins(const struct selection *selection, struct document *document)
{
    if (has_origin(selection, ORIGIN_SIMULATED))
        document_paragraph(document, "Figures marked simulated come from a model, and were not measured.");
    if (has_origin(selection, ORIGIN_IMPORTED))
        document_paragraph(document,
                           "Figures marked imported come from the output of separate benchmark runs. "
                           "Those did not take turns, so a small difference may be chance%s.",
                           selection_compares_settings(selection)
                               ? ", and nothing shows that their settings took effect"
                               : "");
}

bool selection_compares_settings(const struct selection *selection)
{
    ARRAY_FOREACH (const struct advice, advice, selection->advice)
        if (!target_is_imported(advice->target) || advice->target->candidates.count > 1 ||
            advice->verdict->rejected.count)
            return true;
    return false;
}

char *site_title(const struct selection *selection, const char *subject)
{
    const char *cluster = NULL;

    ARRAY_FOREACH (const struct advice, advice, selection->advice)
        ARRAY_FOREACH (const struct survey, survey, advice->target->surveys) {
            if (cluster && survey->cluster && !same_text(cluster, survey->cluster))
                return xstrdup(subject);
            cluster = survey->cluster ? survey->cluster : cluster;
        }
    return cluster ? xformat("%s on %s", subject, cluster) : xstrdup(subject);
}

char *site_source(const struct selection *selection)
{
    struct sheet sheet = { .selection = selection };

    ARRAY_FOREACH (const struct advice, advice, selection->advice)
        *ARRAY_APPEND(sheet.targets) = advice->target;
    char *source = sheet_source(&sheet);

    free(sheet.targets.items);
    return source;
}

static void tables_add(const struct selection *selection, const struct site_kind *kind, const char *command,
                       struct document *document)
{
    char *own_command = command ? xformat("%s --kind %s", command, kind->name) : NULL;

    kind->add(&(struct sheet){ selection, document, .command = own_command });
    free(own_command);
}

void site_add_kind(const struct selection *selection, const struct site_kind *kind,
                   const struct site_request *request, struct document *document)
{
    struct table *before = NULL;

    tables_add(selection, kind, request->command, document);
    ARRAY_FOREACH (const struct block, block, document->blocks) {
        if (!block->table || request->has_only_tables)
            continue;
        if (before && same_text(before->source, block->table->source))
            table_set_source(before, NULL, NULL);
        before = block->table;
    }
}

static void opening_add(const struct selection *selection, const char *title, struct document *document)
{
    char *usual_title = site_title(selection, "MPI settings and performance"),
         *source = site_source(selection);

    document_heading(document, 1, "%s", title ? title : usual_title);
    document_paragraph(document, "%s", source);
    site_add_origins(selection, document);
    free(source);
    free(usual_title);
}

void site_add_page(const struct selection *selection, const struct site_request *request,
                   struct document *document)
{
    opening_add(selection, request->title, document);
    for (const struct site_kind *kind = site_kinds; kind < site_kinds + COUNT_OF(site_kinds); kind++) {
        document_heading(document, 2, "%s", kind->heading);
        const size_t before = document->blocks.count;
        tables_add(selection, kind, request->has_only_tables ? request->command : NULL, document);
        if (document->blocks.count == before)
            document_remove_last(document);
    }
    document_paragraph(document, COMMAND_LEAD ":");
    document_code(document, "sh", request->command);
}
