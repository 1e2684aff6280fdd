/* What a log of the OSU or Intel benchmarks says, in our names, sizes and units. No I/O. */
#ifndef TUNER_TOOLS_IMPORT_IMPORT_LOG_H
#define TUNER_TOOLS_IMPORT_IMPORT_LOG_H

#include "common/status.h"
#include "tuner/model/shape.h"

struct log_row {
    size_t bytes;
    double time_us; /* above 0 if the status is ok; otherwise 0 */
    enum status status;
    const char *detail; /* static; NULL if the status is ok */
    /* These are set while it is stored. */
    uint32_t cell;
    bool is_known; /* from another stage of the same log */
};

struct log_table {
    size_t line;
    char *benchmark;
    struct strlist parameters; /* NAME=VALUE */
    double messages;           /* as in a cell */
    int ranks;                 /* that took part; 0 if the log does not say */
    int idle_ranks;
    int least_ranks;
    int pairs; /* that OSU printed; or 0 */
    bool is_pair;
    ARRAY_OF(struct log_row) rows; /* by ascending size; may be none */
    /* These are set from the user's options. */
    struct shape shape; /* all zeroes, and no rows, if it is passed over */
    char mark[34];      /* see import_known.h */
};

/* Lines that were passed over. */
struct log_note {
    size_t first_line;
    size_t last_line;
    char *reason;
};

struct log {
    ARRAY_OF(struct log_table) tables;
    ARRAY_OF(struct log_note) notes;
    struct strlist assumptions; /* sentences */
    char *date;                 /* NULL where unknown */
    char *kernel;
    /* Only our own benchmark says these. */
    char *library, *library_file, *ucx;
    char *mpi; /* a name for that library */
    int method;
};

/* Takes any text, and overwrites it. Tables come in the order of their lines. Free with log_clear(). */
struct log log_parse(char *text, const char *path);
/* The same for the records of mpituner-bench, whose tables get their shapes too. */
bool text_holds_records(const char *text);
int records_parse(const char *text, struct log *log, struct error *err);
void log_clear(struct log *log);
void log_note(struct log *log, size_t line, const char *format, ...) PRINTF_LIKE(3);
/* Sorts the notes, and joins neighbours that give one reason. */
void log_tidy_notes(struct log *log);

#endif
