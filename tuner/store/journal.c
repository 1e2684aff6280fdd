#include "tuner/store/journal.h"

#include "common/file.h"
#include "tuner/store/capacity.h"
#include "tuner/store/records.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define JOURNAL_PREFIX "journal-"
#define JOURNAL_SUFFIX ".jsonl"
#define JOURNAL_PATTERN JOURNAL_PREFIX "*" JOURNAL_SUFFIX
#define DELETE_IT "; delete that line to use the rest"

struct journal {
    struct results *results;
    char *allocation;
    char *path;
    FILE *out;
};

static int header_check(const cJSON *record, struct error *err)
{
    const int format = json_count(record, "format", 0);
    const char *writer = json_text(record, "mpituner");

    if (!same_text(json_text(record, "type"), "journal") || !format)
        return fail_input(err, "not the header of an mpituner journal; move the file away");
    if (format > RESULTS_FORMAT)
        return fail_input(err,
                          "these results have format %d, and this mpituner reads up to format %d; use "
                          "mpituner %.40s or later",
                          format, RESULTS_FORMAT, writer ? writer : "of the version that wrote them");
    return 0;
}

/* `remedy` ends the error for a record that is damaged. */
static int record_add(struct results *results, const cJSON *record, const char *remedy, struct error *err)
{
    const bool is_damaged = capacity_charge(results, record, err) || results_add_record(results, record, err);

    if (capacity_check(results, err))
        return -1;
    return is_damaged ? fail_input(err, "%s%s", err->text, remedy) : 0;
}

static int length_check(size_t length, struct error *err)
{
    return length > MOST_RECORD_BYTES ? fail_input(err, "a record is longer than the limit of %s",
                                                   bytes_format(MOST_RECORD_BYTES).text)
                                      : 0;
}

/* As getline(), but it stops one byte past the limit. */
static size_t line_read(FILE *in, char line[MOST_RECORD_BYTES + 2])
{
    size_t length = 0;

    for (int c = 0; c != '\n' && length <= MOST_RECORD_BYTES && (c = getc_unlocked(in)) != EOF;)
        line[length++] = (char)c;
    line[length] = '\0';
    return length;
}

static int journal_load(struct results *results, const char *path, char *line, struct error *err)
{
    FILE *in = fopen(path, "re");
    size_t length;
    bool has_header = false;
    int rc = 0;

    if (!in)
        return fail_errno(err, "cannot read %s", path);
    for (size_t number = 1; !rc && (length = line_read(in, line)); number++) {
        if (!(rc = length_check(length, err)) && strspn(line, " \t\r\n") == length)
            continue;
        cJSON *record = !rc && strlen(line) == length ? json_parse(line, err) : NULL;

        if (record)
            rc = has_header ? record_add(results, record, DELETE_IT, err) : header_check(record, err);
        else if (!rc && line[length - 1] == '\n') /* otherwise the writer died in mid-line */
            rc = fail_input(err, "not valid JSON%s", has_header ? DELETE_IT : "; move the file away");
        if (rc)
            fail_within(err, "%s: line %zu", path, number);
        has_header = true;
        cJSON_Delete(record);
        if (feof(in)) /* a running sweep may add the rest of this line at any moment */
            break;
    }
    if (!rc && ferror(in))
        rc = fail_errno(err, "cannot read %s", path);
    fclose(in);
    return rc;
}

/* A pipe or a device would never end. */
static int size_add(const char *path, off_t *total, struct error *err)
{
    struct stat status;

    if (stat(path, &status))
        return fail_errno(err, "cannot read %s", path);
    if (!S_ISREG(status.st_mode))
        return fail_input(err, "%s is not a plain file; move it away", path);
    if ((*total += status.st_size) > MOST_RESULTS_BYTES)
        return fail_input(err, "with %s, the journals pass the limit of %s; divide them among directories",
                          path, bytes_format(MOST_RESULTS_BYTES).text);
    return 0;
}

struct results *journals_load(const char *directory, struct error *err)
{
    struct strlist paths = { 0 };
    char *absolute = realpath(directory, NULL);

    if (!absolute || directory_glob(directory, JOURNAL_PATTERN, &paths)) {
        fail_errno(err, "cannot read the sweep directory %s", directory);
        err->exit_status = EXIT_BAD_INPUT;
        free(absolute);
        return NULL;
    }
    struct results *results = results_create(absolute);
    char *line = checked(malloc(MOST_RECORD_BYTES + 2));
    off_t total = 0;

    for (size_t i = 0; results && i < paths.count; i++)
        if (size_add(paths.items[i], &total, err) || journal_load(results, paths.items[i], line, err)) {
            results_destroy(results);
            results = NULL;
        }
    strlist_clear(&paths);
    free(line);
    free(absolute);
    return results;
}

/* Journals are numbered, so that they are read in the order of writing whatever the nodes' clocks say. */
static long next_number(const char *directory)
{
    struct strlist paths = { 0 };
    long highest = 0;

    if (directory)
        directory_glob(directory, JOURNAL_PATTERN, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        const long number = strtol(basename(paths.items[i]) + strlen(JOURNAL_PREFIX), NULL, 10);

        if (number > highest && number < INT32_MAX)
            highest = number;
    }
    strlist_clear(&paths);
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

static int line_append(struct journal *journal, const char *line, struct error *err)
{
    const int fd = journal->out ? -1 : open(journal->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (fd >= 0) {
        journal->out = checked(fdopen(fd, "w"));
        json_write_line(record_of_header(journal->allocation), journal->out);
    }
    if (!journal->out || fprintf(journal->out, "%s\n", line) < 0 || fflush(journal->out) ||
        ferror(journal->out) || fdatasync(fileno(journal->out)))
        return fail_errno(err, "cannot write %s", journal->path);
    return 0;
}

int journal_append(struct journal *journal, cJSON *record, struct error *err)
{
    char *line = journal->path ? checked(cJSON_PrintUnformatted(record)) : NULL;
    /* A line that a failed write has torn must stay the last. */
    const bool failed = (journal->out && ferror(journal->out) &&
                         fail(err, "cannot write %s, since an earlier write failed", journal->path)) ||
                        (line && length_check(strlen(line) + 1, err)) ||
                        record_add(journal->results, record, "", err) ||
                        (line && line_append(journal, line, err));

    cJSON_free(line);
    cJSON_Delete(record);
    return failed ? -1 : 0;
}
