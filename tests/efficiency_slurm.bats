#!/usr/bin/env bats
# `efficiency` on real jobs, recorded by slurmdbd in MariaDB.
# shellcheck disable=SC2016 # jq and the jobs expand these

load helper
load cluster

# start NAME SBATCH_ARGUMENT...: exports the job's id as NAME.
start() {
    local id
    id=$(login sbatch --parsable --job-name="$1" "${@:2}") || return
    export "$1=$id"
}

setup_file() {
    need slurmdbd mariadbd mariadb-install-db sacct python3
    cd "$BATS_FILE_TMPDIR" || return
    # Claimed cores let all the jobs run at once. No task is bound to one.
    TESTBED_ACCOUNTING=1 TESTBED_SHAPE='Sockets=1 CoresPerSocket=16' TESTBED_CONF='TaskPlugin=task/none
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=200
JobAcctGatherParams=OverMemoryKill' cluster_up 2
    # work MIB CPU_SECONDS SECONDS: holds that memory, burns that CPU time, and then sleeps.
    cat >work <<'END'
#!/usr/bin/env python3
import sys, time
held = b"x" * (int(sys.argv[1]) << 20)
while time.process_time() < float(sys.argv[2]):
    pass
time.sleep(float(sys.argv[3]))
END
    chmod +x work
    start LATE --time=1 --wrap 'sleep 300'
    start STEPS --nodes=2 --ntasks=2 --cpus-per-task=2 --mem=400 --time=5 \
        --wrap 'srun ./work 20 0.5 2; srun ./work 100 0.5 2'
    start BESIDE --nodes=1 --ntasks=2 --mem=400 --wrap 'for i in 1 2; do srun -n1 --exact --mem=200 ./work 60 0 4 & done; wait'
    start ARRAY --array=1-2 --wrap './work $((SLURM_ARRAY_TASK_ID * 50)) 0 3'
    start GREEDY --mem=50 --wrap './work 60 0 60'
    start BROKEN --job-name='a|b' --wrap 'exit 3'
    start RUNNING --time=10 --wrap 'sleep 300'
    start HELD --hold --array=1-5 --wrap true
    start DROPPED --hold --wrap true
    login scancel "$DROPPED"
    # Slurm looks for jobs past their time every 30 s, so the test of this one comes last.
    wait_until has_note "$LATE" running
    login scontrol update JobId="$LATE" EndTime=now+1
}

teardown_file() {
    cluster_down
}

report() {
    login "$MPITUNER" efficiency --format json "$@"
}

has_note() {
    report "$1" | jq --exit-status --arg note "$2" 'all(.jobs[]; .notes[$note])' >/dev/null
}

# A quick job's steps can reach the database first. For some seconds it is then called "allocation", and has no limit.
is_recorded() {
    report "$1" | jq --exit-status 'all(.jobs[]; .name != "allocation" and
        (.notes | .pending or .running or .["not-yet-recorded"] | not))' >/dev/null
}

# final_report JOB
final_report() {
    wait_until is_recorded "$1" && report "$1"
}

@test "a running job has its time so far, and no other figure" {
    wait_until has_note "$RUNNING" running
    assert_json "$(report "$RUNNING")" '.jobs[0] | .state == "RUNNING", .limit_s == 600, .elapsed_s >= 0,
        .cpu_efficiency == null, .memory_efficiency == null, .recommended.sbatch == []'
}

@test "waiting tasks have no figures, asked for as an array or singly" {
    assert_json "$(report "$HELD")" '[.jobs[] | [.job, .state, .elapsed_s, .cpu_efficiency]] ==
        [[$id + "_[1-5]", "PENDING", null, null]]' --arg id "$HELD"
    assert_json "$(report "${HELD}_2")" '[.jobs[] | [.job, .state]] == [[$id + "_2", "PENDING"]]' --arg id "$HELD"
}

@test "a job of several steps on two nodes shows the CPU time and memory that it was made to use" {
    # Four tasks burn 0.5 s each. The larger step holds 2 x 100 MiB, and two interpreters.
    assert_json "$(final_report "$STEPS")" '.jobs[0] | .state == "COMPLETED", .cores == 4, .nodes == 2,
        (.cpu_s | . >= 2 and . < 3), (.cpu_efficiency - .cpu_s / 4 / .elapsed_s | fabs < 1e-5),
        .memory_bytes == 800 * 1048576, (.memory_efficiency * 800 | . > 200 and . < 250),
        (.recommended | .cores == 1, .time_s == 60, (.memory_per_node_bytes / 1048576 | . > 110 and . < 140))'
}

@test "the job completes when it is submitted again with the advice" {
    local options
    cd "$BATS_FILE_TMPDIR"
    mapfile -t options < <(final_report "$STEPS" | jq --raw-output '.jobs[0].recommended.sbatch[]')
    start AGAIN --nodes=2 --ntasks=2 "${options[@]}" --wrap 'srun ./work 100 0 2'
    assert_json "$(final_report "$AGAIN")" '.jobs[0] | .state == "COMPLETED", .limit_s == 60,
        (.memory_efficiency | . > 0.85 and . < 0.95)'
}

@test "steps that ran side by side get room for both" {
    assert_json "$(final_report "$BESIDE")" '.jobs[0] | .notes["steps-overlap"], .peak_bytes < 90 * 1048576,
        .recommended.memory_per_node_bytes > 132 * 1048576'
}

@test "an array gets a row for each task, a summary, and advice that fits its largest" {
    assert_json "$(final_report "$ARRAY")" '[.jobs[].job] == [$id + "_1", $id + "_2"], .summary.completed == 2,
        ((.jobs[1].peak_bytes - .jobs[0].peak_bytes) / 1048576 | . > 45 and . < 55),
        .arrays[0].recommended == .jobs[1].recommended' --arg id "$ARRAY"
}

@test "a job killed for its memory is told to double it" {
    assert_json "$(final_report "$GREEDY")" '.jobs[0] | .notes["out-of-memory"], .recommended.sbatch == ["--mem=100M"]'
}

@test "failed and cancelled jobs get no advice, and an unknown one is named" {
    wait_until is_recorded "$BROKEN,$DROPPED"
    SACCT_FORMAT=User SLURM_TIME_FORMAT=%s run --separate-stderr login "$MPITUNER" efficiency "$BROKEN" "$DROPPED" 9999
    assert_status 2
    assert_contains "a|b      FAILED (exit 3)"
    assert_contains "$DROPPED: Ended before it could run"
    refute_contains "Ask for next time"
    assert_contains "${stderr-}" "Slurm shows no job 9999"
}

@test "a listing saved in any of sacct's styles gives the figures of the live query" {
    local live style jobs=$STEPS,$ARRAY,$BROKEN
    live=$(final_report "$jobs")
    for style in '-P --noconvert' -P -p '-P --units=M'; do
        # shellcheck disable=SC2086 # several options
        login sacct $style --format=ALL --jobs="$jobs" >"$BATS_TEST_TMPDIR/listing"
        assert_json "$("$MPITUNER" efficiency --from "$BATS_TEST_TMPDIR/listing" --format json)" '
            (.jobs | length) == 4, ([.jobs, $live.jobs] | transpose[] | .[0].job == .[1].job,
            .[0].cpu_efficiency == .[1].cpu_efficiency, (map(.memory_efficiency // 0) | .[0] - .[1] | fabs < 0.001))' \
            --argjson live "$live"
    done
}

@test "without accounting, it says so and shows only what the controller knows" {
    cd "$BATS_TEST_TMPDIR"
    export TESTBED_DIR=$BATS_TEST_TMPDIR/plain
    "$TESTS_DIR/slurm-testbed" up 1
    start PLAIN --time=5 --wrap true
    wait_until queue_is_empty
    run --separate-stderr report "$PLAIN"
    assert_status 1
    assert_contains "${stderr-}" "this cluster keeps no accounting"
    assert_json "$output" '.jobs[0] | .state == "COMPLETED", .limit_s == 300, .notes["no-accounting"],
        .cpu_efficiency == null, .memory_efficiency == null'
    run report 9999
    assert_status 1
    assert_contains "this cluster keeps no accounting"
}

teardown() {
    TESTBED_DIR=$BATS_TEST_TMPDIR/plain cluster_down
}

@test "a job that timed out gets no made-up limit" {
    assert_json "$(final_report "$LATE")" '.jobs[0] | .state == "TIMEOUT", .notes["timed-out"],
        .recommended.sbatch == [], .recommended.cores == null'
}
