#!/usr/bin/env bats
# mpituner profile, on programs whose calls and imbalance are known.
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr

load helper
load profile

setup_file() {
    quicken_builds
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# build_for LIBRARY c|mpi|mpi_f08: makes ./app.
build_for() {
    case $2 in
    c) "mpicc.$1" -g -o app "$TESTS_DIR/programs/profiled.c" -lpthread ;;
    mpi) "mpifort.$1" -g -w -o app "$TESTS_DIR/programs/profiled.F90" ;;
    mpi_f08) "mpifort.$1" -g -DF08 -o app "$TESTS_DIR/programs/profiled.F90" ;;
    esac
}

# check_known LIBRARY LANGUAGE
check_known() {
    need "mpiexec.$1" gfortran
    build_for "$1" "$2"
    local arguments=() source=profiled.F90
    [[ $2 != c ]] || arguments=(known) source=profiled.c
    run -0 --separate-stderr profile_take -- "mpiexec.$1" -n 2 ./app "${arguments[@]}"
    [[ $output =~ ^sum\ 3\ in\ ([0-9]+)\ ms$ ]] || complain "the program printed: $output"
    local elapsed_ms=${BASH_REMATCH[1]}
    assert_profile '(.calls | map({(.name[4:]): .count}) | add) == {
        Send: 1, Recv: 1, Comm_split: 2, Irecv: 6, Isend: 6, Waitall: 6, Comm_free: 2, Recv_init: 2, Send_init: 2,
        Startall: 4, Waitany: 8, Request_free: 4, Allreduce: 2, Ibcast: 2, Wait: 2, Barrier: 2}'
    assert_profile 'bins("Send") == [[1024, 2, 1, 800]], bins("Recv") == [[1024, 2, 1, 800]],
        bins("Isend") == [[128, 2, 6, 768]], bins("Waitall") == [[128, 2, 6, 768]],
        bins("Send_init") == [[32, 2, 4, 128]], bins("Waitany") == [[32, 2, 8, 256]],
        bins("Allreduce") == [[32, 2, 2, 48]], bins("Ibcast") == [[512, 2, 2, 1024]], bins("Barrier") == [[0, 2, 2, 0]]'
    assert_profile '[call("Isend", "Recv", "Waitany", "Barrier", "Ibcast", "Startall").kind] ==
        ["send", "receive", "wait", "collective", "nonblocking-collective", "other"]'
    assert_profile '.pairs == [[0, 1, 6, 1248], [1, 0, 5, 448]]'
    # The ranks work 600 and 300 ms, of a run that the program has timed itself.
    assert_profile "(.parallel_efficiency | near(450 / $elapsed_ms; 0.03)),
        (.communication_efficiency | near(600 / $elapsed_ms; 0.03)),
        (.load_balance | near(0.75; 0.03)), .load_balance_in == .load_balance, .load_balance_out == 1"
    assert_profile '.blocked[] | select(.[0] == 1) | .[1] == 0 and (.[2] | near(0.6; 0.1))'
    assert_profile '.sites[0].call == "MPI_Recv"'
    assert_contains "$(jq -r '.sites[0].place' app.json)" \
        "($source:$(grep -nm1 'MPI_Recv(' "$TESTS_DIR/programs/$source" | cut -d: -f1))"
    assert_equal "$(find . -name '.mpituner*')" ""
    [[ $2 != c ]] || return 0

    run -0 profile_take -- "mpiexec.$1" -n 1 ./app file
    assert_profile '(.calls | map(.count)) == [1, 1, 1], bins("File_write_all") == [[64, 0, 1, 64]]'
    assert_equal "$(stat -c %s from-fortran)" 64
}

# check_rarities LIBRARY BYTES_TO_THE_OTHER
check_rarities() {
    need "mpiexec.$1"
    build_for "$1" c
    run -0 profile_take -- "mpiexec.$1" -n 2 ./app rarities
    assert_profile 'bins("Gather") == [[16, 2, 2, 32]], bins("Scatterv") == [[16, 2, 1, 16], [32, 2, 1, 24]],
        bins("Allgatherv") == [[16, 2, 2, 32]], bins("Alltoall") == [[64, 2, 2, 128]],
        bins("Alltoallw") == [[8, 2, 2, 16]], bins("Reduce_scatter") == [[32, 2, 2, 64]],
        bins("Reduce_scatter_block") == [[128, 2, 2, 256]], bins("Allreduce") == [[2048, 1, 2, 2064]],
        bins("Neighbor_allgatherv") == [[8, 2, 2, 16]], bins("Scatter") == [[32, 1, 2, 64]]'
    assert_profile 'call("Send").count == 2, bins("Send") == [], bins("Issend") == [[8, 2, 80, 640]],
        bins("Mrecv") == [[16, 0, 2, 32]], bins("Put") == [[32, 2, 2, 64]],
        bins("File_write_at_all") == [[64, 0, 2, 128]], bins("Waitsome")[0][0] == 8, .unbinned_calls == 0'
    assert_profile "[.pairs[] | del(.[2])] == [[0, 1, $2], [1, 0, $2]]"
}

# bats test_tags=alone
@test "MPICH from C: exact counts, sizes and peers, and the known efficiency" {
    check_known mpich c
}

# bats test_tags=alone
@test "MPICH from use mpi" {
    check_known mpich mpi
}

# bats test_tags=alone
@test "MPICH from use mpi_f08" {
    check_known mpich mpi_f08
}

# bats test_tags=alone
@test "Open MPI from C" {
    check_known openmpi c
}

# bats test_tags=alone
@test "Open MPI from use mpi" {
    check_known openmpi mpi
}

# bats test_tags=alone
@test "Open MPI from use mpi_f08" {
    check_known openmpi mpi_f08
}

@test "MPICH: sizes of collectives, one-sided calls, files, large counts and persistent collectives" {
    check_rarities mpich 440
    assert_profile 'bins("Sendrecv") == [[64, 2, 2, 128]], call("Bcast_init").count == 2,
        bins("Bcast_init") == [[256, 2, 6, 1536]]'
}

@test "Open MPI: sizes of collectives, one-sided calls and files" {
    check_rarities openmpi 376
}

@test "no call is lost among threads" {
    run -0 profile_take -- "$MPIEXEC_MPICH" -n 1 "$(build_mpich_program profiled)" threads
    assert_profile 'call("Send").count == 600000, call("Wait").count == 600, .pairs == [[0, 0, 601, 4800]], .threads'
    assert_contains "threads were in MPI at the same time"
}

# bats test_tags=alone
@test "--waiting measures the waiting at collectives, and names the late ranks" {
    run -0 profile_take --waiting -- "$MPIEXEC_MPICH" -n 2 "$(build_mpich_program profiled)" late
    assert_profile '(call("Allreduce").waiting_s | near(0.4; 0.05)), (call("Barrier").waiting_s | near(0.2; 0.05)),
        (.per_rank[1].late_s | near(0.4; 0.05)), (.per_rank[0].late_s | near(0.2; 0.05)),
        (.per_rank[0].waiting_s | near(0.4; 0.05)), (.calls | map(.count)) == [2, 2], .verdict.cause == "imbalance"'
    assert_contains "Late ranks at collectives"
}

@test "input, output and exit status pass through, from a script and into a directory with a space" {
    mkdir 'my runs' && cd 'my runs'
    cp "$(build_mpich_program profiled)" app
    printf '#!/bin/sh\nexec ./app "$@"\n' >start && chmod +x start
    LD_BIND_NOW=1 run -5 --separate-stderr profile_take -- "$MPIEXEC_MPICH" -n 2 ./start echo 5 <<<hello
    assert_equal "$output" "out hello"
    assert_equal "${stderr%%$'\n'*}" "err hello"
    assert_profile '.ranks == 2, .calls == [], .command[-3:] == ["./start", "echo", "5"], (.library | test("^MPICH "))'
    assert_contains "$stderr" "$("$MPITUNER" profile app.json)"
    assert_json "$("$MPITUNER" profile app.json --format json)" '.ranks == 2 and .verdict.cause != null'
}

@test "--program serves an interpreter that loads MPI late, and for one module only" {
    need mpicc.openmpi
    mpicc.openmpi -shared -fPIC -o module.so "$TESTS_DIR/programs/profiled.c"
    cc -x c -o interpreter - -ldl <<'END'
#include <dlfcn.h>
int main(int n, char **words) { return ((int (*)(int, char **))dlsym(dlopen("./module.so", RTLD_NOW), "main"))(n, words); }
END
    run -2 profile_take -- ./interpreter
    assert_contains "name the file that links MPI with --program"
    run -0 profile_take --program module.so -- mpiexec.openmpi -n 2 ./interpreter rarities
    assert_profile 'call("Issend").count == 80'
}

@test "an abort or a crash is named, and an older profile is neither lost nor left to pass for the new one" {
    local older=$TESTS_DIR/fixtures/format1/profile.json
    cp "$older" app.json
    run -7 profile_take -- "$MPIEXEC_MPICH" -n 2 "$(build_mpich_program profiled)" abort
    assert_contains "no profile was written to app.json: rank 1 called MPI_Abort with code 7"
    assert_contains "the earlier profile is now app.json.old"
    cp "$older" app.json
    run ! profile_take -- "$MPIEXEC_MPICH" -n 2 "$(build_mpich_program profiled)" die
    assert_contains "of 2 did not reach MPI_Finalize"
    assert_equal "$(ls -A)" $'app.json.old\napp.json.old2'
    cmp app.json.old "$older"
    mv app.json.old2 app.json
    run -0 profile_take -- "$(build_mpich_program profiled)" nothing
    assert_profile '.ranks == 1'
    assert_equal "$(ls -A)" $'app.json\napp.json.old'
}

@test "a file that the run itself writes under the profile's name stays" {
    run -0 profile_take -- sh -c "'$(build_mpich_program profiled)' nothing; echo result >app.json"
    assert_contains "the profile is in app.json.new"
    assert_equal "$(<app.json)" result
    assert_json app.json.new '.ranks == 1'
}

@test "a lost LD_PRELOAD and a second job are named" {
    app=$(build_mpich_program profiled)
    run -0 profile_take -- env -u LD_PRELOAD "$app" nothing
    assert_contains "rank 0 did not come through MPI_Init"
    run -0 profile_take -- sh -c "'$app' nothing; '$app' nothing"
    assert_contains "started several MPI jobs"
}

@test "each launch of a script has its profile, also through a wrapper and other programs" {
    EXE=$(build_mpich_program profiled)
    export EXE
    # shellcheck disable=SC2016 # the scripts expand these
    printf '%s\n' '#!/bin/sh' 'exec $EXE "$@"' | install /dev/stdin wrapper
    printf '%s\n' '#!/bin/sh' "$MPIEXEC_MPICH -n 1 ./wrapper nothing" \
        "echo $MPIEXEC_MPICH -n 2 $EXE nothing | xargs env" >job.sh
    run -0 profile_take job.sh
    assert_equal "$(jq .ranks app.json app.json.[12] | sort | xargs)" "1 2"
}

@test "a static program runs, and the reason for no profile is given" {
    cc -static -x c -o app - <<<'int puts(const char *); int main(void) { puts("ran"); return 4; }'
    run -4 --separate-stderr profile_take -- ./app
    assert_equal "$output" ran
    assert_contains "$stderr" "./app is linked statically"
}

@test "a signal reaches the program, and only the profile so far is left behind" {
    "$MPITUNER" profile -o app.json -- "$(build_mpich_program profiled)" hang >../log 2>&1 3>&- &
    wait_until compgen -G '.mpituner-*/0/snapshot-0'
    kill $!
    wait $! || code=$?
    assert_equal "$code" 143
    assert_equal "$(ls -A)" app.json
    assert_profile '.partial, .elapsed_s >= 1'
}

@test "mistakes are refused before the program runs" {
    app=$(build_mpich_program profiled)
    run -2 "$MPITUNER" profile -- "$app" known
    assert_contains "-o FILE"
    run -2 "$MPITUNER" profile -o . -- "$app" known
    assert_contains "plain file"
    run -1 "$MPITUNER" profile -o absent/app.json -- "$app" known
    assert_contains "cannot write absent/app.json"
    run -2 profile_take -- no-such-launcher "$app"
    assert_contains "cannot start no-such-launcher"
    run -2 profile_take --program /bin/sh -- "$app" known
    assert_contains "no file that links a shared MPI library"
    run -2 profile_take --mpicc false -- "$app" known
    assert_contains "does not answer -show"
    assert_equal "$(ls -A)" ""
}
