#include "benchmarks/harness/session.h"

#include "benchmarks/cell/pair_file.h"
#include "benchmarks/conformance/conformance.h"
#include "benchmarks/harness/records.h"
#include "benchmarks/harness/series.h"
#include "benchmarks/harness/table.h"
#include "benchmarks/harness/warnings.h"
#include "benchmarks/ranks/loaded.h"
#include "benchmarks/ranks/priming.h"
#include "common/overwrite.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int ranks_check(const struct config *config, struct error *err)
{
    int ranks;

    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (config->expected_ranks && ranks != config->expected_ranks)
        fail(err, "expected %d ranks, but the job has %d", config->expected_ranks, ranks);
    else if (ranks == 1 && !config->is_survey)
        fail(err, "the benchmarks need at least 2 ranks, but the job has 1");
    else
        return 0;
    if (ranks > 1)
        return -1;
    char *launcher = loaded_launcher();

    fail(err, "%s; start it with the launcher of the MPI library that it was built with%s%s", err->text,
         launcher ? ": " : "", launcher ? launcher : "");
    free(launcher);
    return -1;
}

/* Before MPI_Init, whose own failure it has to catch. Returns errno, or 0. */
static int log_divert(const char *path)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    const int cause = fd < 0 || dup2(fd, STDOUT_FILENO) < 0 || dup2(fd, STDERR_FILENO) < 0 ? errno : 0;

    if (fd > STDERR_FILENO)
        close(fd);
    return cause;
}

static int outputs_check(const struct session *session, struct error *err)
{
    const char *records = session->config->output_path, *progress = session->config->progress_path;

    if (session->log_errno)
        return fail(err, "cannot write %s: %s", session->config->log_path, strerror(session->log_errno));
    if (session->world.all.index)
        return 0;
    if (records && !same_text(records, "-") && !file_is_our_stream(records) &&
        overwrite_check(records, OWN_RECORDS, err))
        return -1;
    return progress ? overwrite_check(progress, OWN_PROGRESS, err) : 0;
}

static int output_open(struct session *session, struct error *err)
{
    const struct config *config = session->config;
    const bool is_piped = same_text(config->output_path, "-");

    if (session->world.all.index)
        return 0;
    if (is_piped)
        session->records = stdout;
    else if (config->output_path &&
             !(session->records =
                   fopen(config->output_path, file_is_our_stream(config->output_path) ? "ae" : "we")))
        return fail_errno(err, "cannot write %s", config->output_path);
    session->table = config->is_quiet || is_piped ? NULL : stdout;
    warnings_print(session, stderr);
    return 0;
}

static int stream_flush(FILE *stream, const char *name, struct error *err)
{
    return stream && (fflush(stream) || ferror(stream)) ? fail_errno(err, "cannot write %s", name) : 0;
}

int session_flush(struct session *session, struct error *err)
{
    const bool has_failed = stream_flush(session->records, session->config->output_path, err) ||
                            stream_flush(session->table, "the table", err) ||
                            progress_check(&session->progress, err);

    return team_agree(&session->world.all, has_failed, err);
}

/* A network file system may report a full disk only on closing. */
static int records_close(struct session *session, struct error *err)
{
    const bool has_failed =
        session->records && (session->records == stdout ? fflush : fclose)(session->records);

    session->records = NULL;
    return has_failed ? fail_errno(err, "cannot write %s", session->config->output_path) : 0;
}

static void algorithms_survey(const struct session *session)
{
    for (const struct bench *const *bench = all_benches; *bench; bench++) {
        if ((*bench)->kind != BENCH_COLLECTIVE)
            continue;
        struct strlist names = switcher_names(session->switcher, *bench);

        if (session->records && session->config->format != FORMAT_CSV)
            records_write_algorithms(*bench, &names, session->records);
        if (session->table)
            table_print_algorithms(*bench, &names, session->table);
        strlist_clear(&names);
    }
}

static int chosen_run(struct session *session, bool gauges, struct error *err)
{
    const struct strlist *names = &session->config->benchmarks;

    for (size_t i = 0; i < names->count; i++) {
        const struct bench *bench = bench_find(names->items[i]);

        if ((bench->gauge.read != NULL) == gauges && series_run_all(session, bench, err))
            return -1;
    }
    return 0;
}

/* Memory is read first, before the other benchmarks make the library's pools grow. */
static int benchmarks_run(struct session *session, struct error *err)
{
    if (chosen_run(session, true, err))
        return -1;
    if (!session->world.is_crowded && !IS_SIMULATED)
        priming_run(&session->world.node);
    return chosen_run(session, false, err);
}

static int io_directory_check(const char *directory, struct error *err)
{
    if (!directory)
        return 0;
    if (strchr(directory, ':'))
        return fail_input(
            err, "--io-dir: ROMIO takes what precedes the colon in %s for a type of file system", directory);
    char *inside = xformat("%s/.", directory);
    const int cause = !*directory ? ENOENT : access(inside, W_OK | X_OK) ? errno : 0;
    free(inside);
    return cause ? fail_input(err, "--io-dir: cannot make files in \"%s\": %s", directory, strerror(cause))
                 : 0;
}

static int pattern_check(const char *path, struct error *err)
{
    return path && pair_file_read(path, &(struct own_pairs){ 0 }, err) ? fail_within(err, "--pattern") : 0;
}

static int work_do(struct session *session, struct error *err)
{
    const struct config *config = session->config;
    const struct team *all = &session->world.all;

    if (team_agree(all, outputs_check(session, err), err) ||
        team_agree(all, progress_open(&session->progress, config->progress_path, all, err), err) ||
        (config->roster_path && lockstep_join(&session->lockstep, config->roster_path, config->seat,
                                              &session->world, &session->progress, err)) ||
        team_agree(all, variants_check_requests(&config->algorithms, session->switcher, err), err) ||
        team_agree(all, io_directory_check(config->bench_options.io_directory, err), err) ||
        team_agree(all, pattern_check(config->bench_options.pattern_path, err), err) ||
        team_agree(all, output_open(session, err), err))
        return -1;
    session->arena.node_limit_bytes /= config->roster_path ? session->lockstep.seats : 1;
    session->arena.gpu_limit_bytes /= config->roster_path ? session->lockstep.seats : 1;
    if (config->output_path)
        records_write_opening(session);
    if (session->table)
        table_print_opening(&session->world, &session->gpu, session->table);
    if (session_flush(session, err))
        return -1;

    const struct conformance_job conformance = { &config->conformance, &session->world, &session->arena,
                                                 &session->progress, session->table };

    if (config->is_survey)
        algorithms_survey(session);
    else if (config->is_conformance ? conformance_run(&conformance, err) : benchmarks_run(session, err))
        return -1;
    records_write_end(session);
    if (session_flush(session, err) || team_agree(all, records_close(session, err), err))
        return -1;
    progress_set(&session->progress, "done");
    return session_flush(session, err);
}

/* On failure, every rank gets the same error. */
static int job_run(struct session *session, struct error *err)
{
    control_begin();
    world_discover(&session->world);
    const bool lacks_gpu = gpu_join(&session->gpu, &session->world, control_is, err);

    session->arena = arena_create(session->config->memory_limit_bytes, &session->gpu);
    session->arena.node_limit_bytes /= IS_SIMULATED ? session->world.nodes : 1; /* they share this machine */
    /* Only now, so that the teams' communicators keep the handler that aborts. */
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);

    const int rc = lacks_gpu ? -1 : work_do(session, err);
    lockstep_leave(&session->lockstep);
    records_close(session, &(struct error){ 0 });
    progress_close(&session->progress);
    arena_release(&session->arena);
    if (session->world.nodes > 1) {
        team_barrier(&session->world.all);
        usleep(FINALIZE_PAUSE_US);
    }
    world_release(&session->world);
    control_end();
    return rc;
}

enum exit_status session_run(const struct config *config, bool is_usage_good, struct error *err)
{
    struct session session = { .config = config, .random = { (uint64_t)config->seed } };
    const struct switcher *switcher = config->algorithms.count && !IS_SIMULATED ? switcher_find() : NULL;
    int rank;

    if (is_usage_good && config->log_path)
        session.log_errno = log_divert(config->log_path);
    if (switcher && switcher->prepare)
        switcher->prepare();
    gpu_take(is_usage_good ? config->buffers : BUFFERS_HOST, &session.gpu);
    session.startup = startup_run(&config->benchmarks, &config->variables);
    session.switcher = switcher_find();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const bool has_failed = !is_usage_good || ranks_check(config, err) || job_run(&session, err);
    if (has_failed && !rank)
        fprintf(stderr, PROGRAM ": %s\n", err->text);
    MPI_Finalize();
    free(session.startup.files);
    return has_failed ? err->exit_status : session.has_found_fault ? EXIT_FOUND_PROBLEM : EXIT_DONE;
}
