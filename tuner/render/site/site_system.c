#include "tuner/render/site/site_sheet.h"

#include <stdlib.h>

enum property {
    CLUSTER,
    PARTITION,
    INTERCONNECT,
    LIBRARIES,
    LAUNCHER,
    PROCESSOR,
    CORES,
    KERNEL,
    TRANSPORTS,
    VARIABLES,
    OMITTED,
    PROPERTIES
};

static const char *const property_names[PROPERTIES] = {
    [CLUSTER] = "Cluster",
    [PARTITION] = "Partition",
    [INTERCONNECT] = "Interconnect",
    [LIBRARIES] = "MPI library",
    [LAUNCHER] = "Launcher",
    [PROCESSOR] = "Processor",
    [CORES] = "Usable on a node",
    [KERNEL] = "Kernel",
    [TRANSPORTS] = "UCX transports",
    [VARIABLES] = "Variables set in every launch",
    [OMITTED] = "Variables whose values are not published",
};

static void known_add(struct strlist *values, const char *text)
{
    if (text)
        strlist_add_once(values, text);
}

static void survey_gather(const struct target *target, const struct survey *survey, struct strlist *values)
{
    char *versions = versions_describe(target, survey);
    char *library = survey->library ? xformat("%s: %s", target->mpi, versions) : xstrdup(versions);
    char *cores = xformat("%d core%s in %d socket%s and %d NUMA domain%s", survey->cores,
                          plural((size_t)survey->cores), survey->sockets, plural((size_t)survey->sockets),
                          survey->numa_domains, plural((size_t)survey->numa_domains));

    known_add(&values[CLUSTER], survey->cluster);
    known_add(&values[PARTITION], survey->partition);
    known_add(&values[INTERCONNECT], survey->interconnect);
    known_add(&values[LIBRARIES], library);
    known_add(&values[LAUNCHER], survey->launcher);
    known_add(&values[PROCESSOR], survey->cpu);
    known_add(&values[CORES], survey->cores ? cores : NULL);
    known_add(&values[KERNEL], survey->kernel);
    for (size_t i = 0; i < survey->transports.count; i++)
        known_add(&values[TRANSPORTS], survey->transports.items[i]);
    for (size_t i = 0; i < survey->variables.count; i++)
        known_add(&values[VARIABLES], survey->variables.items[i]);
    ARRAY_FOREACH (const struct omission, variable, survey->omitted_variables)
        known_add(&values[OMITTED], variable->what);
    free(cores);
    free(library);
    free(versions);
}

void site_add_system(struct sheet *sheet)
{
    struct strlist values[PROPERTIES] = { 0 };

    sheet->table = document_table(sheet->document, "What was tested");
    TABLE_ADD_COLUMNS(sheet->table, ALIGN_LEFT, "Property", "Value");
    ARRAY_FOREACH (const struct advice, advice, sheet->selection->advice) {
        *ARRAY_APPEND(sheet->targets) = advice->target;
        ARRAY_FOREACH (const struct survey, survey, advice->target->surveys)
            survey_gather(advice->target, survey, values);
    }
    for (enum property property = 0; property < PROPERTIES; property++) {
        if (values[property].count) {
            table_add_cell(sheet->table, "%s", property_names[property]);
            table_take_cell(sheet->table, strlist_join(&values[property], "; "));
        }
        strlist_clear(&values[property]);
    }
    table_add_cell(sheet->table, results_are_imported(sheet->selection->results) ? "Logs" : "Launches");
    table_add_cell(sheet->table, "%zu", site_count_runs(sheet->selection));
    sheet_close(sheet, NULL);
}
