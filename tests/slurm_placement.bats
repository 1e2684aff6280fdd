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

# distributions_sweep BENCHMARK...
distributions_sweep() {
    cd "$BATS_TEST_TMPDIR" || return
    cluster_plan '.benchmarks = $names | .sizes = ["256K"] | .env = {LD_PRELOAD: $nap} |
        .vary = {distribution: ["block:block", "block:cyclic", "cyclic:block", "cyclic:cyclic"]}' \
        --arg names "$*" --arg nap "$(build_mpich_preload nap)" >plan.json
    login "$MPITUNER" submit plan.json -o sweep --wait
}

@test "sendrecv gets a cyclic distribution, and the printed job script puts the ranks there" {
    distributions_sweep sendrecv
    assert_advice sweep '.verdict == "change", .confirmed, .speedup.low > 5,
        (.settings[] | (.setting | startswith("distribution=cyclic:")), .status == "ok"),
        any(.rejected[]; .detail | startswith("the same placement as"))'
    "$MPITUNER" recommend sweep --format sbatch >job.sh
    login sbatch --wait --output=out job.sh "$(build_mpich_program whereami)"
    assert_equal "$(sort out)" $'0 node1 0\n1 node2 0\n2 node1 1\n3 node2 1'
}

@test "ring keeps block" {
    distributions_sweep ring
    assert_advice sweep '.verdict == "keep-defaults", (.launch | index("--distribution=block")),
        any(.rejected[]; .setting == "distribution=cyclic:block" and (.detail | startswith("slower")))'
}

@test "both together give a trade-off" {
    distributions_sweep sendrecv ring
    assert_advice sweep '.verdict == "keep-defaults", (.tradeoffs[0] | .setting == "distribution=cyclic:block",
        .faster[0].benchmark == "sendrecv", .slower[0].benchmark == "ring")'
}
