#!/usr/bin/env bats
# Sweeps that measure the plan's own application.
# shellcheck disable=SC2016 # jq and the application's shell expand these

load helper

setup() {
    need "$MPICC_MPICH" jq
    cd "$BATS_TEST_TMPDIR" || return
    mkdir "work dir"
}

# application_plan SCRIPT [JQ_FILTER]: the application is this shell code, on one rank, and MODE is varied.
application_plan() {
    rank_script "work dir/app" "$1"
    jq --null-input --arg mpicc "$MPICC_MPICH" '{mpi: [{mpicc: $mpicc}], ranks_per_node: [1], vary: {env: {MODE: ["fast"]}},
        application: {command: ["./app"], workdir: "work dir"}} | '"${2:-.}" >plan.json
}

@test "wall time picks the faster setting, and the advice is confirmed on the application" {
    application_plan '[ "$MODE" = fast ] || sleep 0.6'
    run -0 "$MPITUNER" sweep plan.json -o sweep
    assert_contains "The application was"
    assert_advice sweep '.verdict == "change", .confirmed, .on_application, .env.MODE == "fast", .speedup.low > 1.5'
    "$MPITUNER" table sweep >page.md
    "$MPITUNER" report sweep -o report.html
    assert_contains "$("$MPITUNER" export sweep)" ,application,
}

@test "the last match of a metric counts, and a failure, a failed check or a hang bars a setting" {
    application_plan 'echo "rate: 1.0D+03 steps/s"; [ ! -e used ] || exit 9; touch used
        case $MODE in
        fast) echo "rate: 3.0D+01 steps/s; answer 42" ;;
        slow) echo "rate: 5 steps/s; answer 42" ;;
        wrong) echo "rate: 500 steps/s; answer 41" ;;
        crash) echo "rate: 500 steps/s; answer 42"; echo "error: out of luck"; exit 1 ;;
        hang) sleep 100 ;;
        *) echo "rate: 20 steps/s; answer 42" ;;
        esac' '.vary.env.MODE = ["fast", "slow", "wrong", "crash", "hang"] | .timeout = 2 | .application +=
        {metric: "rate: ([\\d.D+]+)", better: "higher", reset: "rm -f used", check: "grep \"answer 42\" \"$MPITUNER_OUTPUT\""}'
    "$MPITUNER" sweep plan.json -o sweep
    assert_advice sweep '.env.MODE == "fast", .speedup.median == 1.5, (.rejected | map({(.setting): .}) | add |
        .["MODE=wrong"].status == "wrong", .["MODE=hang"].status == "timeout", .["MODE=slow"].detail == "looked slower (0.25x in 1 round)",
        (.["MODE=crash"] | .status == "failed", (.detail | contains("out of luck"))))'
}

@test "what sound runs print too is not given as the cause of a crash" {
    application_plan 'echo "cannot find a restart file, so starting afresh"; echo "L2 error 1.5e-$$"
        [ "$MODE" != fast ] || { echo "out of cheese"; exit 1; }; echo "time 1"' '.application += {metric: "time (.*)", better: "lower"}'
    "$MPITUNER" sweep plan.json -o sweep
    assert_advice sweep '.rejected[0] | .status == "failed", (.detail | test("restart|L2") | not)'
}

@test "a launcher that dies of SIGPIPE after a short program does not fail the setting" {
    # As Hydra does now and then, when it passes on the end of its input.
    install /dev/stdin hasty <<END
#!/bin/bash
[[ -p /dev/stdin || \$* != *./app ]] && exec "$MPIEXEC_MPICH" "\$@"
"$MPIEXEC_MPICH" "\$@"
exec env --default-signal=PIPE sh -c 'kill -PIPE \$\$'
END
    application_plan '' '.mpi[0].mpiexec = "'"$PWD"'/hasty" | .application += {metric: "time (.*)", better: "lower", reset: "rm -f used"}'
    printf '%s\n' '#!/bin/sh' '[ ! -e used ] || exit 9' 'touch used' 'if [ "$MODE" = fast ]; then echo time 1; else echo time 2; fi' >"work dir/app"
    "$MPITUNER" sweep plan.json -o sweep
    assert_advice sweep '.env.MODE == "fast", .speedup.median == 2'
}

@test "a setting that does not reach the ranks gets no credit" {
    application_plan 'echo time 1' '.vary.env = {UCX_TLS: ["rc,sm,self"]} | .ranks_per_node = [2] | .application += {metric: "time \\d", better: "lower"}'
    "$MPITUNER" sweep plan.json -o sweep
    assert_advice sweep '.verdict == "keep-defaults", any(.rejected[]; .setting == "UCX_TLS=rc,sm,self" and .status == "ignored")'
}

@test "a study repeats each shape, with its placeholders filled and its threads bound" {
    application_plan 'echo "$1 $OMP_NUM_THREADS $(grep Cpus_allowed_list /proc/self/status | cut -f2)" >>../runs' \
        '.vary = {} | .threads_per_rank = [1, 2] | .application += {command: ["./app", "n={cores}"], repeats: 2}'
    "$MPITUNER" sweep plan.json -o sweep
    assert_contains "$("$MPITUNER" scale sweep --strong --format sbatch)" "/work dir' || exit"
    assert_equal "$(cat runs)" $'n=1 1 0\nn=1 1 0\nn=2 2 0-1\nn=2 2 0-1'
}

@test "a study whose command changes with the job gives no figures until it is called weak or strong" {
    application_plan 'echo time 10' '.vary = {} | .threads_per_rank = [1, 2] |
        .application += {command: ["./for-{cores}/app"], metric: "time (.*)", better: "lower", repeats: 1}'
    ln -s . "work dir/for-1"
    ln -s . "work dir/for-2"
    run -0 --separate-stderr "$MPITUNER" sweep plan.json -o sweep --format json
    assert_json "$output" '. == {format: 1, scaling: null}'
    assert_contains "${stderr-}" "--weak if that grows the problem, or --strong if it does not"
    for format in text sbatch; do
        run -2 "$MPITUNER" scale sweep --format "$format"
        assert_contains "a placeholder such as {cores}"
    done
    assert_json "$("$MPITUNER" scale sweep --weak --format json)" '.rows[1].efficiency == 1, .recommended.cores == 2'
    assert_json "$("$MPITUNER" scale sweep --strong --format json)" '.rows[1].efficiency == 0.5, .recommended.cores == 1'
    run -2 "$MPITUNER" scale sweep --weak --strong
    sed -i 's/{cores}/{nodes}/' sweep/plan.json
    assert_json "$("$MPITUNER" scale sweep --format json)" '.scaling == "strong", .rows[1].efficiency == 0.5'
}

@test "tracers and debuggers fit in through the wrapper" {
    need strace gdb valgrind
    for wrapper in '["strace", "-ff", "-o", "trace"]' '["valgrind", "--log-file=valgrind.%p"]' \
        '["gdb", "-batch", "-return-child-result", "-ex", "run", "--args"]'; do
        application_plan '' '.vary = {} | .ranks_per_node = [2] | .wrapper = '"$wrapper"' | .application +=
            {command: ["'"$(build_mpich_program stencil_app)"'", "1", "8", "10", "0"], metric: "Loop time: (.*) s", better: "lower", repeats: 1}'
        rm -rf sweep
        "$MPITUNER" sweep plan.json -o sweep
        assert_json "$("$MPITUNER" export sweep --format json)" '.rows | length == 1, .[0].value > 0'
    done
    assert_contains "$(cat "work dir"/trace.*)" "Loop time"
}

@test "mistakes are named before anything is timed" {
    need mpicc.openmpi
    refused() {
        application_plan 'echo done' "$2"
        run "-$1" "$MPITUNER" sweep plan.json -o "sweep$RANDOM"
        assert_contains "$3"
    }
    refused 2 '.application.command = ["mpirun", "-n", "2", "./app"]' "leave out mpirun"
    refused 2 '.application.command += ["<", "input"]' "no shell reads it"
    refused 2 '.application.command = ["app"]' "write ./NAME"
    refused 2 '.application.workdir = "absent"' "there is no directory"
    refused 2 '.application.metric = "t=(.*)"' 'needs "better"'
    refused 2 '.application += {metric: "t=(", better: "lower"}' "not a POSIX extended regular expression"
    refused 2 '.benchmarks = ["ring"]' 'leave out "benchmarks"'
    refused 1 '.application += {metric: "t=(.*)", better: "lower"}' "no line of its output matches"
    refused 1 '.application.reset = "cp absent input"' "reset failed"
    mpicc.openmpi -o "work dir/other" "$TESTS_DIR/programs/stencil_app.c"
    refused 2 '.application.command = ["./other"]' "name the program's library"
}
