#include "tuner/sweep/campaign.h"

#include "tuner/store/journal.h"

#include <stdlib.h>
#include <unistd.h>

int campaign_survey(const char *directory, const struct plan *plan, struct campaign *campaign,
                    struct error *err)
{
    const struct counts node_counts = job_node_counts(plan);

    *campaign = (struct campaign){ 0 };
    if (!(campaign->scheduler = scheduler_choose(plan, directory, err))) {
        campaign->scheduler_failure = xstrdup(err->text);
        campaign->has_several_schedulers = err->exit_status == EXIT_BAD_INPUT;
    }
    /* The scheduler first, so that a job that it calls ended has nothing more to add to the results. */
    ARRAY_FOREACH (const int, nodes, node_counts) {
        struct campaign_part *part = ARRAY_APPEND(campaign->parts);

        part->nodes = *nodes;
        if (!campaign->scheduler_failure &&
            job_report_make(campaign->scheduler, directory, *nodes, &part->job, err))
            campaign->scheduler_failure = xstrdup(err->text);
    }
    if (!(campaign->results =
              access(directory, F_OK) ? results_create(directory) : journals_load(directory, err)))
        return -1;
    /* A plan that names no node count has taken that of its allocation. */
    if (!plan->nodes.count && campaign->results->targets.count && !campaign->parts.items[0].job.id)
        campaign->parts.items[0].nodes = campaign->results->targets.items[0]->shape.nodes;
    ARRAY_FOREACH (struct campaign_part, part, campaign->parts)
        part->completion = completion_at(campaign->results, plan, part->nodes);
    return 0;
}

void campaign_clear(struct campaign *campaign)
{
    ARRAY_FOREACH (struct campaign_part, part, campaign->parts) {
        completion_clear(&part->completion);
        job_report_clear(&part->job);
    }
    results_destroy(campaign->results);
    free(campaign->parts.items);
    free(campaign->scheduler_failure);
    *campaign = (struct campaign){ 0 };
}

bool campaign_part_is_finished(const struct campaign_part *part)
{
    return part->completion.finished == part->completion.searches;
}

bool campaign_is_finished(const struct campaign *campaign)
{
    ARRAY_FOREACH (const struct campaign_part, part, campaign->parts)
        if (!campaign_part_is_finished(part))
            return false;
    return true;
}

bool campaign_is_active(const struct campaign *campaign)
{
    ARRAY_FOREACH (const struct campaign_part, part, campaign->parts)
        if (part->job.is_active)
            return true;
    return false;
}
