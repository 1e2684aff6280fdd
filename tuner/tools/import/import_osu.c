/* The output of the OSU micro-benchmarks: a title, lines on the options, a heading, and rows.
 * Their MB is 10^6 bytes, and their sizes mean what ours do. */
#include "tuner/tools/import/import_osu.h"

#include <stdlib.h>
#include <string.h>

#define BYTES_PER_MB 1e6

enum { USUAL_WINDOW = 64, MOST_COLUMNS = 64 };

struct heading {
    size_t columns; /* 0 before there is one */
    bool has_size;
    int figure;
    int message_rate;
    int validation;
    int windows[MOST_COLUMNS]; /* where each column is a window size; otherwise zeroes */
};

/* From one title to the next. */
struct run {
    const struct osu_test *test; /* NULL outside a run, and in one that is passed over */
    bool is_passed_over;
    bool is_nonblocking;
    struct name memory; /* "" while it is in doubt */
    double version;
    int pairs;
    int window;
    const char *datatype;
    struct strlist parameters;
    struct heading heading;
    bool has_tables; /* under the present heading and datatype */
    size_t first_table;
    bool is_after_text;
};

struct parser {
    struct log *log;
    struct run run;
    struct strlist early_parameters; /* printed above the title */
    bool has_topology;
    const char *command; /* the last one of OSU that was echoed since a title; or "" */
    struct name
        usual_memory; /* of a run that shows none, by the file's name and the titles so far; "" if in doubt */
};

static void run_end(struct run *run)
{
    strlist_clear(&run->parameters);
    *run = (struct run){ 0 };
}

static void run_pass_over(struct parser *parser, const struct log_line *line, const char *reason)
{
    log_note(parser->log, line->number, "%s", reason);
    run_end(&parser->run);
    parser->run.is_passed_over = true;
}

/* From version 7 on, osu_mbw_mr and osu_multi_lat print the same whatever their buffers. */
static struct name memory_infer(struct parser *parser, const char *device)
{
    const struct run *run = &parser->run;

    if (!device && run->test->pattern == OSU_PAIRS && run->version >= 7) {
        const struct name memory =
            memory_of_command(parser->command, run->test->prints_rate ? "osu_mbw_mr" : "osu_multi_lat");
        return *memory.text ? memory : parser->usual_memory;
    }
    if (device && same_text(parser->usual_memory.text, HOST_MEMORY))
        *parser->usual_memory.text = '\0';
    else if (!device && *parser->usual_memory.text)
        parser->usual_memory = name_of(HOST_MEMORY); /* the file's name speaks of the library or the nodes */
    return name_of(device ? device : HOST_MEMORY);
}

static bool title_read(struct parser *parser, const struct log_line *line)
{
    const char *start = text_after(line->text, "OSU "), *end = start ? strcasestr(start, " Test") : NULL;
    struct run *run = &parser->run;

    if (!end)
        return false;
    const struct name title = name_of_part(start, (size_t)(end - start));
    const char *version = text_after(end, " Test v");
    const struct osu_title meaning = osu_title_read(title);
    run_end(run);
    run->test = meaning.test;
    run->is_nonblocking = meaning.is_nonblocking;
    run->version = version ? strtod(version, NULL) : 0;
    run->parameters = parser->early_parameters;
    /* The title of osu_neighbor_alltoallw is that of osu_alltoallw. */
    if (parser->has_topology || strstr(title.text, "neighborhood"))
        run_pass_over(parser, line,
                      "a neighbourhood collective, whose time depends on a graph that is not stored");
    else if (strstr(title.text, "mpi_init") || strstr(title.text, "hello"))
        run_pass_over(parser, line, "a test of start-up, which times no message");
    else if (!run->test)
        run_pass_over(parser, line, "an OSU test that mpituner does not know");
    else
        run->memory = memory_infer(parser, meaning.device);
    parser->command = "";
    parser->early_parameters = (struct strlist){ 0 };
    parser->has_topology = false;
    return true;
}

static bool parameter_read(const char *text, const char *label, const char *name, struct strlist *parameters)
{
    const char *rest = text_after(text, label), *bare = rest ? text_after(rest, "MPI_Win_") : NULL;

    if (rest && parameters->count < MOST_COLUMNS)
        strlist_addf(parameters, "%s=%s", name, name_of(bare ? bare : rest).text);
    return rest;
}

static bool early_option_read(struct parser *parser, const char *text)
{
    struct strlist *early = &parser->early_parameters;

    if (text_after(text, "Dimensions size") || text_after(text, "Time took to create topology"))
        return parser->has_topology = true;
    return parameter_read(text, "Number of Sender threads", "senders", early) ||
           parameter_read(text, "Number of Receiver threads", "receivers", early) ||
           parameter_read(text, "Number of forked processes in sender", "senders", early) ||
           parameter_read(text, "Number of forked processes in receiver", "receivers", early);
}

static bool option_read(struct run *run, const char *text)
{
    const char *datatype = text_after(text, "Datatype"), *pairs = text_after(text, "[ pairs");
    const struct name memory = memory_of_line(text);

    if (datatype) {
        /* A run gives each datatype once, so the same one again is of a run whose title is lost. */
        if (same_text(datatype, run->datatype))
            run_end(run);
        run->datatype = datatype;
        run->has_tables = false;
        return true;
    }
    if (run->heading.columns)
        return false;
    if (pairs) {
        const char *window = strcasestr(pairs, "window size");

        run->pairs = leading_count(pairs);
        run->window = leading_count(window ? text_after(window, "window size") : NULL);
    }
    if (*memory.text)
        run->memory = memory;
    return pairs || text_after(text, "Overall =") || text_after(text, "Uni-directional Bandwidth") ||
           *memory.text || parameter_read(text, "Window creation", "creation", &run->parameters) ||
           parameter_read(text, "Synchronization", "sync", &run->parameters);
}

static bool is_heading(const struct run *run, const struct log_line *line)
{
    return text_after(line->text, "Size ") || text_after(line->text, "Avg Latency") ||
           text_after(line->text, "Overall(us)") ||
           (run->pairs && !run->window && line->is_comment && leading_count(line->text));
}

static void column_add(struct run *run, const char *name)
{
    static const char *const times[] = { "latency__us", "latency_us", "avg_latency_us", NULL };
    static const char *const rates[] = { "bandwidth__mb_s", "bi_bandwidth__mb_s", "mb_s", NULL };
    static const char *const pure_times[] = { "pure_comm__us", NULL };
    struct heading *heading = &run->heading;
    const int column = (int)heading->columns++;

    if (same_text(name, "size") && !column)
        heading->has_size = true;
    else if (is_one_of(name, run->test->prints_rate ? rates : run->is_nonblocking ? pure_times : times))
        heading->figure = column;
    else if (same_text(name, "messages_s") && run->test->prints_rate)
        heading->message_rate = column;
    else if (same_text(name, "validation"))
        heading->validation = column;
}

/* Pasted text keeps no spacing, so a column's name ends at its unit or at a word that needs none. */
static void columns_read(struct run *run, const char *text)
{
    static const char *const last_words[] = {
        "size", "iterations", "validation", "mb_s", "messages_s", NULL
    };

    for (const char *start = text, *at = text; *at; at += *at == ' ') {
        const struct name word = name_of_part(at, strcspn(at, " "));

        at += strcspn(at, " ");
        if (at[-1] == ')' || is_one_of(word.text, last_words) || !*at) {
            column_add(run, name_of_part(start, (size_t)(at - start)).text);
            start = at + (*at == ' ');
        }
    }
}

static void windows_read(struct heading *heading, const char *text)
{
    heading->has_size = true;
    heading->figure = 1;
    for (heading->columns = 1; text && leading_count(text) && heading->columns < MOST_COLUMNS;
         text = strchr(text + 1, ' '))
        heading->windows[heading->columns++] = leading_count(text);
}

static void heading_read(struct parser *parser, const struct log_line *line)
{
    struct run *run = &parser->run;

    if (!run->test || run->has_tables) {
        run_pass_over(parser, line, "a table with no \"# OSU ... Test\" title to say what it measured");
        return;
    }
    run->heading =
        (struct heading){ .figure = NO_COLUMN, .message_rate = NO_COLUMN, .validation = NO_COLUMN };
    if (leading_count(line->text))
        windows_read(&run->heading, line->text);
    else
        columns_read(run, line->text);
    if (strcasestr(line->text, "Transmit Size"))
        run_pass_over(parser, line, "a derived datatype, whose layout the log does not give");
    else if (same_text(run->test->benchmark, "bandwidth") && strcasestr(line->text, "Avg Latency"))
        run_pass_over(parser, line,
                      "osu_bw_fan_in or osu_bw_fan_out, which sum the bandwidths of many ranks");
    else if (run->heading.figure == NO_COLUMN ||
             run->heading.has_size == starts_with(run->test->benchmark, "barrier"))
        run_pass_over(parser, line, "a table whose columns or units do not fit its title");
    else if (run->test->pattern == OSU_PAIRS && run->test->prints_rate && !run->pairs)
        run_pass_over(parser, line, "a table of message rates without its \"[ pairs: N ]\" line");
    else if (!*run->memory.text)
        run_pass_over(parser, line,
                      "a table that does not say where its buffers were, after runs on GPUs; put its command "
                      "line above its title");
}

static void table_open(struct parser *parser, size_t line, int window)
{
    const struct run *run = &parser->run;
    /* Before 5.5, osu_ialltoallw printed the title of osu_ialltoallv. */
    const bool is_either = run->is_nonblocking && same_text(run->test->benchmark, "alltoallv") &&
                           run->version > 0 && run->version < 5.45;
    char *name =
        xformat("%s%s%s", run->is_nonblocking ? "i" : "", run->test->benchmark, is_either ? "_or_w" : "");
    struct log_table *table = log_add_table(parser->log, line, name, "osu");
    /* Until datatypes could be chosen, reductions were of floats. */
    const bool is_of_floats = run->version > 0 && run->version < 7.05 && strstr(name, "reduce");

    table->is_pair = run->test->pattern == OSU_PAIR;
    table->ranks = table->is_pair ? 2 : 0;
    table->pairs = run->pairs;
    table->least_ranks = run->pairs ? 2 * run->pairs : 2;
    table->messages = run->test->messages * (run->pairs ? run->pairs : 1);
    strlist_add_all(&table->parameters, &run->parameters);
    table_add_datatype(table, run->datatype ? run->datatype : is_of_floats ? "MPI_FLOAT" : NULL);
    if (!same_text(run->memory.text, HOST_MEMORY))
        strlist_addf(&table->parameters, "memory=%s", run->memory.text);
    if (run->pairs)
        strlist_addf(&table->parameters, "pairs=%d", run->pairs);
    if (window && window != USUAL_WINDOW)
        strlist_addf(&table->parameters, "window=%d", window);
    free(name);
}

static size_t tables_in(const struct heading *heading)
{
    return heading->windows[1] ? heading->columns - 1 : 1;
}

/* Some collectives print the minimum, maximum and iterations of -f, under a heading that lacks them. */
static bool has_unheaded_statistics(const struct heading *heading, const struct strlist *words)
{
    char *const *figures = words->items + heading->figure;
    double mean, least, most;
    size_t iterations;

    return (size_t)heading->figure + 1 == heading->columns && words->count == heading->columns + 3 &&
           !heading->windows[1] && word_as_figure(figures[0], &mean) && word_as_figure(figures[1], &least) &&
           word_as_figure(figures[2], &most) && word_as_whole(figures[3], &iterations) && least <= mean &&
           mean <= most;
}

static bool row_is_whole(const struct heading *heading, const struct strlist *words, size_t *bytes,
                         double *figures)
{
    if ((words->count != heading->columns && !has_unheaded_statistics(heading, words)) ||
        (heading->has_size && !word_as_whole(words->items[0], bytes)))
        return false;
    for (size_t i = 0; i < tables_in(heading); i++)
        if (!word_as_figure(words->items[(size_t)heading->figure + i], &figures[i]))
            return false;
    /* At small sizes, the message rate has more digits than the bandwidth beside it. */
    double rate;
    if (heading->message_rate != NO_COLUMN && (double)*bytes < BYTES_PER_MB &&
        word_as_figure(words->items[heading->message_rate], &rate))
        *figures = rate * (double)*bytes / BYTES_PER_MB;
    return true;
}

/* Returns false for a row that belongs to something else. */
static bool row_read(struct parser *parser, const struct log_line *line)
{
    struct run *run = &parser->run;
    const struct heading *heading = &run->heading;
    struct strlist words = { 0 };
    double figures[MOST_COLUMNS] = { 0 };
    size_t bytes = 0;

    strlist_split(&words, line->text, " ");
    row_drop_remark(&words, heading->columns);
    const bool is_whole = row_is_whole(heading, &words, &bytes, figures);
    const bool is_wrong =
        is_whole && heading->validation != NO_COLUMN && text_after(words.items[heading->validation], "Fail");
    strlist_clear(&words);
    if (!is_whole) {
        log_note(parser->log, line->number, DAMAGED_ROW);
        return true;
    }
    if (!run->has_tables) {
        run->has_tables = true;
        run->first_table = parser->log->tables.count;
        for (size_t i = 1; i <= tables_in(heading); i++)
            table_open(parser, line->number, heading->windows[i] ? heading->windows[i] : run->window);
    }
    if (!table_continues(&parser->log->tables.items[run->first_table], bytes, run->is_after_text)) {
        run_end(run);
        return false;
    }
    for (size_t i = 0; i < tables_in(heading); i++) {
        struct log_table *table = &parser->log->tables.items[run->first_table + i];
        struct log_row row = { .bytes = bytes,
                               .time_us = figures[i],
                               .status = is_wrong ? STATUS_WRONG : STATUS_OK };

        if (run->test->prints_rate && figures[i] > 0)
            row.time_us = table->messages * (double)bytes / figures[i];
        table_add_row(parser->log, table, line->number, row);
    }
    run->is_after_text = false;
    return true;
}

static bool line_read(struct parser *parser, const struct log_line *line)
{
    struct run *run = &parser->run;

    if (line_is_numeric(line))
        return run->is_passed_over || (run->heading.columns && row_read(parser, line));
    if (title_read(parser, line) || early_option_read(parser, line->text))
        return true;
    if (strcasestr(line->text, "repetitions")) /* a heading of IMB */
        run_end(run);
    if (run->is_passed_over)
        return is_heading(run, line) || text_after(line->text, "nprocs");
    if (run->test && text_after(line->text, "Message Rate Profile"))
        run_pass_over(parser, line, "the bandwidths above once more, as messages a second");
    else if (is_heading(run, line))
        heading_read(parser, line);
    else if (!run->test || !option_read(run, line->text)) {
        if (line->is_comment && run->heading.columns)
            run_end(run);
        run->is_after_text = true;
        return false;
    }
    return true;
}

void osu_parse(const struct log_lines *lines, const char *path, struct log *log)
{
    struct parser parser = { .log = log, .command = "", .usual_memory = memory_of_path(path) };

    ARRAY_FOREACH (struct log_line, line, *lines) {
        line->is_explained |= line_read(&parser, line);
        if (*memory_of_command(line->text, "osu_").text)
            parser.command = line->text;
    }
    run_end(&parser.run);
    strlist_clear(&parser.early_parameters);
}
