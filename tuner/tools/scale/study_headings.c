#include "tuner/tools/scale/study_headings.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

enum { MOST_WORDS = 32, SHORTEST_HASH = 7 };

#define REPEAT_WORDS                                                                                         \
    "run runno rep repeat repetition replicate trial attempt iteration iter seed id index unnamed job"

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
    { ROLE_STATE, false, "state status" },
    { ROLE_JOB, false, "jobid jobidraw" },
    { ROLE_REPEAT, false, REPEAT_WORDS },
    { ROLE_ASIDE, false,
      "start end begin submit eligible day min max minimum maximum best worst sem ci variance ideal linear "
      "host hosts hostname hostnames nodelist nodenames exit exitcode rc returncode user sys account qos "
      "priority reason alloctres reqtres reqcpus reqnodes reqmem timelimit timelimitraw cputime cputimeraw "
      "totalcpu usercpu systemcpu avecpu avecpufreq maxrss averss maxvmsize maxdiskread maxdiskwrite "
      "consumedenergy consumedenergyraw corehours cpuhours nodehours" },
    { ROLE_LABEL, false,
      "partition name jobname label file filename log logfile output directory dir workdir path" },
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

#define TIME_WORDS "time times runtime walltime elapsed wall wallclock duration t"
#define SURE_RATE_WORDS                                                                                      \
    "throughput bandwidth speedup flops kflops mflops gflops tflops pflops mops gops mlups glups mflups "    \
    "gups teps mteps gteps sypd sdpd fps ips sps tps iops mbps gbps hz"
#define VAGUE_RATE_WORDS "rate speed performance perf fom"
/* A column whose heading ends in one of these is a result of the run, or a remark on it. */
#define OUTCOME_WORDS                                                                                        \
    "efficiency eff utilisation utilization usage overhead imbalance cost costs su sus energy power memory " \
    "mem rss error deviation std stdev stddev sd date timestamp note notes comment comments remark remarks"
#define FILLER_WORDS "number num no nr n of in mpi omp openmp slurm used mean median average avg"

static bool is_listed(const char *word, const char *names)
{
    const size_t length = strlen(word);

    for (const char *at = names; length && (at = strstr(at, word)); at++)
        if ((at == names || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

static double unit_of(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (is_listed(word, units[i].names))
            return units[i].seconds;
    return 0;
}

/* In lower case. Words end at punctuation, and where digits begin or end. */
static void words_split(const char *heading, struct strlist *words)
{
    for (const unsigned char *c = (const unsigned char *)heading; *c && words->count < MOST_WORDS;) {
        const unsigned char *start = c;

        while (isdigit(*start) ? isdigit(*c) : isalpha(*c) || *c > 127)
            c++;
        if (c == start && *c++ != '/')
            continue;
        char *word = xstrndup((const char *)start, (size_t)(c - start));
        for (char *letter = word; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        const char *per = strstr(word, "per");
        if (per && per > word && strlen(per) > strlen("pers") && unit_of(per + strlen("per")) > 0) {
            strlist_take(words, xstrndup(word, (size_t)(per - word))); /* nsPerDay */
            strlist_add(words, "per");
            strlist_add(words, per + strlen("per"));
        } else
            strlist_add(words, word);
        free(word);
    }
}

static bool mentions(const struct strlist *words, const char *names)
{
    for (size_t i = 0; i < words->count; i++)
        if (is_listed(words->items[i], names))
            return true;
    return false;
}

static enum role role_of(const char *name, bool *is_total)
{
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (is_listed(name, known[i].names)) {
            *is_total |= known[i].is_total;
            return known[i].role;
        }
    return ROLE_UNKNOWN;
}

/* A heading as "TOP per BOTTOM". */
struct ratio {
    const char *top;   /* the last word before the first "per", or of all; "" if there is none */
    double bottom_s;   /* the unit of time that divides it, or 0 */
    bool is_slash;     /* which may only give a unit, as in "time/s" */
    bool is_per_work;  /* "per step" */
    enum role divisor; /* the count that divides it, or ROLE_UNKNOWN */
    double top_unit_s; /* the unit of time that does not divide it, or 0 */
};

static struct ratio ratio_of(const char *heading, const struct strlist *words)
{
    struct ratio ratio = { .top = "", .divisor = ROLE_UNKNOWN };
    bool is_divided = false, unused = false;

    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *next = i + 1 < words->count ? words->items[i + 1] : "";
        const bool is_inverse = same_text(next, "1") && strstr(heading, "-1") && unit_of(word) > 0;

        if ((is_listed(word, "per /") && !is_listed(next, "o run job max")) || /* but not "I/O" */
            (same_text(word, "a") && unit_of(next) > 0)) {
            const enum role role = is_listed(next, "cpu task proc") ? ROLE_CORES : role_of(next, &unused);

            ratio.is_slash |= !is_divided && *word == '/';
            is_divided = true;
            ratio.divisor = role < COUNTING_ROLES ? role : ratio.divisor;
            /* "per wall-clock hour", "per core-hour" */
            i += role < COUNTING_ROLES && i + 2 < words->count && unit_of(words->items[i + 2]) > 0;
            while (i + 2 < words->count &&
                   is_listed(words->items[i + 1], "wall clock wallclock real elapsed 24"))
                i++;
            const double unit_s = ++i < words->count ? unit_of(words->items[i]) : 0;
            ratio.is_per_work |= role >= COUNTING_ROLES && unit_s == 0;
            ratio.bottom_s = fmax(ratio.bottom_s, unit_s);
        } else if (is_inverse || (is_listed(ratio.top, "fs ps ns us") && unit_of(word) >= 60)) {
            is_divided = true; /* "steps s^-1", "ns_day" */
            ratio.bottom_s = unit_of(word);
        } else if (!isdigit((unsigned char)*word) &&
                   !is_listed(word, FILLER_WORDS " kb mb gb kib mib gib j kj w kwh percent")) {
            ratio.top = is_divided ? ratio.top : word;
            ratio.top_unit_s = unit_of(word) > 0 ? unit_of(word) : ratio.top_unit_s;
        } else if (!is_divided && is_listed(word, "kb mb gb kib mib gib") && is_listed(next, "per /"))
            ratio.top = "bytes";
    }
    return ratio;
}

/* Sets what its figures would mean if it were the column of times. Returns whether the heading says so. */
static bool reading_find(const struct strlist *words, const struct ratio *ratio, struct column *column)
{
    const bool is_simulated = mentions(words, "sim simulated simulation model");
    const double top_s = unit_of(ratio->top);
    const bool is_of_time = is_listed(ratio->top, TIME_WORDS);

    if (ratio->bottom_s > 0 && is_of_time && ratio->is_slash && !(is_simulated && ratio->bottom_s > 3600))
        return false;
    if (ratio->bottom_s > 0 && (is_of_time || top_s >= 1) && ratio->bottom_s >= 1)
        column->reading = is_simulated && top_s >= 3600 ? READING_RATE : READING_UNCLEAR;
    else if (ratio->bottom_s > 0 && !is_of_time && top_s <= ratio->bottom_s) {
        column->reading = READING_RATE;
        /* "solve/s" may be in seconds. */
        column->is_guessed = ratio->is_slash && *ratio->top && ratio->top[strlen(ratio->top) - 1] != 's';
    } else if ((ratio->bottom_s > 0 || ratio->is_per_work) && (is_of_time || ratio->top_unit_s > 0)) {
        column->reading = READING_TIME_PER_WORK;
        column->unit_s = ratio->top_unit_s > 0 ? ratio->top_unit_s : 1;
    } else if (column->unit_s == 0 && !is_of_time && mentions(words, SURE_RATE_WORDS " " VAGUE_RATE_WORDS) &&
               !mentions(words, "learning sampling strain clock cpu")) {
        column->reading = READING_RATE;
        column->is_guessed = !mentions(words, SURE_RATE_WORDS " up");
    } else
        return false;
    return true;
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
        else if (!is_listed(word, FILLER_WORDS " /") ||
                 (same_text(word, "mpi") && strlist_contains(words, "time")))
            continue;
        strlist_remove(words, i);
    }
}

static bool mentions_run_time(const struct strlist *words)
{
    return mentions(words, "time runtime walltime elapsed") &&
           !mentions(words, "cpu core node user sys system limit start end submit ideal std stdev stddev sd "
                            "error wait queue stamp date steps");
}

/* Its words, with one space between them. The caller frees it. */
static char *heading_normalise(const char *heading)
{
    struct strlist words = { 0 };

    words_split(heading, &words);
    for (size_t i = words.count; i--;)
        if (same_text(words.items[i], "/"))
            strlist_remove(&words, i);
    char *text = strlist_join(&words, " ");
    strlist_clear(&words);
    return text;
}

bool headings_match(const char *a, const char *b)
{
    char *left = heading_normalise(a), *right = heading_normalise(b);
    const bool same = *left && same_text(left, right);

    free(left);
    free(right);
    return same;
}

/* How well a column that no name describes could stand for the run's time. False if it could not. */
static bool certainty_find(const struct strlist *words, struct column *column)
{
    if (column->reading == READING_PER_CORE ||
        (column->reading != READING_TIME &&
         mentions(words, "speedup up ideal std stdev stddev sd error miss hit cpu core node")))
        return false;
    if (column->reading == READING_RATE || column->reading == READING_UNCLEAR)
        column->certainty = CERTAINTY_RATE;
    else if (mentions(words,
                      "setup init initialisation initialization startup io mpi comm communication output"))
        column->certainty = CERTAINTY_PART;
    else
        column->certainty = CERTAINTY_MENTIONED;
    return column->reading != READING_TIME || mentions_run_time(words) ||
           (!words->count && column->unit_s > 0);
}

/* `name` is what words_sift() has left of `words`. */
static enum role stand_in_of(const char *name, const struct strlist *words)
{
    if (is_listed(name, "workers worker nworkers numworkers nmpi mpisize commsize worldsize pes npes") ||
        (!*name && mentions(words, "mpi")))
        return ROLE_RANKS;
    if (is_listed(name, "hosts nhosts machines servers instances"))
        return ROLE_NODES;
    return is_listed(name, "nomp") || (!*name && mentions(words, "omp openmp")) ? ROLE_THREADS : ROLE_UNKNOWN;
}

struct column column_of(const char *heading, const char *time_heading)
{
    struct column column = { .certainty = CERTAINTY_NAMED };
    struct strlist all = { 0 }, words = { 0 };

    words_split(heading, &all);
    strlist_add_all(&words, &all);
    words_sift(&words, &column);
    const struct ratio ratio = ratio_of(heading, &all);
    const bool is_speed = reading_find(&all, &ratio, &column);
    char *name = strlist_join(&words, "");
    const bool is_outcome = is_speed || is_listed(ratio.top, TIME_WORDS " " OUTCOME_WORDS) ||
                            (column.unit_s > 0 && !mentions(&all, "dt step timestep sim simulated length")) ||
                            (!*name && mentions(&all, "mean median average avg no nr total"));

    column.divisor = ratio.divisor;
    column.stand_in = column.unit_s > 0 || is_speed ? ROLE_UNKNOWN : stand_in_of(name, &all);
    column.role = is_speed ? ROLE_UNKNOWN : role_of(name, &column.is_total);
    if ((column.reading == READING_RATE && ratio.divisor != ROLE_UNKNOWN) || mentions(&all, "efficiency eff"))
        column.reading = READING_PER_CORE;
    if (!is_speed)
        column.is_guessed =
            column.role != ROLE_TIME && !mentions(&all, TIME_WORDS) && (*name || column.unit_s == 0);
    /* Such as "core hours". */
    if (column.role < COUNTING_ROLES && (column.unit_s > 0 || column.is_numbered))
        column.role = ROLE_UNKNOWN;
    if (time_heading && headings_match(heading, time_heading)) {
        column.role = ROLE_TIME;
        column.certainty = CERTAINTY_CHOSEN;
    } else if (column.is_numbered && (column.role == ROLE_TIME || is_listed(name, "run trial repeat rep"))) {
        column.role = ROLE_TIME;
        column.certainty = CERTAINTY_REPEAT;
    } else if (column.role == ROLE_UNKNOWN && certainty_find(&words, &column))
        column.role = ROLE_TIME;
    if ((column.role == ROLE_UNKNOWN && is_outcome) ||
        (column.role == ROLE_TIME && time_heading && column.certainty != CERTAINTY_CHOSEN))
        column.role = ROLE_ASIDE;
    column.unit_s = column.unit_s > 0 ? column.unit_s : 1;
    free(name);
    strlist_clear(&words);
    strlist_clear(&all);
    return column;
}

bool is_repeat_id(const char *cell)
{
    const size_t length = strlen(cell);
    struct strlist words = { 0 };
    bool is_number = true;

    words_split(cell, &words);
    for (size_t i = 0; i < words.count; i++)
        is_number &= isdigit((unsigned char)*words.items[i]) ||
                     is_listed(words.items[i], REPEAT_WORDS " r try no slurm st nd rd th t z /");
    strlist_clear(&words);
    return is_number || (length >= SHORTEST_HASH && strspn(cell, "0123456789abcdefABCDEF-") == length);
}
