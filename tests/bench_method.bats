# bats file_tags=one-core
load helper

setup_file() {
    TRACE_SHIM=$(build_mpich_preload trace)
    FAULT_SHIM=$(build_mpich_preload fault)
    export TRACE_SHIM FAULT_SHIM
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    reductions=(reduce allreduce reduce_scatter reduce_scatter_block scan exscan)
    collectives=(bcast gather scatter allgather allgatherv alltoall alltoallv "${reductions[@]}")
}

# bench RANKS ARGUMENT...: a quick run that writes out.jsonl.
bench() {
    mpich_run "$1" "$MPITUNER_BENCH" --cell-time 20us --output out.jsonl "${@:2}"
}

traced_bench() {
    LD_PRELOAD=$TRACE_SHIM bench "$@"
}

# assert_results EXPRESSION: on the array of result records, of which there must be some.
assert_results() {
    assert_json out.jsonl "map(select(.type == \"result\")) | length > 0 and ($1)" --slurp
}

# assert_calls NAME EXPRESSION: on the array of rank 0's calls of that collective.
assert_calls() {
    assert_json trace.0 "map(select(.call == \"$1\")) | length > 0 and ($2)" --slurp
}

@test "by default it sums doubles out of place, from root 0, with equal counts and after a barrier" {
    run -0 traced_bench 3 allreduce bcast allgatherv --sizes 96
    assert_results 'all(.[]; .status == "ok" and .parameters == {} and (has("samples_us") | not))'
    assert_calls allreduce 'map([.datatype, .operation, .count, .in_place]) | unique == [["MPI_DOUBLE", "sum", 12, false]]'
    assert_calls bcast 'map([.root, .clock_readings_sent]) | unique == [[0, 0]]'
    assert_calls allgatherv 'map(.counts) | unique == [[96, 96, 96]]'
}

@test "the datatype and operation reach MPI, and are recorded where they apply" {
    while read -r datatype operation name count; do
        run -0 traced_bench 3 bcast "${reductions[@]}" --sizes 1000 --datatype "${datatype^^}" --operation "$operation"
        assert_contains "# Method: datatype=$datatype operation=$operation"
        assert_calls allreduce "map([.datatype, .operation, .count]) | unique == [[\"$name\", \"$operation\", $count]]"
        assert_results "all(.[]; .status == \"ok\") and .[0].parameters == {} and
            (.[1:] | map(.parameters) | unique == [{datatype: \"$datatype\", operation: \"$operation\"}])"
    done <<'END'
float max MPI_FLOAT 250
int min MPI_INT 250
int64 max MPI_INT64_T 125
END
}

@test "sizes need not be powers of two, but must hold whole elements" {
    run -0 traced_bench 2 allreduce bcast --sizes 6:24,1001 --datatype int
    assert_calls bcast 'map(.count) | unique == [6, 12, 24, 1001]'
    assert_calls allreduce 'map(.count) | unique == [3, 6]'
    assert_results 'map(select(.status != "ok") | [.bytes, .detail]) ==
        ([6, 1001] | map([., "this datatype needs a multiple of 4 bytes"]))'
}

@test "in place, a rotating root and uneven counts reach MPI, and each result names those that apply" {
    run -0 traced_bench 3 allreduce bcast allgatherv alltoall --sizes 96 --in-place --rotate-root --uneven
    assert_results 'map(.parameters) ==
        [{input: "in-place"}, {root: "rotating"}, {input: "in-place", counts: "uneven"}, {input: "in-place"}]'
    for call in allreduce allgatherv alltoall; do
        assert_calls "$call" 'all(.[]; .in_place)'
    done
    assert_calls allgatherv 'map(.counts) | unique == [[48, 96, 144]]'
    samples=$(jq 'select(.benchmark == "bcast").samples' out.jsonl)
    # The last three calls validate.
    assert_calls bcast "map(.root) | .[-3 - $samples:] == [range($samples) | (. + 1) % 3] + [2, 1, 0]"
}

@test "every collective is valid under the options, alone and together, at 2, 3 and 4 ranks" {
    while read -ra arguments; do
        run -0 bench "${arguments[@]}" "${collectives[@]}" --sizes 0,96,40008 --rewritten-sizes 1000
        assert_results 'length == 52 and all(.[]; .status == "ok" or (.benchmark == "reduce" and
            .parameters.input and .parameters.root and (.detail | test("^MPICH 4.0 and 4.1 can crash"))))'
    done <<'END'
2 --in-place --datatype int
3 --in-place --operation max
3 --rotate-root --uneven --datatype float
4 --in-place --rotate-root --uneven --cold --start clock --datatype int64 --operation min
END
}

@test "validation still catches damaged data under the options" {
    export FAULT=wrong FAULT_CALL=all FAULT_RANK=1
    LD_PRELOAD=$FAULT_SHIM run -3 bench 3 "${collectives[@]}" --sizes 96 --rotate-root --uneven --datatype int --operation max
    assert_results 'length == 13 and all(.[]; .status == "wrong")'
    LD_PRELOAD=$FAULT_SHIM run -3 bench 3 "${collectives[@]}" --sizes 96 --in-place --datatype float
    assert_results 'length == 13 and all(.[]; .status == "wrong")'
    FAULT=nothing LD_PRELOAD=$FAULT_SHIM run -3 bench 3 "${collectives[@]}" --sizes 96 --in-place --operation min
    assert_results 'length == 13 and all(.[]; .status == "wrong")'
}

@test "between samples, buffers are left alone, flushed if cold, and given new data if rewritten" {
    export TRACE_TOUCHES=1
    # Of the first and the validating call, the data are always new.
    between='.[1:-1] | (map(.touched) | unique), (map(.first_byte) | unique | length > 1)'
    run -0 traced_bench 2 alltoall --sizes 6000
    assert_calls alltoall "[$between] == [[[0, 0]], false]"
    run -0 traced_bench 2 alltoall --sizes 6000 --cold
    assert_calls alltoall "[$between] == [[[1, 1]], false]"
    assert_results '.[0].parameters == {cache: "cold"}'
    run -0 traced_bench 2 alltoall --sizes 0 --rewritten-sizes 6000
    assert_calls alltoall "map(select(.count > 0)) | [$between] == [[[1, 0]], true]"
    assert_results '.[1].parameters == {buffers: "rewritten"}'
}

@test "cold and rewritten messages are timed one at a time" {
    run -0 bench 2 latency --sizes 8 --cold
    assert_results '.[0].calls_per_sample == 1'
    run -0 bench 2 latency --sizes 8 --rewritten-sizes 8
    assert_results '.[1].calls_per_sample == 1'
}

@test "a start by the clock allows for clocks that are 1000 s apart" {
    for ranks in 2 4; do
        run -0 traced_bench "$ranks" latency bcast --sizes 8 --start clock
        assert_calls bcast '.[0].clock_readings_sent > 0'
        assert_results 'all(.[]; .parameters.start == "clock" and .min_us > 0 and .p99_us < 1e8)'
    done
}

@test "a sample is the slowest rank's time, and the rank mean is the average over ranks" {
    TRACE_DELAY=1000 run -0 traced_bench 3 bcast --sizes 8
    assert_results '.[0] | [.median_us, .rank_mean_us | . / 1e8 | round] == [30, 20]'
}

@test "the statistics are those of the raw samples, in the file and in the table" {
    run -0 --separate-stderr bench 2 allreduce latency --sizes 64 --cell-time 1ms --raw-samples --statistics \
        --algorithms allreduce:nb
    # shellcheck disable=SC2016
    assert_results 'length == 3 and (map(.samples_us) | unique | length == 3) and all(.[];
        (.samples_us | sort) as $sorted | .samples as $count | ($sorted | length) == $count and
        [.min_us, .p95_us, .p99_us] == [$sorted[0, ($count * (95, 99) / 100 | ceil) - 1]] and
        (($sorted | add) / $count / .mean_us - 1 | fabs) < 0.001 and
        (([$sorted[($count - 1) / 2 | floor, ceil]] | add) / 2 / .median_us - 1 | fabs) < 0.001)'
    assert_results 'map(has("rank_mean_us")) == [true, true, false]'
    table=$(tr -s ' ' <<<"$output")
    assert_contains "$table" "# Size Median Min Mean P95 P99 Samples Rank mean Algorithm"
    row=$(grep ' nb$' <<<"$table" | cut -d' ' -f2-8 | tr ' ' ,)
    assert_results ".[1] | [[.median_us, .min_us, .mean_us, .p95_us, .p99_us, .samples, .rank_mean_us], [$row]] |
        transpose | all(.[]; (.[0] - .[1] | fabs) < 0.006 + .[0] / 1e4)"
}

@test "raw samples come from a pair that rank 0 is no part of" {
    MPIR_CVAR_NUM_CLIQUES=2 run -0 bench 3 latency --sizes 8 --raw-samples
    assert_results 'length == 2 and all(.[]; (.samples_us | min) == .min_us and .min_us > 0)'
}

@test "an option that changes nothing gets a warning, and a bad one is refused" {
    run -0 bench 2 barrier latency --sizes 8 --in-place --datatype int --cold --threads 4 --io-sync
    assert_contains "warning: --threads has no effect on these benchmarks; it is for threaded_latency"
    assert_contains "warning: --io-sync has no effect"
    assert_contains "warning: --in-place has no effect on these benchmarks"
    assert_contains "warning: --datatype has no effect"
    refute_contains "--cold has no effect"
    run -2 bench 1 --datatype flaot
    assert_contains '"float"'
    run -2 mpich_run 1 "$MPITUNER_BENCH" --raw-samples
    assert_contains "--raw-samples needs --output"
    run -2 bench 1 --threads 1025
    assert_contains "at most 1024"
}

@test "--only takes names and sizes as the other options do, and says what it cannot find" {
    run -0 bench 2 bcast barrier ring --sizes 8,1K --only Bcast:1K,barrier:0 --only ring:16,latency:8
    assert_results 'map([.benchmark, .bytes]) == [["bcast", 1024], ["barrier", 0]]'
    assert_contains "--only ring:16 has no effect, since that is not among the --sizes"
    assert_contains "--only latency:8 has no effect, since that is not among the benchmarks"
    run -2 bench 1 --only bcats:8
    assert_contains '"bcast"'
    run -2 bench 1 --only bcast
    assert_contains "BENCHMARK:SIZE"
}
