#!/usr/bin/env bats
# Sweeps that are cut short, continued, or pointed at the wrong directory.
# shellcheck disable=SC2016 # jq and inner shells expand these

load helper

setup_file() {
    need "$MPICC_MPICH" "$MPIEXEC_MPICH" jq prlimit
    cd "$BATS_FILE_TMPDIR" || return
    tiny_plan >plan.json
    "$MPITUNER" sweep plan.json -o finished
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    marked_processes "$BATS_TEST_TMPDIR" | xargs --no-run-if-empty kill -KILL
}

launches() {
    cat sweep/journal-*.jsonl | grep -c '^{"type":"launch".*}$'
}

no_process_is_left() {
    [[ -z $(marked_processes "$BATS_TEST_TMPDIR") ]]
}

# start_and_hold LAUNCHES [CODE]: starts a sweep, as $sweep_pid, whose ranks wait while the file "hold" exists once
# that many launches are stored. Each rank runs CODE too.
start_and_hold() {
    tiny_plan '.wrapper = ["sh", "-c", $code, "hold"]' --arg code "${2-}"'
        while [ -e hold ] && [ "$(cat sweep/journal-* | grep -c "^{.type.:.launch")" -ge '"$1"' ]; do
            touch "held.$PMI_RANK"; sleep 0.1
        done 2>/dev/null
        exec "$@"' >plan.json
    touch hold
    SWEEP_MARK=$BATS_TEST_TMPDIR "$MPITUNER" sweep plan.json -o sweep --budget 20m >out 2>log 3>&- &
    sweep_pid=$!
    wait_until test -e held.0 -a -e held.1
}

await_sweep() {
    status=0
    wait "$sweep_pid" || status=$?
    output=$(<log)
    wait_until no_process_is_left
}

# assert_resumes LAUNCHES: that many are stored, they stay as they are, and the sweep ends well.
assert_resumes() {
    assert_equal "$(launches)" "$1"
    "$MPITUNER" export sweep >before.csv
    rm -f hold
    run -0 "$MPITUNER" sweep plan.json -o sweep
    "$MPITUNER" export sweep >after.csv
    assert_equal "$(head -n "$(wc -l <before.csv)" after.csv)" "$(<before.csv)"
    # A sweep that started afresh would time the default in round 1 again.
    assert_json sweep/journal-002-local.jsonl 'map(select(.type == "launch")) | length > 0,
        all(.stage != "race" or .round > 1)' --slurp
    assert_advice sweep '.verdict == "change", .env.FAULT == "off", .rejected == []'
    assert_equal "$(find sweep -name '.scratch*')" ""
}

@test "Ctrl-C ends the ranks, and prints the command that resumes" {
    start_and_hold 4
    kill -INT "$sweep_pid"
    await_sweep
    assert_status 1
    assert_contains "interrupted"
    assert_contains "to continue: mpituner sweep plan.json -o sweep --budget=1200s"
    assert_advice sweep '.verdict == "insufficient-data", .confirmed == false, .env.FAULT == "slow"'
    assert_resumes 4
}

@test "kill -9 leaves no rank behind and loses no launch" {
    start_and_hold 7
    (($(marked_processes "$BATS_TEST_TMPDIR" | wc -l) >= 4))
    kill -KILL "$sweep_pid"
    await_sweep
    assert_status 137
    assert_json "$("$MPITUNER" status sweep --format json)" '.jobs[0].state == "stopped"'
    assert_resumes 7
}

@test "a journal that cannot grow stops the sweep, and its torn line loses nothing else" {
    start_and_hold 4 'ulimit -S -f unlimited'
    prlimit --pid "$sweep_pid" --fsize=$(($(stat -c %s sweep/journal-001-local.jsonl) + 40)):
    rm hold
    await_sweep
    assert_status 1
    assert_contains "File too large"
    assert_contains "No finished launch is lost"
    assert_resumes 4
}

@test "a launch that fails for lack of room is not held against its candidate" {
    start_and_hold 4
    for pid in $(marked_processes "$BATS_TEST_TMPDIR"); do
        prlimit --pid "$pid" --fsize=8000: 2>/dev/null || true # a sleep may have ended
    done
    rm hold
    await_sweep
    assert_status 1
    assert_contains "File too large"
    run -1 prlimit --fsize=8000 "$MPITUNER" sweep plan.json -o sweep
    assert_contains "File too large"
    assert_resumes 4
}

@test "a second sweep in the same directory is refused, and the first goes on" {
    start_and_hold 2
    # The first is still starting its other jobs, whose logs are deeper in its scratch directory.
    before=$(checksums sweep | grep -v 'scratch-1/.*/')
    run -1 "$MPITUNER" sweep plan.json -o sweep
    assert_contains "another sweep is running in sweep"
    assert_json "$("$MPITUNER" status sweep --format json)" '.jobs[0].state == "running", (.next | startswith("wait"))'
    assert_equal "$(checksums sweep | grep -v 'scratch-1/.*/')" "$before"
    rm hold
    await_sweep
    assert_status 0
    assert_advice sweep '.verdict == "change", .rejected == []'
}

@test "a finished sweep only repeats its advice, even with a new budget and timeout" {
    cp -a "$BATS_FILE_TMPDIR/finished" sweep
    count=$(launches)
    tiny_plan '.budget = "2h" | .timeout = "1m"' >plan.json
    run -0 --separate-stderr "$MPITUNER" sweep plan.json -o sweep
    assert_equal "$output" "$("$MPITUNER" recommend "$BATS_FILE_TMPDIR/finished" |
        sed "s,$(realpath "$BATS_FILE_TMPDIR/finished"),$(realpath sweep),")"
    assert_equal "$(launches)" "$count"
}

@test "a directory of another plan or another stack is refused, untouched" {
    cp -a "$BATS_FILE_TMPDIR/finished" sweep
    before=$(checksums sweep)
    tiny_plan '.sizes = [16]' >plan.json
    run -2 "$MPITUNER" sweep plan.json -o sweep
    assert_contains "another plan"
    assert_contains "sizes"
    tiny_plan >plan.json
    UCX_RNDV_THRESH=1k run -2 "$MPITUNER" sweep plan.json -o sweep
    assert_contains "another software stack"
    assert_contains "UCX_RNDV_THRESH"
    assert_equal "$(checksums sweep)" "$before"
}

@test "someone's own plan.json is not overwritten" {
    mkdir sweep
    echo '{"mine": true}' >sweep/plan.json
    before=$(checksums sweep)
    run -2 "$MPITUNER" sweep "$BATS_FILE_TMPDIR/plan.json" -o sweep
    assert_contains "is in the way"
    assert_equal "$(checksums sweep)" "$before"
}

@test "status shows the budget of the latest run, and keeps it in the next step" {
    tiny_plan >plan.json
    run -1 "$MPITUNER" sweep plan.json -o sweep --budget 0.01s
    sed -i '/^{"type":"ending"/d' sweep/journal-*
    PATH=/nonexistent run -0 "$MPITUNER" status sweep
    assert_contains "-o sweep --budget=0.01s"
    sed 's/001-local/002-local/; s/"budget_s":0.01/"budget_s":45/' sweep/journal-001-local.jsonl >sweep/journal-002-local.jsonl
    PATH=/nonexistent run -0 "$MPITUNER" status sweep
    assert_contains " of 45 s"
}
