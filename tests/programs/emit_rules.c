/* Hands rules to the MPICH family, as a sweep does, and prints shell code that applies them.
 *
 *   emit_rules LIBRARY NODES RANKS_PER_NODE DIRECTORY COLLECTIVE=ALGORITHM[:MIN:[MAX]]...
 *
 * It must be linked with that library. With --terms for the directory, it prints "COLLECTIVE ALGORITHM
 * by-size|all-sizes|refused" for each. */
#include "common/file.h"
#include "tuner/mpi/family.h"
#include "tuner/os/environment.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_RULE = 5 };

/* The rule borrows from `text`, which is cut up. */
static int rule_parse(char *text, struct setting *rule, struct error *err)
{
    *rule = (struct setting){ .knob = KNOB_ALGORITHM, .name = strsep(&text, "="), .sizes = ALL_SIZES };
    if (!(rule->value = strsep(&text, ":")))
        return fail_input(err, "%s names no algorithm", rule->name);
    const char *least = strsep(&text, ":");
    if (least && bytes_parse(least, &rule->sizes.min_bytes, err))
        return -1;
    return text && *text ? bytes_parse(text, &rule->sizes.max_bytes, err) : 0;
}

static void terms_print(const struct mpi_library *library, const struct shape *shape,
                        const struct setting *rule)
{
    const struct rule_terms terms = mpich_family.rule_terms(library, shape, rule->name, rule->value);

    printf("%s %s ", rule->name, rule->value);
    if (terms.refusal)
        printf("refused %s\n", terms.refusal);
    else
        puts(terms.by_size ? "by-size" : "all-sizes");
}

static int recipe_emit(const struct recipe *recipe, const char *directory, struct error *err)
{
    int rc = directory_create(directory, err);

    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables) {
        char *value = recipe_value(variable, directory);

        if (!rc && variable->names_file)
            rc = file_replace(value, variable->file_text, err);
        if (value)
            printf("export %s='%s'\n", variable->name, value);
        else
            printf("unset %s\n", variable->name);
        free(value);
    }
    return rc;
}

int main(int argc, char **argv)
{
    if (argc < FIRST_RULE) {
        fputs("usage: emit_rules LIBRARY NODES RANKS_PER_NODE DIRECTORY|--terms RULE...\n", stderr);
        return EXIT_BAD_INPUT;
    }
    struct strlist environment = { 0 };
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    const struct mpi_library library = { .version_text = version,
                                         .file = argv[1],
                                         .environment = &environment };
    const struct shape shape = { (int)strtol(argv[2], NULL, 10), (int)strtol(argv[3], NULL, 10), 1, 0,
                                 BUFFERS_HOST };
    const bool terms_only = !strcmp(argv[4], "--terms");
    struct candidate candidate = { 0 };
    struct recipe recipe = { 0 };
    struct setting rule;
    struct error err;
    int rc = 0;

    environment_inherit(&environment);
    for (int i = FIRST_RULE; i < argc && !(rc = rule_parse(argv[i], &rule, &err)); i++)
        if (terms_only)
            terms_print(&library, &shape, &rule);
        else
            candidate_set(&candidate, &rule);
    if (!rc && !terms_only && !(rc = mpich_family.apply_rules(&library, &shape, &candidate, &recipe, &err)))
        rc = recipe_emit(&recipe, argv[4], &err);
    if (rc)
        fprintf(stderr, "emit_rules: %s\n", err.text);
    recipe_clear(&recipe);
    candidate_clear(&candidate);
    strlist_clear(&environment);
    return rc ? (int)err.exit_status : EXIT_DONE;
}
