/* From a job script to a better one: what its one run showed, and what is to change. */
#ifndef TUNER_TUNE_TICKET_H
#define TUNER_TUNE_TICKET_H

#include "tuner/search/progress.h"
#include "tuner/stats/statistics.h"
#include "tuner/tune/inspection.h"
#include "tuner/tune/mending.h"

#define TUNE_HANDLER "tune-launch"
/* Within the directory. */
#define ORIGINAL_FOLDER "original"
#define JOB_FOLDER "job"
#define TUNED_NAME "tuned.sh"
#define PROFILE_NAME "profile.json"
#define TEXT_REPORT_NAME "report.txt"
#define JSON_REPORT_NAME "report.json"

/* The texts may be NULL. */
struct tune_options {
    const char *directory;
    struct profiler_options profiler;
    double budget_s;
    int runs;
    const char *reset, *check;
};

/* The launches that differ only in the program's arguments. */
struct tuned_line {
    struct line_order order;
    uint64_t key;
    const struct recorded_launch *longest;
    double seconds; /* of them all */
    struct inspection inspection;
    struct changes mends;   /* of its faults */
    struct changes changes; /* those, and all else that is advised */
};

enum gain_kind { GAIN_UNKNOWN, GAIN_PREDICTED, GAIN_MEASURED, GAIN_REFUTED };

struct ticket {
    const struct tune_options *options; /* borrowed */
    char *directory;                    /* as the user would type it */
    char *path;                         /* the same, absolute */
    char *name;                         /* of the script */
    char *text;
    bool is_from_line;      /* we wrote the script, from a launch line */
    struct strlist words;   /* the script and its arguments */
    struct strlist command; /* of the one run */
    struct progress progress;

    struct recording recording;
    int status;
    double seconds;
    ARRAY_OF(struct tuned_line) lines;
    struct tuned_line *main; /* that took longest, of those that began MPI; or NULL */
    struct profile *profile; /* of its longest launch; or NULL */
    char *obstacle;          /* why there is none, or why nothing more was tried */

    bool has_raced;
    struct strlist reasons; /* for the main line's changes beyond its mends */
    enum gain_kind gain_kind;
    struct interval speedup;
    cJSON *recommendations;
    struct strlist notes;

    char *tuned; /* NULL if the script stays as it is */
    char *diff;
    struct strlist by_hand;
};

/* `operands` are a script with its arguments, or a launch line. Makes the directory, with a copy of the
 * script. Free with ticket_clear(), also after a failure. */
int ticket_open(const struct tune_options *options, const struct strlist *operands, struct ticket *ticket,
                struct error *err);
/* Whether the script is the directory's own copy, as in a job that we submitted. */
bool ticket_is_submitted(const struct ticket *ticket);
/* Whether the script looks at its own path. */
bool ticket_needs_its_place(const struct ticket *ticket);
/* Takes back what ticket_open() wrote, for a script that was neither run nor submitted. */
void ticket_withdraw(const struct ticket *ticket);
void ticket_clear(struct ticket *ticket);

/* Runs the script once, and reads what it did. Fails only before it has started. */
int ticket_run(struct ticket *ticket, struct error *err);
/* Whether the run went well enough for more measurements. */
bool ticket_may_go_on(const struct ticket *ticket);
/* Whether the main line's ranks lack cores, so that its profile says little. */
bool ticket_is_starved(const struct ticket *ticket);
/* Races settings on a replay of the profile, if they can help, and adds those that earn their place. */
void ticket_race(struct ticket *ticket);
/* Runs the script and its variants again, keeps what is faster, and withdraws what is not. */
void ticket_rerun(struct ticket *ticket);
/* In place of that, says what those runs would try. */
void ticket_note_ideas(struct ticket *ticket);

/* The script with the main line under `changes`. The caller frees it. */
char *ticket_mend(const struct ticket *ticket, const struct changes *changes, struct strlist *by_hand);
/* Writes the new script and the reports, as they stand. */
int ticket_store(struct ticket *ticket, struct error *err);
void ticket_write_text(const struct ticket *ticket, FILE *out);
void ticket_write_json(const struct ticket *ticket, FILE *out);

/* The caller frees it. */
char *ticket_file(const struct ticket *ticket, const char *name);
/* For its owner only, since a script may hold secrets. */
int script_store(const char *path, const char *text, struct error *err);

#endif
