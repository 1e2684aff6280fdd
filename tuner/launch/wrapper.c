#include "tuner/launch/wrapper.h"

#include "common/file.h"
#include "common/memory.h"
#include "config.h"
#include "tuner/mpi/family.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_HEADER_BYTES = 4 << 20 };

void wrapper_show(const char *mpicc, const struct strlist *environment, struct strlist *words)
{
    struct error ignored;
    const char *slash = strrchr(mpicc, '/');
    const bool is_crays = same_text(slash ? slash + 1 : mpicc, CRAY_WRAPPER);
    char *output = program_ask(mpicc, is_crays ? "--cray-print-opts=all" : "-show", environment, &ignored);

    /* Cray's names no compiler, and writes "-Wl,--as-needed,-lmpi_gnu". Intel's quotes its directories. */
    if (output && is_crays)
        strlist_add(words, mpicc);
    strlist_split(words, output ? output : "", is_crays ? " \t\n," : " \t\n\"");
    free(output);
}

/* The real path of the first `name` in the directories of `option`, -I or -L; or NULL. */
static char *search_path_find(const struct strlist *words, const char *option, const char *name)
{
    char *found = NULL;

    for (size_t i = 0; i < words->count && !found; i++) {
        if (!starts_with(words->items[i], option))
            continue;
        char *path = xformat("%s/%s", words->items[i] + strlen(option), name);
        found = realpath(path, NULL);
        free(path);
    }
    return found;
}

char *cray_wrapper_find(const struct strlist *environment)
{
    static const char *const signs[] = { "CRAYPE_VERSION", "CRAY_MPICH_DIR" };

    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const char *value = environment ? environment_get(environment, signs[i]) : getenv(signs[i]);

        if (!value || !*value)
            return NULL;
    }
    char *wrapper = program_find(CRAY_WRAPPER, environment);
    struct strlist words = { 0 };

    if (wrapper)
        wrapper_show(wrapper, environment, &words);
    const bool answers = words.count;

    strlist_clear(&words);
    if (answers)
        return wrapper;
    free(wrapper);
    return NULL;
}

char *wrapper_library(const char *mpicc, const struct strlist *environment)
{
    struct strlist words = { 0 };

    wrapper_show(mpicc, environment, &words);
    char *library = NULL;

    for (size_t i = 0; i < words.count && !library; i++) {
        char *name =
            starts_with(words.items[i], "-l") ? xformat("lib%s.so", words.items[i] + strlen("-l")) : NULL;

        library = name && names_mpi_library(name) ? search_path_find(&words, "-L", name) : NULL;
        free(name);
    }
    strlist_clear(&words);
    return library;
}

char *wrapper_header(const struct strlist *words)
{
    return search_path_find(words, "-I", "mpi.h");
}

/* The path of the wrapper's mpi.h if it is of the MPICH family, or else NULL. */
static char *mpich_header_find(const char *mpicc, const struct strlist *environment)
{
    struct strlist words = { 0 };
    struct error ignored;

    wrapper_show(mpicc, environment, &words);
    char *header = wrapper_header(&words);
    char *text = header ? file_read(header, MOST_HEADER_BYTES, NULL, &ignored) : NULL;
    if (!text || !strstr(text, "MPICH_NUMVERSION")) {
        free(header);
        header = NULL;
    }
    free(text);
    strlist_clear(&words);
    return header;
}

char *mpich_header_borrow(const struct strlist *environment)
{
    static const char *const lenders[] = { MPITUNER_MPICC, "mpicc.mpich", "mpicc" };
    char *header = NULL;

    for (size_t i = 0; i < COUNT_OF(lenders) && !header; i++)
        header = mpich_header_find(lenders[i], environment);
    return header;
}
