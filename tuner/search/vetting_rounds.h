/* The launches that vet a candidate, and find the part that fails it. */
#ifndef TUNER_SEARCH_VETTING_ROUNDS_H
#define TUNER_SEARCH_VETTING_ROUNDS_H

#include "tuner/search/round.h"

/* Fills `next` if that stage has something left to learn about the candidate. */
void vetting_next(struct search *search, enum stage stage, const struct candidate *candidate,
                  struct round *next);

#endif
