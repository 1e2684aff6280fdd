#!/usr/bin/env bats
# Sweeps on a cluster that SimGrid simulates. Its timings are the same on every run.
# shellcheck disable=SC2016 # jq expands these

# bats file_tags=one-core,long
load helper

export BATS_TEST_TIMEOUT=800

setup() {
    need smpicc smpirun jq
    quicken_builds smpicc
    cd "$BATS_TEST_TMPDIR" || return
}

# simulated_plan JQ_FILTER
simulated_plan() {
    jq --null-input --arg platform "$TESTS_DIR/fixtures/fattree.xml" '{mpi: [{mpicc: "smpicc", mpiexec: "smpirun", platform: $platform}],
        nodes: [16], ranks_per_node: [4]} | '"$1" >plan.json
}

@test "at 64 ranks the advice is within 2% of an exhaustive search, and wrong sums are reported" {
    # The winners that this script finds without BEST, in as much time again.
    BEST="allreduce:mvapich2 bcast:ompi alltoall:basic_linear" SWEEP=$PWD/sweep TIMEOUT=30 \
        "$TESTS_DIR/../scripts/bench-simulated" 4 8,16384 allreduce bcast alltoall >figures.json
    assert_json figures.json '.share_of_best >= 0.98, .best_speedup > 2, .origin == "simulated"'
    assert_advice sweep '.confirmed, ([.rejected[] | select(.status == "wrong").setting] |
        contains(["allreduce=smp_rsag", "allreduce=smp_rsag_lr", "allreduce=smp_rsag_rab"]))'
}

@test "sendrecv gets cyclic, also at a rank count that is no power of two, and every output says that it is simulated" {
    simulated_plan '.benchmarks = ["sendrecv"] | .sizes = "64K" | .nodes = [6, 16] | .vary = {distribution: ["block", "cyclic"]}'
    "$MPITUNER" sweep plan.json -o sweep --format json >advice.json
    assert_json advice.json '.recommendations | length == 2, (.[] | .settings[0].setting == "distribution=cyclic", .speedup.low > 5)'
    for format in text json sh tcl; do
        assert_contains "$("$MPITUNER" recommend sweep --nodes 16 --format "$format")" simulated
    done
    assert_contains "$("$MPITUNER" export sweep)" simulated
    assert_contains "$("$MPITUNER" table sweep)" imulated
    "$MPITUNER" report sweep -o report.html
    assert_contains "$(<report.html)" imulated
    assert_contains "$("$MPITUNER" sweep plan.json --dry-run)" simulated
}

@test "a plan can name an algorithm with capitals" {
    simulated_plan '.nodes = [2] | .ranks_per_node = [2] | .benchmarks = ["reduce"] | .sizes = [8] |
        .vary = {algorithms: {reduce: ["NTSL"]}}'
    "$MPITUNER" sweep plan.json -o sweep
    assert_json "$("$MPITUNER" export sweep --format json)" 'any(.rows[]; .settings == "reduce=NTSL" and .time_us > 0)'
}

@test "an algorithm that brings a launch down before it begins is found, and its companions are still timed" {
    # This broadcast deadlocks before the first cell.
    simulated_plan '.benchmarks = ["bcast", "reduce", "allreduce"] | .sizes = [8] |
        .vary = {algorithms: {bcast: ["mvapich2_inter_node"], reduce: ["binomial"], allreduce: ["redbcast"]}}'
    "$MPITUNER" sweep plan.json -o sweep
    assert_advice sweep '[.rejected[] | select(.status == "failed").setting] == ["bcast=mvapich2_inter_node"]'
    assert_json "$(cat sweep/journal-*.jsonl)" 'map(select(.forced)) |
        (map(select(.status == "failed")) | length == 1), (map(select(.timings[0]).forced[]) | contains(["reduce:binomial", "allreduce:redbcast"]))' --slurp
}

@test "the shortcuts that bench-simulated takes in SimGrid leave its times as they are" {
    [[ $(smpirun -version) == "SimGrid version 3.32" && $(uname -m) == x86_64 ]] || skip "they are for another SimGrid"
    local top=$TESTS_DIR/.. preload
    cc -D_GNU_SOURCE -shared -fPIC -o haste.so "$TESTS_DIR/programs/simgrid_haste.c" -ldl
    smpicc -std=c11 -D_GNU_SOURCE -I"$top" -o bench "$top"/{benchmarks/{ranks,cell,ops,algorithms,conformance,harness},common}/*.c -lcjson -lm -ldl
    printf 'node%d\n' {0..15} >hosts
    for preload in "" "$PWD/haste.so"; do
        LD_PRELOAD=$preload timeout 300 smpirun -np 32 -hostfile hosts -platform "$TESTS_DIR/fixtures/fattree.xml" --cfg=network/model:CM02 \
            --cfg=smpi/simulate-computation:no ./bench bandwidth allreduce allgather alltoall --sizes 8,4K,128K --quiet --output "times${preload:+-hasty}"
    done
    assert_json "$(jq --slurp . times)" 'map(select(.status == "ok")) | length == 15'
    assert_equal "$(grep result times-hasty)" "$(grep result times)"
}

@test "one algorithm's wrong sum is not given as the cause of another's crash" {
    simulated_plan '.nodes = [4] | .benchmarks = ["allreduce", "reduce_scatter"] | .sizes = [8] |
        .vary = {algorithms: {allreduce: ["smp_rsag"], reduce_scatter: ["mpich_noncomm"]}}'
    run -0 "$MPITUNER" sweep plan.json -o sweep
    assert_contains "allreduce=smp_rsag: wrong"
    assert_contains "Assertion recvcounts"
}

@test "on many ranks the gathers end at a smaller size, the advice says so, and status tells the time to go" {
    simulated_plan '.ranks_per_node = [2] | .benchmarks = ["gather"] | .sizes = "8:4M" | .vary = {distribution: ["cyclic"]}'
    "$MPITUNER" sweep plan.json -o sweep
    assert_advice sweep 'any(.notes[]; contains("gather at 2 MiB"))'
    assert_json "$(head -n 3 sweep/journal-*.jsonl | tail -n 1)" '.timings[0].bytes == [8, 64, 1024, 16384, 262144]'
    assert_json "$("$MPITUNER" status sweep --format json)" '.jobs[0].seconds_left == 0'
    local journal=(sweep/journal-*.jsonl)
    head -n 4 "${journal[0]}" | jq --compact-output 'if .seconds then .seconds = 10 else . end | if .expected_s then .expected_s = 75 else . end' >early
    mv early "${journal[0]}"
    assert_contains "$("$MPITUNER" status sweep)" "30 s of a budget of 30 min, about 45 s to go"
}

@test "a platform that is missing, has no hosts or is too small is named" {
    simulated_plan '.mpi[0].platform = "absent.xml"'
    run -2 "$MPITUNER" sweep plan.json -o sweep
    assert_contains absent.xml
    echo '<platform><!-- <host id="a"/> --></platform>' >absent.xml
    run -2 "$MPITUNER" sweep plan.json -o sweep
    assert_contains "has no <cluster> or <host>"
    simulated_plan '.nodes = [17]'
    run -2 "$MPITUNER" sweep plan.json -o sweep
    assert_contains "17 are wanted, but 16 are at hand"
    run -2 "$MPITUNER" submit plan.json -o sweep
    assert_contains "needs no batch job"
}
