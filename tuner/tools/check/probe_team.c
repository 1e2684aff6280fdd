/* Where the threads of an OpenMP program would run. The runtime itself is asked, since each reads the
 * variables in its own way. A child loads it, because that alone may bind the process, or end it. */
#include "tuner/tools/check/probe.h"

#include "tuner/os/environment.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREAD_LABEL "thread on "

enum { MOST_THREADS = 1024, TIMEOUT_S = 60 };

const char *thread_binder(const struct strlist *environment)
{
    const char *policy = environment_get(environment, "OMP_PROC_BIND");
    const bool gathers = policy && (strcasestr(policy, "master") || strcasestr(policy, "primary"));
    const char *const names[] = { "KMP_AFFINITY", gathers ? "OMP_PROC_BIND" : "GOMP_CPU_AFFINITY",
                                  "OMP_PLACES", "OMP_PROC_BIND" };

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (environment_get(environment, names[i]))
            return names[i];
    return NULL;
}

struct team {
    int (*thread_number)(void);
    char *cpus[MOST_THREADS]; /* by that number */
};

static void thread_note(void *raw_team)
{
    struct team *team = raw_team;
    hwloc_bitmap_t cpus = thread_cpus(0);
    const int number = team->thread_number();

    if (number < MOST_THREADS)
        team->cpus[number] = cpus_text(cpus);
    hwloc_bitmap_free(cpus);
}

static bool has_variable_of(const char *prefix)
{
    for (char **entry = environ; *entry; entry++)
        if (starts_with(*entry, prefix))
            return true;
    return false;
}

/* For a program that is unknown, the variables tell which runtime the user has in mind. */
static void *runtime_open(const char *runtime)
{
    static const char *const candidates[] = { "libiomp5.so", "libomp.so", "libgomp.so.1" };
    void *library = NULL;

    if (!same_text(runtime, OPENMP_UNKNOWN))
        return dlopen(runtime, RTLD_NOW);
    for (size_t i = has_variable_of("KMP_") ? 0 : COUNT_OF(candidates) - 1;
         !library && i < COUNT_OF(candidates); i++)
        library = dlopen(candidates[i], RTLD_NOW);
    return library;
}

static _Noreturn void team_run(const char *runtime, int report)
{
    /* What gcc makes of a parallel region. The other runtimes offer it too. */
    void (*parallel)(void (*)(void *), void *, unsigned, unsigned) = NULL;
    static struct team team;

    alarm(TIMEOUT_S);
    dup2(report, STDOUT_FILENO);
    dup2(report, STDERR_FILENO);
    void *library = runtime_open(runtime);
    if (library) {
        *(void **)&parallel = dlsym(library, "GOMP_parallel");
        *(void **)&team.thread_number = dlsym(library, "omp_get_thread_num");
    }
    if (parallel && team.thread_number)
        parallel(thread_note, &team, 0, 0);
    for (size_t i = 0; i < MOST_THREADS && team.cpus[i]; i++)
        dprintf(STDERR_FILENO, THREAD_LABEL "%s\n", team.cpus[i]);
    exit(EXIT_DONE); /* LLVM's runtime then removes its file in /dev/shm */
}

/* The caller frees the complaints. */
static char *report_read(int report, cJSON *team)
{
    FILE *in = checked(fdopen(report, "r"));
    struct text complaints;
    char *line = NULL;
    size_t capacity = 0;

    text_open(&complaints);
    while (getline(&line, &capacity, in) > 0) {
        line[strcspn(line, "\n")] = '\0';
        if (starts_with(line, THREAD_LABEL))
            json_add_text(json_append_object(team), "cpus", line + strlen(THREAD_LABEL));
        else if (starts_with(line, "libgomp: ") || starts_with(line, "OMP: Warning") ||
                 starts_with(line, "OMP: Error"))
            fprintf(complaints.out, "%s\n", line);
    }
    free(line);
    fclose(in);
    return text_close(&complaints);
}

char *probe_team_add(const char *runtime, cJSON *facts)
{
    const bool is_openmp = *runtime == '/';
    const bool is_asked = !same_text(runtime, OPENMP_NONE) &&
                          (has_variable_of("OMP_") || has_variable_of("GOMP_") || has_variable_of("KMP_"));
    const int threads = json_count(facts, "threads", 0);
    int ends[2];

    if (!(is_openmp || is_asked) || threads > MOST_THREADS || pipe2(ends, O_CLOEXEC))
        return NULL;
    fflush(NULL);
    const pid_t child = fork();
    if (!child)
        team_run(runtime, ends[1]);
    close(ends[1]);
    cJSON *team = cJSON_AddArrayToObject(facts, "team");
    char *complaints = report_read(ends[0], team);
    if (child > 0)
        waitpid(child, NULL, 0);
    if (team->child && (is_openmp || threads)) {
        cJSON_DeleteItemFromObjectCaseSensitive(facts, "threads");
        cJSON_AddNumberToObject(facts, "threads", cJSON_GetArraySize(team));
    }
    return complaints;
}
