#!/usr/bin/env bats
# What a faster setting must pass before it is advised, on the real MPICH.
# shellcheck disable=SC2016 # jq and inner shells expand these

load helper

setup() {
    need "$MPICC_MPICH" "$MPIEXEC_MPICH" jq
    cd "$BATS_TEST_TMPDIR" || return
}

# best_sweep JQ_FILTER [JQ_OPTION...]: of a plan in which FAULT_KNOB=best lifts the default's slowness.
best_sweep() {
    tiny_plan '.vary.env = {FAULT_KNOB: ["best"]} | '"$1" "${@:2}" >plan.json
    "$MPITUNER" sweep plan.json -o sweep
}

vettings() {
    cat sweep/journal-*.jsonl | jq --compact-output 'select(.type == "vetting")'
}

@test "advice has passed a probe, many launches, and the conformance pass in all that the library can do" {
    best_sweep .
    assert_advice sweep '.verdict == "change", .env.FAULT_KNOB == "best"'
    assert_json "$(vettings)" 'all(.status == "ok"),
        (map(select(.stage == "probe").timings[0].bytes) | unique == [[4096, 16384]]),
        (map(select(.stage == "repeat")) | length >= 24),
        (map(select(.stage == "conformance").gaps[] | .benchmark + " " + .detail) ==
            ["reduce in-place+other-root"])' --slurp
}

@test "a faster setting that crashes in one launch of nine is not advised" {
    best_sweep '.wrapper = ["bash", "-c", $code, "sh"]' --arg code '
        if [[ $PMI_RANK == 0 && $FAULT_KNOB == best ]]; then
            (($(flock count sh -c "echo >>count; wc -l <count") % 9)) || kill -SEGV $$
        fi
        exec "$@"'
    assert_advice sweep '.verdict == "keep-defaults", (.rejected[] | select(.setting == "FAULT_KNOB=best").status == "failed")'
}

@test "a faster setting that is three times slower from 6 MiB is a trade-off" {
    best_sweep '.sizes = [8, 1024, "1M"] | .env.FAULT_LARGE = 6291456'
    assert_advice sweep '.verdict == "keep-defaults", (.tradeoffs[0] | .setting == "FAULT_KNOB=best",
        (.slower[0] | .benchmark == "allreduce", .min_bytes == 16777216, .speedup < 0.6))'
}

@test "a faster setting that breaks a collective which was not measured is not advised" {
    best_sweep '.vary.env = {RISKY: [1]} | .wrapper = ["bash", "-c", $code, "sh"]' --arg code '
        [[ -z $RISKY ]] || export FAULT=wrong FAULT_CALL=scatter
        exec "$@"'
    assert_advice sweep '.verdict == "keep-defaults",
        (.rejected[] | select(.setting == "RISKY=1") | .status == "wrong", (.detail | startswith("in scatter")))'
}

@test "--conformance names a wrong result, and leaves out what it is told to" {
    local fault
    fault=$(build_mpich_preload fault)
    LD_PRELOAD=$fault FAULT=wrong FAULT_CALL=bcast run -3 mpich_run 2 "$MPITUNER_BENCH" --conformance
    assert_contains "wrong result of bcast at 4 B: element 0 of rank 1"
    LD_PRELOAD=$fault FAULT=wrong FAULT_CALL=bcast run -0 mpich_run 2 "$MPITUNER_BENCH" --conformance --except bcast,:2K
    run -2 mpich_run 2 "$MPITUNER_BENCH" --conformance --except inplace
    assert_contains '"in-place"'
}
