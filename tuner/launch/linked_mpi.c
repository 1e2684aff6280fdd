#include "tuner/launch/linked_mpi.h"

#include "common/file.h"
#include "common/memory.h"
#include "config.h"
#include "tuner/launch/wrapper.h"
#include "tuner/mpi/family.h"
#include "tuner/os/process.h"

#include <elf.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_SCRIPT_BYTES = 64 << 10, MOST_CANDIDATES = 256, PREFIX_LEVELS = 3 };

#define SHELL_SEPARATORS " \t\r\n\"';&|()<>="

struct search {
    struct strlist seen;
    struct strlist later; /* words within words and scripts */
    char *library;
    char *static_program;
    char *unresolved_program; /* the loader does not find its MPI */
};

/* Hydra also finds a program in the working directory, and Python's modules need not be executable. */
char *launched_file_find(const char *word)
{
    char *path = program_find(word, NULL);
    struct stat status;

    if (path || stat(word, &status) || !S_ISREG(status.st_mode))
        return path;
    return realpath(word, NULL);
}

/* The loader prints "\tNAME => PATH (0xADDRESS)" or "\tNAME => not found". */
char *mpi_in_listing(const char *listing)
{
    const char *line = listing;

    for (bool is_mpi = false; !is_mpi && (line = strstr(line, "\tlibmpi"));) {
        line++;
        char *name = xstrndup(line, strcspn(line, " \n"));

        is_mpi = names_mpi_library(name);
        free(name);
    }
    const char *path = line ? strstr(line, " => ") : NULL;
    if (!path)
        return NULL;
    path += strlen(" => ");
    char *found = xstrndup(path, strcspn(path, "\n")), *address = strstr(found, " (0x");
    if (address)
        *address = '\0';
    return found;
}

char *linked_mpi_of(const char *path, bool *is_dynamic)
{
    struct error ignored;
    char *listing = program_ask("ldd", path, NULL, &ignored);
    const bool has_libraries = listing && strstr(listing, " => ");
    char *loaded = has_libraries ? mpi_in_listing(listing) : NULL,
         *library = loaded && *loaded == '/' ? realpath(loaded, NULL) : xstrdup(loaded);

    if (is_dynamic)
        *is_dynamic = has_libraries;
    free(loaded);
    free(listing);
    return library;
}

static void program_examine(struct search *search, const char *path, const char *word)
{
    bool is_dynamic;
    char *library = linked_mpi_of(path, &is_dynamic);

    if (library && *library == '/')
        search->library = xstrdup(library);
    else if (library && !search->unresolved_program)
        search->unresolved_program = xstrdup(word);
    else if (!is_dynamic && !search->static_program)
        search->static_program = xstrdup(word);
    free(library);
}

static void script_examine(struct search *search, const char *path)
{
    struct error ignored;
    struct strlist lines = { 0 };
    char *text = file_read(path, MOST_SCRIPT_BYTES, NULL, &ignored);

    strlist_split(&lines, text ? text : "", "\n");
    for (size_t i = 0; i < lines.count; i++)
        if (lines.items[i][strspn(lines.items[i], " \t")] != '#')
            strlist_split(&search->later, lines.items[i], SHELL_SEPARATORS);
    strlist_clear(&lines);
    free(text);
}

static void word_examine(struct search *search, const char *word, bool looks_within)
{
    if (search->library || search->seen.count >= MOST_CANDIDATES)
        return;
    char *path = launched_file_find(word), start[SELFMAG] = "";
    FILE *in = path && !strlist_contains(&search->seen, path) ? fopen(path, "re") : NULL;

    if (in) {
        const bool has_start = fread(start, sizeof start, 1, in);

        fclose(in);
        strlist_add(&search->seen, path);
        if (has_start && !memcmp(start, ELFMAG, SELFMAG))
            program_examine(search, path, word);
        else if (looks_within && !memcmp(start, "#!", strlen("#!")))
            script_examine(search, path);
    } else if (!path && looks_within)
        strlist_split(&search->later, word, SHELL_SEPARATORS);
    free(path);
}

char *linked_mpi_find(const struct strlist *words, struct error *err)
{
    struct search search = { 0 };

    for (size_t i = 0; i < words->count; i++)
        word_examine(&search, words->items[i], true);
    for (size_t i = 0; i < search.later.count; i++)
        word_examine(&search, search.later.items[i], false);
    if (!search.library && search.unresolved_program)
        fail_input(err, "%s does not find its MPI library here; load its module first",
                   search.unresolved_program);
    else if (!search.library && search.static_program)
        fail_input(err,
                   "%s is linked statically, so nothing can be preloaded into it; link it against a shared "
                   "MPI library",
                   search.static_program);
    else if (!search.library)
        fail_input(err,
                   "found no program that links a shared MPI library. If MPI is linked statically, link it "
                   "dynamically; if a script or an interpreter starts the program, name the file that links "
                   "MPI with --program");
    strlist_clear(&search.seen);
    strlist_clear(&search.later);
    free(search.static_program);
    free(search.unresolved_program);
    return search.library;
}

/* Those of the library's own installation, and then the usual ones. */
char *linked_mpi_wrapper(const char *library)
{
    struct strlist wrappers = { 0 };
    char *copy = xstrdup(library), *found = NULL, *prefix = dirname(copy), *crays = cray_wrapper_find(NULL);

    if (crays)
        strlist_take(&wrappers, crays);
    for (int level = 0; level < PREFIX_LEVELS; level++)
        strlist_addf(&wrappers, "%s/bin/mpicc", prefix = dirname(prefix));
    strlist_split(&wrappers, "mpicc.mpich mpicc.openmpi mpicc", " ");
    strlist_add(&wrappers, MPITUNER_MPICC);
    for (size_t i = 0; i < wrappers.count && !found; i++) {
        char *linked = wrapper_library(wrappers.items[i], NULL);

        if (same_text(linked, library))
            found = xstrdup(wrappers.items[i]);
        free(linked);
    }
    strlist_clear(&wrappers);
    free(copy);
    return found;
}

int linked_mpi_headers(const char *library, const char *mpicc, struct strlist *argv, struct error *err)
{
    char *wrapper = mpicc ? xstrdup(mpicc) : linked_mpi_wrapper(library);
    const bool has_mpich_abi = strstr(strrchr(library, '/'), ".so.12");
    char *header = !wrapper && has_mpich_abi ? mpich_header_borrow(NULL) : NULL;
    struct strlist words = { 0 };
    int rc = 0;

    if (wrapper)
        wrapper_show(wrapper, NULL, &words);
    for (size_t i = 0; i < words.count; i++)
        if (starts_with(words.items[i], "-I"))
            strlist_add(argv, words.items[i]);
    if (header)
        strlist_addf(argv, "-I%s", dirname(header));
    else if (!wrapper)
        rc = fail(err,
                  "found no mpicc for %s; install its development package, load its module, or name one "
                  "with --mpicc",
                  library);
    else if (!words.count)
        rc = fail_input(err, "%s does not answer -show, as an MPI compiler wrapper would", wrapper);
    strlist_clear(&words);
    free(header);
    free(wrapper);
    return rc;
}
