/* Advice as shell code, fit for eval. */
#include "tuner/render/advice_format.h"
#include "tuner/render/shell.h"

#include <stdlib.h>

int advice_write_sh(const struct selection *selection, FILE *out, struct error *err)
{
    const struct advice *advice = selection->advice.items;
    struct strlist commands = { 0 };
    char *launch = shell_launch(advice->recipe);

    (void)err;
    advice_write_comments(advice, out);
    shell_preparation(advice->recipe, selection->tuning_directory, &commands);
    for (size_t i = 0; i < commands.count; i++)
        fprintf(out, "%s\n", commands.items[i]);
    fprintf(out, "mpituner_launch() {\n    %s \"$@\"\n}\n", launch);
    strlist_clear(&commands);
    free(launch);
    return 0;
}
