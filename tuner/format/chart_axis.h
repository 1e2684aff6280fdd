/* Where values lie along an axis, and which of them get a label. */
#ifndef TUNER_FORMAT_CHART_AXIS_H
#define TUNER_FORMAT_CHART_AXIS_H

#include "common/units.h"

/* Sizes are in bytes, and times in microseconds. */
enum quantity { QUANTITY_NUMBER, QUANTITY_SIZE, QUANTITY_COUNT, QUANTITY_TIME };

struct axis {
    const char *title; /* borrowed; for a number, it names the unit */
    enum quantity quantity;
    bool is_log; /* otherwise it is linear, and includes zero */
};

enum { MOST_TICKS = 8 };

struct scale {
    const struct axis *axis; /* borrowed */
    double low, high;
    double zero; /* where a log axis of sizes puts 0 B */
    double ticks[MOST_TICKS];
    size_t tick_count;
};

bool axis_can_show(const struct axis *axis, double value);
/* Fits values that the axis can show. */
struct scale scale_fit(const struct axis *axis, const double *values, size_t count);
/* From 0 at its low end to 1 at its high end. */
double scale_place(const struct scale *scale, double value);
/* "64 KiB", "16", "2.5 ms", "12,300". Times and numbers have three digits. */
struct short_text quantity_format(enum quantity quantity, double value);

#endif
