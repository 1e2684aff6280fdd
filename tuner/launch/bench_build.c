#include "tuner/launch/bench_build.h"

#include "common/file.h"
#include "common/memory.h"
#include "config.h"
#include "tuner/launch/linked_mpi.h"
#include "tuner/launch/wrapper.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"

#include <fnmatch.h>
#include <gnu/libc-version.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define COMPILE_FLAGS "-std=c11 -D_GNU_SOURCE -O2 -c"
#define LINKED_LIBRARIES MPITUNER_CJSON_LIBS " -lm -ldl -lpthread"

enum { BUILD_TIMEOUT_S = 600, MOST_SOURCE_BYTES = 4 << 20 };

static const char *const bench_directories[] = {
    "benchmarks/harness", "benchmarks/ranks",       "benchmarks/cell", "benchmarks/algorithms",
    "benchmarks/ops",     "benchmarks/conformance", "common"
};

/* The caller frees it. */
static char *sources_top(void)
{
    char *beside = program_beside_us("../share/mpituner/src");

    if (!access(beside, F_OK))
        return beside;
    free(beside);
    return xstrdup(MPITUNER_DATADIR "/src");
}

int installed_sources_add(const char *const *directories, struct strlist *argv, struct error *err)
{
    char *top = sources_top();
    int rc = 0;

    strlist_addf(argv, "-I%s", top);
    for (size_t i = 0; directories[i] && !rc; i++) {
        char *directory = xformat("%s/%s", top, directories[i]);

        if (directory_glob(directory, "*.c", argv))
            rc = fail_errno(err, "cannot read its sources in %s", directory);
        free(directory);
    }
    free(top);
    return rc;
}

/* As system directories they come last, so that an mpi.h beside cJSON cannot replace the library's. */
static void cjson_headers_add(struct strlist *argv)
{
    struct strlist words = { 0 };

    strlist_split(&words, MPITUNER_CJSON_CFLAGS, " ");
    for (size_t i = 0; i < words.count; i++) {
        if (starts_with(words.items[i], "-I"))
            strlist_addf(argv, "-isystem%s", words.items[i] + strlen("-I"));
        else
            strlist_add(argv, words.items[i]);
    }
    strlist_clear(&words);
}

/* The sources of one directory, compiled in a directory of their own while the others are. */
struct part {
    char *directory;
    struct strlist argv;
    struct child child;
};

/* Adds the objects that it will make to `link`. */
static int part_start(struct part *part, const char *sources, const struct strlist *compiler,
                      const struct strlist *environment, struct strlist *link, struct error *err)
{
    strlist_add_all(&part->argv, compiler);
    strlist_split(&part->argv, COMPILE_FLAGS, " ");
    if (directory_create(part->directory, err) ||
        installed_sources_add((const char *const[]){ sources, NULL }, &part->argv, err))
        return -1;
    for (size_t i = compiler->count; i < part->argv.count; i++) {
        const char *name = strrchr(part->argv.items[i], '/');

        if (part->argv.items[i][0] != '-' && name)
            strlist_addf(link, "%s%.*so", part->directory, (int)strlen(name) - 1, name);
    }
    cjson_headers_add(&part->argv);
    const struct process process = { &part->argv, environment, memfd_create("output", MFD_CLOEXEC),
                                     .directory = part->directory };

    part->child.output_fd = process.output_fd;
    return process.output_fd < 0 ? fail_errno(err, "cannot start %s", compiler->items[0])
                                 : child_start(&process, &part->child, err);
}

/* Ends it at once if `rc` is a failure already. */
static int part_finish(struct part *part, int rc, struct error *err)
{
    struct process_result result = { 0 };

    while (!rc && children_await(&(struct child *){ &part->child }, 1) < 0 && !process_interrupted())
        if (monotonic_seconds() - part->child.started > BUILD_TIMEOUT_S)
            child_stop(&part->child, PROCESS_TIMED_OUT);
    if (part->child.guardian)
        child_reap(&part->child, &result);
    if (!rc) {
        char *output = process_output(part->child.output_fd, NULL);

        rc = process_check(&result, output, err);
        free(output);
    }
    if (part->child.output_fd > 0)
        close(part->child.output_fd);
    strlist_clear(&part->argv);
    free(part->directory);
    return rc;
}

/* `library` may be NULL. With `links_library`, the compiler is no wrapper, and must be told to link it. */
static int sources_build(const struct strlist *compiler, const char *library, bool links_library,
                         const struct strlist *environment, const char *target, struct error *err)
{
    struct part parts[COUNT_OF(bench_directories)] = { 0 };
    struct strlist link = { 0 };
    int rc = 0;

    strlist_add_all(&link, compiler);
    strlist_add(&link, "-o");
    strlist_add(&link, target);
    for (size_t i = 0; i < COUNT_OF(parts) && !rc; i++) {
        parts[i].directory = xformat("%s.%zu", target, i);
        rc = part_start(&parts[i], bench_directories[i], compiler, environment, &link, err);
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        rc = part_finish(&parts[i], rc, err);
    if (library) {
        /* The old kind of run path would also outrank a UCX that the setup puts on LD_LIBRARY_PATH. */
        strlist_split(&link, "-Wl,--enable-new-dtags -Xlinker -rpath -Xlinker", " ");
        strlist_take(&link, xstrndup(library, (size_t)(strrchr(library, '/') - library)));
    }
    strlist_split(&link, LINKED_LIBRARIES, " ");
    if (links_library)
        strlist_add(&link, library);
    rc = rc ? rc : process_capture(&link, environment, BUILD_TIMEOUT_S, NULL, NULL, err);
    strlist_clear(&link);
    return rc;
}

/* A wrapper from a binary package, such as conda's, names the compiler that it was built with. */
static void absent_compiler_replace(const char *compiler, struct strlist *environment)
{
    static const char *const overrides[] = { "MPICH_CC", "OMPI_CC", "I_MPI_CC" };
    char *found = program_find(compiler, environment);

    for (size_t i = 0; i < COUNT_OF(overrides) && !found; i++)
        if (!environment_get(environment, overrides[i]))
            environment_set(environment, overrides[i], SYSTEM_COMPILER);
    free(found);
}

int bench_build(const char *mpicc, const char *library, const struct strlist *environment, const char *target,
                struct error *err)
{
    struct strlist words = { 0 }, argv = { 0 }, build_environment = { 0 };
    int rc = 0;

    /* Someone is waiting, and this takes seconds. */
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "Building the benchmark with %s\n", mpicc);
    strlist_add_all(&build_environment, environment);
    wrapper_show(mpicc, environment, &words);
    if (words.count)
        absent_compiler_replace(words.items[0], &build_environment);
    strlist_add(&argv, mpicc);
    if (sources_build(&argv, library, false, &build_environment, target, err))
        rc = fail_within(err, "cannot build mpituner-bench with %s", mpicc);
    strlist_clear(&words);
    strlist_clear(&argv);
    strlist_clear(&build_environment);
    return rc;
}

/* Not through the lender's wrapper: that would link its own library too, which Debian names differently. */
int bench_build_for_abi(const char *library, const struct strlist *environment, const char *target,
                        struct error *err)
{
    struct strlist argv = { 0 };
    char *header = mpich_header_borrow(environment);

    if (!header)
        return fail(err,
                    "%s comes without mpicc, so mpituner-bench needs MPICH's headers; install libmpich-dev "
                    "(Debian) or mpich-devel (RPM), or put an MPICH mpicc on PATH",
                    library);
    strlist_add(&argv, SYSTEM_COMPILER);
    strlist_addf(&argv, "-I%s", dirname(header));
    const int rc = sources_build(&argv, library, true, environment, target, err)
                       ? fail_within(err, "cannot build mpituner-bench for %s", library)
                       : 0;

    free(header);
    strlist_clear(&argv);
    return rc;
}

static void sources_describe(FILE *out)
{
    char *top = sources_top();
    struct strlist paths = { 0 };
    struct error unreadable;

    for (size_t i = 0; i < COUNT_OF(bench_directories); i++) {
        char *directory = xformat("%s/%s", top, bench_directories[i]);

        directory_glob(directory, "*.[ch]", &paths);
        free(directory);
    }
    for (size_t i = 0; i < paths.count; i++) {
        char *text = file_read(paths.items[i], MOST_SOURCE_BYTES, NULL, &unreadable);

        fprintf(out, "%s\n%s\n", paths.items[i] + strlen(top), text ? text : "");
        free(text);
    }
    strlist_clear(&paths);
    free(top);
}

/* By what is the same on every node that sees the file. Frees `path`, which may be NULL. */
static void file_describe(char *path, FILE *out)
{
    struct stat status;

    if (path && !stat(path, &status))
        fprintf(out, "%s %lld %lld\n", path, (long long)status.st_size, (long long)status.st_mtime);
    free(path);
}

static void variables_describe(const char *names, const struct strlist *environment, FILE *out)
{
    struct strlist list = { 0 };

    strlist_split(&list, names, " ");
    for (size_t i = 0; i < list.count; i++)
        if (environment_get(environment, list.items[i]))
            fprintf(out, "%s=%s\n", list.items[i], environment_get(environment, list.items[i]));
    strlist_clear(&list);
}

/* Where a wrapper's flags fit the code to this very processor, other kinds of node must build their own. */
static void processor_describe(const struct strlist *words, FILE *out)
{
    bool is_fitted = false;

    for (size_t i = 0; i < words->count; i++)
        is_fitted |= !fnmatch("-@(*=native|xhost|fast)", words->items[i], FNM_EXTMATCH | FNM_CASEFOLD);
    FILE *in = is_fitted ? fopen("/proc/cpuinfo", "re") : NULL;
    char *line = NULL;

    for (size_t room = 0; in && getline(&line, &room, in) > 1;)
        if (starts_with(line, "flags") || starts_with(line, "Features") || starts_with(line, "cpu\t"))
            fputs(line, out);
    free(line);
    if (in)
        fclose(in);
}

struct build_inputs bench_build_inputs(const char *mpicc, const char *library,
                                       const struct strlist *environment)
{
    struct strlist words = { 0 };
    struct utsname system = { 0 };
    struct text subject, tools;
    struct error silent;

    uname(&system);
    if (mpicc)
        wrapper_show(mpicc, environment, &words);
    fprintf(text_open(&subject), "%s\n%s\n", system.machine,
            COMPILE_FLAGS " " MPITUNER_CJSON_CFLAGS " " LINKED_LIBRARIES);
    sources_describe(subject.out);
    for (size_t i = 0; i < words.count; i++)
        fprintf(subject.out, "%s\n", words.items[i]);
    file_describe(mpicc ? program_find(mpicc, environment) : NULL, subject.out);
    file_describe(xstrdup(library), subject.out);
    variables_describe(
        "CPATH C_INCLUDE_PATH LIBRARY_PATH LD_RUN_PATH PE_ENV CRAY_CPU_TARGET CRAY_ACCEL_TARGET", environment,
        subject.out);
    /* A wrapper that does not name its library may choose it by any of these. */
    if (!library)
        variables_describe("PATH LD_LIBRARY_PATH LOADEDMODULES MPICH_CC OMPI_CC I_MPI_CC", environment,
                           subject.out);

    /* The compiler itself answers, even behind Cray's driver or ccache. */
    char *version = program_ask(mpicc ? mpicc : SYSTEM_COMPILER, "--version", environment, &silent);

    fprintf(text_open(&tools), "%s\n%s\n", gnu_get_libc_version(), version ? version : "");
    free(version);
    processor_describe(&words, tools.out);
    file_describe(words.count ? program_find(words.items[0], environment) : NULL, tools.out);
    file_describe(program_find(SYSTEM_COMPILER, environment), tools.out);
    file_describe(mpicc ? wrapper_header(&words) : mpich_header_borrow(environment), tools.out);
    strlist_clear(&words);
    return (struct build_inputs){ text_close(&subject), text_close(&tools) };
}

int bench_check_library(const char *bench, const char *library, const struct strlist *environment,
                        struct error *err)
{
    struct strlist tracing = { 0 };
    int rc = 0;

    strlist_add_all(&tracing, environment);
    environment_set(&tracing, "LD_TRACE_LOADED_OBJECTS", "1");
    char *listing = program_ask(bench, "--help", &tracing, err); /* a static program ignores the variable */
    char *loaded = listing ? mpi_in_listing(listing) : NULL, *real = loaded ? realpath(loaded, NULL) : NULL;

    if (!listing)
        rc = fail_within(err, "cannot start %s", bench);
    else if (loaded && !real)
        rc = fail(err, "mpituner-bench does not find its MPI library; add its directory to LD_LIBRARY_PATH");
    else if (real && library && !same_text(real, library))
        rc = fail(err, "mpituner-bench would load %s instead of %s; take the former off LD_LIBRARY_PATH",
                  loaded, library);
    free(real);
    free(loaded);
    free(listing);
    strlist_clear(&tracing);
    return rc;
}
