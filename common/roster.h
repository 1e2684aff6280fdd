/* The file through which the tuner tells a group of jobs in lockstep who takes part. */
#ifndef COMMON_ROSTER_H
#define COMMON_ROSTER_H

#include "common/error.h"

#include <stdbool.h>

enum { MOST_SEATS = 16 };

struct seat {
    char name[48]; /* of its socket on each node; random, so that no other user can take it first */
    bool is_gone;  /* its job has ended */
};

struct roster {
    struct seat seats[MOST_SEATS];
    int count;
};

/* Writes a new file, which only its owner can read. */
int roster_create(const char *path, int seats, struct error *err);
int roster_mark_gone(const char *path, int seat, struct error *err);
int roster_read(const char *path, struct roster *roster, struct error *err);

#endif
