#!/usr/bin/env bats
# Advice on distributions, over a link so slow that it decides the outcome whatever the machine's load.
# shellcheck disable=SC2016 # jq expands these

# bats file_tags=long
load helper
load cluster

setup_file() {
    TESTBED_RATE=150mbit cluster_up 2
}

teardown_file() {
    cluster_down
}

# On a link this noisy, a setting that does nothing can take 64 rounds to reject, unless a real gain leads the race.
CYCLIC='{"distribution": ["cyclic:block", "cyclic:cyclic"]}'
WITH_IDLE='{"distribution": ["block:block", "block:cyclic", "cyclic:block", "cyclic:cyclic"], "env": {"UCX_TLS": ["self,tcp"]}}'

# distributions_sweep VARY BENCHMARK...: under $launcher, or else srun.
distributions_sweep() {
    cd "$BATS_TEST_TMPDIR" || return
    rm -rf sweep
    cluster_plan '.benchmarks = $names | .sizes = ["256K"] | .env = {LD_PRELOAD: $nap} | .launcher = $launcher | .vary = $vary' \
        --argjson vary "$1" --arg names "${*:2}" --arg nap "$(build_mpich_preload nap)" --arg launcher "${launcher:-srun}" >plan.json
    login "$MPITUNER" submit plan.json -o sweep --wait
    assert_json "$(jq --slurp 'map(select(.type == "launch" and .round > 1 and .status == "ok"))' sweep/journal-*)" 'all(.group > 1),
        any(.candidate[0].name == "UCX_TLS") == ($vary | has("env")), any(.candidate[0].knob == "distribution")' --argjson vary "$1"
}

@test "sendrecv gets a cyclic distribution under both launchers, and the printed job script puts the ranks there" {
    for launcher in mpiexec srun; do
        distributions_sweep "$WITH_IDLE" sendrecv
        assert_advice sweep '.verdict == "change", .confirmed, .speedup.low > 5, (.launch[0] | contains($launcher)),
            (.settings[] | (.setting | startswith("distribution=cyclic:")), .status == "ok"),
            any(.rejected[]; .detail | startswith("the same placement as"))' --arg launcher "$launcher"
    done
    "$MPITUNER" recommend sweep --format sbatch >job.sh
    login sbatch --wait --output=out job.sh "$(build_mpich_program whereami)"
    assert_equal "$(sort out)" $'0 node1 0\n1 node2 0\n2 node1 1\n3 node2 1'
}

@test "ring keeps block under both launchers" {
    for launcher in mpiexec srun; do
        distributions_sweep "$CYCLIC" ring
        assert_advice sweep '.verdict == "keep-defaults",
            any(.rejected[]; .setting == "distribution=cyclic:block" and (.detail | test("^(looked )?slower")))'
    done
    assert_advice sweep '.launch | index("--distribution=block")'
}

@test "both together give a trade-off" {
    distributions_sweep "$CYCLIC" sendrecv ring
    assert_advice sweep '.verdict == "keep-defaults", (.tradeoffs[0] | .setting == "distribution=cyclic:block",
        .faster[0].benchmark == "sendrecv", .slower[0].benchmark == "ring")'
}
