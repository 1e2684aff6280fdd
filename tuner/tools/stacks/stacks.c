#include "tuner/tools/stacks/stacks.h"

#include "tuner/format/fold.h"

#include <stdlib.h>
#include <string.h>

bool stack_is_in_mpi(const struct rank_stack *stack)
{
    return stack->frames.count && frame_is_mpi_call(stack->frames.items[0]);
}

static int compare_places(const struct rank_stack *a, const struct rank_stack *b)
{
    int order = a->process.identity.step - b->process.identity.step;

    if (!order)
        order = strcmp(a->failure ? a->failure : "", b->failure ? b->failure : "");
    if (!order)
        order = (int)a->frames.count - (int)b->frames.count;
    for (size_t i = 0; !order && i < a->frames.count; i++)
        order = strcmp(a->frames.items[i], b->frames.items[i]);
    return order;
}

static int compare_stacks(const void *first, const void *second)
{
    const struct rank_stack *a = first, *b = second;
    const int order = compare_places(a, b);

    return order ? order : a->process.identity.rank - b->process.identity.rank;
}

/* Among groups of one size, those outside MPI are what the others wait for. */
static int compare_groups(const void *first, const void *second)
{
    const struct stack_group *a = first, *b = second;
    const int orders[] = { a->first->process.identity.step - b->first->process.identity.step,
                           (a->first->failure != NULL) - (b->first->failure != NULL),
                           (int)a->hosts.count - (int)b->hosts.count,
                           stack_is_in_mpi(a->first) - stack_is_in_mpi(b->first),
                           a->first->process.identity.rank - b->first->process.identity.rank };

    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

/* For the step whose ranks start at `first`. Returns where those of the next one start. */
static size_t absences_note(struct stacks *stacks, size_t first)
{
    const struct rank_identity *lead = &stacks->ranks.items[first].process.identity;
    hwloc_bitmap_t absent = checked(hwloc_bitmap_alloc()), seen = checked(hwloc_bitmap_alloc());
    size_t end = first;

    for (; end < stacks->ranks.count && stacks->ranks.items[end].process.identity.step == lead->step; end++)
        hwloc_bitmap_set(seen, (unsigned)stacks->ranks.items[end].process.identity.rank);
    if (lead->size)
        hwloc_bitmap_set_range(absent, 0, lead->size - 1);
    hwloc_bitmap_andnot(absent, absent, seen);
    char *ranks = fold_ranks(absent), *step = xformat(" of step %d", lead->step);
    if (!hwloc_bitmap_iszero(absent))
        strlist_addf(&stacks->notes,
                     "Found no process for %s%s: ended, not yet started, or on a node that was not reached.",
                     ranks, stacks->has_several_steps && lead->step != NO_STEP ? step : "");
    if ((size_t)hwloc_bitmap_weight(seen) < end - first)
        strlist_add_once(&stacks->notes, "Rank numbers repeat, so these are several MPI jobs.");
    free(ranks);
    free(step);
    hwloc_bitmap_free(absent);
    hwloc_bitmap_free(seen);
    return end;
}

void stacks_merge(struct stacks *stacks)
{
    struct stack_group *group = NULL;

    if (!stacks->ranks.count)
        return;
    qsort(stacks->ranks.items, stacks->ranks.count, sizeof *stacks->ranks.items, compare_stacks);
    ARRAY_FOREACH (const struct rank_stack, stack, stacks->ranks) {
        if (!group || compare_places(group->first, stack)) {
            group = ARRAY_APPEND(stacks->groups);
            *group = (struct stack_group){ .first = stack, .ranks = checked(hwloc_bitmap_alloc()) };
        }
        hwloc_bitmap_set(group->ranks, (unsigned)stack->process.identity.rank);
        strlist_add(&group->hosts, stack->host);
        stacks->has_several_steps |=
            stack->process.identity.step != stacks->ranks.items->process.identity.step;
    }
    qsort(stacks->groups.items, stacks->groups.count, sizeof *stacks->groups.items, compare_groups);
    for (size_t first = 0; first < stacks->ranks.count;)
        first = absences_note(stacks, first);
}

void stacks_clear(struct stacks *stacks)
{
    ARRAY_FOREACH (struct rank_stack, stack, stacks->ranks) {
        free(stack->host);
        free(stack->failure);
        strlist_clear(&stack->frames);
    }
    ARRAY_FOREACH (struct stack_group, group, stacks->groups) {
        hwloc_bitmap_free(group->ranks);
        strlist_clear(&group->hosts);
    }
    free(stacks->ranks.items);
    free(stacks->groups.items);
    strlist_clear(&stacks->notes);
    *stacks = (struct stacks){ 0 };
}
