#include "tuner/tools/check/diagnosis.h"

#include "tuner/format/document.h"
#include "tuner/format/fold.h"
#include "tuner/format/prose.h"

#include <stdlib.h>

enum { MOST_HOSTS_IN_MATRIX = 8 };

static const char *host_name(const struct probe *probe, size_t host)
{
    return probe->hosts.items[host].node.host;
}

static void matrix_fill(const struct probe *probe, struct document *document)
{
    struct table *table = document_table(document, "MB/s from the node of each row to that of each column");
    const size_t hosts = probe->hosts.count;
    double rates[MOST_HOSTS_IN_MATRIX][MOST_HOSTS_IN_MATRIX] = { 0 };

    ARRAY_FOREACH (const struct probed_link, link, probe->links)
        rates[link->from][link->to] = link->mb_per_s;
    table_add_column(table, "", ALIGN_LEFT);
    for (size_t to = 0; to < hosts; to++)
        table_add_column(table, host_name(probe, to), ALIGN_RIGHT);
    for (size_t from = 0; from < hosts; from++) {
        table_add_cell(table, "%s", host_name(probe, from));
        for (size_t to = 0; to < hosts; to++)
            if (rates[from][to] > 0)
                table_add_cell(table, "%.0f", rates[from][to]);
            else
                table_add_cell(table, "-");
    }
}

static void links_write(const struct diagnosis *diagnosis, FILE *out)
{
    const struct probe *probe = diagnosis->probe;
    struct document document = { 0 };

    fputc('\n', out);
    if (probe->hosts.count <= MOST_HOSTS_IN_MATRIX)
        matrix_fill(probe, &document);
    document_paragraph(&document,
                       "Timed %zu of %zu pairs of nodes, each way. Good links reach %.0f MB/s and %.1f us.",
                       probe->links.count / 2, probe->hosts.count * (probe->hosts.count - 1) / 2,
                       diagnosis->norm.mb_per_s, diagnosis->norm.latency_us);
    document_write(&document, DOCUMENT_TEXT, out);
    document_clear(&document);
}

static void problem_write(const struct problem *problem, FILE *out)
{
    char *ranks = fold_ranks(problem->ranks), *hosts = fold_hosts(&problem->hosts);
    const bool has_ranks = !hwloc_bitmap_iszero(problem->ranks);

    fputc('\n', out);
    prose_print(out, 4, "%s: %s.", problem_names[problem->kind], problem->what);
    if (problem->cases > 1)
        prose_print(out, 4, "    In all: %s%s%s.", has_ranks ? ranks : "", has_ranks ? " on " : "", hosts);
    prose_print(out, 9, "    Fix: %s.", problem->fix);
    free(ranks);
    free(hosts);
}

void diagnosis_write_text(const struct diagnosis *diagnosis, bool in_full, FILE *out)
{
    const struct probe *probe = diagnosis->probe;
    const char *ucx = json_text(probe->job, "ucx");

    prose_print(out, 0, "%zu rank%s on %zu node%s, with %s%s%s", probe->ranks.count,
                plural(probe->ranks.count), probe->hosts.count, plural(probe->hosts.count),
                diagnosis->library, ucx ? " and UCX " : "", ucx ? ucx : "");
    if (diagnosis->line->is_assumed)
        prose_print(
            out, 0, "That library is assumed, since %s.",
            diagnosis->line->program
                ? "your program links no shared one. If it has another, name its compiler with --mpicc"
                : "the line names no MPI program. End it with yours to be sure");
    fputc('\n', out);
    rank_table_write(probe, in_full, out);
    if (probe->links.count)
        links_write(diagnosis, out);
    for (enum problem_kind kind = 0; kind < PROBLEM_KIND_COUNT; kind++)
        ARRAY_FOREACH (const struct problem, problem, diagnosis->problems)
            if (problem->kind == kind)
                problem_write(problem, out);
    fputc('\n', out);
    for (size_t i = 0; i < diagnosis->notes.count; i++)
        prose_print(out, 6, "Note: %s", diagnosis->notes.items[i]);
    if (diagnosis->problems.count)
        fprintf(out, "%zu problem%s found.\n", diagnosis->problems.count, plural(diagnosis->problems.count));
    else
        fputs("No problems found.\n", out);
}

static cJSON *numbers_to_json(hwloc_const_bitmap_t numbers)
{
    cJSON *array = checked(cJSON_CreateArray());

    for (int number = -1; (number = hwloc_bitmap_next(numbers, number)) >= 0;)
        cJSON_AddItemToArray(array, cJSON_CreateNumber(number));
    return array;
}

static void rank_add(const struct probed_host *host, const struct probed_rank *rank, cJSON *item)
{
    hwloc_bitmap_t domains = node_touched(&host->node, LEVEL_NUMA, rank->cpus);

    cJSON_AddNumberToObject(item, "rank", rank->rank);
    json_add_text(item, "host", host->node.host);
    json_take_text(item, "cpus", cpus_text(rank->cpus));
    cJSON_AddItemToObject(item, "numa", numbers_to_json(domains));
    cJSON *gpus = cJSON_AddArrayToObject(item, "gpus"), *nics = cJSON_AddArrayToObject(item, "nics");
    ARRAY_FOREACH (const struct device, gpu, host->devices.gpus)
        if (hwloc_bitmap_isset(rank->devices[ROLE_GPU], (unsigned)gpu->index)) {
            cJSON *object = json_append_object(gpus);

            if (gpu->pci)
                cJSON_AddNumberToObject(object, "index", gpu->index);
            else
                json_add_text(object, "id", gpu->name);
            json_add_text(object, "pci", gpu->pci);
        }
    ARRAY_FOREACH (const struct device, nic, host->devices.nics)
        if (hwloc_bitmap_isset(rank->devices[ROLE_NIC], (unsigned)nic->index))
            cJSON_AddItemToArray(nics, cJSON_CreateString(nic->name));
    cJSON_AddItemToObject(item, "threads",
                          rank->threads ? cJSON_CreateNumber(rank->threads) : cJSON_CreateNull());
    cJSON *team = cJSON_AddArrayToObject(item, "thread_cpus");
    for (size_t i = 0; i < rank->team.count; i++) {
        char *list = cpus_text(rank->team.items[i]);

        cJSON_AddItemToArray(team, cJSON_CreateString(list));
        free(list);
    }
    hwloc_bitmap_free(domains);
}

static void problem_add(const struct problem *problem, cJSON *item)
{
    json_add_text(item, "kind", problem_names[problem->kind]);
    json_add_text(item, "what", problem->what);
    json_add_text(item, "fix", problem->fix);
    json_add_text(item, "culprit", problem->culprit);
    cJSON_AddItemToObject(item, "variables", json_from_strings(&problem->variables));
    json_add_text(item, "options", problem->options);
    cJSON_AddItemToObject(item, "ranks", numbers_to_json(problem->ranks));
    cJSON_AddItemToObject(item, "hosts", json_from_strings(&problem->hosts));
}

void diagnosis_write_json(const struct diagnosis *diagnosis, FILE *out)
{
    const struct probe *probe = diagnosis->probe;
    cJSON *root = checked(cJSON_CreateObject());

    cJSON_AddNumberToObject(root, "format", 1);
    json_add_text(root, "library", diagnosis->library);
    cJSON_AddBoolToObject(root, "library_assumed", diagnosis->line->is_assumed);
    json_add_text(root, "ucx", json_text(probe->job, "ucx"));
    cJSON *problems = cJSON_AddArrayToObject(root, "problems");
    for (enum problem_kind kind = 0; kind < PROBLEM_KIND_COUNT; kind++)
        ARRAY_FOREACH (const struct problem, problem, diagnosis->problems)
            if (problem->kind == kind)
                problem_add(problem, json_append_object(problems));
    cJSON_AddItemToObject(root, "notes", json_from_strings(&diagnosis->notes));
    cJSON *ranks = cJSON_AddArrayToObject(root, "ranks"), *links = cJSON_AddArrayToObject(root, "links");
    ARRAY_FOREACH (const struct probed_rank, rank, probe->ranks)
        rank_add(&probe->hosts.items[rank->host], rank, json_append_object(ranks));
    ARRAY_FOREACH (const struct probed_link, link, probe->links) {
        cJSON *item = json_append_object(links);

        json_add_text(item, "from", host_name(probe, link->from));
        json_add_text(item, "to", host_name(probe, link->to));
        cJSON_AddNumberToObject(item, "latency_us", link->latency_us);
        cJSON_AddNumberToObject(item, "mb_per_s", link->mb_per_s);
    }
    json_write_indented(root, out);
}
