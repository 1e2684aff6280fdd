#include "tuner/format/report_frame.h"

#include "tuner/format/chart_svg.h"

/* A table with more characters in a row scrolls on a phone, where its columns would hold a word a line. */
enum { WORDY_ROW = 80 };

static const char report_style[] =
    ":root{color-scheme:light dark;--page:#f6f7f9;--paper:#fff;--ink:#1c2430;--soft:#596474;--rule:#dfe3ea;"
    "--accent:#0066a1;--warn:#a84600}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#11161d;--paper:#1a2029;--ink:#e8ecf2;--soft:#a3aebd;"
    "--rule:#2f3846;--accent:#6cc0f0;--warn:#f5a35c}}\n"
    "*{box-sizing:border-box}\n"
    "body{margin:0 auto;max-width:1240px;padding:2.2rem clamp(12px,3vw,32px) 4rem;background:var(--page);"
    "color:var(--ink);font:15px/1.55 system-ui,'Segoe UI',Helvetica,Arial,sans-serif;"
    "overflow-wrap:break-word}\n"
    "h1{font-size:2rem;line-height:1.2;margin:0 0 .3rem}\n"
    "h2{font-size:1.35rem;line-height:1.3;margin:2.8rem 0 .8rem;padding-top:1.2rem;"
    "border-top:1px solid var(--rule)}\n"
    "h3{font-size:1.08rem;margin:0}h2 a{float:right;font-size:.85rem;font-weight:400}\n"
    "p,li{max-width:52rem}p{margin:.6rem 0}a{color:var(--accent)}.lead{color:var(--soft);margin-top:.2rem}\n"
    "nav{display:flex;flex-wrap:wrap;gap:.2rem 1.2rem}\n"
    ".warning-box p{max-width:none;padding:.7rem 1rem;border-left:4px solid var(--warn);"
    "background:var(--paper)}\n"
    ".cards{display:grid;gap:12px;grid-template-columns:repeat(auto-fit,minmax(min(100%,270px),1fr));"
    "margin:1.4rem 0 1rem}\n"
    ".card{padding:1rem 1.2rem;border:1px solid var(--rule);border-radius:8px;background:var(--paper);"
    "color:inherit;text-decoration:none}.card:hover{border-color:var(--accent)}\n"
    ".card strong{display:block;font-size:1.6rem;line-height:1.5}.gain strong{color:var(--accent)}\n"
    ".card span{color:var(--soft)}.card em{margin-left:.6em;color:var(--warn);font-weight:700}\n"
    "details{margin:1.3rem 0}details details{margin:.8rem 0}summary{cursor:pointer}summary "
    "h3{display:inline}\n"
    ".charts{display:grid;gap:12px;grid-template-columns:repeat(auto-fill,minmax(min(100%,340px),1fr));"
    "margin:12px 0}\n"
    "figure{margin:12px 0;max-width:100%;overflow-x:auto}svg{display:block;max-width:100%;height:auto}\n"
    ".charts figure,.maps figure{margin:0}.charts svg{width:100%;max-width:520px}\n"
    ".maps{display:flex;flex-wrap:wrap;gap:12px;margin:12px 0}\n"
    ".table{overflow-x:auto;margin:1rem 0}\n"
    "table{border-collapse:collapse;width:100%;font-size:.9rem;font-variant-numeric:tabular-nums}\n"
    "caption{text-align:left;font-weight:600;padding-bottom:.4rem}\n"
    "th,td{padding:.45rem .8rem;text-align:left;vertical-align:top;background:var(--paper);"
    "border-bottom:1px solid var(--rule)}th{color:var(--soft);font-weight:600}\n"
    "td[style]{white-space:nowrap}\n"
    "pre{white-space:pre-wrap;overflow-wrap:anywhere;padding:.9rem 1.1rem;border:1px solid "
    "var(--rule);border-radius:8px;"
    "background:var(--paper);font-size:.88rem}\n"
    "@media(max-width:600px){table,pre{font-size:.8rem}th,td{padding:.4rem .35rem}"
    "pre{white-space:pre;overflow-x:auto}.wordy table{min-width:44rem}}\n"
    "@media print{figure{break-inside:avoid}svg{min-width:0!important}nav,h2 "
    "a{display:none}}\n";

const char report_method_html[] =
    "<p>A setting is confirmed only if it took effect, computed correctly and was faster in fresh "
    "launches. Imported timings have had none of these checks.</p>\n<ul>\n"
    "<li>Two launches with the same settings can differ by more than most settings gain. So in a sweep, "
    "other settings and the default run back to back in shuffled rounds, and only launches of one round are "
    "compared.</li>\n"
    "<li>The best settings then meet the default again in fresh rounds. Only those give the reported gain: "
    "the median over the rounds of the geometric mean of the speed-ups.</li>\n"
    "<li>A gain must reach 5%, with its interval above 1 and no benchmark clearly over 10% slower "
    "at any size.</li>\n"
    "<li>Charts show the median of all launches with the same settings. The band is its 95% interval or, "
    "with under "
    "six launches, their range. Those launches are not paired, so judge gains by the heat maps.</li>\n"
    "<li>Where a gain is a microbenchmark's, a program has it only for the time that it spends in such "
    "calls.</li>\n"
    "</ul>\n";

void report_open(const char *title, FILE *out)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"generator\" content=\"mpituner\">\n"
          "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n"
          "<link rel=\"icon\" href=\"data:,\">\n<title>",
          out);
    html_write_text(title, out);
    fprintf(out, "</title>\n<style>\n%s%s</style>\n</head>\n<body>\n<h1 id=\"top\">", report_style,
            svg_style);
    html_write_text(title, out);
    fputs("</h1>\n", out);
}

static bool is_wordy(const struct table *table)
{
    size_t characters = 0;

    for (size_t column = 0; column < table->columns.count; column++)
        characters += table_column_width(table, column);
    return table->columns.count > 2 && characters > WORDY_ROW;
}

void report_put(struct document *document, FILE *out)
{
    ARRAY_FOREACH (const struct block, block, document->blocks) {
        if (block->kind == BLOCK_TABLE)
            fprintf(out, "<div class=\"table%s\">", is_wordy(block->table) ? " wordy" : "");
        block_write_html(block, out);
        fputs(block->kind == BLOCK_TABLE ? "</div>\n" : "", out);
    }
    document_clear(document);
}
