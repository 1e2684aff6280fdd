/* A wrapper for whole nodes of one kind. It needs only POSIX tools and taskset. */
#include "tuner/tools/bind/bind.h"

#include "tuner/launcher/launcher.h"
#include "tuner/model/placement.h"
#include "tuner/render/shell.h"

#include <stdlib.h>
#include <string.h>

/* "${A-${B-}}": the first launcher's variable that is set. */
static void local_rank_write(FILE *out)
{
    int depth = 0;

    for (size_t i = 0; launchers[i]; i++)
        if (launchers[i]->local_rank_variable) {
            fprintf(out, "${%s-", launchers[i]->local_rank_variable);
            depth++;
        }
    while (depth--)
        fputc('}', out);
}

/* Takes over `value`. */
static void assignment_write(const char *name, char *value, FILE *out)
{
    char *word = shell_quote(value);

    if (*value)
        fprintf(out, " %s=%s", name, word);
    free(word);
    free(value);
}

static void gpus_write(const struct offer *offer, FILE *out)
{
    const char *name = offer_gpu_variable(offer);
    char *ids = strlist_join(&offer->gpu_ids, ","), *all = shell_quote(ids);

    fprintf(out, "case ${%s-%s} in\n%s)\n    export %s=\"$gpus\"\n", name, all, all, name);
    for (const char *const *companion = offer_gpu_companions(offer); *companion; companion++)
        fprintf(out, "    %s %s\n", strchr(*companion, '=') ? "export" : "unset", *companion);
    fprintf(out,
            "    ;;\n"
            "*,*) # The job has other GPUs than the table's: deal them out, unless Slurm has.\n"
            "    case ${SLURMD_TRES_BIND-${SLURM_GPUS_PER_TASK+gpu}} in\n"
            "    *gpu*) ;;\n"
            "    *) %s=$(echo \"$%s\" | awk -F, -v r=\"$rank\" '{ print $(r %% NF + 1) }') ;;\n"
            "    esac\n"
            "    ;;\n"
            "esac\n",
            name, name);
    free(all);
    free(ids);
}

void mapping_write_sh(const struct node *node, const struct offer *offer, const struct mapping *mapping,
                      FILE *out)
{
    const int cores = node_count_allowed(node, LEVEL_CORE);

    fputs("#!/bin/sh\n", out);
    shell_comment(out, "Binds %zu ranks on each node like %s (%d cores). Written by `mpituner bind`.",
                  mapping->count, node->host ? node->host : "the one described", cores);
    fputs("# Usage: srun|mpiexec ... THIS_FILE PROGRAM...\n"
          "refuse() {\n"
          "    printf '%s: %s\\n' \"$0\" \"$1\" >&2\n"
          "    exit 2\n"
          "}\n"
          "[ $# -gt 0 ] || refuse 'name the program to run'\n"
          "rank=",
          out);
    local_rank_write(out);
    fprintf(out,
            "\n[ -n \"$rank\" ] || refuse 'start it with srun or mpiexec'\n"
            "[ \"${SLURM_CPUS_ON_NODE-%d}\" -ge %d ] || refuse 'it needs whole nodes; add --exclusive'\n"
            "case $rank in\n",
            cores, cores);
    ARRAY_FOREACH (const struct share, share, *mapping) {
        fprintf(out, "%td)", share - mapping->items);
        assignment_write("cpus", cpus_text(share->cpus), out);
        assignment_write("gpus", offer_gpu_value(offer, share->gpus), out);
        assignment_write("nics", offer_nic_value(offer, share->nics), out);
        fputs(" ;;\n", out);
    }
    fprintf(out,
            "*) refuse \"it is for %zu ranks on a node, and has no place for local rank $rank\" ;;\nesac\n",
            mapping->count);
    if (offer->gpus.count)
        gpus_write(offer, out);
    if (offer->nics.count)
        fputs("[ \"${" NET_DEVICES "-all}\" != all ] || export " NET_DEVICES "=\"$nics\"\n", out);
    for (const char *const *name = rebinding_switches; *name; name++)
        fprintf(out, "export %s=0\n", *name);
    fputs("[ -z \"${I_MPI_PIN_INFO-}\" ] || export I_MPI_PIN=0\n"
          "exec taskset -c \"$cpus\" \"$@\"\n",
          out);
}
