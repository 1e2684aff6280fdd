#include "tuner/tools/import/import.h"

#include "tuner/store/directory.h"
#include "tuner/store/journal.h"
#include "tuner/store/records.h"
#include "tuner/store/sweep_lock.h"
#include "tuner/tools/import/import_marks.h"
#include "tuner/tools/import/import_overlap.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The tables of one shape that go into one launch. No series is in it twice. */
struct draft {
    struct shape shape;
    struct launch launch;
    struct strlist series;
};

struct importer {
    const struct import_request *request;
    struct results *results;
    struct marks marks;
    struct imported_file *file;
    struct journal *journal;
    struct overlap overlap;
    const char *allocation;        /* which counts as one log */
    ARRAY_OF(struct draft) drafts; /* one for each shape of the file */
};

static int survey_store(struct importer *importer, const struct shape *shape, struct error *err)
{
    const struct survey survey = { .allocation = (char *)importer->allocation,
                                   .origin = ORIGIN_IMPORTED,
                                   .date = importer->file->log.date,
                                   .kernel = importer->file->log.kernel };

    return journal_append(importer->journal, record_of_survey(importer->request->mpi, shape, &survey), err);
}

static void draft_empty(struct draft *draft)
{
    const int round = draft->launch.round;

    launch_clear(&draft->launch);
    strlist_clear(&draft->series);
    draft->launch = (struct launch){ .round = round + 1 };
}

/* Each launch has a round of its own, so nothing takes two of them for a pair. */
static int draft_store(struct importer *importer, struct draft *draft, struct error *err)
{
    const struct candidate *candidate = &importer->request->candidate;
    struct target *target = results_find_target(importer->results, importer->request->mpi, &draft->shape);
    struct launch *launch = &draft->launch;
    const char *folder_end = strrchr(importer->file->path, '/');

    launch->candidate = target_intern_candidate(target, candidate);
    launch->allocation = results_intern(&importer->results->allocations, importer->allocation);
    launch->detail = xformat("imported from %s", folder_end ? folder_end + 1 : importer->file->path);
    ARRAY_FOREACH (const struct setting, setting, *candidate) {
        struct check *check = ARRAY_APPEND(launch->checks);

        setting_copy(setting, &check->setting);
        check->status = STATUS_UNVERIFIED;
        check->evidence = xstrdup("the log does not show whether it applied");
    }
    cJSON *record = record_of_launch(importer->results, target, launch);
    draft_empty(draft);
    return journal_append(importer->journal, record, err);
}

static struct draft *draft_for(struct importer *importer, const struct shape *shape, struct error *err)
{
    ARRAY_FOREACH (struct draft, draft, importer->drafts)
        if (!shape_compare(&draft->shape, shape))
            return draft;
    struct draft *draft = ARRAY_APPEND(importer->drafts);
    draft->shape = *shape;
    draft->launch.round = importer->overlap.launches;
    return survey_store(importer, shape, err) ? NULL : draft;
}

static char *parameters_of(const struct log_table *table, const struct shape *shape)
{
    struct strlist parameters = { 0 };

    strlist_add_all(&parameters, &table->parameters);
    if (table->is_pair)
        strlist_add(&parameters, shape->nodes == 1 ? "locality=intra-node" : "locality=inter-node");
    strlist_sort(&parameters);
    char *text = strlist_join(&parameters, " ");
    strlist_clear(&parameters);
    return text;
}

static void overlap_gather(struct importer *importer, const struct log_table *table,
                           const struct shape *shape)
{
    const struct target *target = results_find_target(importer->results, importer->request->mpi, shape);
    char *parameters = parameters_of(table, shape);
    struct cell cell = { .benchmark = table->benchmark,
                         .parameters = parameters,
                         .messages = table->messages };

    ARRAY_FOREACH (const struct log_row, row, table->rows) {
        cell.bytes = row->bytes;
        *ARRAY_APPEND(importer->overlap.rows) =
            (struct overlap_row){ target, cells_intern(&importer->results->cells, &cell),
                                  row->status == STATUS_OK ? row->time_us : 0, false };
    }
    free(parameters);
}

static bool has_new_rows(const struct log_table *table, const struct overlap_row *places)
{
    for (size_t i = 0; i < table->rows.count; i++)
        if (!places[i].is_stored)
            return true;
    return false;
}

static void rows_add(struct importer *importer, const struct log_table *table,
                     const struct overlap_row *places, struct launch *launch)
{
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct log_row *row = &table->rows.items[i];

        if (places[i].is_stored)
            continue;
        if (row->status == STATUS_OK)
            *ARRAY_APPEND(launch->timings) =
                (struct timing){ places[i].cell, DEFAULT_ALGORITHM, row->time_us };
        else
            *ARRAY_APPEND(launch->gaps) =
                (struct gap){ places[i].cell, DEFAULT_ALGORITHM, row->status, xstrdup(row->detail) };
        importer->file->timings += row->status == STATUS_OK;
    }
}

static int table_store(struct importer *importer, size_t index, const struct mark *mark,
                       const struct overlap_row *places, struct error *err)
{
    const struct log_table *table = &importer->file->log.tables.items[index];
    struct draft *draft = draft_for(importer, &importer->file->shapes[index], err);

    if (!draft)
        return -1;
    char *parameters = parameters_of(table, &draft->shape);
    char *series = xformat("%s %s", table->benchmark, parameters);
    const int rc = strlist_contains(&draft->series, series) ? draft_store(importer, draft, err) : 0;
    strlist_take(&draft->series, series);
    strlist_add(&draft->launch.marks, mark->text);
    rows_add(importer, table, places, &draft->launch);
    importer->file->tables++;
    free(parameters);
    return rc;
}

/* What a log has gained goes into a journal that is named after the log's first. */
static void journal_open(struct importer *importer)
{
    const struct imported_file *file = importer->file;

    for (size_t i = 0; i < file->log.tables.count; i++)
        if (file->shapes[i].nodes)
            overlap_gather(importer, &file->log.tables.items[i], &file->shapes[i]);
    overlap_find(importer->results, importer->request->mpi, &importer->request->candidate,
                 &importer->overlap);
    const char *earlier = importer->overlap.allocation;
    /* A rehearsal has no files to number its journals by, yet each must count as an allocation. */
    importer->journal = journal_create(importer->results, earlier && !strchr(earlier, '/') ? earlier
                                                          : importer->results->directory   ? IMPORTED_ORIGIN
                                                                                           : file->path);
    importer->allocation = earlier ? earlier : journal_allocation(importer->journal);
}

static int file_store(struct importer *importer, struct imported_file *file, struct error *err)
{
    struct mark *marks = marks_of(file, importer->request);
    int rc = 0;

    importer->file = file;
    journal_open(importer);
    const struct overlap_row *places = importer->overlap.rows.items;
    for (size_t i = 0; i < file->log.tables.count && !rc; i++) {
        const struct log_table *table = &file->log.tables.items[i];

        if (!file->shapes[i].nodes)
            continue;
        if (has_new_rows(table, places) && marks_add(&importer->marks, &marks[i]))
            rc = table_store(importer, i, &marks[i], places, err);
        else
            file->known_tables++;
        places += table->rows.count;
    }
    ARRAY_FOREACH (struct draft, draft, importer->drafts) {
        rc = rc ? rc : draft_store(importer, draft, err);
        draft_empty(draft);
    }
    free(importer->drafts.items);
    importer->drafts.items = NULL;
    importer->drafts.count = 0;
    free(importer->overlap.rows.items);
    importer->overlap = (struct overlap){ 0 };
    journal_destroy(importer->journal);
    free(marks);
    return rc;
}

static int contradiction_check(const struct importer *importer, const struct imported_file *file,
                               struct error *err)
{
    struct mark *marks = marks_of(file, importer->request);
    size_t rows = 0;
    bool contradicts = true;

    for (size_t i = 0; i < file->log.tables.count; i++)
        if (file->shapes[i].nodes) {
            rows += file->log.tables.items[i].rows.count;
            contradicts &= marks_contradict(&importer->marks, &marks[i]);
        }
    free(marks);
    if (contradicts && rows >= TELLING_ROWS)
        return fail_input(
            err,
            "%s is already in %s, with another --mpi, shape or --set. If those were wrong, "
            "delete the journals there whose names end in its allocation, which `mpituner export` shows",
            file->path, importer->request->directory);
    return 0;
}

static int results_open(struct importer *importer, struct error *err)
{
    const char *directory = importer->request->directory;

    if (!(importer->results = journals_load(directory, err)))
        return -1;
    char *plan_path = sweep_plan_path(directory);
    const bool is_sweep = importer->results->targets.count ? !results_are_imported(importer->results)
                                                           : !access(plan_path, F_OK);
    free(plan_path);
    if (is_sweep)
        return fail_input(err,
                          "%s holds a sweep, and imported results do not mix with measured ones. Give "
                          "a new directory with -o",
                          directory);
    importer->marks = marks_gather(importer->results);
    return 0;
}

static int files_store(const struct import_request *request, struct imported_file *files, size_t count,
                       bool is_rehearsal, struct error *err)
{
    struct importer importer = { .request = request };
    bool failed = results_open(&importer, err);

    if (!failed && is_rehearsal) {
        free(importer.results->directory);
        importer.results->directory = NULL;
    }
    for (size_t i = 0; i < count && !failed; i++)
        failed = contradiction_check(&importer, &files[i], err);
    for (size_t i = 0; i < count && !failed; i++) {
        files[i].tables = files[i].timings = files[i].known_tables = 0;
        failed = file_store(&importer, &files[i], err) && fail_within(err, "%s", files[i].path);
    }
    marks_clear(&importer.marks);
    results_destroy(importer.results);
    return failed ? -1 : 0;
}

int import_store(const struct import_request *request, struct imported_file *files, size_t count,
                 struct error *err)
{
    struct sweep_lock lock = { 0 };
    int no_nodes = 0; /* a lock that imports share, and no sweep takes */
    /* The rehearsal meets any limit of the directory before anything is written. */
    const bool failed = sweep_lock_take(request->directory, &(struct counts){ &no_nodes, 1 }, &lock, err) ||
                        files_store(request, files, count, true, err) ||
                        files_store(request, files, count, false, err);

    sweep_lock_release(&lock, false);
    return failed ? -1 : 0;
}
