#include "tuner/store/journal.h"

#include "tuner/store/records.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define JOURNAL_PREFIX "journal-"
#define JOURNAL_SUFFIX ".jsonl"

struct journal {
    struct results *results;
    char *allocation;
    char *path;
    FILE *out;
};

static int is_journal(const struct dirent *entry)
{
    return !fnmatch(JOURNAL_PREFIX "*" JOURNAL_SUFFIX, entry->d_name, 0);
}

static int header_check(const cJSON *record, struct error *err)
{
    const int format = json_count(record, "format", 0);
    const char *writer = json_text(record, "mpituner");

    if (!same_text(json_text(record, "type"), "journal") || !format)
        return fail_input(err, "not the header of an mpituner journal");
    if (format > RESULTS_FORMAT)
        return fail_input(err,
                          "these results have format %d, and this mpituner reads up to format %d; use "
                          "mpituner %.40s or later",
                          format, RESULTS_FORMAT, writer ? writer : "of the version that wrote them");
    return 0;
}

static int journal_load(struct results *results, const char *path, struct error *err)
{
    FILE *in = fopen(path, "re");
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length;
    bool has_header = false;
    int rc = 0;

    if (!in)
        return fail_errno(err, "cannot read %s", path);
    for (size_t number = 1; !rc && (length = getline(&line, &capacity, in)) > 0; number++) {
        if (strspn(line, " \t\r\n") == (size_t)length)
            continue;
        cJSON *record = strlen(line) == (size_t)length ? json_parse(line, err) : NULL;

        if (!record && line[length - 1] != '\n') /* the writer died in mid-line */
            break;
        if (!record)
            rc = fail_input(err, "not valid JSON");
        else
            rc = has_header ? results_add_record(results, record, err) : header_check(record, err);
        if (rc && has_header)
            fail_input(err, "%s; delete that line to use the rest", err->text);
        if (rc)
            fail_within(err, "%s: line %zu", path, number);
        has_header = true;
        cJSON_Delete(record);
    }
    if (!rc && !feof(in))
        rc = fail_errno(err, "cannot read %s", path);
    free(line);
    fclose(in);
    return rc;
}

struct results *journals_load(const char *directory, struct error *err)
{
    struct dirent **entries = NULL;
    char *absolute = realpath(directory, NULL);
    const int count = absolute ? scandir(absolute, &entries, is_journal, versionsort) : -1;
    struct results *results = count < 0 ? NULL : results_create(absolute);

    if (!results) {
        fail_errno(err, "cannot read the sweep directory %s", directory);
        err->exit_status = EXIT_BAD_INPUT;
    }
    for (int i = 0; i < count; i++) {
        char *path = xformat("%s/%s", directory, entries[i]->d_name);

        if (results && journal_load(results, path, err)) {
            results_destroy(results);
            results = NULL;
        }
        free(path);
        free(entries[i]);
    }
    free(entries);
    free(absolute);
    return results;
}

/* Journals are numbered, so that they are read in the order of writing whatever the nodes' clocks say. */
static long next_number(const char *directory)
{
    struct dirent **entries = NULL;
    const int count = directory ? scandir(directory, &entries, is_journal, NULL) : 0;
    long highest = 0;

    for (int i = 0; i < count; i++) {
        const long number = strtol(entries[i]->d_name + strlen(JOURNAL_PREFIX), NULL, 10);

        if (number > highest && number < INT32_MAX)
            highest = number;
        free(entries[i]);
    }
    free(entries);
    return highest + 1;
}

struct journal *journal_create(struct results *results, const char *origin)
{
    struct journal *journal = xcalloc(1, sizeof *journal);

    journal->results = results;
    journal->allocation = xformat("%03ld-%s", next_number(results->directory), origin);
    if (results->directory)
        journal->path =
            xformat("%s/" JOURNAL_PREFIX "%s" JOURNAL_SUFFIX, results->directory, journal->allocation);
    return journal;
}

void journal_destroy(struct journal *journal)
{
    if (!journal)
        return;
    if (journal->out)
        fclose(journal->out);
    free(journal->allocation);
    free(journal->path);
    free(journal);
}

const char *journal_allocation(const struct journal *journal)
{
    return journal->allocation;
}

int journal_append(struct journal *journal, cJSON *record, struct error *err)
{
    /* A line that a failed write has torn must stay the last. */
    const int rc = journal->out && ferror(journal->out)
                       ? fail(err, "cannot write %s, since an earlier write failed", journal->path)
                       : results_add_record(journal->results, record, err);

    if (rc || !journal->path) {
        cJSON_Delete(record);
        return rc;
    }
    if (!journal->out && (journal->out = fopen(journal->path, "wxe")))
        json_write_line(record_of_header(journal->allocation), journal->out);
    if (journal->out)
        json_write_line(record, journal->out);
    else
        cJSON_Delete(record);
    if (!journal->out || fflush(journal->out) || ferror(journal->out) || fdatasync(fileno(journal->out)))
        return fail_errno(err, "cannot write %s", journal->path);
    return 0;
}
