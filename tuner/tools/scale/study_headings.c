#include "tuner/tools/scale/study_headings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

enum { MOST_WORDS = 32 };

/* Headings in lower case, with nothing between their words. */
static const struct {
    enum role role;
    bool is_total;
    const char *names;
} known[] = {
    { ROLE_NODES, true, "nodes node nnodes allocnodes nodecount" },
    { ROLE_RANKS, true, "ntasks np" },
    { ROLE_RANKS, false, "ranks rank nranks tasks processes process procs nprocs nproc" },
    { ROLE_RANKS_PER_NODE, false,
      "ntaskspernode taskspernode rankspernode processespernode procspernode ppn tasksnode ranksnode" },
    { ROLE_THREADS, false,
      "threads thread nthreads threadcount cpuspertask corespertask threadspertask threadsperrank "
      "threadsperprocess threadsrank threadstask cpustask corestask" },
    { ROLE_CORES, true, "ncpus alloccpus p" },
    { ROLE_CORES, false, "cores core ncores cpus cpucores processors corecount cpucount" },
    { ROLE_CORES_PER_NODE, false, "corespernode cpuspernode coresnode cpusnode" },
    { ROLE_GPUS, true, "gpus gpu ngpus" },
    { ROLE_GPUS_PER_NODE, false, "gpuspernode gpusnode gres" },
    { ROLE_TIME, false,
      "time times t walltime wall wallclock wallclocktime elapsed elapsedtime elapsedraw runtime real "
      "realtime "
      "duration executiontime exectime" },
    { ROLE_WAIT, false,
      "wait waittime waiting waitingtime queue queued queuetime queuewait planned reserved" },
    { ROLE_CASE, false,
      "size problem problemsize case input dataset grid mesh program application code version compiler "
      "benchmark machine cluster system partition" },
    { ROLE_STATE, false, "state status" },
    { ROLE_JOB, false, "jobid jobidraw" },
};

static const struct {
    double seconds;
    const char *names;
} units[] = { { 1e-9, "ns nanoseconds" },
              { 1e-6, "us µs μs usec microseconds" },
              { 1e-3, "ms msec milliseconds" },
              { 1, "s sec secs second seconds" },
              { 60, "m min mins minute minutes" },
              { 3600, "h hr hrs hour hours" },
              { 86400, "d day days" } };

static bool is_listed(const char *word, const char *names)
{
    const size_t length = strlen(word);

    for (const char *at = names; length && (at = strstr(at, word)); at++)
        if ((at == names || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

/* In lower case. Words end at punctuation, and where digits begin or end. */
static void words_split(const char *heading, struct strlist *words)
{
    for (const unsigned char *c = (const unsigned char *)heading; *c && words->count < MOST_WORDS;) {
        const unsigned char *start = c;

        while (isdigit(*start) ? isdigit(*c) : isalpha(*c) || *c > 127)
            c++;
        if (c == start) {
            c++;
            continue;
        }
        char *word = xstrndup((const char *)start, (size_t)(c - start));
        for (char *letter = word; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        strlist_take(words, word);
    }
}

static double unit_of(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (is_listed(word, units[i].names))
            return units[i].seconds;
    return 0;
}

/* Takes out the words that do not say what is counted, and notes what they do say. */
static void words_sift(struct strlist *words, struct column *column)
{
    for (size_t i = words->count; i--;) {
        const char *word = words->items[i];
        const bool is_last = i + 1 == words->count;

        if (is_last && is_listed(word, "hh mm ss"))
            column->unit_s = 1;
        else if (is_last && unit_of(word) > 0 && (i || strlen(word) > 1))
            column->unit_s = column->unit_s > 0 ? column->unit_s : unit_of(word);
        else if (is_last && i && isdigit((unsigned char)*word))
            column->is_numbered = true;
        else if (same_text(word, "total"))
            column->is_total = true;
        else if (!is_listed(word,
                            "number num no nr n of in mpi omp openmp slurm used mean median average avg") ||
                 (same_text(word, "mpi") && strlist_contains(words, "time")))
            continue;
        strlist_remove(words, i);
    }
}

static bool mentions_run_time(const struct strlist *words)
{
    bool mentions = false;

    for (size_t i = 0; i < words->count; i++) {
        if (is_listed(words->items[i], "cpu core node user sys system limit start end submit ideal std stdev "
                                       "stddev sd error wait queue stamp date"))
            return false;
        mentions |= is_listed(words->items[i], "time runtime walltime elapsed");
    }
    return mentions;
}

static bool same_words(const char *a, const char *b)
{
    struct strlist left = { 0 }, right = { 0 };

    words_split(a, &left);
    words_split(b, &right);
    bool same = left.count && left.count == right.count;
    for (size_t i = 0; same && i < left.count; i++)
        same = same_text(left.items[i], right.items[i]);
    strlist_clear(&left);
    strlist_clear(&right);
    return same;
}

struct column column_of(const char *heading, const char *time_heading)
{
    struct column column = { .role = ROLE_OTHER, .certainty = CERTAINTY_NAMED };
    struct strlist words = { 0 };

    words_split(heading, &words);
    words_sift(&words, &column);
    char *name = strlist_join(&words, "");
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (is_listed(name, known[i].names)) {
            column.role = known[i].role;
            column.is_total |= known[i].is_total;
        }
    /* Such as "core hours". */
    if (column.role < COUNTING_ROLES && (column.unit_s > 0 || column.is_numbered))
        column.role = ROLE_OTHER;
    if (time_heading && same_words(heading, time_heading)) {
        column.role = ROLE_TIME;
        column.certainty = CERTAINTY_CHOSEN;
    } else if (column.is_numbered && (column.role == ROLE_TIME || is_listed(name, "run trial repeat rep"))) {
        column.role = ROLE_TIME;
        column.certainty = CERTAINTY_REPEAT;
    } else if (column.role == ROLE_OTHER && (mentions_run_time(&words) || (!*name && column.unit_s > 0))) {
        column.role = ROLE_TIME;
        column.certainty = CERTAINTY_MENTIONED;
    }
    if (column.role == ROLE_TIME && time_heading && column.certainty != CERTAINTY_CHOSEN)
        column.role = ROLE_OTHER;
    column.unit_s = column.unit_s > 0 ? column.unit_s : 1;
    free(name);
    strlist_clear(&words);
    return column;
}
