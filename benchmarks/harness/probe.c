#include "benchmarks/harness/probe.h"

#include "benchmarks/algorithms/control.h"
#include "benchmarks/harness/config.h"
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
    json_take_text(record, "library_file", loaded_mpi_file());
    json_take_text(record, "ucx", loaded_ucx_version());
    cJSON_AddNumberToObject(record, "ranks", world->all.size);
    cJSON_AddItemToObject(record, "controls", json_from_strings(&controls));
    json_write_line(record, out);
    strlist_clear(&controls);
}

/* Frees `record`. Returns the lines of all ranks on rank 0, and NULL on the others. */
static char *ranks_gather(const struct world *world, bool with_links, cJSON *record)
{
    struct text line;

    cJSON_AddNumberToObject(record, "rank", world->all.index);
    json_take_text(record, "cpus", cpus_text(&world->cpus));
    cJSON_AddNumberToObject(record, "tcp_from", links_find_tcp(world));
    if (with_links)
        links_time(world, checked(cJSON_AddArrayToObject(record, "links")));
    json_write_line(record, text_open(&line));
    char *all = team_gather_text(&world->all, text_close(&line));
    free(line.data);
    return all;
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
    char *ranks = ranks_gather(&world, same_text(argv[PROBE_ARGUMENT_LINKS], PROBE_WITH_LINKS), facts);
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
