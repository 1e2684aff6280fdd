#!/usr/bin/env bats
# `compare` on real sweeps of MPICH.
# shellcheck disable=SC2016,SC2154 # jq expands these, and bats sets stderr

load helper
# shellcheck disable=SC2034 # bats reads it
BATS_TEST_TIMEOUT=300

# plan NAME=FACTOR...: a library for each, whose allreduce takes FACTOR times as long.
plan() {
    tiny_plan '.mpi[0] as $mpich | .vary = {} | .env = {LD_PRELOAD: $shim}
        | .mpi = [$entries | splits(" ") | split("=")
        | $mpich + {name: .[0], mpicc: $wrapper, setup: "export FAULT=slow FAULT_CALL=all FAULT_FACTOR=\(.[1])"}]' \
        --arg entries "$*" --arg wrapper "$TESTS_DIR/fixtures/prebuilt-mpicc"
}

# sweep DIRECTORY: of the plan on standard input.
sweep() {
    cat >"$1.json" && timeout 300 "$MPITUNER" sweep "$1.json" --here -o "$1" </dev/null >&2
}

compare() {
    run --separate-stderr "$MPITUNER" compare --threshold 900% "$@"
}

setup_file() {
    need "$MPICC_MPICH" "$MPIEXEC_MPICH" jq
    cd "$BATS_FILE_TMPDIR" || return
    plan old=1 same=1 '<slow>|=1000' | sweep 10:30
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# edited DIRECTORY JQ_FILTER: a copy of the shared sweep, with the filter applied to each record.
edited() {
    cp -r 10:30 "$1"
    local journal=("$1"/journal-*)
    jq --compact-output "$2" 10:30/journal-* >"${journal[0]}"
}

@test "one library under two names passes, in a directory with a colon" {
    compare 10:30:old ./10:30/:same --format json
    assert_status 0
    assert_json "$output" '.verdict == "no-regression", (.comparisons[0] | .basis == "interleaved", .slower == [], .stack == [])'
}

@test "where only the default was measured, no output claims that anything else was tried" {
    assert_contains "$("$MPITUNER" recommend 10:30 --mpi old)" "nothing else was measured"
    assert_contains "$("$MPITUNER" table 10:30)" "nothing else was measured"
    "$MPITUNER" report 10:30 -o default.html
    assert_contains "$(<default.html)" "<span>Nothing else was measured."
}

@test "a slowed collective is a regression, and the other way round a gain" {
    compare 10:30:old '10:30:<slow>|' --format json
    assert_status 3
    assert_json "$output" '.comparisons[0] | .slower[0].benchmark == "allreduce", .stack == ["setup commands: changed (not published)"]'
    compare '10:30:<slow>|' 10:30:old --format json
    assert_status 0
    assert_json "$output" '.comparisons[0] | .faster[0].time_ratio.estimate < 0.1, .slower == []'
}

@test "every format carries the finding and the exit status" {
    for format in text rst latex csv markdown html; do
        compare 10:30:old '10:30:<slow>|' --format $format
        assert_status 3
        assert_contains allreduce
    done
    assert_contains '&lt;slow&gt;|'
}

@test "one sweep a side cannot tell, a copy adds nothing, and three a side can" {
    for n in 1 2 3; do
        plan mpi=1 | sweep old-$n
        plan mpi=1000 | sweep new-$n
    done
    compare old-1 new-1
    assert_status 1
    assert_contains "other nodes or another hour"
    assert_contains "mpituner sweep new-1/plan.json -o new-1.3"
    assert_contains "mpituner compare old-1 old-1.2 old-1.3 vs new-1 new-1.2 new-1.3"
    cp -r old-1 copy
    compare old-1 old-2 copy vs new-? --format json
    assert_status 1
    assert_json "$output" '.comparisons[0].old.samples == 2'
    compare old-? vs new-? --format json
    assert_json "$output" '.comparisons[0].basis == "allocations", .verdict != "no-regression"'
    compare old-1 new-1 vs old-2
    assert_status 2
    assert_contains "$stderr" "a side must be the same throughout"
}

@test "a reference links two sweeps, and the turns of several sweeps add up" {
    plan old=1 same=1000 | sweep later
    compare 10:30:same later --reference old --format json
    assert_status 3
    assert_json "$output" '.comparisons[0].basis == "reference"'
    compare 10:30:old later:old --reference same
    assert_status 2
    assert_contains "$stderr" "the reference must be the same throughout"
    edited more 'if .mpi == "same" and .timings then .timings[].values[] *= 1.01 else . end'
    compare 10:30:old more:old vs 10:30:same more:same --format json
    assert_json "$output" '.comparisons[0].new.samples == 2 * $turns' --argjson turns \
        "$(jq --slurp 'map(select(.mpi == "same" and .stage == "libraries")) | length' 10:30/journal-*)"
}

@test "what one side lacks does not pass" {
    edited fewer 'if .mpi == "same" and .timings then .timings[0].benchmark = "bcast" else . end'
    compare fewer:old fewer:same
    assert_status 1
    assert_contains "timed on the old side only"
    assert_contains "timed on the new side only"
    compare 10:30 fewer:same
    assert_status 1
    assert_contains "old on 1 node x 2 ranks is on the old side only"
    assert_contains "as in 10:30:same"
}

@test "a library that goes wrong in its turns is a regression, and does not stop the others" {
    # The wrapper spoils the second library once the turns have begun.
    plan old=1 bad=1 | jq '.wrapper = ["sh", "-c", $script, "sh"] | .mpi[1].setup += " SPOIL=1"' --arg script \
        "if [ -n \"\$SPOIL\" ] && grep -qs '\"libraries\"' '$PWD'/spoilt/journal-*; then export FAULT=wrong FAULT_CALL=allreduce; fi; exec \"\$@\"" |
        sweep spoilt
    assert_json "$(cat spoilt/journal-*)" 'map(select(.mpi == "old" and .stage == "libraries")) | length >= 7' --slurp
    compare spoilt:old spoilt:bad
    assert_status 3
    assert_contains "Failing now"
}

@test "the old advice is judged where the new side measured it" {
    tiny_plan '.env += {FAULT_CALL: "all", FAULT_FACTOR: 200}' | sweep tuned
    cp -r tuned retuned
    compare tuned retuned --format json
    assert_json "$output" '.comparisons[0].old_advice | .status == "helps", .settings == "FAULT=off"'
    compare tuned 10:30:old
    assert_contains "The old advice, FAULT=off, was not measured"
}

@test "mistakes are named" {
    while IFS='|' read -r words message; do
        # shellcheck disable=SC2086 # they are several words
        compare $words
        assert_status 2
        assert_contains "$stderr" "$message"
    done <<'ROWS'
10:30:old 10:30:sane|the nearest is "same"
10:30 10:30|on both sides; name two sweeps, or one library for each side, as in /
10:30:old nowhere:new|nowhere
10:30:old 10:30:same 10:30:same|"vs"
10:30:old 10:30:same vs|"vs"
10:30:old 10:30:same --threshold 0.1|not a percentage
10:30:old 10:30:same --reference old|no library but the reference
ROWS
}
