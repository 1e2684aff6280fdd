/* Does a rank use the fastest way to its peers? */
#include "common/openmpi_names.h"
#include "tuner/model/known_variables.h"
#include "tuner/mpi/openmpi_info.h"
#include "tuner/mpi/ucx_log.h"
#include "tuner/os/environment.h"
#include "tuner/tools/check/diagnosis.h"

#include <stdlib.h>
#include <string.h>

/* An adapter that does RDMA, or NULL. */
static const struct device *fast_nic(const struct probed_host *host)
{
    const enum device_kind fastest = devices_fastest_network(&host->devices);

    ARRAY_FOREACH (const struct device, nic, host->devices.nics)
        if (nic->kind == fastest && fastest != DEVICE_ETHERNET)
            return nic;
    return NULL;
}

/* Each of these takes over `what` if it knows the cause, and says whether it did. */

static bool variables_blame(struct diagnosis *diagnosis, const struct probed_host *host, bool within_node,
                            char *what)
{
    struct strlist names = { 0 }, set = { 0 };

    for (const struct known_variable *row = known_variables; row->pattern; row++) {
        const char *value = row->picks_transport ? environment_get(&host->environment, row->pattern) : NULL;

        if (value && (row->acts_within_node || !within_node)) {
            strlist_add(&names, row->pattern);
            strlist_addf(&set, "%s=%s", row->pattern, value);
        }
    }
    char *list = strlist_join(&set, " and ");
    struct problem *problem = set.count
                                  ? diagnosis_add(diagnosis, PROBLEM_TCP, host, what,
                                                  xformat("drop %s, so that the library may choose", list))
                                  : NULL;
    for (size_t i = 0; problem && i < names.count; i++)
        problem_mend_variable(problem, names.items[i], NULL);
    free(list);
    strlist_clear(&set);
    strlist_clear(&names);
    return problem != NULL;
}

/* Of a list of Open MPI's components, which a '^' turns into those to leave out. */
static bool admits_any(const char *list, const char *const *components)
{
    struct strlist names = { 0 };
    bool is_named = false;

    strlist_split(&names, list, "^, \"");
    for (size_t i = 0; i < names.count; i++)
        is_named |= is_one_of(names.items[i], components);
    const bool admits = !names.count || is_named != (strchr(list, '^') != NULL);
    strlist_clear(&names);
    return admits;
}

/* A variable overrides Open MPI's files, so it mends the site's too. */
static bool file_blame(struct diagnosis *diagnosis, const struct probed_host *host, bool within_node,
                       char *what)
{
    static const struct {
        const char *variable, *fast[3], *mended;
    } between = { OPENMPI_PREFIX "pml", { "ucx", "cm" }, "ucx,cm,ob1" },
      within = { OPENMPI_PREFIX "btl", { "vader", "sm" }, "self,vader,tcp" };
    const struct mpi_library library = diagnosis_library(diagnosis);

    if (!starts_with(library.version_text, openmpi_family.title))
        return false;
    const __typeof__(within) *choice = within_node ? &within : &between;
    const struct openmpi_info *info = openmpi_info_get(&library);
    const char *parameter = choice->variable + strlen(OPENMPI_PREFIX),
               *source = openmpi_info_field(info, parameter, "source"),
               *value = openmpi_info_field(info, parameter, "value");
    if (!source || !value || !starts_with(source, "file (") || admits_any(value, choice->fast))
        return false;
    source += strlen("file (");
    problem_mend_variable(
        diagnosis_add(diagnosis, PROBLEM_TCP, host, what,
                      xformat("delete \"%s = %s\" at %.*s, or override it with %s=%s", parameter, value,
                              (int)strlen(source) - 1, source, choice->variable, choice->mended)),
        choice->variable, choice->mended);
    return true;
}

static void tcp_report(struct diagnosis *diagnosis, const struct probed_host *host, bool within_node,
                       char *what)
{
    if (!variables_blame(diagnosis, host, within_node, what) &&
        !file_blame(diagnosis, host, within_node, what))
        diagnosis_add(
            diagnosis, PROBLEM_TCP, host, what,
            xstrdup(
                within_node
                    ? "let the ranks of a node share /dev/shm and an IPC namespace, as containers may not"
                    : "use an MPI library and a UCX that were built for this network; `mpituner topo` lists "
                      "what UCX can use"));
}

void judge_tcp(struct diagnosis *diagnosis)
{
    const struct probe *probe = diagnosis->probe;

    ARRAY_FOREACH (const struct probed_rank, rank, probe->ranks) {
        if (rank->tcp_from < 0 || (size_t)rank->tcp_from >= probe->ranks.count)
            continue;
        const struct probed_host *host = &probe->hosts.items[rank->host],
                                 *sender = &probe->hosts.items[probe->ranks.items[rank->tcp_from].host];
        const struct device *nic = fast_nic(sender) ? fast_nic(host) : NULL;
        if (sender == host)
            tcp_report(diagnosis, host, true,
                       xformat("messages within %s go over tcp, not through shared memory", host->node.host));
        if (sender == host || !nic)
            continue;
        char *what = xformat("messages from %s to %s go over tcp, although %s is a faster network",
                             sender->node.host, host->node.host, nic->name);
        if (ucx_log_lacks_locked_memory(host->log) || ucx_log_lacks_locked_memory(sender->log))
            diagnosis_add(diagnosis, PROBLEM_TCP, host, what, xstrdup(LOCKED_MEMORY_FIX));
        else
            tcp_report(diagnosis, host, false, what);
    }
}
