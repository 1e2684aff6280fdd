/* A site's documentation, from a sweep. Each kind of table is one builder and one row in site.c. */
#ifndef TUNER_RENDER_SITE_SITE_H
#define TUNER_RENDER_SITE_SITE_H

#include "tuner/analysis/selection.h"
#include "tuner/format/document.h"
#include "tuner/format/numbers.h"

/* Where a builder adds its tables. It keeps track of where their rows come from. */
struct sheet {
    const struct selection *selection; /* after selection_measure() */
    struct document *document;
    const char *command; /* that prints the tables again. If NULL, they carry no source or command */
    /* The rest is of the open table. */
    struct table *table;
    bool names_library, names_shape; /* in columns of their own */
    ARRAY_OF(const struct target *) targets;
};

/* Adds tables and paragraphs, but no heading. Adds nothing if the sweep has nothing of its kind. */
typedef void site_builder(struct sheet *sheet);

site_builder site_add_overview, site_add_placements, site_add_settings, site_add_meanings, site_add_variables,
    site_add_snippets, site_add_libraries, site_add_point_to_point, site_add_collectives,
    site_add_distributions, site_add_transports, site_add_algorithms, site_add_avoid, site_add_system,
    site_add_application;

struct site_kind {
    const char *name;
    const char *heading;
    site_builder *add;
    const char *needs; /* what a sweep must hold for it */
};

/* In the same order. The names end in NULL. */
extern const struct site_kind site_kinds[];
extern const char *const site_kind_names[];

struct site_request {
    const char *title;    /* of the page; NULL for the usual one */
    const char *command;  /* that prints the same again */
    bool has_only_tables; /* as CSV has, so each must name its source. Otherwise that stands once */
};

void site_add_kind(const struct selection *selection, const struct site_kind *kind,
                   const struct site_request *request, struct document *document);
/* Every kind that the sweep has, under headings. */
void site_add_page(const struct selection *selection, const struct site_request *request,
                   struct document *document);
/* `subject` and, if all was measured on one cluster, its name. The caller frees it. */
char *site_title(const struct selection *selection, const char *subject);
/* When, where and with what it was all measured. The caller frees it. */
char *site_source(const struct selection *selection);
/* False for logs of the default alone, which are only times. */
bool selection_compares_settings(const struct selection *selection);
/* The launches, or of imported results the logs. */
size_t site_count_runs(const struct selection *selection);
/* Adds a warning for imported and for simulated results. */
void site_add_origins(const struct selection *selection, struct document *document);

#endif
