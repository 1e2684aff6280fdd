#!/usr/bin/env bats
# A job that is cut short loses no launch, and submitting again finishes the sweep.
# shellcheck disable=SC2016 # jq expands these

# bats file_tags=long
load helper
load cluster

setup_file() {
    cluster_up 2
}

teardown_file() {
    cluster_down
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cluster_plan '.ranks_per_node = [1]' >plan.json
    job=$(login "$MPITUNER" submit plan.json -o sweep --format json | jq '.jobs[0].job')
    wait_long_until has_launches sweep 4
}

has_stopped() {
    [[ $(login "$MPITUNER" status sweep --format json | jq -r '.jobs[0].state') != running ]]
}

# Submits again. What the first job stored stays as it was, and the second adds only what was missing.
assert_completes() {
    local first
    first=$(launches sweep)
    login "$MPITUNER" submit plan.json -o sweep --wait
    assert_advice sweep '.verdict == "change", .confirmed'
    assert_equal "$(launches sweep | head -n "$(wc -l <<<"$first")")" "$first"
    assert_json "$(launches sweep)" '(map(.allocation) | unique | length == 2), all(.status == "ok"),
        (map(select(.candidate != []) | [.round, .candidate]) | length == (unique | length)), all(group_by(.round)[]; map(.allocation) | unique | length == 1)' --slurp
    assert_json "$(login "$MPITUNER" status sweep --format json)" '.finished, .jobs[0].launches == $count' \
        --argjson count "$(launches sweep | wc -l)"
}

@test "after scancel" {
    run login "$MPITUNER" submit plan.json -o sweep
    assert_contains "job $job is already running"
    login scancel "$job"
    wait_until has_stopped
    run login "$MPITUNER" status sweep
    assert_contains "2 nodes: stopped"
    assert_contains "CANCELLED"
    assert_contains "Next: mpituner submit sweep/plan.json -o sweep"
    assert_advice sweep '.verdict == "insufficient-data", any(.notes[]; startswith("not known yet"))'
    assert_completes
}

@test "after the signal that comes before the time limit" {
    login scancel --batch --signal=USR1 "$job"
    wait_until has_stopped
    assert_contains "$(cat sweep/jobs/*.log)" "No finished launch is lost; to continue: mpituner submit"
    assert_completes
}

@test "after a requeue" {
    login scontrol requeue "$job"
    wait_until has_stopped
    run login "$MPITUNER" submit plan.json -o sweep
    assert_contains "job $job is already queued"
    sleep 2 # a node refuses a job that restarts in the second in which its credential was revoked
    login scontrol update job "$job" StartTime=now
    assert_completes
}

@test "after a node's daemon is killed" {
    on_node node2 sh -c 'kill -KILL "$(cat "$TESTBED_DIR/spool/node2.pid")"'
    has_failed() {
        grep -q '^mpituner: ' sweep/jobs/*.log
    }
    wait_long_until has_failed
    assert_contains "$(cat sweep/jobs/*.log)" "a node of the job is down"
    on_node node2 slurmd -N node2
    assert_completes
}
