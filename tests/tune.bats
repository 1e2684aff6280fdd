#!/usr/bin/env bats
# mpituner tune, on this machine.
# shellcheck disable=SC2016,SC2154 # the scripts expand their variables, and `run --separate-stderr` sets stderr

export BATS_TEST_TIMEOUT=600
load helper

setup_file() {
    quicken_builds
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$(compile_once ticket_app ticket_app -fopenmp)" app
    export OMP_NUM_THREADS=1
}

tune() {
    timeout --kill-after=5 580 "$MPITUNER" tune --here "$@"
}

# script LINE...: writes job.sh, which need not be executable.
script() {
    printf '%s\n' '#!/bin/bash -e' "$@" >job.sh
}

@test "a script runs once as it is, and its fault is mended where it stands" {
    mkdir 'my case' && mv app 'my case' && cd 'my case'
    script 'export TOKEN=hunter2 OMP_NUM_THREADS=999 LD_PRELOAD=' 'read -r steps; echo "$steps" >in; EXE=./app' \
        'for i in 1 2; do' "    $MPIEXEC_MPICH -n 1 -bind-to core \\" '        $EXE sum - <in' 'done' 'echo "$1" >&2; exit 5'
    cp job.sh before
    umask 022
    run -5 --separate-stderr tune job.sh -- 'an argument' <<<1
    assert_equal "$output" "$(sed 's/^/result /' results)"
    assert_equal "$(wc -l <results)" 2
    assert_equal "${stderr%%$'\n'*}" "an argument"
    assert_contains "$stderr" "would run 999 OpenMP threads"
    assert_contains "$stderr" "Not measured"
    assert_contains "$stderr" "No settings were tried, since ranks lacked cores. Tune it again"
    cmp job.sh before
    assert_equal "$(<tune-1/tuned.sh)" "$(sed s/=999/=1/ job.sh)"
    assert_json tune-1/report.json '.status == 5, .profile.ranks == 1, any(.findings[]; .kind == "too-many-threads"),
        (.script | endswith("my case/tune-1/tuned.sh"))'
    assert_equal "$(find tune-1 -perm /077)" ""
    assert_equal "$(find . -name '.mpituner*')" ""
}

@test "threads that OpenMP crowds onto one core are spread, and a user's own launch script runs once" {
    (($(env -u OMP_NUM_THREADS nproc) > 1 && $(lscpu --parse=core | grep -v '#' | sort -u | wc -l) > 1)) || skip "needs two cores"
    printf '%s\n' '#!/bin/sh' 'echo >>wrapped' "$MPIEXEC_MPICH -n 1 \"\$@\"" | install /dev/stdin mpirun_mine
    script 'export OMP_NUM_THREADS=2 OMP_PLACES=threads OMP_PROC_BIND=master' "$MPIEXEC_MPICH --version" './mpirun_mine ./app sum 1'
    run -0 tune job.sh </dev/null
    assert_equal "$(wc -l <wrapped) $(wc -l <results)" "1 1"
    assert_json tune-1/report.json 'any(.findings[]; .kind == "thread-binding" and .launch == 1)'
    assert_equal "$(<tune-1/tuned.sh)" "$(sed s/=master/=spread/ job.sh)"
}

@test "a sound launch line that computes gets no race and no script, and JSON has standard output to itself" {
    run -0 --separate-stderr tune --format json -o out -- "$MPIEXEC_MPICH" -n 1 -bind-to core "$(build_mpich_program profiled)" nothing
    assert_json "$output" '.script == null, .recommendations == [], .profile.verdict.cause == "computation"'
    assert_contains "$(<out/report.txt)" "Settings cannot help"
}

@test "a variable that a module sets is removed if the replay is faster without it" {
    echo 'export UCX_RNDV_THRESH=4096 UCX_ZCOPY_THRESH=4096' >module
    script '. ./module' "export LD_PRELOAD=$(build_mpich_preload fault):$(steady_preload)" \
        'export FAULT=slow FAULT_CALL=all FAULT_FACTOR=5000 FAULT_WHILE=UCX_ZCOPY_THRESH' \
        "$MPIEXEC_MPICH -n 2 -bind-to core ./app turns"
    UCX_MM_RX_BUFS_GROW=$FEW_BUFFERS run -0 tune job.sh --budget 20m </dev/null
    assert_contains "Predicted: "
    assert_equal "$(<tune-1/tuned.sh)" "$(sed '$i unset UCX_ZCOPY_THRESH' job.sh)"
    assert_json tune-1/report.json '.gain.measured == false, .gain.speedup > 1.05, (.recommendations | length) == 1'
    assert_equal "$(<results)" 7
}

@test "--runs measures the gain, and withdraws a script whose results fail the check" {
    script 'export OMP_NUM_THREADS=999' "$MPIEXEC_MPICH -n 1 -bind-to core ./app sum 0" 'env | grep ^OMP_NUM' \
        'if printenv OMP_NUM_THREADS | grep -q 999; then sleep "$1"; fi'
    run -0 tune job.sh --runs 3 --reset 'echo >>resets' --check 'grep -q result "$MPITUNER_OUTPUT"' -- 2 </dev/null
    assert_contains "Measured: "
    assert_equal "$(wc -l <results) $(wc -l <resets)" "7 6"
    [[ -x tune-1/tuned.sh ]]
    run -0 tune job.sh --runs 3 --check 'grep -q =999 "$MPITUNER_OUTPUT"' -- 0 </dev/null
    assert_contains "left out the mended script: --check failed"
    assert_json tune-2/report.json '.script == null, .gain == null'
    [[ ! -e tune-2/tuned.sh ]]
}

@test "--sample stops the program and the script, and keeps the profile" {
    script "$MPIEXEC_MPICH -n 1 -bind-to core $(build_mpich_program profiled) hang || true" 'touch later'
    run -143 tune job.sh --sample 0.2s </dev/null
    assert_json tune-1/report.json '.obstacle == null, .profile.partial, .profile.elapsed_s >= 0.2'
    [[ ! -e later ]]
}

@test "no launch line, a failing program, and a static or non-MPI program are each named" {
    script 'echo alone'
    run -0 tune job.sh
    assert_contains "job.sh was not tuned: it started no launcher"
    script 'cd absent' "$MPIEXEC_MPICH -n 1 ./app"
    run -1 tune job.sh -o early
    assert_contains "ended with status 1 before it started any launcher"
    run tune -o lost -- "$MPIEXEC_MPICH" -n 1 ./absent </dev/null
    assert_json lost/report.json '.status != 0, (.obstacle | endswith("there is no program ./absent"))'
    cc -static -x c -o static - <<<'int getchar(void); int main(void) { return getchar() > 0; }'
    run -0 tune -- "$MPIEXEC_MPICH" -n 1 ./static </dev/null
    assert_contains "./static is linked statically"
    run -0 tune -- "$MPIEXEC_MPICH" -n 1 cat </dev/null
    assert_contains "found no program that links a shared MPI library"
    run -7 tune -- "$MPIEXEC_MPICH" -n 2 "$(build_mpich_program profiled)" abort </dev/null
    assert_json tune-4/report.json '.obstacle | test("^the program failed.*rank 1 called MPI_Abort with code 7")'
}

@test "mistakes are refused before the script runs, and leave nothing" {
    script 'touch ran'
    sed 's/$/\r/' job.sh >dos.sh
    echo '{}' >plan.json
    printf '%s\n' '#!/bin/sh' 'if true; then sbatch next.sh; fi' >chain.sh
    local case words
    for case in 'absent.sh|there is no script' 'dos.sh|DOS line breaks' 'job.sh -o .|is not empty' \
        'job.sh --runs 2|fewer than 3' 'job.sh --check true|--runs N' 'job.sh --runs 3 --sample 1m|cuts them short' \
        'sbatch job.sh|leave out sbatch' 'plan.json|is no job script' 'chain.sh --runs 3|submits jobs'; do
        read -ra words <<<"${case%|*}"
        run -2 tune "${words[@]}"
        assert_contains "${case#*|}"
    done
    run -0 tune job.sh --dry-run
    assert_equal "$(echo ran* tune-*)" 'ran* tune-*'
}
