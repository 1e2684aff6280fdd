/* Whether malloc heeds one of glibc's variables. Another allocator may have taken its place. */
#ifndef BENCHMARKS_RANKS_ALLOCATOR_H
#define BENCHMARKS_RANKS_ALLOCATOR_H

enum obedience { OBEDIENCE_UNKNOWN, OBEDIENCE_SHOWN, OBEDIENCE_LACKING };

/* It leaves the thresholds that glibc adjusts by itself as they were. */
enum obedience allocator_obeys(const char *variable);

#endif
