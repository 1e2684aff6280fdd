/* A site's documentation, from a sweep. Each kind of table is one builder and one row in site.c. */
#ifndef TUNER_RENDER_SITE_SITE_H
#define TUNER_RENDER_SITE_SITE_H

#include "tuner/analysis/selection.h"
#include "tuner/format/document.h"
#include "tuner/render/site/site_numbers.h"

/* All is borrowed. */
struct site {
    const struct selection *selection;
    /* What regenerates the page; each table adds its --kind. If NULL, tables carry no source or command. */
    const char *command;
};

/* Adds tables and paragraphs, but no heading. Adds nothing if the sweep has nothing of its kind. */
typedef void site_builder(const struct site *site, struct document *document);

site_builder site_add_settings, site_add_snippets, site_add_libraries, site_add_point_to_point,
    site_add_collectives, site_add_distributions, site_add_transports, site_add_algorithms, site_add_avoid,
    site_add_system, site_add_application;

struct site_kind {
    const char *name;
    const char *heading;
    site_builder *add;
    const char *needs; /* what a sweep must hold for it */
};

/* In the same order. The names end in NULL. */
extern const struct site_kind site_kinds[];
extern const char *const site_kind_names[];

/* Every kind that the sweep has, under headings. */
void site_add_page(const struct site *site, struct document *document);
/* NULL unless the plan's application was timed. */
const struct cell *site_application_cell(const struct selection *selection);
/* The launches, or of imported results the logs. */
size_t site_count_runs(const struct selection *selection);
/* Adds a warning for imported and for simulated results. */
void site_add_origins(const struct site *site, struct document *document);

#endif
