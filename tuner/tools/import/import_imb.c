/* The output of the Intel MPI Benchmarks: a banner, and then a title, a heading and rows for each table.
 * Their MB has been both 2^20 and 10^6 bytes, so a bandwidth is read only beside a message rate. */
#include "tuner/tools/import/import_imb.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

/* What the size of a reduce_scatter means. It changed in the course of the 2019 version. */
enum share { SHARE_UNKNOWN, SHARE_WHOLE_INPUT, SHARE_ONE_BLOCK };
enum { YEAR_OF_BLOCKS = 2019 };

struct banner {
    enum imb_part part;
    bool is_of_gpus;
    enum share share;
    const char *datatype;
    const char *reduction_datatype;
};

struct heading {
    size_t columns; /* 0 before there is one */
    int group, bytes, time, megabytes, message_rate, defects;
};

/* From one title to the next. */
struct section {
    size_t line; /* of its title; 0 outside a section */
    struct name title;
    bool is_passed_over;
    int processes;
    int groups; /* 0 if it is no Multi- table */
    int idle;
    enum imb_mode mode;
    struct heading heading;
    size_t size_factor;
    bool is_after_text;
};

struct parser {
    struct log *log;
    struct banner banner;
    struct section section;
};

static struct banner banner_of(const char *text)
{
    const char *version = strpbrk(text, "0123456789");
    const int year = leading_count(version);
    const bool is_updated = strcasestr(text, "Update") && !strcasestr(text, "Preview");

    return (struct banner){
        .part = imb_part_of(text),
        .is_of_gpus = strcasestr(text, "(GPU)"),
        .share = year > YEAR_OF_BLOCKS || (year == YEAR_OF_BLOCKS && is_updated) ? SHARE_ONE_BLOCK
                 : year && year < YEAR_OF_BLOCKS                                 ? SHARE_WHOLE_INPUT
                                                                                 : SHARE_UNKNOWN,
    };
}

static void banner_read(struct parser *parser, const char *text)
{
    const char *rest;
    struct tm date = { 0 };

    if (text_after(text, "Intel") && strcasestr(text, "MPI Benchmark"))
        parser->banner = banner_of(text);
    else if ((rest = text_after(text, "MPI_Datatype for reductions")))
        parser->banner.reduction_datatype = rest;
    else if ((rest = text_after(text, "MPI_Datatype")))
        parser->banner.datatype = rest;
    /* Only the day, since the log names no time zone. */
    else if ((rest = text_after(text, "Date :")) && !parser->log->date &&
             strptime(rest, "%a %b %d %T %Y", &date))
        parser->log->date = xformat("%04d-%02d-%02d", date.tm_year + 1900, date.tm_mon + 1, date.tm_mday);
    else if ((rest = text_after(text, "Release :")) && !parser->log->kernel)
        parser->log->kernel = xstrdup(rest);
}

static bool ranks_read(struct section *section, const char *text)
{
    const char *processes = text_after(text, "processes ="), *aside = text_after(text, "(");
    const char *groups = aside ? strcasestr(aside, "groups of ") : NULL;
    const char *mode = text_after(text, "MODE:");

    if (mode)
        section->mode = text_after(mode, "AGGREGATE")       ? MODE_AGGREGATE
                        : text_after(mode, "NON-AGGREGATE") ? MODE_SINGLE
                                                            : MODE_NONE;
    else if (processes)
        section->processes = leading_count(processes);
    else if (groups) {
        section->groups = leading_count(aside);
        section->processes = leading_count(text_after(groups, "groups of"));
    } else if (aside && strcasestr(aside, "additional process"))
        section->idle = leading_count(aside);
    else
        return false;
    return true;
}

static int column_of(const struct strlist *words, const char *name)
{
    for (size_t i = 0; i < words->count; i++)
        if (!strcasecmp(words->items[i] + (*words->items[i] == '#'), name))
            return (int)i;
    return NO_COLUMN;
}

static struct heading heading_of(const char *text)
{
    /* Our figure is the slowest rank's, and of the operation alone. */
    static const char *const times[] = { "t_max[usec]", "t[usec]", "t_pure[usec]" };
    struct strlist words = { 0 };

    strlist_split(&words, text, " ");
    struct heading heading = { words.count,
                               column_of(&words, "Group"),
                               column_of(&words, "bytes"),
                               NO_COLUMN,
                               column_of(&words, "Mbytes/sec"),
                               column_of(&words, "Msg/sec"),
                               column_of(&words, "defects") };
    for (size_t i = 0; i < COUNT_OF(times) && heading.time == NO_COLUMN; i++)
        heading.time = column_of(&words, times[i]);
    strlist_clear(&words);
    return heading;
}

static bool heading_fits(const struct heading *heading, const struct imb_test *test)
{
    if ((heading->bytes == NO_COLUMN) != (strstr(test->benchmark, "barrier") != NULL))
        return false;
    if (test->pattern == PATTERN_WINDOWS)
        return heading->message_rate != NO_COLUMN && heading->megabytes != NO_COLUMN;
    return heading->time != NO_COLUMN && heading->message_rate == NO_COLUMN;
}

/* Why the table cannot be imported, or NULL. */
static const char *obstacle_of(const struct parser *parser, const struct imb_test *test)
{
    const struct section *section = &parser->section;

    if (parser->banner.part == PART_OTHER)
        return "a table from a part of IMB that mpituner does not know";
    if (!test->benchmark)
        return "an IMB benchmark that mpituner does not know, or that has lost its banner or its \"MODE\" "
               "line";
    if (!section->processes || (long long)section->processes * section->groups > INT32_MAX / 2)
        return "a table without its \"#processes\" line";
    if (!heading_fits(&section->heading, test))
        return "a table whose columns or units do not fit its title";
    if (section->groups > 1 && (section->heading.group != NO_COLUMN || test->pattern == PATTERN_WINDOWS))
        return "figures for each of several groups; `-multi 0` gives times that can be imported";
    if (strstr(test->benchmark, "reduce_scatter") && parser->banner.share == SHARE_UNKNOWN)
        return "a reduce_scatter, whose size means different things by IMB's version, which is not clear "
               "here";
    return NULL;
}

static void table_open(struct parser *parser, const struct imb_test *test)
{
    static const char *const part_parameters[PART_OTHER] = {
        [PART_RMA] = "sync=flush", [PART_EXT] = "sync=fence", [PART_P2P] = "part=p2p"
    };
    struct section *section = &parser->section;
    const struct banner *banner = &parser->banner;
    struct log_table *table = log_add_table(parser->log, section->line, test->benchmark, "imb");
    const bool is_block = strstr(test->benchmark, "reduce_scatter") && banner->share == SHARE_ONE_BLOCK;

    section->size_factor = is_block ? (size_t)section->processes : 1;
    table->ranks = section->processes * (section->groups ? section->groups : 1);
    table->idle_ranks = section->idle;
    table->is_pair = test->pattern == PATTERN_PAIR && table->ranks == 2;
    table->messages = test->messages;
    table_add_datatype(table,
                       strstr(test->benchmark, "reduce") ? banner->reduction_datatype : banner->datatype);
    if (part_parameters[banner->part])
        strlist_add(&table->parameters, part_parameters[banner->part]);
    if (banner->is_of_gpus)
        strlist_add(&table->parameters, "memory=gpu");
    if (section->mode != MODE_NONE && test->pattern != PATTERN_PAIR) /* a pair's is in its name */
        strlist_add(&table->parameters, section->mode == MODE_AGGREGATE ? "mode=aggregate" : "mode=single");
    if (section->groups > 1)
        strlist_addf(&table->parameters, "groups=%d", section->groups);
    if (test->pattern == PATTERN_WINDOWS) {
        const int pairs = section->processes / 2;

        table->messages *= pairs;
        strlist_addf(&table->parameters, "pairs=%d", pairs);
    }
}

static void heading_read(struct parser *parser, const struct log_line *line)
{
    struct section *section = &parser->section;
    const bool has_title = section->line && !section->heading.columns;
    const struct imb_test test = imb_test_find(parser->banner.part, has_title ? section->title.text : "",
                                               section->mode, section->processes);

    section->heading = heading_of(line->text);
    if (parser->banner.part == PART_P2P) /* it prints a time too */
        section->heading.message_rate = NO_COLUMN;
    const char *obstacle = has_title ? obstacle_of(parser, &test)
                                     : "a table with no \"# Benchmarking\" title to say what it measured";
    section->is_passed_over = obstacle;
    if (obstacle)
        log_note(parser->log, has_title ? section->line : line->number, "%s", obstacle);
    else
        table_open(parser, &test);
}

static const char *refusal_of(const char *word)
{
    return text_after(word, "out-of-mem")     ? "IMB had too little memory for this size (out-of-mem.)"
           : text_after(word, "time-out")     ? "IMB's time limit ran out before this size (time-out.)"
           : text_after(word, "int-overflow") ? "this size overflows an int in IMB (int-overflow)"
                                              : NULL;
}

/* The rate is a whole number and ends the row, so only the bandwidth beside it shows that it is complete. */
static bool rate_read(const struct heading *heading, const struct strlist *words, double messages,
                      struct log_row *row)
{
    size_t rate;
    double megabytes;

    if (!word_as_whole(words->items[heading->message_rate], &rate) ||
        !word_as_figure(words->items[heading->megabytes], &megabytes))
        return false;
    const double bytes = (double)row->bytes, moved = (double)rate * bytes;
    const double megabyte = fabs(megabytes * 1e6 - moved) <= fabs(megabytes * 0x1p20 - moved) ? 1e6 : 0x1p20;
    /* At large sizes, the bandwidth has more digits. */
    const double best_rate = bytes > megabyte / 100 ? megabytes * megabyte / bytes : (double)rate;
    row->time_us = best_rate > 0 ? messages * 1e6 / best_rate : 0;
    return fabs(megabytes * megabyte - moved) <= megabyte / 100 + bytes;
}

static bool row_is_whole(const struct heading *heading, const struct strlist *words, double messages,
                         struct log_row *row)
{
    const size_t next = heading->bytes == NO_COLUMN ? 0 : (size_t)heading->bytes + 1;

    if (words->count < next || (next && !word_as_whole(words->items[heading->bytes], &row->bytes)))
        return false;
    if (next < words->count && (row->detail = refusal_of(words->items[next]))) {
        row->status = STATUS_SKIPPED;
        return true;
    }
    if (words->count != heading->columns)
        return false;
    if (heading->defects != NO_COLUMN && strtod(words->items[heading->defects], NULL) != 0) {
        row->status = STATUS_WRONG;
        return true;
    }
    return heading->message_rate != NO_COLUMN ? rate_read(heading, words, messages, row)
                                              : word_as_figure(words->items[heading->time], &row->time_us);
}

/* Returns false for a row that belongs to something else. */
static bool row_read(struct parser *parser, const struct log_line *line)
{
    struct section *section = &parser->section;
    struct log_table *table = &parser->log->tables.items[parser->log->tables.count - 1];
    struct strlist words = { 0 };
    struct log_row row = { 0 };

    strlist_split(&words, line->text, " ");
    row_drop_remark(&words, section->heading.columns);
    const bool is_whole = row_is_whole(&section->heading, &words, table->messages, &row) &&
                          (double)row.bytes * (double)section->size_factor < 0x1p53;
    strlist_clear(&words);
    row.bytes *= section->size_factor;
    /* IMB-IO deals its size out to the ranks, in ints. Ours is one rank's part. */
    const size_t sharers = parser->banner.part == PART_IO ? (size_t)section->processes : 1;
    const bool is_even = sharers == 1 || row.bytes % (sharers * sizeof(int32_t)) == 0;
    row.bytes /= sharers;
    if (!is_whole)
        log_note(parser->log, line->number, DAMAGED_ROW);
    else if (!is_even)
        log_note(parser->log, line->number, "a size that the ranks do not share evenly");
    else if (table_continues(table, row.bytes, section->is_after_text)) {
        table_add_row(parser->log, table, line->number, row);
        section->is_after_text = false;
    } else {
        *section = (struct section){ 0 };
        return false;
    }
    return true;
}

static bool line_read(struct parser *parser, const struct log_line *line)
{
    struct section *section = &parser->section;
    const char *title = text_after(line->text, "Benchmarking ");

    if (line_is_numeric(line))
        return section->is_passed_over || (section->heading.columns && row_read(parser, line));
    if (title) {
        const char *single = text_after(title, "Multi-");

        *section = (struct section){ .line = line->number, .title = name_of(single ? single : title) };
        return true;
    }
    if (strcasestr(line->text, "#repetitions") || text_after(line->text, "repetitions t_")) {
        heading_read(parser, line);
        return true;
    }
    if (section->heading.columns && (line->is_comment || text_after(line->text, "OSU ")))
        *section = (struct section){ 0 };
    section->is_after_text = true;
    banner_read(parser, line->text);
    return section->line && !section->heading.columns && ranks_read(section, line->text);
}

void imb_parse(const struct log_lines *lines, struct log *log)
{
    struct parser parser = { .log = log };

    ARRAY_FOREACH (struct log_line, line, *lines)
        if (!line->is_explained || !line_is_numeric(line))
            line->is_explained |= line_read(&parser, line);
}
