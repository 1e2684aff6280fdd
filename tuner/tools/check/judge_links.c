/* Which nodes, and which single links, are much slower than the rest? */
#include "tuner/stats/statistics.h"
#include "tuner/tools/check/diagnosis.h"

#include <stdlib.h>

/* A cable that has lost lanes runs at half its rate or less. More switches on the way cost no bandwidth, but
 * can double a latency. Over tcp the CPUs set the pace, and sound links differ twofold. */
#define LEAST_BANDWIDTH_SHARE 0.6
#define LEAST_TCP_BANDWIDTH_SHARE 0.33
#define LATENCY_FACTOR 4

struct tally {
    int links, slow;
    const struct probed_link *worst;
};

/* What a host sends, and what it receives. */
enum { SENT, RECEIVED, SIDES };

static bool nodes_use_tcp(const struct probe *probe)
{
    ARRAY_FOREACH (const struct probed_host, host, probe->hosts)
        if (host->ranks.items[0]->tcp_from < 0)
            return false;
    return true;
}

/* Not the median: one slow node in four spoils half of the links. */
static struct link_norm norm_of(const struct probe *probe)
{
    const size_t count = probe->links.count, quartile = count / 4;
    double *latencies = xcalloc(count, sizeof(double)), *rates = xcalloc(count, sizeof(double));

    for (size_t i = 0; i < count; i++) {
        latencies[i] = probe->links.items[i].latency_us;
        rates[i] = probe->links.items[i].shared_mb_per_s;
    }
    values_sort(latencies, count);
    values_sort(rates, count);
    const double rate = rates[count - 1 - quartile];
    const struct link_norm norm = { latencies[quartile], rate,
                                    rate * (nodes_use_tcp(probe) ? LEAST_TCP_BANDWIDTH_SHARE
                                                                 : LEAST_BANDWIDTH_SHARE) };
    free(latencies);
    free(rates);
    return norm;
}

static bool is_narrow(const struct probed_link *link, struct link_norm norm)
{
    return link->mb_per_s < norm.least_mb_per_s;
}

static bool is_slow(const struct probed_link *link, struct link_norm norm)
{
    return is_narrow(link, norm) || link->latency_us > norm.latency_us * LATENCY_FACTOR;
}

static char *shortfall_text(const struct probed_link *link, struct link_norm norm)
{
    return is_narrow(link, norm)
               ? xformat("%.0f MB/s where good links reach %.0f", link->mb_per_s, norm.mb_per_s)
               : xformat("%.1f us where good links take %.1f", link->latency_us, norm.latency_us);
}

static void tally_add(struct tally *tally, const struct probed_link *link, struct link_norm norm)
{
    tally->links++;
    if (!is_slow(link, norm))
        return;
    tally->slow++;
    if (!tally->worst || link->mb_per_s < tally->worst->mb_per_s)
        tally->worst = link;
}

static bool is_mostly_slow(const struct tally *tally)
{
    return tally->slow > 1 && 2 * tally->slow > tally->links;
}

/* Counts the links between hosts that are not yet blamed. Returns the host with the most slow ones, if those
 * are most of what it sends or receives; or else the number of hosts. */
static size_t suspect_find(const struct diagnosis *diagnosis, const bool *is_blamed,
                           struct tally found[SIDES])
{
    const size_t hosts = diagnosis->probe->hosts.count;
    struct tally(*tallies)[SIDES] = xcalloc(hosts, sizeof *tallies);
    size_t suspect = hosts;

    ARRAY_FOREACH (const struct probed_link, link, diagnosis->probe->links)
        if (!is_blamed[link->from] && !is_blamed[link->to]) {
            tally_add(&tallies[link->from][SENT], link, diagnosis->norm);
            tally_add(&tallies[link->to][RECEIVED], link, diagnosis->norm);
        }
    for (size_t i = 0; i < hosts; i++) {
        const struct tally *own = tallies[i];

        if ((is_mostly_slow(&own[SENT]) || is_mostly_slow(&own[RECEIVED])) &&
            (suspect == hosts ||
             own[SENT].slow + own[RECEIVED].slow > found[SENT].slow + found[RECEIVED].slow)) {
            suspect = i;
            found[SENT] = own[SENT];
            found[RECEIVED] = own[RECEIVED];
        }
    }
    free(tallies);
    return suspect;
}

static void node_blame(struct diagnosis *diagnosis, const struct probed_host *host,
                       const struct tally tallies[SIDES])
{
    const bool sends = is_mostly_slow(&tallies[SENT]), receives = is_mostly_slow(&tallies[RECEIVED]);
    const struct tally *tally = &tallies[sends ? SENT : RECEIVED];
    char *shortfall = shortfall_text(tally->worst, diagnosis->norm);

    diagnosis_add(diagnosis, PROBLEM_SLOW_NODE, host,
                  xformat("%s %s slowly, with %d of %d partners: %s", host->node.host,
                          sends && receives ? "sends and receives"
                          : sends           ? "sends"
                                            : "receives",
                          tally->slow, tally->links, shortfall),
                  xstrdup("leave it out (Slurm: --exclude) before you tune, and have its adapter, cable and "
                          "switch port checked"));
    free(shortfall);
}

void judge_links(struct diagnosis *diagnosis)
{
    const struct probe *probe = diagnosis->probe;
    struct tally tallies[SIDES] = { 0 };

    if (!probe->links.count)
        return;
    bool *is_blamed = xcalloc(probe->hosts.count, sizeof *is_blamed);
    diagnosis->norm = norm_of(probe);
    for (size_t host; (host = suspect_find(diagnosis, is_blamed, tallies)) < probe->hosts.count;) {
        node_blame(diagnosis, &probe->hosts.items[host], tallies);
        is_blamed[host] = true;
    }
    ARRAY_FOREACH (const struct probed_link, link, probe->links) {
        if (is_blamed[link->from] || is_blamed[link->to] || !is_slow(link, diagnosis->norm))
            continue;
        const struct probed_host *from = &probe->hosts.items[link->from], *to = &probe->hosts.items[link->to];
        char *shortfall = shortfall_text(link, diagnosis->norm);
        struct problem *problem = diagnosis_add(
            diagnosis, PROBLEM_SLOW_LINK, NULL,
            xformat("the link from %s to %s is slow: %s", from->node.host, to->node.host, shortfall),
            xstrdup("check again, since other jobs' traffic can do this; if it stays, avoid the pair and "
                    "have the switches between them checked"));
        strlist_add_once(&problem->hosts, from->node.host);
        strlist_add_once(&problem->hosts, to->node.host);
        free(shortfall);
    }
    if (probe->hosts.count == 2)
        strlist_add(&diagnosis->notes,
                    "With two nodes, only the two directions of one link could be compared.");
    free(is_blamed);
}
