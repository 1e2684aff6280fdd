#include "tuner/render/site.h"

#include <stdlib.h>
#include <strings.h>

/* In the order of the page. */
static const struct site_kind kinds[] = {
    { "system", "The system", site_add_system, "a survey of the system" },
    { "settings", "Settings to use", site_add_settings, "a survey of the system" },
    { "snippets", "For your job script", site_add_snippets, "a launch line, which imported logs lack" },
    { "libraries", "Which library", site_add_libraries, "several libraries at one shape" },
    { "avoid", "Settings to avoid", site_add_avoid, "a setting that failed, did not apply or was slower" },
    { "point-to-point", "Latency and bandwidth", site_add_point_to_point, "timings of latency or bandwidth" },
    { "collectives", "Collectives and exchanges", site_add_collectives, "timings of other benchmarks" },
    { "distributions", "Distributions and bindings", site_add_distributions,
      "launches that vary the distribution or the binding" },
    { "transports", "Transports", site_add_transports, "launches that vary the transport" },
    { "algorithms", "Collective algorithms", site_add_algorithms, "timings of algorithms" },
};

const struct site_kind *site_kind_find(const char *name, struct error *err)
{
    const char *names[COUNT_OF(kinds) + 1] = { NULL };

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!strcasecmp(name, kinds[i].name))
            return &kinds[i];
        names[i] = kinds[i].name;
    }
    fail_unknown(err, "kind", name, names);
    return NULL;
}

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

static bool has_origin(const struct site *site, enum origin origin)
{
    ARRAY_FOREACH (const struct advice, advice, site->selection->advice)
        ARRAY_FOREACH (const struct survey, survey, advice->target->surveys)
            if (survey->origin == origin)
                return true;
    return false;
}

void site_add_origins(const struct site *site, struct document *document)
{
    if (has_origin(site, ORIGIN_SIMULATED))
        document_paragraph(document, "Figures marked simulated come from a model, and were not measured.");
    if (has_origin(site, ORIGIN_IMPORTED))
        document_paragraph(
            document, "Figures marked imported come from the logs of other benchmarks. Those did not run "
                      "side by side, and nothing shows that their settings took effect.");
}

void site_add_page(const struct site *site, struct document *document)
{
    document_heading(document, 1, "MPI settings and performance");
    document_paragraph(
        document, "mpituner generated this page from microbenchmarks, so time your own program before you "
                  "rely on a gain. A speed-up is the time with the default settings divided by the time "
                  "with others: above 1 is faster.");
    site_add_origins(site, document);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        document_heading(document, 2, "%s", kinds[i].heading);
        const size_t before = document->blocks.count;
        kinds[i].add(site, document);
        if (document->blocks.count == before)
            document_remove_last(document);
    }
}
