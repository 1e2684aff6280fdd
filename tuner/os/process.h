/* Child processes with deadlines. None of their descendants outlives them, or us, even after kill -9. */
#ifndef TUNER_OS_PROCESS_H
#define TUNER_OS_PROCESS_H

#include "common/error.h"
#include "common/strlist.h"

#include <stdbool.h>
#include <sys/types.h>

struct process {
    const struct strlist *argv;
    const struct strlist *environment; /* its PATH finds the program; NULL for our own */
    int output_fd;                     /* gets stdout and stderr */
    double timeout_s;
    /* Optional. Called a few times a second; returning true ends the process. */
    bool (*should_end)(void *context);
    void *context;
    const char *directory; /* to start in; NULL for our own */
    bool holds_input;      /* its input, which is empty, never ends */
};

enum process_end { PROCESS_EXITED, PROCESS_SIGNALLED, PROCESS_TIMED_OUT, PROCESS_ENDED_BY_US };

struct process_result {
    enum process_end end;
    int code; /* the exit status or the signal */
    double seconds;
    size_t printed_bytes; /* before we asked it to end; the rest only answers that */
    size_t later_bytes;   /* that rest */
};

/* A process that runs beside others. */
struct child {
    pid_t guardian; /* 0 unless it is running */
    int lifeline;   /* a socket to the guardian, which ends the process once this is closed */
    int output_fd;
    double started;
    bool is_stopped;
    struct process_result result;
};

/* Makes SIGINT, SIGTERM, SIGHUP and SIGUSR1 end the running child and fail all later calls. */
void process_catch_signals(void);
bool process_interrupted(void);
/* Has the same happen by itself after so long. */
void process_interrupt_after(double seconds);
/* Whether that was the cause. */
bool process_ran_out_of_time(void);

/* Fails only if no process can be made, or on an interrupt. A missing program exits with status 127. */
int process_run(const struct process *process, struct process_result *result, struct error *err);
/* The same, but it sets `output` to what the process printed, and `output_fd` is not used. The caller frees
 * it, also after a failure. It holds NULs only if `length` is given. */
int process_collect(const struct process *process, struct process_result *result, char **output,
                    size_t *length, struct error *err);
/* The parts of process_run(). They heed neither `timeout_s` nor `should_end`. */
int child_start(const struct process *process, struct child *child, struct error *err);
/* Waits a fraction of a second. Returns the index of a running child that has ended, or -1. */
int children_await(struct child *const *children, size_t count);
/* Asks it to end, and does not wait. The first reason stands. */
void child_stop(struct child *child, enum process_end reason);
/* Stops it if need be, and waits until its descendants are gone too. */
void child_reap(struct child *child, struct process_result *result);
/* Whether it descended from a child that failed or was stopped, and is gone. */
bool process_was_ours(pid_t pid);

bool process_succeeded(const struct process_result *result);
/* Fails, as process_explain() words it, unless the process succeeded. */
int process_check(const struct process_result *result, const char *output, struct error *err);
/* Runs a helper program, and sets `output` to what it printed, for the caller to free; it may hold NULs, and
 * `length` may be NULL. Fails, quoting the error line, unless the program exits with status 0. */
int process_capture(const struct strlist *argv, const struct strlist *environment, double timeout_s,
                    char **output, size_t *length, struct error *err);
/* The same for a quick question, such as `ldd FILE`. Returns the output, or NULL. */
char *program_ask(const char *program, const char *argument, const struct strlist *environment,
                  struct error *err);
/* What a process wrote to `fd`, for the caller to free. Beyond 16 MiB, it is the start if `length` is given,
 * and otherwise the whole lines of both ends. */
char *process_output(int fd, size_t *length);
/* The error line of `output` and "(exit status 1)", or the like. The caller frees it. */
char *process_explain(const struct process_result *result, const char *output);
/* The same, passing over the lines that a `healthy` run printed too. */
char *process_explain_against(const struct process_result *result, const char *output, const char *healthy);
/* The same for a user's program, whose output is mostly about other things. */
char *process_explain_application(const struct process_result *result, const char *output,
                                  const char *healthy);

/* The absolute path of a program on the environment's PATH, for the caller to free; or NULL. */
char *program_find(const char *name, const struct strlist *environment);
/* The path of the running mpituner. The caller frees it. */
char *program_self(void);
/* `relative`, starting from the directory of the running mpituner. The caller frees it. */
char *program_beside_us(const char *relative);
double monotonic_seconds(void);

#endif
