#ifndef TUNER_MODEL_SHAPE_H
#define TUNER_MODEL_SHAPE_H

#include "common/buffers.h"
#include "common/json.h"

#include <stdbool.h>

enum { MOST_RANKS = 1 << 20, LARGE_SHAPE_RANKS = 32 };

/* What a job asks for. Advice is given per library and shape. */
struct shape {
    int nodes;
    int ranks_per_node;
    int threads_per_rank;
    int gpus_per_node;
    enum buffers buffers;
};

/* The owner frees `items`. */
struct shapes {
    struct shape *items;
    size_t count;
};

int shape_ranks(const struct shape *shape);
/* Whether its launches are dear enough for the search to economise on them. */
bool shape_is_large(const struct shape *shape);
/* Orders shapes from small to large; 0 if they are equal. */
int shape_compare(const struct shape *a, const struct shape *b);
/* Whether they are equal, but for their buffers. */
bool shape_is_same_job(const struct shape *a, const struct shape *b);

struct shape_text {
    char text[112];
};
/* "2 nodes x 4 ranks", with threads, GPUs and their buffers where there are any. */
struct shape_text shape_format(const struct shape *shape);

/* Fails above MOST_RANKS, where no journal could be read back. */
int shape_check_limit(const struct shape *shape, struct error *err);

/* The four counts, and buffers other than the host's, are keys of `object` itself. */
void shape_write(const struct shape *shape, cJSON *object);
bool shape_read(const cJSON *object, struct shape *shape);

#endif
