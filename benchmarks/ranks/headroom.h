/* How much more memory may be used. Each gives bytes, or INFINITY where it finds no limit. */
#ifndef BENCHMARKS_RANKS_HEADROOM_H
#define BENCHMARKS_RANKS_HEADROOM_H

/* The least of MemAvailable and what is left in this process's cgroups, v1 or v2, and those above them.
 * `root` is put before /proc and /sys. */
double headroom_of_node(const char *root);
/* Under RLIMIT_AS and RLIMIT_DATA. */
double headroom_of_process(void);

#endif
