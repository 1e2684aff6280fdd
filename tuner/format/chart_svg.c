#include "tuner/format/chart_svg.h"

#include "tuner/format/document.h"
#include "tuner/format/prose.h"

#include <stdlib.h>

#define CHARACTER_WIDTH 6.5
#define CAPITAL_WIDTH 8.0
#define TITLE_SCALE 1.3
/* On a narrow page a drawing shrinks, and scrolls where its text would become too small. */
#define LEAST_SCALE 0.7

/* The lines' colours are Okabe and Ito's, which stay apart under the common kinds of colour blindness. */
const char svg_style[] =
    ".plot{--paper:#fff;--ink:#1c2430;--soft:#596474;--grid:#e4e8ee;--even:#f0f2f5;--up:#0072b2;"
    "--down:#d55e00;--k0:#7d8796;--k1:#0072b2;--k2:#e69f00;--k3:#009e73;--k4:#cc79a7;--k5:#d55e00;"
    "--k6:#56b4e9;font:12px system-ui,'Segoe UI',Helvetica,Arial,sans-serif}\n"
    "@media(prefers-color-scheme:dark){.plot{--paper:#1a2029;--ink:#e8ecf2;--soft:#a3aebd;--grid:#2f3846;"
    "--even:#242c38;--up:#2b8fdb;--down:#e0701a;--k0:#9aa3b0;--k1:#56b4e9;--k3:#1fbf92;--k5:#f0e442;"
    "--k6:#8c8cff}}\n"
    ".plot text{fill:var(--ink)}.plot .soft{fill:var(--soft)}.plot .small{font-size:11px}\n"
    ".plot .title{font-size:14px;font-weight:600}.plot .warning{fill:var(--down);font-weight:700}\n"
    ".plot .mid{text-anchor:middle}.plot .end{text-anchor:end}\n"
    ".plot .paper{fill:var(--paper);stroke:var(--grid)}.plot .grid{stroke:var(--grid);fill:none}\n"
    ".plot .line{fill:none;stroke:currentColor;stroke-width:1.8;stroke-linejoin:round}\n"
    ".plot .dashed{stroke-dasharray:5 4;stroke-width:1.4}\n"
    ".plot .band{fill:currentColor;opacity:.16}.plot .mark{fill:currentColor}\n"
    ".plot .k0{color:var(--k0)}.plot .k1{color:var(--k1)}.plot .k2{color:var(--k2)}"
    ".plot .k3{color:var(--k3)}.plot .k4{color:var(--k4)}.plot .k5{color:var(--k5)}"
    ".plot .k6{color:var(--k6)}\n"
    ".plot .probe{fill:var(--ink);opacity:0}.plot .probe:hover{opacity:.08}\n"
    ".plot .even{fill:var(--even)}.plot .up{fill:var(--up)}.plot .down{fill:var(--down)}\n"
    ".plot .tile:hover rect{stroke:var(--ink)}\n";

void svg_escape(const char *text, FILE *out)
{
    char *flat = prose_flatten(xstrdup(text));

    html_write_text(flat, out);
    free(flat);
}

/* Only the first byte of a character counts. */
static double byte_width(char byte)
{
    return (byte & 0xc0) == 0x80 ? 0 : byte >= 'A' && byte <= 'Z' ? CAPITAL_WIDTH : CHARACTER_WIDTH;
}

double svg_text_width(const char *text)
{
    double width = 0;

    for (; *text; text++)
        width += byte_width(*text);
    return width;
}

void svg_text(double x, double y, const char *classes, double room, const char *text, FILE *out)
{
    fprintf(out, "<text x=\"%.0f\" y=\"%.0f\" class=\"%s\">", x, y, classes);
    if (svg_text_width(text) > room) {
        size_t length = 0;

        for (double used = 0; text[length]; length++)
            if ((used += byte_width(text[length])) > room - CHARACTER_WIDTH)
                break;
        char *start = xstrndup(text, length);
        svg_escape(start, out);
        fputs("…<title>", out);
        svg_escape(text, out);
        fputs("</title>", out);
        free(start);
    } else
        svg_escape(text, out);
    fputs("</text>", out);
}

void svg_open(const struct caption *caption, double width, double height, enum svg_home home, FILE *out)
{
    const double room = width - 2 * SVG_MARGIN,
                 warning_room = caption->warning ? TITLE_SCALE * svg_text_width(caption->warning) : 0;

    fprintf(out,
            "<svg%s class=\"plot\" width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\" role=\"img\" "
            "aria-label=\"",
            home == SVG_IN_FILE ? " xmlns=\"http://www.w3.org/2000/svg\"" : "", width, height, width, height);
    svg_escape(caption->title, out);
    if (home == SVG_IN_PAGE)
        fprintf(out, "\" style=\"min-width:%.0fpx", LEAST_SCALE * width);
    fputs("\">\n", out);
    if (home == SVG_IN_FILE)
        fprintf(out, "<style>\n%s</style>\n", svg_style);
    fprintf(out, "<rect class=\"paper\" x=\".5\" y=\".5\" width=\"%.0f\" height=\"%.0f\" rx=\"8\"/>\n",
            width - 1, height - 1);
    svg_text(SVG_MARGIN, 24, "title", (room - warning_room) / TITLE_SCALE, caption->title, out);
    if (caption->warning)
        svg_text(width - SVG_MARGIN, 24, "warning end", room, caption->warning, out);
    if (caption->subtitle)
        svg_text(SVG_MARGIN, 41, "soft small", room * 1.08, caption->subtitle, out);
    fputc('\n', out);
}

void svg_close(FILE *out)
{
    fputs("</svg>\n", out);
}
