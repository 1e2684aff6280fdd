#include "tuner/store/directory.h"

#include "common/file.h"
#include "common/overwrite.h"
#include "tuner/model/public.h"
#include "tuner/plan/continuation.h"
#include "tuner/store/journal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MOST_TUNING_BYTES = 16 << 20 };

bool sweep_was_submitted(const char *directory)
{
    char *jobs = sweep_jobs_directory(directory);
    struct strlist paths = { 0 };
    bool is_found = false;

    directory_glob(jobs, "*", &paths);
    /* Users have folders of that name too. */
    for (size_t i = 0; i < paths.count && !is_found; i++)
        is_found = file_is_own(paths.items[i], OWN_JOB_SCRIPT);
    strlist_clear(&paths);
    free(jobs);
    return is_found;
}

/* Reading a pipe in someone else's directory would never end. */
static int special_file_refuse(const char *path, struct error *err)
{
    struct stat status;

    return !stat(path, &status) && !S_ISREG(status.st_mode) ? fail_input(err, "%s is not a plain file", path)
                                                            : 0;
}

struct plan *sweep_stored_plan(const char *directory, struct error *err)
{
    char *path = sweep_plan_path(directory);
    struct plan *plan = special_file_refuse(path, err) ? NULL : plan_load(path, err);

    free(path);
    return plan;
}

char *sweep_directory_invent(void)
{
    const time_t now = time(NULL);
    struct tm local;
    char stamp[32];

    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
    char *path = xformat("results/sweep-%s", stamp);
    for (int copy = 2; !access(path, F_OK); copy++) {
        free(path);
        path = xformat("results/sweep-%s-%d", stamp, copy);
    }
    return path;
}

struct results *sweep_directory_read_private(const char *directory, struct error *err)
{
    struct results *results = journals_load(directory, err);

    if (!results || results->targets.count)
        return results;
    char *plan_path = sweep_plan_path(directory);
    if (access(plan_path, F_OK))
        fail_input(err, "%s holds no sweep; name a directory that `mpituner sweep` wrote", directory);
    else
        fail(err, "the sweep in %s has measured nothing yet; `mpituner status` says why", directory);
    free(plan_path);
    results_destroy(results);
    return NULL;
}

struct results *sweep_directory_read(const char *directory, struct error *err)
{
    struct results *results = sweep_directory_read_private(directory, err);

    if (results)
        results_make_public(results);
    return results;
}

int sweep_check_plan(const char *directory, const struct plan *plan, struct error *err)
{
    char *path = sweep_plan_path(directory);
    struct plan *earlier = sweep_stored_plan(directory, err);
    int rc = 0;

    if (!earlier)
        rc = fail_input(
            err,
            "%s holds results, but their plan is unknown: %s. Restore it, or give a new directory with -o",
            directory, err->text);
    else if (plan_check_continues(earlier, plan, err))
        rc = fail_input(err,
                        "%s holds results of another plan: %s. Give a new directory with -o, or continue "
                        "that sweep with the plan %s",
                        directory, err->text, path);
    plan_destroy(earlier);
    free(path);
    return rc;
}

struct results *sweep_directory_continue(const char *directory, const struct plan *plan, struct error *err)
{
    struct results *results =
        directory_create_for(READERS_ALL, directory, err) ? NULL : journals_load(directory, err);

    if (results && results_hold_timings(results) && sweep_check_plan(directory, plan, err)) {
        results_destroy(results);
        return NULL;
    }
    return results;
}

/* They may have been copied here, or written by a version that left them open. */
static void private_files_close(const char *directory)
{
    struct strlist paths = { 0 };

    directory_glob(directory, "@(plan.json|journal-*.jsonl|jobs)", &paths);
    for (size_t i = 0; i < paths.count; i++)
        path_set_readers(paths.items[i], READERS_OWNER);
    strlist_clear(&paths);
}

int sweep_directory_store_plan(const struct results *results, const struct plan *plan, struct error *err)
{
    char *path = sweep_plan_path(results->directory);
    char *stored = file_read(path, MOST_PLAN_BYTES, NULL, err);
    int rc = 0;

    if (!access(path, F_OK) && !results->targets.count && !sweep_was_submitted(results->directory) &&
        !same_text(stored, plan->text))
        rc = fail_input(
            err, "%s is in the way: it is not this plan, and no sweep wrote it. Give a new directory with -o",
            path);
    else if (!same_text(stored, plan->text))
        rc = file_replace_for(READERS_OWNER, path, plan->text, err);
    if (!rc)
        private_files_close(results->directory);
    free(stored);
    free(path);
    return rc;
}

int tuning_files_store(const char *tuning_directory, const struct recipe *recipe, struct error *err)
{
    int rc = 0;

    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables) {
        char *path = recipe_value(variable, tuning_directory);

        if (!rc && variable->file_text && access(path, F_OK))
            rc = directory_create_for(READERS_ALL, tuning_directory, err)
                     ? -1
                     : file_replace_for(READERS_ALL, path, variable->file_text, err);
        free(path);
    }
    return rc;
}

int tuning_files_copy(const char *from, const char *to, const struct recipe *recipe, struct error *err)
{
    int rc = 0;

    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables) {
        if (rc || !variable->names_file)
            continue;
        char *text = tuning_file_read(from, variable, err), *copy = recipe_value(variable, to);
        rc = !text ? -1 : access(copy, F_OK) ? file_replace(copy, text, err) : 0;
        path_set_readers(copy, READERS_ALL);
        free(text);
        free(copy);
    }
    return rc ? -1 : tuning_files_check(to, recipe, err);
}

char *tuning_file_read(const char *tuning_directory, const struct recipe_variable *variable,
                       struct error *err)
{
    char *path = recipe_value(variable, tuning_directory),
         *text = special_file_refuse(path, err) ? NULL : file_read(path, MOST_TUNING_BYTES, NULL, err);
    const char *kind = strchr(variable->value, '-');
    struct recipe renamed = { 0 };

    /* A file's name starts with a hash of its text. */
    recipe_set_file(&renamed, variable->name, kind ? kind + 1 : "", text ? text : "");
    if (!text) {
        fail(err, "%s; copy a sweep together with its tuning folder", err->text);
    } else if (!same_text(renamed.variables.items[0].value, variable->value)) {
        fail(err, "%s has been changed since it was written; restore it, or sweep again", path);
        free(text);
        text = NULL;
    }
    recipe_clear(&renamed);
    free(path);
    return text;
}

int tuning_files_check(const char *tuning_directory, const struct recipe *recipe, struct error *err)
{
    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables) {
        char *text = variable->names_file ? tuning_file_read(tuning_directory, variable, err) : NULL;

        if (variable->names_file && !text)
            return -1;
        free(text);
    }
    return 0;
}

int imports_refuse(const char *directory, struct error *err)
{
    struct strlist journals = { 0 };

    directory_glob(directory, "journal-*-" IMPORTED_ORIGIN ".jsonl", &journals);
    const bool is_found = journals.count;

    strlist_clear(&journals);
    if (is_found)
        return fail_input(
            err,
            "%s holds imported logs, and measured results do not mix with them. Give a new directory with -o",
            directory);
    return 0;
}
