#include "tuner/tools/stacks/stacks.h"

#include "common/json.h"
#include "tuner/format/fold.h"
#include "tuner/format/prose.h"

#include <stdlib.h>

enum { MOST_GROUPS = 8, MOST_FRAMES = 12 };

static void group_write(const struct stack_group *group, bool names_step, bool in_full, FILE *out)
{
    const struct rank_stack *stack = group->first;
    char *ranks = fold_ranks(group->ranks), *hosts = fold_hosts(&group->hosts);

    fputc('\n', out);
    if (names_step && stack->process.identity.step != NO_STEP)
        fprintf(out, "step %d, ", stack->process.identity.step);
    fprintf(out, "%s on %s ", ranks, prose_flatten(hosts));
    if (group->hosts.count == 1)
        fprintf(out, "(pid %ld): ", (long)stack->process.pid);
    else
        fprintf(out, "(%zu ranks): ", group->hosts.count);
    if (stack_is_in_mpi(stack))
        fprintf(out, "in %s\n", stack->frames.items[0]);
    else
        fputs(stack->failure ? "no backtrace\n" : "outside MPI\n", out);
    if (stack->failure)
        prose_print(out, 4, "    %s", stack->failure);
    for (size_t i = 0; i < stack->frames.count && (in_full || i < MOST_FRAMES); i++)
        prose_print(out, 8, "    %s", stack->frames.items[i]);
    if (!in_full && stack->frames.count > MOST_FRAMES)
        fprintf(out, "    and %zu more, which --all shows\n", stack->frames.count - MOST_FRAMES);
    free(ranks);
    free(hosts);
}

void stacks_write_text(const struct stacks *stacks, const char *subject, bool in_full, FILE *out)
{
    const struct stack_group *largest = stacks->groups.items;
    size_t places = 0, hidden = 0;

    ARRAY_FOREACH (const struct stack_group, group, stacks->groups) {
        places += !group->first->failure;
        largest = group->hosts.count >= largest->hosts.count ? group : largest;
    }
    fprintf(out, "%s: %zu rank%s in %zu place%s%s\n", subject, stacks->ranks.count,
            plural(stacks->ranks.count), places, plural(places), places > 1 ? ", the rarest first" : "");
    ARRAY_FOREACH (const struct stack_group, group, stacks->groups) {
        if (in_full || group - stacks->groups.items < MOST_GROUPS || group == largest ||
            group->first->failure)
            group_write(group, stacks->has_several_steps, in_full, out);
        else
            hidden++;
    }
    if (hidden)
        fprintf(out, "\n--all shows %zu more place%s.\n", hidden, plural(hidden));
    for (size_t i = 0; i < stacks->notes.count; i++) {
        fputc('\n', out);
        prose_print(out, 6, "Note: %s", stacks->notes.items[i]);
    }
}

void stacks_write_json(const struct stacks *stacks, FILE *out)
{
    cJSON *root = checked(cJSON_CreateObject());

    cJSON_AddNumberToObject(root, "format", 1);
    cJSON *groups = cJSON_AddArrayToObject(root, "groups");
    ARRAY_FOREACH (const struct stack_group, group, stacks->groups) {
        const struct rank_stack *stack = group->first;
        cJSON *item = json_append_object(groups), *ranks = cJSON_AddArrayToObject(item, "ranks");

        /* A group's ranks lie together. */
        for (const struct rank_stack *member = stack; member < stack + group->hosts.count; member++) {
            cJSON *rank = json_append_object(ranks);

            cJSON_AddNumberToObject(rank, "rank", member->process.identity.rank);
            json_add_text(rank, "host", member->host);
            cJSON_AddNumberToObject(rank, "pid", member->process.pid);
        }
        if (stack->process.identity.step != NO_STEP)
            cJSON_AddNumberToObject(item, "step", stack->process.identity.step);
        json_add_text(item, "call", stack_is_in_mpi(stack) ? stack->frames.items[0] : NULL);
        cJSON_AddItemToObject(item, "frames", json_from_strings(&stack->frames));
        json_add_text(item, "failure", stack->failure);
    }
    cJSON_AddItemToObject(root, "notes", json_from_strings(&stacks->notes));
    json_write_indented(root, out);
}
