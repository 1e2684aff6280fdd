/* Sizes and durations, as people type and read them. */
#ifndef COMMON_UNITS_H
#define COMMON_UNITS_H

#include "common/error.h"
#include "common/memory.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_SIZES = 1024 };
#define LARGEST_SIZE_BYTES ((size_t)1 << 30)

/* Message sizes in bytes, ascending, without repeats. */
struct sizes {
    size_t *items;
    size_t count;
};

/* Both ends are inclusive. */
struct size_range {
    size_t min_bytes;
    size_t max_bytes;
};

#define NO_UPPER_SIZE SIZE_MAX
#define ALL_SIZES ((struct size_range){ 0, NO_UPPER_SIZE })
#define NO_SIZES ((struct size_range){ NO_UPPER_SIZE, 0 })

/* Returned by value, so that it can stand among the arguments of printf. */
struct short_text {
    char text[64];
};

/* "512", "64K", "64 KiB", "1.5M". K, M and G are powers of 1024, in either case. */
int bytes_parse(const char *text, size_t *bytes, struct error *err);
/* "90", "90s", "30m", "1h30m", "2 min", "500us", or Slurm's "[D-]H:MM:SS". Always above zero. */
int duration_parse(const char *text, double *seconds, struct error *err);
/* Adds sizes and doubling ranges, separated by commas: "8:1M", "8,64K", "8:64,1000".
 * Refuses a comma that may be between thousands ("1,536"), unless a space follows it. */
int sizes_parse(const char *text, struct sizes *sizes, struct error *err);
void sizes_add(struct sizes *sizes, size_t bytes);
/* Text that sizes_parse() reads back, such as "8:1M,1536K". The caller frees it. */
char *sizes_text(const struct sizes *sizes);
void sizes_clear(struct sizes *sizes);

/* "8 B", "1.5 KiB", "1025 B": always exact. */
struct short_text bytes_format(size_t bytes);
bool size_range_holds(struct size_range range, size_t bytes);
/* The least that holds both. */
struct size_range size_range_join(struct size_range a, struct size_range b);
bool size_range_is_all(struct size_range range);
/* "all sizes", "up to 4 KiB", "from 8 KiB", "1 KiB to 4 KiB", "over 4 KiB to 1 MiB". */
struct short_text size_range_format(struct size_range range);
/* "0.4 s", "42 s", "3 min 5 s", "2 h 10 min". */
struct short_text duration_format(double seconds);
/* "01:13:41", "2-00:00:00". */
struct short_text slurm_time_format(double seconds);

#endif
