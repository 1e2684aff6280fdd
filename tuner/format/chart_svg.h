/* What charts and heat maps share: the frame, the text and the colours. */
#ifndef TUNER_FORMAT_CHART_SVG_H
#define TUNER_FORMAT_CHART_SVG_H

#include "common/error.h"

#include <stdio.h>

/* A file brings its own style and background. A page holds `svg_style` once, for all its drawings. */
enum svg_home { SVG_IN_FILE, SVG_IN_PAGE };
extern const char svg_style[];

/* All is borrowed, and plain text. */
struct caption {
    const char *title;
    const char *subtitle; /* or NULL */
    const char *warning;  /* a word that must not be missed, such as "simulated"; or NULL */
};

enum { SVG_MARGIN = 14, SVG_CAPTION_HEIGHT = 52 };

void svg_open(const struct caption *caption, double width, double height, enum svg_home home, FILE *out);
void svg_close(FILE *out);
/* A generous guess, since the font is the reader's. */
double svg_text_width(const char *text);
/* Text wider than `room` is shortened, and shown whole on hover. */
void svg_text(double x, double y, const char *classes, double room, const char *text, FILE *out);
/* As html_write_text(), less the control characters that XML forbids. */
void svg_escape(const char *text, FILE *out);

#endif
