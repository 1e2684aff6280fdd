#!/usr/bin/env bats
# `compare` as a gate that measures by itself: real modules and MPICH, under a steady clock.
# shellcheck disable=SC2016,SC2154 # jq and inner shells expand these, and bats sets stderr

load helper
# shellcheck disable=SC2034 # bats reads it
BATS_TEST_TIMEOUT=300

setup_file() {
    need "$MPICC_MPICH" "$MPIEXEC_MPICH" modulecmd jq
    quicken_builds
    cd "$BATS_FILE_TMPDIR" || return
    export MODULEPATH=$PWD/modules UCX_MM_RX_BUFS_GROW=$FEW_BUFFERS PATH=${MPITUNER%/*}:$PATH
    mkdir -p modules/site
    printf '#%%Module\nsetenv LD_PRELOAD {%s}\nsetenv STEPS 10\n' "$(build_mpich_preload fault):$(steady_preload)" | tee modules/site/{1,2} >/dev/null
    printf 'setenv FAULT slow\nsetenv FAULT_FACTOR 20\nsetenv STEPS 15\n' >>modules/site/2
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

gate() {
    run --separate-stderr timeout 280 mpituner compare --here --ranks-per-node 2 "$@" </dev/null
}

@test "one command names the slowed benchmark, and its directory gives the same verdict" {
    gate --module site/1 --module site/2 --benchmarks bcast,allreduce --sizes 8,64 -o gate --format json
    assert_status 3
    assert_json "$output" '.threshold == 1.05, (.comparisons[0] | .old.mpi == "site-1", .new.samples == 7, (.slower | map(.benchmark) | unique) == ["allreduce"])'
    assert_equal "$(mpituner compare gate --format json)" "$output"
}

@test "with too few turns, the printed command adds them, and a library passes against itself" {
    gate --module site/1 --module site/1 --benchmarks bcast --sizes 8 -o whole
    assert_status 0
    mkdir 'my gate'
    cp whole/plan.json 'my gate'
    head -n -4 whole/journal-001-local.jsonl >'my gate/journal-001-local.jsonl'
    run -1 mpituner compare 'my gate/'
    command=$(grep '^mpituner compare ' <<<"$output")
    assert_contains "$command" "mpituner compare 'my gate:site-1' 'my gate:site-1-2' --threshold=5 --budget="
    run -0 eval "$command --here"
    assert_contains "in 7 rounds"
}

@test "on an application it prints old against new, and so does a sweep" {
    rank_script app 'echo "took $STEPS"'
    jq --null-input '{vary: {}, ranks_per_node: 1, application: {command: ["./app"], metric: "took ([0-9.]+)", better: "lower", repeats: 1}}' >plan.json
    run -0 mpituner sweep plan.json --here --module site/1 --module site/2 -o sweep
    assert_contains "site-2 against site-1 on 1 node x 1 rank: Regression"
    [[ $output =~ \ 10\ +15\ +1\.50\  ]] || complain "no row with both figures in:" "$output"
    # Wall times are the machine's, so any verdict may come of them.
    gate --module site/1 --module site/2 --budget 0.01s --format json -- ./app
    assert_json "$output" '.comparisons[0].application | .unit == "us", .old > 0, .new > 0'
}

@test "only the benchmarks that are open are timed again" {
    # Within twice the threshold, a regression must show at a second look.
    gate --module site/1 --module site/2 --benchmarks bcast,allreduce --sizes 8,64 --threshold 900 -o gate
    assert_status 3
    assert_contains "in 7 to 10 rounds"
    assert_json "$(cat gate/journal-*)" 'map(select(.stage == "libraries"))[-1].timings | map(.benchmark) | unique == ["allreduce"]' --slurp
}

@test "a new library that crashes is a regression at once" {
    { cat "$MODULEPATH/site/1" && echo 'setenv FAULT crash'; } >"$MODULEPATH/site/3"
    gate --module site/1 --module site/3 --benchmarks allreduce --sizes 8
    assert_status 3
    assert_contains "2 of 2 new launches went wrong"
}

@test "mistakes are named" {
    gate --module site/1
    assert_status 2
    assert_contains "$stderr" "name two libraries"
    gate "$TESTS_DIR/../results/example"
    assert_status 2
    assert_contains "$stderr" "these options are for measuring"
    run -2 mpituner compare "$TESTS_DIR/../results/example"
    assert_contains "holds one library"
    gate --module site/1 --module absent --benchmarks bcast --sizes 8
    assert_status 1
    assert_contains "$stderr" "absent does not work"
}
