#!/usr/bin/env bats
# Advice from a profile, over a link so slow that it decides the outcome whatever the machine's load.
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

# profiled_sweep JQ_FILTER ARGUMENT...: profiles stencil_app with these arguments, and submits a plan with its profile.
profiled_sweep() {
    local nap command=("$(build_mpich_program stencil_app)" "${@:2}")
    cd "$BATS_TEST_TMPDIR" || return
    nap=$(build_mpich_preload nap)
    login env LD_PRELOAD="$nap" "$MPITUNER" profile -o app.json -- srun --mpi=pmi2 -N2 -n4 "${command[@]}" >/dev/null
    jq --null-input --arg mpicc "$MPICC_MPICH" --arg nap "$nap" '{mpi: [{mpicc: $mpicc}], profile: "app.json",
        env: {LD_PRELOAD: $nap}, vary: {distribution: ["cyclic"]}} | '"$1" --args "${command[@]}" >plan.json
    login "$MPITUNER" submit plan.json -o sweep --wait
}

@test "a program that exchanges with the rank half-way on gets cyclic, from its profile alone" {
    profiled_sweep . 2 65536 50 0
    assert_advice sweep '.nodes == 2, .ranks_per_node == 2, .confirmed, [.settings[].setting] == ["distribution=cyclic"],
        .predicted_speedup.median > 2, .predicted_speedup.median <= .speedup.median, (.on_application | not)'
    assert_json "$("$MPITUNER" export sweep --format json)" '[.rows[] | [.benchmark, .bytes]] | unique == [["replay", 65536]]'
}

@test "with the application too, the finalists run it and the advice is confirmed on it" {
    profiled_sweep '.application = {command: $ARGS.positional, metric: "Loop time: (.*) s", better: "lower"}' 2 131072 40 0
    assert_advice sweep '.on_application, [.settings[].setting] == ["distribution=cyclic"], .speedup.low > 2'
    assert_json "$(launches sweep)" 'map([.stage, .timings[0].benchmark]) | unique ==
        [["confirm", "application"], ["finals", "application"], ["race", "replay"]]' --slurp
}

@test "a program that talks to its neighbour keeps block" {
    profiled_sweep . 1 65536 50 0
    assert_advice sweep '.verdict == "keep-defaults", any(.rejected[]; .setting == "distribution=cyclic" and (.detail | startswith("slower")))'
}

@test "a program that computes keeps the defaults, and no setting is tried" {
    profiled_sweep . 2 8 1 2000000
    assert_advice sweep '.verdict == "keep-defaults", [.rejected[].setting] == ["every setting"]'
}
