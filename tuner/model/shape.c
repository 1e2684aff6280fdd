#include "tuner/model/shape.h"

#include <string.h>

int shape_ranks(const struct shape *shape)
{
    return shape->nodes * shape->ranks_per_node;
}

bool shape_is_large(const struct shape *shape)
{
    return shape_ranks(shape) >= LARGE_SHAPE_RANKS;
}

int shape_compare(const struct shape *a, const struct shape *b)
{
    if (a->nodes != b->nodes)
        return a->nodes - b->nodes;
    if (a->ranks_per_node != b->ranks_per_node)
        return a->ranks_per_node - b->ranks_per_node;
    if (a->threads_per_rank != b->threads_per_rank)
        return a->threads_per_rank - b->threads_per_rank;
    if (a->gpus_per_node != b->gpus_per_node)
        return a->gpus_per_node - b->gpus_per_node;
    return (int)a->buffers - (int)b->buffers;
}

bool shape_is_same_job(const struct shape *a, const struct shape *b)
{
    struct shape like_b = *a;

    like_b.buffers = b->buffers;
    return !shape_compare(&like_b, b);
}

static void count_append(struct shape_text *out, const char *before, int count, const char *noun)
{
    const size_t used = strlen(out->text);

    snprintf(out->text + used, sizeof out->text - used, "%s%d %s%s", before, count, noun,
             count == 1 ? "" : "s");
}

struct shape_text shape_format(const struct shape *shape)
{
    struct shape_text out = { "" };

    count_append(&out, "", shape->nodes, "node");
    count_append(&out, " x ", shape->ranks_per_node, "rank");
    if (shape->threads_per_rank > 1)
        count_append(&out, " x ", shape->threads_per_rank, "thread");
    if (shape->gpus_per_node)
        count_append(&out, " with ", shape->gpus_per_node, "GPU");
    const size_t used = strlen(out.text);

    if (shape->buffers)
        snprintf(out.text + used, sizeof out.text - used, ", %s buffers", buffers_titles[shape->buffers]);
    return out;
}

void shape_write(const struct shape *shape, cJSON *object)
{
    cJSON_AddNumberToObject(object, "nodes", shape->nodes);
    cJSON_AddNumberToObject(object, "ranks_per_node", shape->ranks_per_node);
    cJSON_AddNumberToObject(object, "threads_per_rank", shape->threads_per_rank);
    cJSON_AddNumberToObject(object, "gpus_per_node", shape->gpus_per_node);
    if (shape->buffers)
        json_add_text(object, "buffers", buffers_names[shape->buffers]);
}

int shape_check_limit(const struct shape *shape, struct error *err)
{
    return shape->ranks_per_node <= MOST_RANKS / shape->nodes
               ? 0
               : fail_input(err, "%d nodes with %d ranks each exceed the limit of %d ranks", shape->nodes,
                            shape->ranks_per_node, MOST_RANKS);
}

bool shape_read(const cJSON *object, struct shape *shape)
{
    *shape = (struct shape){ json_count(object, "nodes", 0), json_count(object, "ranks_per_node", 0),
                             json_count(object, "threads_per_rank", 1),
                             json_count(object, "gpus_per_node", 0), BUFFERS_HOST };
    if (json_get(object, "buffers") && !buffers_parse(json_text(object, "buffers"), &shape->buffers))
        return false;
    return JSON_KEYS_FIT(object, JSON_COUNT, "threads_per_rank", "gpus_per_node") && shape->nodes &&
           shape->ranks_per_node && shape->threads_per_rank &&
           shape->ranks_per_node <= MOST_RANKS / shape->nodes;
}
