/* Hands rules to the family of the library that it is linked with, and prints shell code that applies them.
 *
 *   emit_linked_rules LISTING RANKS DIRECTORY COLLECTIVE=ALGORITHM[:MIN:[MAX]]...
 *
 * LISTING stands for the output of ompi_info. With --terms for the directory, it prints "COLLECTIVE=ALGORITHM
 * by-size|all-sizes|refused" for each. ASSUME_COMMUTATIVE in the environment stands for the plan's key. */
#include "common/file.h"
#include "tuner/mpi/family.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_RULE = 4, LARGEST_LISTING_BYTES = 16 << 20 };

static char *listing_read(const struct mpi_library *library, const char *const *words)
{
    struct error err;

    (void)words;
    return file_read(library->file, LARGEST_LISTING_BYTES, NULL, &err);
}

static struct setting rule_parse(char *text)
{
    struct setting rule = { .knob = KNOB_ALGORITHM, .name = strsep(&text, "="), .sizes = ALL_SIZES };

    rule.value = strsep(&text, ":");
    if (text)
        rule.sizes.min_bytes = strtoull(strsep(&text, ":"), NULL, 10);
    if (text && *text)
        rule.sizes.max_bytes = strtoull(text, NULL, 10);
    return rule;
}

int main(int argc, char **argv)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING], *release;
    struct candidate candidate = { 0 };
    struct recipe recipe = { 0 };
    struct error err;
    int length;

    if (argc < FIRST_RULE)
        return EXIT_BAD_INPUT;
    MPI_Get_library_version(version, &length);
    const struct mpi_family *family = mpi_family_find(version, &release);
    const struct mpi_library library = { .version_text = version,
                                         .file = argv[1],
                                         .environment = &(struct strlist){ 0 },
                                         .ask = listing_read,
                                         .assumes_commutative = getenv("ASSUME_COMMUTATIVE") != NULL };
    const struct shape shape = { 1, (int)strtol(argv[2], NULL, 10), 1, 0, BUFFERS_HOST };

    for (int i = FIRST_RULE; i < argc; i++) {
        const struct setting rule = rule_parse(argv[i]);
        const struct rule_terms terms = family->rule_terms(&library, &shape, rule.name, rule.value);
        const char *extent = terms.by_size ? "by-size" : "all-sizes";

        if (same_text(argv[3], "--terms"))
            printf("%s=%s %s\n", rule.name, rule.value, terms.refusal ? "refused" : extent);
        else
            candidate_set(&candidate, &rule);
    }
    int rc = family->apply_rules(&library, &shape, &candidate, &recipe, &err);
    ARRAY_FOREACH (const struct recipe_variable, variable, recipe.variables) {
        char *value = recipe_value(variable, argv[3]);

        if (!rc && variable->names_file)
            rc = file_replace(value, variable->file_text, &err);
        printf("export %s='%s'\n", variable->name, value);
        free(value);
    }
    if (rc)
        fprintf(stderr, "%s\n", err.text);
    free(release);
    recipe_clear(&recipe);
    candidate_clear(&candidate);
    return rc ? EXIT_COULD_NOT : EXIT_DONE;
}
