#!/usr/bin/env bats
# Jobs that share the nodes and take turns, on the real MPICH.
# shellcheck disable=SC2016 # jq and inner shells expand these
# bats file_tags=long

load helper

export BATS_TEST_TIMEOUT=400

setup() {
    need "$MPICC_MPICH" "$MPIEXEC_MPICH" jq
    cd "$BATS_TEST_TMPDIR" || return
}

# sweep_processes PATTERN: the processes of this test's sweeps that have such a name.
sweep_processes() {
    local pid
    for pid in $(marked_processes "$BATS_TEST_TMPDIR/sweep"); do
        # shellcheck disable=SC2053 # it is a pattern
        [[ $(cat "/proc/$pid/comm" 2>/dev/null) != $1 ]] || echo "$pid"
    done
}

teardown() {
    sweep_processes '*' | xargs --no-run-if-empty kill -KILL
}

sweep_start() {
    SWEEP_MARK=$BATS_TEST_TMPDIR/sweep "$MPITUNER" sweep plan.json -o sweep >out 2>>log 3>&- &
    # shellcheck disable=SC2034 # the script of random kills reads it
    sweep_pid=$!
}

stored_launches() {
    cat sweep/journal-*.jsonl 2>/dev/null | jq --compact-output --raw-input 'fromjson? | select(.type == "launch")'
}

no_process_is_left() {
    [[ -z $(sweep_processes '*') ]]
}

# knob_plan [JQ_FILTER [JQ_OPTION...]]: one value of four lifts the default's slowness.
knob_plan() {
    tiny_plan '.vary.env = {FAULT_KNOB: ["a", "b", "best", "c"]} | '"${1:-.}" "${@:2}" >plan.json
}

assert_best_is_advised() {
    assert_advice sweep '.verdict == "change", [.settings[].setting] == ["FAULT_KNOB=best"], all(.rejected[]; .status == "ok")'
}

# seat_start SEAT ARGUMENT...: a job of the roster in ./roster, in the background.
seat_start() {
    mpich_run 2 "$MPITUNER_BENCH" --lockstep roster --seat "$1" --progress "step$1" --quiet --output "seen$1" "${@:2}" 3>&- &
    seat_pids+=($!)
}

roster_write() {
    for ((seat = 0; seat < $1; seat++)); do
        echo "+mpituner-$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')"
    done >roster
}

@test "no two jobs measure at once, and all measure a cell before any measures the next" {
    roster_write 3
    for seat in 0 1 2; do
        LD_PRELOAD=$(build_mpich_preload turn_log):$(build_mpich_preload yield) TURN_LOG=$PWD/calls TURN_NAME=$seat \
            seat_start "$seat" allreduce --sizes 8,16,32 --cell-time 1ms
    done
    wait "${seat_pids[@]}"
    assert_equal "$(uniq calls | xargs)" "0:1 1:1 2:1 0:2 1:2 2:2 0:4 1:4 2:4"
}

@test "short cells share a turn, and long ones have their own" {
    roster_write 2
    for seat in 0 1; do
        LD_PRELOAD=$(build_mpich_preload turn_log):$(build_mpich_preload yield) TURN_LOG=$PWD/calls TURN_NAME=$seat \
            seat_start "$seat" allreduce --sizes 8,16,32,64,8K,16K --cell-time 250us
    done
    wait "${seat_pids[@]}"
    assert_equal "$(uniq calls | xargs)" "0:1 0:2 0:4 1:1 1:2 1:4 0:8 1:8 0:1024 1:1024 0:2048 1:2048"
}

@test "a sweep's rounds are groups, and each record says how it was taken" {
    knob_plan
    "$MPITUNER" sweep plan.json -o sweep
    assert_best_is_advised
    assert_json "$(stored_launches)" 'group_by(.round) | (.[0] | length == 1, (.[0] | has("group") | not)),
        (.[1:][] | length > 1, all(.[].group; . > 1), (map(.group) | unique) == [length]),
        (.[1] | map(select(.candidate == [])) | length == 2)' --slurp
}

@test "a job that crashes, hangs or is stopped loses only its own seat" {
    tiny_plan '.timeout = "4s" | .vary.env.FAULT = ["crash", "hang", "off", "stop"] |
        .wrapper = ["sh", "-c", "[ $FAULT != stop ] || kill -STOP $$; exec \"$@\"", "sh"]' >plan.json
    "$MPITUNER" sweep plan.json -o sweep
    assert_json "$(stored_launches)" 'map(select(.round == 2) | [.candidate[0].value // "default", .status, (.timings | length > 0)]) | sort ==
        [["crash", "failed", false], ["default", "ok", true], ["default", "ok", true], ["hang", "timeout", false],
         ["off", "ok", true], ["stop", "timeout", false]]' --slurp
    assert_advice sweep '.env.FAULT == "off", .notes == []'
}

# shares_plan CODE: rank 0 of each job runs this before the benchmark.
shares_plan() {
    knob_plan '.wrapper = ["bash", "-c", "if [ $PMI_RANK = 0 ]; then \($code); fi; exec \"$@\"", "sh"]' --arg code "$1"
}

@test "where only two jobs get a context, groups shrink, and no setting is blamed" {
    shares_plan 'exec 70>one 80>two; flock -n 70 || flock -n 80 || { echo "error: no free context"; kill $$; }'
    run -0 "$MPITUNER" sweep plan.json -o sweep
    assert_contains "2 jobs at a time from here on, since a job that works alone failed beside others: error: no free context"
    assert_best_is_advised
    assert_advice sweep '.notes[0] | startswith("at most 2 jobs took turns")'
    assert_json "$(stored_launches)" 'all(.status == "ok"), .[-1].group == 2' --slurp
}

@test "under a launcher that will not overlap, jobs run one at a time" {
    install /dev/stdin serial <<END
#!/bin/sh
exec flock "$PWD/queue" "$MPIEXEC_MPICH" "\$@"
END
    MPIEXEC_MPICH=$PWD/serial knob_plan
    run -0 "$MPITUNER" sweep plan.json -o sweep
    assert_contains "1 job at a time from here on"
    assert_best_is_advised
    assert_json "$(stored_launches)" 'all(.status == "ok"), (.[-1] | has("group") | not)' --slurp
}

@test "a setting that alone cannot share the nodes is not blamed for it" {
    shares_plan 'exec 70>device; if [ "$FAULT_KNOB" = best ]; then sleep 0.5; flock -n 70 || kill $$; else flock -s 70; fi'
    jq '.vary.env.FAULT_KNOB = ["best"]' plan.json >one.json
    "$MPITUNER" sweep one.json -o sweep
    assert_best_is_advised
    assert_advice sweep '.notes[0] | startswith("1 job ran at a time")'
}

@test "a library whose progress thread spins between turns runs alone" {
    knob_plan '.env.MPIR_CVAR_ASYNC_PROGRESS = 1 | .vary.env.FAULT_KNOB = ["best"] | .sizes = "8:64K"'
    # Whether the budget allows a verdict depends on the machine.
    run "$MPITUNER" sweep plan.json -o sweep --budget 40s
    ((status == 0)) || assert_contains "the budget ended before a verdict"
    assert_contains "1 job at a time from here on, since a thread of the library goes on running"
    assert_json "$(stored_launches)" 'all(has("group") | not)' --slurp
}

@test "a group fits the memory that is free" {
    unshare --mount --map-root-user true || need private-mounts
    knob_plan '.sizes = ["8M"] | .vary.env.FAULT_KNOB = ["a", "best"]'
    # With its buffers counted twice, a job takes about 130 MiB.
    echo "MemAvailable: $((360 * 1024)) kB" >meminfo
    run -0 unshare --mount --map-root-user sh -c 'mount --bind meminfo /proc/meminfo && exec "$@"' sh "$MPITUNER" sweep plan.json -o sweep
    assert_contains "2 jobs at a time from here on, since the nodes' memory holds no more"
    assert_best_is_advised
    assert_json "$(stored_launches)" '(map(.group) | max == 2), all(has("gaps") | not)' --slurp
}

@test "another user can neither take a seat nor pass the turn" {
    ((EUID == 0)) || need root
    need setpriv perl
    roster_write 2
    seat_start 0 latency --sizes 8
    name=$(sed -n '1s/^+//p' roster)
    wait_until grep -q "$name" /proc/net/unix
    # It calls seat 0 as seat 1, and says that its work is done.
    setpriv --reuid=65534 --regid=65534 --clear-groups perl -MSocket -e '$SIG{PIPE} = "IGNORE";
        socket(my $s, AF_UNIX, SOCK_STREAM, 0); connect($s, pack("S a108", AF_UNIX, "\0$ARGV[0]")) or die $!;
        syswrite($s, "\1w"); exit(sysread($s, my $answer, 1) ? 1 : 0)' "$name"
    [[ ! -s seen0 ]]
    seat_start 1 latency --sizes 8
    wait "${seat_pids[@]}"
    assert_equal "$(cat seen0 seen1 | grep -c '"type":"end"')" 2
}

@test "50 kills of ranks, launchers and the sweep lose no stored round and leave nothing behind" {
    knob_plan '.vary.env.IDLE = [range(12)]'
    shared_memory() {
        {
            ls /dev/shm
            ipcs | cut -d' ' -f1,2
        } | sort
    }
    # In namespaces of its own, so that other tests' jobs do not count.
    export -f shared_memory sweep_processes marked_processes sweep_start stored_launches no_process_is_left wait_until complain
    unshare --mount --ipc --net --map-root-user true || need private-mounts
    unshare --mount --ipc --net --map-root-user bash -e <<'END'
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
mount -t tmpfs none /dev/shm && ip link set lo up
before=$(shared_memory) kills=0 RANDOM=1
in_group() { [[ -n $(compgen -G 'sweep/.scratch-*/*/roster-*') ]] || ! kill -0 "$sweep_pid" 2>/dev/null; }
sweep_start
# Whom a kill hits is chance, so it goes on until a job in a group has been among them.
while ((kills < 50)) || { ((kills < 150)) && ! grep -q "dropped out of its turns" log; }; do
    wait_until in_group
    sleep "0.$((RANDOM % 3))$((RANDOM % 10))"
    stored=$(stored_launches)
    case $((RANDOM % 4)) in
    0) victim=$sweep_pid ;;
    1) victim=$(sweep_processes mpiexec.mpich | shuf -n 1) ;;
    *) victim=$(sweep_processes mpituner-bench | shuf -n 1) ;;
    esac
    if kill -KILL "$victim" 2>/dev/null; then kills=$((kills + 1)); fi
    if [[ $victim == "$sweep_pid" ]] || ! kill -0 "$sweep_pid" 2>/dev/null; then
        wait "$sweep_pid" 2>/dev/null && finished=true || finished=false
        wait_until no_process_is_left
        [[ $(stored_launches) == "$stored"* ]]
        if "$finished"; then rm -r sweep; fi
        sweep_start
    fi
done
wait "$sweep_pid" || { sweep_start && wait "$sweep_pid"; }
no_process_is_left
diff <(echo "$before") <(shared_memory) >&2
[[ -z $(grep mpituner- /proc/net/unix) && -z $(find sweep -name '.scratch*') ]]
END
    assert_contains "$(<log)" "dropped out of its turns, which is not held against it"
    assert_advice sweep '.verdict != "insufficient-data"'
}

# bats test_tags=alone
@test "with real clocks, a planted gain is found among idle values and reported as it is" {
    tiny_plan '.env = {LD_PRELOAD: $shim, FAULT: "slow", FAULT_CALL: "all", FAULT_FACTOR: 1.5} |
        .benchmarks = ["allreduce", "alltoall", "bcast"] | .sizes = "8:64K" |
        .vary.env = {FAULT_KNOB: ["a", "b", "best", "c"]}' --arg shim "$(build_mpich_preload fault)" >plan.json
    "$MPITUNER" sweep plan.json -o sweep
    assert_best_is_advised
    assert_advice sweep '.speedup.all_cells | 1.3 < . and . < 1.7'
}

# bats test_tags=alone
@test "the quickstart tunes the library's own settings to a change" {
    run -0 --separate-stderr "$TESTS_DIR/../scripts/quickstart" <(echo '{"benchmarks": ["barrier", "allreduce", "alltoall"], "sizes": "8:64K"}') \
        -o "$PWD/sweep" --here
    assert_contains "x faster than the default (95% interval "
    assert_advice sweep '.verdict == "change", .confirmed, .speedup.low > 1'
}
