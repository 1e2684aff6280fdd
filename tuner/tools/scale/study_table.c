/* A table of timings that a user has typed or saved. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/tools/scale/study_sheet.h"

#define SEPARATORS "\t;,| "
#define LEAST_RATE 1e-30
#define LARGEST_RATE 1e30
enum { MOST_TITLE_LINES = 100, MOST_COLUMNS = 1024, MOST_NAMED_LINES = 8 };

static bool filled_row_read(struct row_reader *reader, struct strlist *row)
{
    const bool is_read = row_read(reader, row);

    row_trim(row, 0);
    return is_read;
}

static const char *cell_at(const struct strlist *row, size_t column)
{
    return column < row->count ? row->items[column] : "";
}

static const char *cell_of(const struct sheet *sheet, const struct strlist *row, enum role role)
{
    return sheet->places[role] ? cell_at(row, sheet->places[role] - 1) : "";
}

static const char *heading_of(const struct sheet *sheet, enum role role)
{
    return cell_of(sheet, &sheet->headings, role);
}

/* Full-width ones count too, so that their row is refused rather than passed over. */
static bool has_digit(const char *text)
{
    for (const char *wide = text; (wide = strstr(wide, "\xef\xbc")); wide += 2)
        if (wide[2] && strchr("\x90\x91\x92\x93\x94\x95\x96\x97\x98\x99", wide[2]))
            return true;
    return strpbrk(text, "0123456789") != NULL;
}

/* A spreadsheet's "#DIV/0!", "#NAME?" or "#N/A". */
static bool is_error_value(const char *text)
{
    return *text == '#' && !strchr(text, ' ') && strpbrk(text, "!?/");
}

static bool has_time(const char *text)
{
    return has_digit(text) && !is_error_value(text);
}

static bool holds_figures(const struct column *column)
{
    return column->role == ROLE_TIME || column->role == ROLE_WAIT;
}

static bool has_counts(const struct sheet *sheet)
{
    for (int role = 0; role < COUNTING_ROLES; role++)
        if (sheet->places[role])
            return true;
    return false;
}

static const struct column *time_column(const struct sheet *sheet)
{
    return &sheet->columns.items[sheet->places[ROLE_TIME] - 1];
}

/* The user's options come before what the heading says. */
static struct column column_read(const struct table_request *request, const char *heading)
{
    struct column column = column_of(heading, request->time_heading);

    for (size_t i = 0; i < request->ignored.count; i++)
        if (headings_match(heading, request->ignored.items[i]))
            return (struct column){ .role = ROLE_ASIDE, .stand_in = ROLE_UNKNOWN };
    if (request->rate_heading && column.certainty == CERTAINTY_CHOSEN && column.reading != READING_PER_CORE) {
        column.reading = READING_RATE;
        column.is_guessed = false;
    }
    if (request->size_heading && headings_match(heading, request->size_heading) &&
        column.role >= COUNTING_ROLES)
        return (struct column){ .role = column.stand_in == ROLE_UNKNOWN ? ROLE_CORES : column.stand_in,
                                .stand_in = ROLE_UNKNOWN };
    return column;
}

/* Beside "cores", "MPI" is more likely the library, or the time spent in it. */
static void stand_ins_admit(struct sheet *sheet)
{
    bool has_size = false, has_threads = false;

    ARRAY_FOREACH (const struct column, column, sheet->columns) {
        has_size |= column->role < COUNTING_ROLES && column->role != ROLE_THREADS;
        has_threads |= column->role == ROLE_THREADS;
    }
    ARRAY_FOREACH (struct column, column, sheet->columns)
        if (!has_size && column->role == ROLE_UNKNOWN && !(has_threads && column->stand_in == ROLE_THREADS))
            column->role = column->stand_in;
}

static void columns_assign(struct sheet *sheet)
{
    enum certainty surest = CERTAINTY_PART;

    sheet->columns.count = 0;
    memset(sheet->places, 0, sizeof sheet->places);
    for (size_t i = 0; i < sheet->headings.count && i < MOST_COLUMNS; i++) {
        const struct column column = column_read(&sheet->request, sheet->headings.items[i]);

        *ARRAY_APPEND(sheet->columns) = column;
        if (column.role == ROLE_TIME && column.certainty > surest)
            surest = column.certainty;
    }
    stand_ins_admit(sheet);
    for (size_t i = sheet->columns.count; i--;) {
        struct column *column = &sheet->columns.items[i];

        if (column->role == ROLE_TIME && column->certainty < surest)
            column->role = ROLE_ASIDE;
        if (column->role < ROLE_ASIDE)
            sheet->places[column->role] = i + 1;
    }
}

/* A title may speak of cores and time too, but no numbers stand under those words. */
static bool heads_numbers(const struct sheet *sheet)
{
    struct row_reader reader = sheet->body;
    struct strlist row = { 0 };
    bool found = false;

    for (int i = 0; !found && i < MOST_TITLE_LINES && filled_row_read(&reader, &row); i++) {
        for (int role = 0; role < COUNTING_ROLES; role++)
            found |= has_digit(cell_of(sheet, &row, role)) && row.count >= sheet->places[ROLE_TIME];
        for (size_t column = 0; !found && column < row.count && column < MOST_COLUMNS; column++)
            if (column_of(row.items[column], NULL).role < COUNTING_ROLES)
                i = MOST_TITLE_LINES;
    }
    strlist_clear(&row);
    return found;
}

static int header_find(const char *text, struct sheet *sheet, struct error *err)
{
    const char *time_heading = sheet->request.time_heading;
    size_t counts_line = 0, times_line = 0, header_line = 0;

    for (const char *separator = SEPARATORS; *separator; separator++) {
        sheet->body = (struct row_reader){ .at = text, .separator = *separator };
        while (sheet->body.line < MOST_TITLE_LINES && filled_row_read(&sheet->body, &sheet->headings)) {
            if (*separator == ' ' && same_text(cell_at(&sheet->headings, 0), "#"))
                strlist_remove(&sheet->headings, 0);
            columns_assign(sheet);
            if (has_counts(sheet) && sheet->places[ROLE_TIME]) {
                if (heads_numbers(sheet))
                    return 0;
                header_line = header_line ? header_line : sheet->body.line;
            } else if (sheet->headings.count > 1) {
                counts_line = !counts_line && has_counts(sheet) ? sheet->body.line : counts_line;
                times_line = !times_line && sheet->places[ROLE_TIME] ? sheet->body.line : times_line;
            }
        }
    }
    if (header_line)
        return fail_input(err, "no timings stand under the headings in line %zu", header_line);
    if (counts_line && time_heading)
        return fail_input(err, "line %zu has no heading \"%s\"", counts_line, time_heading);
    if (counts_line)
        return fail_input(err,
                          "line %zu has no column of times or rates; head it \"time\" or \"steps/s\", or "
                          "name it with --time-column or --rate-column",
                          counts_line);
    if (times_line && sheet->request.size_heading)
        return fail_input(err, "line %zu has no heading \"%s\"", times_line, sheet->request.size_heading);
    if (times_line)
        return fail_input(err,
                          "line %zu has no column \"cores\", \"nodes\", \"ranks\" or \"threads\"; name the "
                          "column of sizes with --size-column",
                          times_line);
    return fail_input(err, "found no header; the timings need one such as \"cores,time\" above them, or "
                           "their headings in --size-column and --time-column or --rate-column");
}

static int header_check(const struct sheet *sheet, struct error *err)
{
    const char *size_heading = sheet->request.size_heading;
    bool has_size_heading = !size_heading;

    for (size_t i = 0; size_heading && i < sheet->headings.count; i++)
        has_size_heading |= headings_match(sheet->headings.items[i], size_heading);
    if (!has_size_heading)
        return fail_input(err, "line %zu has no heading \"%s\"", sheet->body.line, size_heading);
    for (size_t i = 0; i < sheet->columns.count; i++) {
        const struct column *column = &sheet->columns.items[i];

        if (column->role > ROLE_WAIT || sheet->places[column->role] == i + 1 ||
            column->certainty == CERTAINTY_REPEAT)
            continue;
        return fail_input(err, "the columns \"%s\" and \"%s\" may mean the same; %s",
                          heading_of(sheet, column->role), sheet->headings.items[i],
                          column->role == ROLE_TIME ? "choose one with --time-column"
                                                    : "rename one, or give --ignore-column");
    }
    if (time_column(sheet)->reading == READING_UNCLEAR)
        return fail_input(err,
                          "\"%s\" may be a time or a rate; head it \"time\" if less is faster, or name it "
                          "with --rate-column if more is",
                          heading_of(sheet, ROLE_TIME));
    if (time_column(sheet)->reading == READING_PER_CORE)
        return fail_input(err,
                          "\"%s\" is divided by the job's size; give the time or the rate of the whole job",
                          heading_of(sheet, ROLE_TIME));
    return 0;
}

/* What the numbers show. Failing that, the separator's usual mark, unless the other one is in use. */
static enum decimal_mark mark_find(const struct sheet *sheet)
{
    const bool has_semicolons = sheet->body.separator == ';';
    struct row_reader reader = sheet->body;
    struct strlist row = { 0 };
    bool shown[DECIMAL_UNKNOWN + 1] = { false }, has_unusual = false;

    while (filled_row_read(&reader, &row))
        for (size_t i = 0; i < sheet->columns.count && i < row.count; i++)
            if (holds_figures(&sheet->columns.items[i])) {
                shown[decimal_mark_shown(row.items[i])] = true;
                has_unusual |= strchr(row.items[i], has_semicolons ? '.' : ',') != NULL;
            }
    strlist_clear(&row);
    if (shown[DECIMAL_POINT] != shown[DECIMAL_COMMA])
        return shown[DECIMAL_POINT] ? DECIMAL_POINT : DECIMAL_COMMA;
    return has_unusual ? DECIMAL_UNKNOWN : has_semicolons ? DECIMAL_COMMA : DECIMAL_POINT;
}

static int counts_read(const struct sheet *sheet, const struct strlist *row, int *counts, struct error *err)
{
    for (int role = 0; role < COUNTING_ROLES; role++) {
        const char *cell = cell_of(sheet, row, role);
        const bool may_lack = role == ROLE_GPUS || role == ROLE_GPUS_PER_NODE;

        if (!sheet->places[role] || (may_lack && !*cell))
            continue;
        if (!*cell)
            return fail_input(err, "\"%s\" is empty; repeat it in every row", heading_of(sheet, role));
        if (may_lack && strchr(cell, ':')) /* gpu:a100:4 */
            cell = strrchr(cell, ':') + 1;
        if (typed_count(cell, sheet->request.mark, MOST_CORES, &counts[role], err))
            return fail_within(err, "%s", heading_of(sheet, role));
        if (!counts[role] && !may_lack)
            return fail_input(err, "\"%s\" is 0", heading_of(sheet, role));
    }
    return 0;
}

/* A count from the whole job's column, or else from that of one node. */
static double whole_count(const int *counts, enum role whole, enum role per_node)
{
    return counts[whole] ? counts[whole] : (double)counts[per_node] * fmax(counts[ROLE_NODES], 1);
}

static int size_make(const struct sheet *sheet, const int *counts, struct job_size *size, struct error *err)
{
    double ranks = whole_count(counts, ROLE_RANKS, ROLE_RANKS_PER_NODE),
           cores = whole_count(counts, ROLE_CORES, ROLE_CORES_PER_NODE);
    const double gpus = whole_count(counts, ROLE_GPUS, ROLE_GPUS_PER_NODE);
    const int threads = counts[ROLE_THREADS];
    int nodes = counts[ROLE_NODES];

    if (!nodes && counts[ROLE_RANKS_PER_NODE])
        nodes = (int)ceil(ranks / counts[ROLE_RANKS_PER_NODE]);
    if (ranks == 0 && threads)
        ranks = cores > 0 ? fmax(floor(cores / threads), 1) : fmax(nodes, 1);
    if (cores == 0)
        cores = ranks * fmax(threads, 1);
    if (cores == 0 && !nodes && gpus == 0)
        return fail_input(err,
                          "a job without GPUs has no size here; leave it out, or add a column \"cores\"");
    if (fmax(fmax(cores, ranks), gpus) > MOST_CORES)
        return fail_input(err, "the job has over %d cores", MOST_CORES);
    const enum role role = counts[ROLE_RANKS] && counts[ROLE_RANKS] < nodes ? ROLE_RANKS : ROLE_CORES;
    if (counts[role] && counts[role] < nodes)
        return fail_input(err, "\"%s\" is %d on %d nodes; if it counts one node's, add \"per node\" to it",
                          heading_of(sheet, role), counts[role], nodes);
    *size = (struct job_size){ nodes, (int)ranks, threads, (int)cores, (int)gpus };
    if (!size->threads && size->ranks && size->cores % size->ranks == 0 && size->cores > size->ranks)
        size->threads = size->cores / size->ranks;
    return 0;
}

/* Remarks, rules, the header again, sums, and the steps that sacct lists below a job. */
static bool row_is_aside(const struct sheet *sheet, const struct strlist *row)
{
    const char *first = "";
    bool has_numbers = false, is_header = true;

    for (size_t i = row->count; i--;) {
        const bool is_read = i < sheet->columns.count && sheet->columns.items[i].role <= ROLE_TIME;

        first = *row->items[i] ? row->items[i] : first;
        has_numbers |= is_read && has_digit(row->items[i]);
        is_header &= same_text(row->items[i], cell_at(&sheet->headings, i));
    }
    return !has_numbers || is_header || (*first == '#' && !is_error_value(first)) || row_is_sum(row) ||
           strchr(cell_of(sheet, row, ROLE_JOB), '.');
}

static bool row_has_run(const struct sheet *sheet, const struct strlist *row)
{
    static const char *const good[] = { "",       "completed", "complete",  "cd",       "ok",
                                        "done",   "success",   "succeeded", "finished", "pass",
                                        "passed", "0",         NULL };
    bool is_timed = false;

    for (size_t i = 0; i < sheet->columns.count; i++)
        is_timed |= sheet->columns.items[i].role == ROLE_TIME && has_time(cell_at(row, i));
    return is_timed && field_is_one_of(cell_of(sheet, row, ROLE_STATE), good);
}

/* Adds a cell under a heading of times, rates or waits. */
static int figure_add(const struct sheet *sheet, const struct column *column, const char *cell,
                      struct study_job *job, struct error *err)
{
    const bool is_wait = column->role == ROLE_WAIT,
               is_rate = !is_wait && time_column(sheet)->reading == READING_RATE;
    double value = 0;

    if (is_rate ? typed_number(cell, sheet->request.mark, heading_of(sheet, ROLE_TIME), &value, err)
                : typed_seconds(cell, sheet->request.mark, column->unit_s, &value, err))
        return -1;
    if (is_rate && (value < LEAST_RATE || value > LARGEST_RATE))
        return fail_input(
            err, "\"%.40s\" is out of the range of rates; leave it empty for a run that did not finish",
            cell);
    if (!is_wait && value == 0)
        return fail_input(err, "the time is 0; leave it empty for a run that did not finish");
    struct runs *runs = is_wait ? &job->waits : &job->runs[is_rate ? MEASURE_METRIC : MEASURE_TIME];
    *ARRAY_APPEND(*runs) = is_rate ? 1 / value : value;
    return 0;
}

static int row_add(struct sheet *sheet, const struct strlist *row, struct study *study, struct error *err)
{
    int counts[COUNTING_ROLES] = { 0 };
    struct job_size size = { 0 };
    struct study_job *job;

    if (row_is_aside(sheet, row))
        return 0;
    if (!row_has_run(sheet, row)) {
        if (sheet->skipped_lines.count <= MOST_NAMED_LINES)
            strlist_addf(&sheet->skipped_lines, "%zu", sheet->body.line);
        return 0;
    }
    const char *extra = cell_at(row, sheet->headings.count);
    if (sheet->body.separator == ',' && *extra && !extra[strspn(extra, "0123456789.")])
        return fail_input(err,
                          "there are more numbers than headings; with decimal commas, separate the columns "
                          "by semicolons");
    if (sheet->body.separator == ' ' && row->count != sheet->headings.count)
        return fail_input(err,
                          "there are %zu fields under %zu headings; separate the columns by commas or tabs",
                          row->count, sheet->headings.count);
    if (counts_read(sheet, row, counts, err) || size_make(sheet, counts, &size, err) ||
        !(job = study_job(study, &size, err)))
        return -1;
    struct timed_row *timed = ARRAY_APPEND(sheet->timed);
    strlist_add_all(&timed->cells, row);
    while (timed->cells.count < sheet->headings.count)
        strlist_add(&timed->cells, "");
    timed->line = job->line = sheet->body.line;
    timed->job = (size_t)(job - study->jobs.items);
    for (size_t i = 0; i < sheet->columns.count; i++)
        if (holds_figures(&sheet->columns.items[i]) && has_time(cell_at(row, i)) &&
            figure_add(sheet, &sheet->columns.items[i], cell_at(row, i), job, err))
            return -1;
    return 0;
}

static int body_read(struct sheet *sheet, struct study *study, struct error *err)
{
    struct strlist row = { 0 };
    int rc = 0;

    while (!rc && filled_row_read(&sheet->body, &row))
        rc = row_add(sheet, &row, study, err);
    strlist_clear(&row);
    if (rc)
        return fail_within(err, "line %zu", sheet->body.line);
    if (!study->jobs.count)
        return fail_input(err, "no row has the time of a completed run");
    if (sheet->skipped_lines.count) {
        const bool has_more = sheet->skipped_lines.count > MOST_NAMED_LINES;

        if (has_more)
            strlist_remove(&sheet->skipped_lines, MOST_NAMED_LINES);
        char *lines = strlist_join(&sheet->skipped_lines, ", ");
        strlist_addf(&study->notes, "Left out, for want of the time of a completed run: line%s %s%s.",
                     plural(sheet->skipped_lines.count), lines, has_more ? " and more" : "");
        free(lines);
    }
    if (time_column(sheet)->certainty <= CERTAINTY_MENTIONED && !study->metric_is_rate)
        strlist_addf(&study->notes, "The times are those under \"%s\".", heading_of(sheet, ROLE_TIME));
    return series_check(sheet, study, err);
}

int study_from_table(const char *text, const struct table_request *request, struct study *study,
                     struct error *err)
{
    struct sheet sheet = { .request = *request };

    if (request->rate_heading)
        sheet.request.time_heading = request->rate_heading;
    int rc = header_find(text, &sheet, err) ? -1 : header_check(&sheet, err);
    if (!rc) {
        sheet.request.mark = request->mark == DECIMAL_UNKNOWN ? mark_find(&sheet) : request->mark;
        study->figure_heading = xstrdup(heading_of(&sheet, ROLE_TIME));
        study->metric_is_rate = time_column(&sheet)->reading == READING_RATE;
        study->is_per_work = time_column(&sheet)->reading == READING_TIME_PER_WORK;
        study->is_guessed = time_column(&sheet)->is_guessed;
        rc = body_read(&sheet, study, err);
        study->unended_line = strchr("\r\n", text[strlen(text) - 1]) ? 0 : sheet.body.line;
    }
    ARRAY_FOREACH (struct timed_row, row, sheet.timed)
        strlist_clear(&row->cells);
    free(sheet.timed.items);
    strlist_clear(&sheet.headings);
    strlist_clear(&sheet.skipped_lines);
    free(sheet.columns.items);
    return rc;
}
