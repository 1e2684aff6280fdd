/* SimGrid's SMPI: one algorithm for each collective, chosen on the launch line. */
#include "tuner/mpi/family.h"

#include <stdlib.h>
#include <string.h>

static enum status smpi_judge(const struct mpi_launch *launch, const struct setting *setting, char **evidence)
{
    (void)launch;
    if (setting->knob == KNOB_ALGORITHM)
        *evidence = xstrdup("SMPI accepted it, and aborts on a name that it lacks");
    return STATUS_OK;
}

/* SMPI lists a collective's algorithms when it is asked for one that does not exist. */
static void smpi_list_algorithms(const struct mpi_library *library, struct strlist *algorithms)
{
    static const char *const collectives[] = { "barrier",  "bcast",     "reduce",        "allreduce",
                                               "gather",   "scatter",   "allgather",     "allgatherv",
                                               "alltoall", "alltoallv", "reduce_scatter" };
    /* The first is the default. The second times all the others within every call. */
    static const char *const no_choices[] = { "default", "automatic", NULL };
    static const char label[] = "Valid algorithms: ";

    for (size_t i = 0; i < COUNT_OF(collectives); i++) {
        char *option = xformat("--cfg=smpi/%s:list", collectives[i]);
        char *answer =
            library->ask(library, (const char *const[]){ "smpirun", "-np", "1", "-platform",
                                                         library->platform, option, "none", NULL });
        char *list = answer ? strstr(answer, label) : NULL;
        struct strlist names = { 0 };

        if (list) {
            list[strcspn(list, "\n")] = '\0';
            strlist_split(&names, list + strlen(label), ", .");
        }
        for (size_t at = 0; at < names.count; at++)
            if (!is_one_of(names.items[at], no_choices))
                strlist_addf(algorithms, "%s:%s", collectives[i], names.items[at]);
        strlist_clear(&names);
        free(answer);
        free(option);
    }
}

static struct rule_terms smpi_rule_terms(const struct mpi_library *library, const struct shape *shape,
                                         const char *collective, const char *algorithm)
{
    (void)library, (void)shape, (void)collective, (void)algorithm;
    return (struct rule_terms){ .by_size = false };
}

static int smpi_apply_rules(const struct mpi_library *library, const struct shape *shape,
                            const struct candidate *candidate, struct recipe *recipe, struct error *err)
{
    (void)library, (void)shape, (void)err;
    ARRAY_FOREACH (const struct setting, rule, *candidate)
        if (rule->knob == KNOB_ALGORITHM)
            strlist_addf(&recipe->launch, "--cfg=smpi/%s:%s", rule->name, rule->value);
    return 0;
}

const struct mpi_family smpi_family = {
    .name = "smpi",
    .is_simulated = true,
    .variable_prefixes = (const char *const[]){ "SMPI_", NULL },
    .title = "SMPI Version ",
    .product = "SMPI",
    .judge = smpi_judge,
    .list_algorithms = smpi_list_algorithms,
    .rule_terms = smpi_rule_terms,
    .apply_rules = smpi_apply_rules,
};
