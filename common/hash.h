#ifndef COMMON_HASH_H
#define COMMON_HASH_H

#include <stdint.h>

/* The same on every platform and in every version, so it may be stored. It is no defence against forgery. */
uint64_t hash_text(const char *text);

#endif
