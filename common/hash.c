#include "common/hash.h"

#include "common/random.h"

/* 64-bit FNV-1a, mixed so that any of its bits will serve. */
uint64_t hash_text(const char *text)
{
    struct random mixer = { UINT64_C(0xcbf29ce484222325) };

    for (; *text; text++)
        mixer.state = (mixer.state ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return random_next(&mixer);
}
