#!/usr/bin/env bats
# Sweeps over an application's builds and threads. Its figures are printed, not timed.
# shellcheck disable=SC2016 # jq and the application's shell expand these

load helper

setup() {
    need "$MPICC_MPICH" jq
    mkdir "$BATS_TEST_TMPDIR/it's here"
    cd "$BATS_TEST_TMPDIR/it's here" || return
    # As rank_script, it first awaits the end of its input.
    cat >app.c <<'EOF'
int getchar(void), printf(const char *, ...);
#ifndef __OPTIMIZE__
#define __OPTIMIZE__ 0
#endif
int main(void) { getchar(); printf("time %d answer %d\n", TIME - 6 * __OPTIMIZE__, ANSWER); }
EOF
}

# builds_plan BUILDS [JQ_FILTER]: in BUILDS, cc(FLAGS) compiles app.c.
builds_plan() {
    jq --null-input 'def cc(flags): "echo >>built; $MPICC -w -DTIME=9 -DANSWER=42 \(flags) app.c -o \"$MPITUNER_BUILD_DIR/app\"";
        {mpi: [{mpicc: env.MPICC_MPICH}], ranks_per_node: [1], vary: {}, application: {command: ["{build}/app"],
        metric: "time (\\d+)", better: "lower", check: "grep \"answer 42\" \"$MPITUNER_OUTPUT\"", builds: '"$1"'}} | '"${2:-.}" >plan.json
}

# threads_plan SCRIPT JQ_FILTER
threads_plan() {
    rank_script app "$1"
    jq --null-input '{mpi: [{mpicc: env.MPICC_MPICH}], env: {LD_PRELOAD: $yield},
        application: {command: ["./app"], metric: "time (\\d+)", better: "lower"}} | '"$2" --arg yield "$(build_mpich_preload yield)" >plan.json
}

@test "the faster build is confirmed, and those that fail or compute wrongly are left out, even the first" {
    builds_plan '{broken: "echo error: hunter2 is no compiler; false", early: cc("-O3 -DANSWER=41"), O0: cc("-O0"), empty: "true",
        O3: cc("-O3"), wrong: cc("-O3 -DTIME=7 -DANSWER=41")}'
    run -0 "$MPITUNER" sweep plan.json -o sweep
    assert_contains '"$MPITUNER_BUILD_DIR"/app'
    assert_advice sweep '.confirmed, [.settings[].setting] == ["build=O3"], .speedup.median == 3,
        any(.notes[]; . == "the default is the build O0, the first that works"),
        (.rejected | map({(.setting): .status}) | add ==
            {"build=broken": "failed", "build=early": "wrong", "build=empty": "failed", "build=wrong": "wrong"}),
        any(.rejected[]; .detail | contains("hunter2 is no compiler"))'
    "$MPITUNER" recommend sweep --format sbatch >job.sh
    assert_equal "$(bash job.sh </dev/null)" "time 3 answer 42"
    "$MPITUNER" report sweep -o report.html
    page=$("$MPITUNER" table sweep)$(<report.html)
    assert_contains "$page" build=O3
    refute_contains "$page" hunter2
    refute_contains "$page" "s here"

    "$MPITUNER" sweep plan.json -o sweep
    assert_equal "$(wc -l <built)" 4
    sed -i s/-O0/-O1/ plan.json
    run -2 "$MPITUNER" sweep plan.json -o sweep
    assert_contains "another plan"
}

@test "beside a profile that leaves nothing to gain in MPI, builds are still tried" {
    "$MPITUNER" profile -o app.json -- "$MPIEXEC_MPICH" -n 2 "$(build_mpich_program stencil_app)" 1 8 1 0 </dev/null >/dev/null
    jq '.per_rank[].elapsed_s = 1e6' app.json >long.json
    sed -i 's/getchar();/char *getenv(const char *); if (*getenv("PMI_RANK") == 48) getchar();/' app.c
    builds_plan '{O0: cc("-O0"), wrong: cc("-O3 -DTIME=7 -DANSWER=41"), O3: cc("-O3")}' \
        '.profile = "long.json" | .ranks_per_node = [2] | .env.LD_PRELOAD = "'"$(build_mpich_preload yield)"'"'
    "$MPITUNER" sweep plan.json -o sweep
    assert_advice sweep '.on_application, [.settings[].setting] == ["build=O3"], .speedup.median == 3,
        (.rejected | map({(.setting): .status}) | add == {"build=wrong": "wrong", "every setting of MPI": "skipped"})'
}

@test "a plan whose builds cannot work names the cause" {
    while IFS='|' read -r code builds filter message; do
        builds_plan "$builds" "$filter"
        run "-$code" "$MPITUNER" sweep plan.json -o sweep
        assert_contains "$message"
    done <<'EOF'
2|{"../up": "true"}|.|"../up" cannot name a build
2|{a: ["make"]}|.|builds: a:
2|{a: "true"}|.application.command = ["./app"]|every build would run the same program
2|{}|.|{build} needs "builds"
1|{a: "exit 7", b: "true"}|.|no build works; a: it did not build: exit status 7
EOF
}

@test "a threaded application is offered places for its threads" {
    threads_plan 'echo time 1' '.ranks_per_node = [1] | .threads_per_rank = [1, 2]'
    assert_json "$("$MPITUNER" sweep plan.json --dry-run --format json)" '.searches | map([.candidates[].settings | select(test("^OMP_"))]) |
        .[0] == [], (.[1] | contains(["OMP_PROC_BIND=spread", "OMP_PROC_BIND=close", "OMP_PLACES=cores"]))'
}

@test "threads are bound together with their ranks, which alone gains nothing, and the best layout is named" {
    threads_plan 'if [ "$OMP_NUM_THREADS" = 2 ]; then echo time 8
        elif [ -z "$OMP_PROC_BIND" ]; then echo time 10
        elif [ "$(env -u OMP_NUM_THREADS nproc)" = "$ALL" ]; then echo time 30
        else echo time 4; fi' \
        '.threads_per_rank = [1, 2] | .cores_per_node = 2 | .vary = {bind: ["core"], env: {OMP_PROC_BIND: ["close"]}}'
    ALL=$(env -u OMP_NUM_THREADS nproc) run -0 "$MPITUNER" sweep plan.json -o sweep
    assert_contains "1 node x 2 ranks is the fastest"
    assert_contains "1 node x 1 rank x 2 threads: 0.50x"
    assert_json "$("$MPITUNER" recommend sweep --format json)" '(.recommendations | map([.settings[].setting]) ==
        [[], ["bind=core", "OMP_PROC_BIND=close"]]), (.layouts | length == 1, (.[0] | .ranks_per_node == 2,
        (.others | map([.threads_per_rank, .tie, .speedup.median]) == [[2, false, 0.5]])))'
}
