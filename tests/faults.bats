#!/usr/bin/env bats
# Settings that do not apply, crash, hang or compute wrongly, on the real MPICH.
# shellcheck disable=SC2016 # jq and inner shells expand these

load helper

# Each of these candidates escapes the slowed default, so only its fault keeps it out of the advice.
setup_file() {
    need "$MPICC_MPICH" "$MPIEXEC_MPICH" jq
    cd "$BATS_FILE_TMPDIR" || return
    export FAULTY=$PWD/faulty
    tiny_plan '.timeout = "3s" | .env.UCX_RNDV_TRESH = "1k" | .vary.env = {FAULT: ["crash", "hang", "wrong", "off"],
        UCX_TLS: ["rc,sm,self", "self"], UCX_TSL: ["sm"], MPIR_CVAR_BCAST_MIN_PROC: [4]}' >plan.json
    SWEEP_MARK=$FAULTY "$MPITUNER" sweep plan.json -o "$FAULTY" >out 2>log
    marked_processes "$FAULTY" >left
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# assert_rejected DIRECTORY SETTING STATUS PART_OF_DETAIL
assert_rejected() {
    assert_advice "$1" '(.rejected[] | select(.setting == $setting) | .status == $status, (.detail | contains($part))),
        any(.rejected[]; .setting == $setting), all(.settings[]; .setting | startswith($setting) | not)' \
        --arg setting "$2" --arg status "$3" --arg part "$4"
}

@test "a transport that is not present is ignored" {
    assert_rejected "$FAULTY" UCX_TLS=rc,sm,self ignored "rc is not available on "
}

@test "transports that cannot connect the ranks fail with UCX's reason" {
    assert_rejected "$FAULTY" UCX_TLS=self failed "UCX ERROR no active messages transport"
}

@test "misspelt variables are ignored" {
    assert_rejected "$FAULTY" UCX_TSL=sm ignored "UCX does not use a variable of this name"
    assert_rejected "$FAULTY" MPIR_CVAR_BCAST_MIN_PROC=4 ignored "no control variable of this name"
    assert_contains "$(<"$BATS_FILE_TMPDIR/log")" "the plan's UCX_RNDV_TRESH has no effect"
}

@test "a crash, a hang and a wrong sum are each reported with their cause" {
    assert_rejected "$FAULTY" FAULT=crash failed "in allreduce at 8 B: fault: injected crash in allreduce on rank 1"
    assert_rejected "$FAULTY" FAULT=hang timeout "in allreduce at 8 B: stopped after "
    assert_rejected "$FAULTY" FAULT=wrong wrong "rank 1 received a wrong sum"
    refute_contains "$(<"$BATS_FILE_TMPDIR/out")" "signal 15" # which we sent
    for report in "FAULT=crash: failed" "FAULT=hang: timeout" "FAULT=wrong: wrong"; do
        assert_contains "$(<"$BATS_FILE_TMPDIR/out")" "$report"
        assert_contains "$(<"$BATS_FILE_TMPDIR/log")" "$report"
    done
}

@test "the sweep goes on to the sound candidate, and leaves no process or scratch file behind" {
    assert_advice "$FAULTY" '.verdict == "change", [.settings[].setting] == ["FAULT=off"]'
    assert_equal "$(<"$BATS_FILE_TMPDIR/left")" ""
    assert_equal "$(find "$FAULTY" -name '.scratch*')" ""
}

@test "a faulty algorithm does not take the others with it" {
    for fault in crash:failed hang:timeout wrong:wrong; do
        tiny_plan '.timeout = "3s" | .sizes = [1024] | .env.FAULT = $kind | .env.FAULT_ALGORITHM = 3 |
            .vary = {algorithms: {allreduce: ["recursive_doubling", "nb"]}}' --arg kind "${fault%:*}" >plan.json
        SWEEP_MARK=$PWD run -0 "$MPITUNER" sweep plan.json -o "$fault"
        assert_rejected "$fault" allreduce=recursive_doubling "${fault#*:}" "at 1 KiB: "
        assert_json "$("$MPITUNER" export "$fault" --format json)" \
            '.rows | any(.settings == "allreduce=nb" and .time_us > 0), all(.settings != "allreduce=nb" or .status == "ok")'
        assert_equal "$(marked_processes "$PWD")" ""
    done
}

@test "a launch whose output the launcher lost is repeated for its cause, and stays failed even if that works" {
    install /dev/stdin lossy <<END
#!/bin/sh
[ -z "\$LOST" ] || [ -e "$PWD/\$LOST" ] || { touch "$PWD/\$LOST"; exit 15; }
[ "\$LOST" != launcher ] || { echo "error: out of luck"; exit 15; }
[ "\$LOST" != always ] || UCX_TLS=self exec "$MPIEXEC_MPICH" "\$@" >/dev/null 2>&1
exec "$MPIEXEC_MPICH" "\$@"
END
    MPIEXEC_MPICH=$PWD/lossy tiny_plan '.vary.env = {LOST: ["always", "launcher", "once"]}' >plan.json
    run -0 "$MPITUNER" sweep plan.json -o sweep
    assert_rejected sweep LOST=always failed "UCX ERROR no active messages transport"
    assert_rejected sweep LOST=launcher failed "error: out of luck (exit status 15)"
    assert_rejected sweep LOST=once failed "exit status 15"
}

@test "a wrong result stays one where the launcher reports the ranks that it killed, as srun --kill-on-bad-exit does" {
    install /dev/stdin killing <<END
#!/bin/sh
"$MPIEXEC_MPICH" "\$@" || { echo "srun: error: node1: task 1: Killed"; exit 137; }
END
    MPIEXEC_MPICH=$PWD/killing tiny_plan '.vary.env = {FAULT: ["wrong"], RISKY: [1]} | .wrapper = ["bash", "-c", $code, "sh"]' \
        --arg code '[[ -z $RISKY ]] || export FAULT=wrong FAULT_CALL=scatter; exec "$@"' >plan.json
    run -0 "$MPITUNER" sweep plan.json -o sweep
    assert_rejected sweep FAULT=wrong wrong "rank 1 received a wrong sum"
    assert_rejected sweep RISKY=1 wrong "in scatter"
}

@test "a variable that the wrapper overrides is ignored, and the defaults are kept" {
    tiny_plan '.wrapper = ["env", "FAULT=slow"]' >plan.json
    run -0 "$MPITUNER" sweep plan.json -o sweep
    assert_rejected sweep FAULT=off ignored "the launcher or the wrapper changed it"
    assert_advice sweep '.verdict != "change", .speedup == null, .env.FAULT == "slow"'
}

@test "a default that fails stops the sweep at once, and says why" {
    for fault in "crash:injected crash in allreduce" "wrong:received a wrong sum" "hang:stopped after"; do
        tiny_plan '.timeout = "2s" | .env.FAULT = $kind' --arg kind "${fault%:*}" >plan.json
        SWEEP_MARK=$PWD run -1 --separate-stderr "$MPITUNER" sweep plan.json -o "${fault%:*}"
        assert_equal "$output" ""
        assert_contains "${stderr-}" "the default does not work"
        assert_contains "${stderr-}" "${fault#*:}"
        assert_json "$(cat "${fault%:*}"/journal-*)" 'map(select(.type == "launch")) | length <= 1' --slurp
        assert_equal "$(marked_processes "$PWD")" ""
    done
}

@test "a default that cannot start names the missing program, and the mended plan may use the directory" {
    tiny_plan '.wrapper = ["no-such-wrapper"]' >plan.json
    run -1 "$MPITUNER" sweep plan.json -o sweep
    assert_contains "no-such-wrapper (No such file or directory)"
    tiny_plan >plan.json
    run -1 "$MPITUNER" sweep plan.json -o sweep --budget 0.01s
}
