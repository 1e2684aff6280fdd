#include "benchmarks/harness/probe.h"

#include "benchmarks/algorithms/control.h"
#include "benchmarks/harness/config.h"
#include "benchmarks/ranks/gpu.h"
#include "benchmarks/ranks/links.h"
#include "benchmarks/ranks/loaded.h"
#include "common/file.h"

#include <stdlib.h>
#include <unistd.h>

static void job_write(const struct world *world, FILE *out)
{
    cJSON *record = checked(cJSON_CreateObject());
    struct strlist controls = { 0 };

    control_begin();
    control_list(&controls);
    control_end();
    json_add_text(record, "library", world->library);
    loaded_describe(record);
    gpus_describe(record);
    cJSON_AddNumberToObject(record, "ranks", world->all.size);
    cJSON_AddItemToObject(record, "controls", json_from_strings(&controls));
    json_write_line(record, out);
    strlist_clear(&controls);
}

int probe_run(char *const *argv)
{
    struct error err;
    struct world world = { 0 };
    cJSON *facts = json_parse(argv[PROBE_ARGUMENT_FACTS], &err);
    int rc = 0;

    if (!cJSON_IsObject(facts)) {
        fputs(PROGRAM ": " PROBE_OPTION " is for `mpituner check`\n", stderr);
        cJSON_Delete(facts);
        return EXIT_BAD_INPUT;
    }
    MPI_Init(NULL, NULL);
    world_discover(&world);
    cJSON_AddNumberToObject(facts, "rank", world.all.index);
    json_take_text(facts, "cpus", cpus_text(&world.cpus));
    cJSON_AddNumberToObject(facts, "tcp_from", links_find_tcp(&world));
    if (same_text(argv[PROBE_ARGUMENT_LINKS], PROBE_WITH_LINKS))
        links_time(&world, checked(cJSON_AddArrayToObject(facts, "links")));
    char *ranks = team_gather_records(&world.all, facts);
    fflush(stdout); /* the libraries' logs */
    team_rest(&world.all);
    if (ranks) {
        struct text text;

        job_write(&world, text_open(&text));
        fputs(ranks, text.out);
        if ((rc = file_replace(argv[PROBE_ARGUMENT_OUTPUT], text_close(&text), &err)))
            fprintf(stderr, PROGRAM ": %s\n", err.text);
        free(text.data);
    }
    free(ranks);
    team_rest(&world.all);
    world_release(&world);
    usleep(FINALIZE_PAUSE_US);
    MPI_Finalize();
    return rc ? EXIT_COULD_NOT : EXIT_DONE;
}
