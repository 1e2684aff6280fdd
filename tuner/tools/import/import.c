#include "tuner/tools/import/import.h"

#include "common/file.h"
#include "tuner/model/public.h"
#include "tuner/store/directory.h"
#include "tuner/store/journal.h"
#include "tuner/store/records.h"
#include "tuner/store/sweep_lock.h"
#include "tuner/tools/import/import_known.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The tables of one shape that go into one launch. No series is in it twice. */
struct draft {
    struct shape shape;
    struct launch launch;
    struct strlist series;
};

/* One file, while it is stored. */
struct importer {
    const struct import_request *request;
    struct results *results;
    struct imported_file *file;
    struct journal *journal;
    const char *allocation; /* which counts as one log */
    int first_round;
    ARRAY_OF(struct draft) drafts; /* one for each shape of the file */
};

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

    launch->candidate = target_intern_candidate(target, candidate);
    launch->allocation = results_intern(&importer->results->allocations, importer->allocation);
    launch->detail = xformat("imported from %s", basename(importer->file->path));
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

/* A new shape gets its survey stored. */
static struct draft *draft_for(struct importer *importer, const struct shape *shape, struct error *err)
{
    const struct survey survey = { .allocation = (char *)importer->allocation,
                                   .origin = ORIGIN_IMPORTED,
                                   .date = importer->file->log.date,
                                   .kernel = importer->file->log.kernel,
                                   .library = importer->file->log.library,
                                   .library_file = importer->file->log.library_file,
                                   .ucx = importer->file->log.ucx,
                                   .method = importer->file->log.method };

    ARRAY_FOREACH (struct draft, draft, importer->drafts)
        if (!shape_compare(&draft->shape, shape))
            return draft;
    if (journal_append(importer->journal, record_of_survey(importer->request->mpi, shape, &survey), err))
        return NULL;
    struct draft *draft = ARRAY_APPEND(importer->drafts);
    *draft = (struct draft){ .shape = *shape, .launch.round = importer->first_round };
    return draft;
}

static int table_store(struct importer *importer, const struct log_table *table, struct error *err)
{
    struct draft *draft = draft_for(importer, &table->shape, err);

    if (!draft)
        return -1;
    const struct cell *cell = &importer->results->cells.items[table->rows.items->cell];
    char *series = xformat("%s %s", cell->benchmark, cell->parameters);
    const int rc = strlist_contains(&draft->series, series) ? draft_store(importer, draft, err) : 0;
    strlist_take(&draft->series, series);
    strlist_add(&draft->launch.marks, table->mark);
    ARRAY_FOREACH (const struct log_row, row, table->rows) {
        if (row->is_known)
            continue;
        if (row->status == STATUS_OK)
            *ARRAY_APPEND(draft->launch.timings) =
                (struct timing){ row->cell, DEFAULT_ALGORITHM, row->time_us };
        else
            *ARRAY_APPEND(draft->launch.gaps) =
                (struct gap){ row->cell, DEFAULT_ALGORITHM, row->status, xstrdup(row->detail) };
        importer->file->timings += row->status == STATUS_OK;
    }
    importer->file->tables++;
    return rc;
}

static bool has_new_rows(const struct log_table *table)
{
    ARRAY_FOREACH (const struct log_row, row, table->rows)
        if (!row->is_known)
            return true;
    return false;
}

static void cells_assign(struct log *log, struct cells *cells)
{
    ARRAY_FOREACH (struct log_table, table, log->tables) {
        char *parameters = strlist_join(&table->parameters, " ");
        struct cell cell = { .benchmark = table->benchmark,
                             .parameters = parameters,
                             .messages = table->messages };

        ARRAY_FOREACH (struct log_row, row, table->rows) {
            cell.bytes = row->bytes;
            row->cell = cells_intern(cells, &cell);
        }
        free(parameters);
    }
}

static int file_store(const struct import_request *request, struct results *results, struct marks *marks,
                      struct imported_file *file, struct error *err)
{
    const struct import_request own = request_for_log(request, &file->log);
    struct importer importer = { .request = &own, .results = results, .file = file };
    int rc = 0;

    file->tables = file->timings = file->known_tables = 0;
    cells_assign(&file->log, &results->cells);
    const struct overlap earlier = overlap_find(results, &own, &file->log);
    /* What a log has gained goes into a journal that is named after the log's first. A dry run has no files
     * to number its journals by, yet each must count as an allocation. */
    const char *origin = results->directory ? IMPORTED_ORIGIN : file->path;
    importer.journal = journal_create(
        results, earlier.allocation && !strchr(earlier.allocation, '/') ? earlier.allocation : origin);
    importer.allocation = earlier.allocation ? earlier.allocation : journal_allocation(importer.journal);
    importer.first_round = earlier.launches;
    ARRAY_FOREACH (const struct log_table, table, file->log.tables)
        if (!rc && has_new_rows(table) && marks_add(marks, table->mark))
            rc = table_store(&importer, table, err);
        else
            file->known_tables += table->rows.count > 0;
    ARRAY_FOREACH (struct draft, draft, importer.drafts) {
        rc = rc ? rc : draft_store(&importer, draft, err);
        draft_empty(draft);
    }
    free(importer.drafts.items);
    journal_destroy(importer.journal);
    return rc ? fail_within(err, "%s", file->path) : 0;
}

static int contradiction_check(const struct marks *marks, const struct imported_file *file,
                               const char *directory, struct error *err)
{
    size_t rows = 0;

    ARRAY_FOREACH (const struct log_table, table, file->log.tables) {
        if (table->rows.count && !marks_contradict(marks, table->mark))
            return 0;
        rows += table->rows.count;
    }
    if (rows < TELLING_ROWS)
        return 0;
    return fail_input(
        err,
        "%s is already in %s, with another --mpi, job size or --set. If those were wrong, "
        "delete the journals there whose names end in its allocation, which `mpituner export` shows",
        file->path, directory);
}

static int sweep_refuse(const struct results *results, const char *directory, struct error *err)
{
    char *plan_path = sweep_plan_path(directory);
    const bool is_sweep = results->targets.count ? !results_are_imported(results) : !access(plan_path, F_OK);

    free(plan_path);
    if (!is_sweep)
        return 0;
    return fail_input(
        err,
        "%s holds a sweep, and imported results do not mix with measured ones. Give a new directory with -o",
        directory);
}

static int files_store(const struct import_request *request, struct imported_file *files, size_t count,
                       bool is_dry_run, struct error *err)
{
    struct results *results = journals_load(request->directory, err);
    struct marks marks = { 0 };

    if (!results)
        return -1;
    int rc = sweep_refuse(results, request->directory, err);
    if (is_dry_run) {
        free(results->directory);
        results->directory = NULL;
    }
    ARRAY_FOREACH (struct target *const, target, results->targets)
        ARRAY_FOREACH (const struct launch, launch, (*target)->launches)
            for (size_t i = 0; i < launch->marks.count; i++)
                marks_add(&marks, launch->marks.items[i]);
    for (size_t i = 0; i < count && !rc; i++)
        rc = contradiction_check(&marks, &files[i], request->directory, err);
    for (size_t i = 0; i < count && !rc; i++)
        rc = file_store(request, results, &marks, &files[i], err);
    marks_clear(&marks);
    results_destroy(results);
    return rc;
}

int import_store(const struct import_request *request, struct imported_file *files, size_t count,
                 struct error *err)
{
    struct sweep_lock lock = { 0 };
    int no_nodes = 0; /* a lock that imports share, and no sweep takes */
    /* The dry run meets any limit of the directory before anything is written. */
    const bool failed = sweep_lock_take(request->directory, &(struct counts){ &no_nodes, 1 }, &lock, err) ||
                        files_store(request, files, count, true, err) ||
                        files_store(request, files, count, false, err);

    sweep_lock_release(&lock, false);
    return failed ? -1 : 0;
}

/* Two builds of one release are two libraries. */
static void name_set_apart(const struct results *results, struct log *log)
{
    ARRAY_FOREACH (struct target *const, target, results->targets)
        if (same_text((*target)->mpi, log->mpi) &&
            !same_text(target_survey(*target)->library_file, log->library_file)) {
            char *name = xformat("%s+", log->mpi);

            free(log->mpi);
            log->mpi = name;
        }
}

static int output_add(const char *path, struct results *results, struct marks *marks, struct error *err)
{
    const struct import_request request = { .mpi = UNNAMED_LIBRARY };
    struct imported_file file;
    int rc = imported_file_read(path, &request, &file, err);

    if (!file.log.library && file.log.tables.count)
        rc = fail_input(err, "%s is a log of OSU or IMB; `mpituner import` makes a directory of it first",
                        path);
    if (!rc) {
        imported_file_print_notes(&file, stderr);
        name_set_apart(results, &file.log);
        rc = file_store(&request, results, marks, &file, err);
    }
    log_clear(&file.log);
    return rc;
}

struct results *results_open(const struct strlist *paths, struct error *err)
{
    struct stat status;

    if (paths->count == 1 && (stat(paths->items[0], &status) || !S_ISREG(status.st_mode)))
        return sweep_directory_read(paths->items[0], err);
    struct results *results = results_create(NULL);
    struct marks marks = { 0 };
    int rc = 0;

    for (size_t i = 0; i < paths->count && !rc; i++)
        rc = !stat(paths->items[i], &status) && S_ISDIR(status.st_mode)
                 ? fail_input(err, "%s is a directory; name one sweep alone, or files of mpituner-bench",
                              paths->items[i])
                 : output_add(paths->items[i], results, &marks, err);
    marks_clear(&marks);
    if (rc) {
        results_destroy(results);
        return NULL;
    }
    results->directory = path_absolute(paths->items[0]);
    results_make_public(results);
    return results;
}
