/* Sweeps on a real directory that are killed, run out of room, meet each other, or are someone else's.
 * The timings are synthetic. */
#include "tests/fixtures/sweep.h"
#include "tests/unit/synthetic.h"
#include "tuner/render/export.h"
#include "tuner/store/records.h"
#include "tuner/store/sweep_lock.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { KILLS = 100, LONGEST_LIFE_US = 6000, LAUNCH_US = 300, FULL_DISKS = 20, ENDLESS_BUDGET_S = 100000 };

static const struct scenario scenario = { .settings = "X=1 Y=1",
                                          .algorithms = "allreduce=ring",
                                          .plants = { { "X=1", .speedup = 2 } } };

/* What the child tells its parent: the launches that it had finished when it began the latest. */
static volatile size_t *finished;
static int (*synthetic_run)(struct trial *, size_t *, struct error *);

static int watched_run(struct trial *trials, size_t *count, struct error *err)
{
    *finished = ((struct synthetic *)trials->runner)->target->launches.count;
    usleep(LAUNCH_US);
    return synthetic_run(trials, count, err);
}

/* Continues the sweep in ./sweep as the command does. */
static int sweep_continue(uint64_t seed, bool has_locks)
{
    struct synthetic *sweep = synthetic_create(&scenario, seed);
    const struct shape shape = sweep->target->shape;
    struct sweep_lock lock = { 0 };
    struct error err;

    if ((has_locks && sweep_lock_take("sweep", &(struct counts){ &(int){ 1 }, 1 }, &lock, &err)) ||
        !(sweep->results = journals_load("sweep", &err)))
        return 2;
    struct journal *journal = journal_create(sweep->results, xformat("job-%d", (int)seed));
    const struct survey survey = { .allocation = (char *)journal_allocation(journal), .seconds = 0.1 };

    if (!(sweep->target = results_find_target(sweep->results, "synthetic", &shape)) &&
        journal_append(journal, record_of_survey("synthetic", &shape, &survey), &err))
        return 1;
    sweep->target = sweep->results->targets.items[0];
    synthetic_run = sweep->runner.run;
    sweep->runner.run = watched_run;
    struct search search = { .plan = &sweep->plan,
                             .space = &sweep->space,
                             .runner = &sweep->runner,
                             .results = sweep->results,
                             .target = sweep->target,
                             .journal = journal,
                             .progress = &(struct progress){ 0 },
                             .random = { seed },
                             .budget_s = ENDLESS_BUDGET_S };
    return sweep->target->ending != ENDING_COMPLETE && search_run(&search, &err) ? 1 : 0;
}

static pid_t sweep_start(uint64_t seed, rlim_t room_bytes, bool has_locks)
{
    struct error err;

    assert_int_equal(directory_create("sweep", &err), 0);
    *finished = SIZE_MAX;
    const pid_t pid = fork();
    assert_true(pid >= 0);
    if (pid)
        return pid;
    signal(SIGXFSZ, SIG_IGN);
    if (room_bytes)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){ room_bytes, room_bytes });
    _exit(sweep_continue(seed, has_locks));
}

static int status_of(pid_t pid)
{
    int status;

    assert_int_equal(waitpid(pid, &status, 0), pid);
    return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

/* Fails unless the directory holds every finished launch, and all that `rows` held, which it then replaces.
 * Returns whether the sweep is complete. */
static bool assert_nothing_lost(char **rows)
{
    struct error err;
    struct text text;
    struct results *results = journals_load("sweep", &err);

    if (!results)
        fail_msg("%s", err.text);
    const struct target *target = results->targets.count ? results->targets.items[0] : NULL;
    const bool is_complete = target && target->ending == ENDING_COMPLETE;

    assert_true(*finished == SIZE_MAX || (target && target->launches.count >= *finished));
    export_write(results, EXPORT_CSV, text_open(&text));
    assert_true(starts_with(text_close(&text), *rows ? *rows : ""));
    free(*rows);
    *rows = text.data;
    results_destroy(results);
    return is_complete;
}

static void assert_finishes(char *rows)
{
    assert_int_equal(status_of(sweep_start(0, 0, true)), 0);
    assert_true(assert_nothing_lost(&rows));
    free(rows);
}

TEST(a_sweep_killed_at_100_random_moments_loses_no_finished_launch)
{
    struct random random = { 1 };
    char *rows = NULL;

    for (int kills = 0, starts = 1; kills < KILLS; starts++) {
        const pid_t pid = sweep_start((uint64_t)starts, 0, true);

        /* Most kills wait for the first launch, so that a slow machine makes progress too. */
        for (siginfo_t ended = { 0 }; starts % 4 && *finished == SIZE_MAX && !ended.si_pid; usleep(LAUNCH_US))
            waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOHANG | WNOWAIT);
        usleep((useconds_t)(random_next(&random) % LONGEST_LIFE_US));
        kill(pid, SIGKILL);
        const int status = status_of(pid);
        assert_true(status == 0 || status == -SIGKILL);
        kills += status != 0;
        if (assert_nothing_lost(&rows)) {
            directory_remove("sweep");
            *rows = '\0';
        }
    }
    assert_finishes(rows);
}

TEST(a_sweep_whose_disk_fills_at_any_byte_loses_no_finished_launch)
{
    struct random random = { 1 };
    char *rows = NULL;

    for (int seed = 1; seed <= FULL_DISKS; seed++) {
        assert_int_equal(status_of(sweep_start((uint64_t)seed, 1 + random_next(&random) % 2500, true)), 1);
        assert_false(assert_nothing_lost(&rows));
    }
    assert_finishes(rows);
}

TEST(two_sweeps_at_once_do_no_damage_even_without_locks)
{
    const pid_t first = sweep_start(1, 0, false), second = sweep_start(2, 0, false);
    char *rows = NULL;

    assert_int_equal(status_of(first), 0);
    assert_int_equal(status_of(second), 0);
    assert_true(assert_nothing_lost(&rows));
    free(rows);
}

static int refusing_run(struct trial *trials, size_t *count, struct error *err)
{
    for (const struct trial *trial = trials; trial < trials + *count; trial++) {
        assert_null(candidate_find(trial->candidate, KNOB_VARIABLE, "LD_PRELOAD"));
        assert_null(recipe_find(trial->recipe, "LD_PRELOAD"));
        assert_int_equal(trial->recipe->launch.count + trial->recipe->wrapper.count, 1);
    }
    return synthetic_run(trials, count, err);
}

TEST(resuming_runs_nothing_that_only_the_journal_names)
{
    enum { LAUNCHER, WRAPPER, VARIABLE, SETUP, CANDIDATE, PLACES };

    for (int place = 0; place < PLACES; place++) {
        struct synthetic *sweep = synthetic_create(&scenario, 1);

        while (!sweep->target->proposals.count) {
            sweep->groups_to_go = 1;
            assert_int_equal(synthetic_sweep(sweep, ENDLESS_BUDGET_S), -1);
        }
        struct proposal *proposal = sweep->target->proposals.items;
        if (place == LAUNCHER || place == WRAPPER)
            strlist_add(place == LAUNCHER ? &proposal->recipe.launch : &proposal->recipe.wrapper, "theirs");
        else if (place == VARIABLE)
            recipe_set(&proposal->recipe, "LD_PRELOAD", "theirs.so");
        else if (place == SETUP)
            proposal->recipe.setup = xstrdup("theirs");
        else
            candidate_set(&sweep->target->candidates.items[proposal->candidate],
                          &(struct setting){ KNOB_VARIABLE, "LD_PRELOAD", "theirs.so", { 0, 0 } });
        synthetic_run = sweep->runner.run;
        sweep->runner.run = refusing_run;
        sweep->groups_to_go = -1;
        assert_int_equal(synthetic_sweep(sweep, ENDLESS_BUDGET_S), place == CANDIDATE ? 0 : -1);
        assert_null(strstr(sweep->advised, "theirs"));
        synthetic_destroy(sweep);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_sweep_killed_at_100_random_moments_loses_no_finished_launch),
        SCRATCH_TEST(a_sweep_whose_disk_fills_at_any_byte_loses_no_finished_launch),
        SCRATCH_TEST(two_sweeps_at_once_do_no_damage_even_without_locks),
        cmocka_unit_test(resuming_runs_nothing_that_only_the_journal_names),
    };

    finished = mmap(NULL, sizeof *finished, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
