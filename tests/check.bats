#!/usr/bin/env bats
# mpituner check under real launchers on this machine. hwloc's variables stand in for hardware that it lacks.
# shellcheck disable=SC2016 # jq and inner shells expand these

load helper
load check

setup() {
    need jq "$MPIEXEC_MPICH"
    cd "$BATS_TEST_TMPDIR" || return
    unset OMP_NUM_THREADS CUDA_VISIBLE_DEVICES
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
}

# check LAUNCH_LINE...
check() {
    run "$MPITUNER" check --timeout 100s --format json -- "$@"
}

# check_pinned WRAPPER...: ranks 0 and 1 on CPUs 0 and 1.
check_pinned() {
    check "$MPIEXEC_MPICH" -n 2 -bind-to user:0,1 "$@"
}

@test "a sound line gets no complaint, and leaves nothing behind" {
    run "$MPITUNER" check -- "$MPIEXEC_MPICH" -n 2 -bind-to core
    assert_status 0
    assert_contains "${lines[0]}" "2 ranks on 1 node, with MPICH"
    assert_equal "${lines[-1]}" "No problems found."
    assert_equal "$(ls -A)" ""
    OMP_NUM_THREADS=1 UCX_TLS=self,sm UCX_RNDV_THRESH=16k MPIR_CVAR_BCAST_INTRA_ALGORITHM=binomial MPICH_DIR=/opt check_pinned env "$TWO_SOCKETS"
    assert_problems
    assert_json "$output" '[.ranks[] | [.rank, .cpus, .numa, [.gpus[].index]]] == [[0, "0", [0], [0, 1]], [1, "1", [1], [0, 1]]]'
}

@test "unbound ranks are named, and the fix mends it" {
    check "$MPIEXEC_MPICH" -n 2
    assert_problems unbound
    assert_says unbound "ranks 0-1 on $(uname -n) are unbound"
    assert_json "$output" 'any(.notes[]; startswith("A threaded BLAS"))'
    read -ra fix < <(jq --raw-output '.problems[0].fix | capture("^use (?<options>[^,]*),").options' <<<"$output")
    check "$MPIEXEC_MPICH" -n 2 "${fix[@]}"
    assert_problems
}

@test "ranks that share a core, or its hardware threads, are named" {
    check "$MPIEXEC_MPICH" -n 2 -bind-to user:1,1
    assert_problems shared-core
    assert_says shared-core "share 1 core (CPU 1)"
    check_pinned env HWLOC_SYNTHETIC="core:2 pu:2"
    assert_problems shared-core
    assert_says shared-core "share the hardware threads of 1 core (CPUs 0-1)"
    check "$MPIEXEC_MPICH" -n 3 -bind-to user:0,1,0 env "$TWO_SOCKETS"
    assert_json "$output" '.problems | length == 1, .[0].ranks == [0, 2]'
    assert_says shared-core "start at most 2 ranks"
}

@test "a rank across NUMA domains, and more threads than CPUs, are named" {
    OMP_NUM_THREADS=2 check "$MPIEXEC_MPICH" -n 1 -bind-to user:0+1 env "$TWO_SOCKETS"
    assert_problems across-numa
    assert_says across-numa "spans NUMA domains 0-1"
    OMP_NUM_THREADS=4,2 check_pinned
    assert_problems too-many-threads
    assert_says too-many-threads "would run 4 OpenMP threads on 1 CPU (0)"
    assert_says too-many-threads "OMP_NUM_THREADS=1"
}

@test "a far GPU or adapter is named, and the choice of bind is not" {
    check_pinned env "$TWO_SOCKETS" sh -c 'CUDA_VISIBLE_DEVICES=$((1 - PMI_RANK)) exec "$@"' sh
    assert_problems far-gpu
    assert_says far-gpu "runs on CPUs 0, but its GPU 1 is beside CPUs 1; GPU 0 is nearer"
    assert_json "$output" '.problems[0].ranks == [0, 1]'
    UCX_NET_DEVICES=mlx5_0:1,lo check_pinned env "$TWO_SOCKETS"
    assert_problems far-nic variable
    assert_says far-nic "its mlx5_0:1 is beside CPUs 0; mlx5_1:1 is nearer"
    # bind keeps to an earlier value, so it is no fix by itself.
    assert_says far-nic "unset UCX_NET_DEVICES; "
    assert_says variable "mlx5_0:1 is not available"
    check "$MPIEXEC_MPICH" -n 2 env "$TWO_SOCKETS" HWLOC_THISSYSTEM=1 "$MPITUNER" bind --
    assert_problems
    assert_json "$output" '[.ranks[] | [.cpus, .gpus[].pci]] == [["0", "0000:10:00.0"], ["1", "0000:90:00.0"]]'
}

@test "tcp within a node is named" {
    UCX_TLS=tcp,self check_pinned
    assert_problems tcp
    assert_says tcp "drop UCX_TLS=tcp,self"
}

@test "variables that are misspelt or do nothing are named" {
    UCX_TSL=sm UCX_TLS=rc,sm,self MPIR_CVAR_BCAST_INTRA_ALGORITM=binomial MPICH_ASYNC_PROGRES=1 MPIR_CVARS_NOLOCAL=1 \
        OMPI_MCA_pml=ucx OMP_NUM_THREAD=1 check_pinned env UCX_RNDV_TRESH=16k
    assert_problems variable
    assert_says variable "write UCX_TLS in place of UCX_TSL"
    assert_says variable "write UCX_RNDV_THRESH in place of UCX_RNDV_TRESH"
    assert_says variable "UCX_TLS does not take effect: rc is not available"
    assert_says variable "write MPIR_CVAR_BCAST_INTRA_ALGORITHM in place of"
    assert_says variable "write MPICH_ASYNC_PROGRESS in place of"
    assert_says variable "write MPIR_CVAR_NOLOCAL in place of"
    assert_says variable "write OMP_NUM_THREADS in place of"
    assert_says variable "OMPI_MCA_pml does not take effect: it is for another library"
    assert_json "$output" '.problems | length == 8'
    UCX_RNDV_THRESH=16k check_pinned env -u UCX_RNDV_THRESH
    assert_says variable "UCX_RNDV_THRESH is set here, but does not reach the ranks"
}

@test "another library's launcher is named, with the right one" {
    need mpiexec.openmpi
    run "$MPITUNER" check --mpicc "$MPICC_MPICH" --format json -- mpiexec.openmpi -n 2 --bind-to core
    assert_problems separate-jobs
    assert_says separate-jobs "2 separate single-rank jobs"
    assert_says separate-jobs "start it with ${MPIEXEC_MPICH##*/}"
    assert_json "$output" '[.ranks[].rank] == [0, 1]'
}

@test "the probe takes the library of the program on the line, whatever mpicc is on PATH" {
    need mpiexec.openmpi mpicc.openmpi
    mkdir bin
    printf '#!/bin/sh\nexec %s "$@"\n' "$MPICC_MPICH" >bin/mpicc
    chmod +x bin/mpicc
    echo 'int MPI_Init(void *, void *); int main(void) { return MPI_Init(0, 0) + 9; }' >app.c
    mpicc.openmpi app.c -o app
    PATH=$PWD/bin:$PATH check mpiexec.openmpi -n 2 --bind-to core ./app -n 5
    assert_problems
    assert_json "$output" '(.library | startswith("Open MPI")), .library_assumed == false, (.ranks | length) == 2'
    check mpiexec.openmpi -n 2 --bind-to core "$(build_mpich_program straggler)"
    assert_problems separate-jobs
    assert_json "$output" '.problems[0].fix | startswith("start it with")'
    run -2 "$MPITUNER" check --mpicc "$MPICC_MPICH" -- mpiexec.openmpi -n 2 ./app
    assert_contains "leave out --mpicc"
}

@test "without the program, the library that is assumed comes before any fix" {
    need mpiexec.openmpi
    mkdir bin
    printf '#!/bin/sh\nexec %s "$@"\n' "$MPICC_MPICH" >bin/mpicc
    chmod +x bin/mpicc
    PATH=$PWD/bin:$PATH run -3 "$MPITUNER" check -- mpiexec.openmpi -n 2 --bind-to core
    assert_contains "${lines[0]}" "with MPICH"
    assert_contains "${lines[1]}" "That library is assumed"
    assert_contains "Fix: your program's library is assumed to be that of mpicc."
}

@test "Open MPI gets a probe of its own, and its parameters are judged" {
    need mpiexec.openmpi
    UCX_RNDV_THRESH=16k OMPI_MCA_coll_tuned_bcast_algorithm=1 OMPI_MCA_mpi_yield_when_idle=1 \
        check mpiexec.openmpi -n 2 --mca btl tcp,self --mca btl_tcp_eager_limt 4096
    assert_problems tcp variable
    assert_json "$output" '(.library | startswith("Open MPI")), (.problems | length == 4)'
    assert_says tcp "drop OMPI_MCA_btl=tcp,self"
    assert_says variable "write OMPI_MCA_btl_tcp_eager_limit in place of"
    assert_says variable "ignores it without OMPI_MCA_coll_tuned_use_dynamic_rules=1"
    assert_says variable "UCX_RNDV_THRESH does not take effect: Open MPI sends through pml ob1"
}

@test "a line that cannot be probed is refused with the cause" {
    check "mpiexec -n 2"
    assert_status 2
    assert_contains "give the launch line as separate words"
    check "$MPIEXEC_MPICH" -n 1 "$(build_mpich_program straggler)" : -n 1 "$(build_mpich_program straggler)"
    assert_status 2
    assert_contains "several programs"
    rank_script quits true
    check "$MPIEXEC_MPICH" -n 2 ./quits
    assert_status 2
    assert_contains "ended without starting the probe"
    rank_script fails false
    check "$MPIEXEC_MPICH" -n 2 ./fails
    assert_status 1
    assert_contains "if ./fails is your program, end the launch line before it"
    rm quits fails
    check "$MPIEXEC_MPICH" -n
    assert_contains "-n may lack its value"
    check "$MPIEXEC_MPICH" -n 2 --bind-too core
    assert_status 1
    assert_contains "bind-too"
    UCX_RNDV_THRESH=abc check_pinned
    assert_status 1
    assert_contains "RNDV_THRESH"
    run "$MPITUNER" check --timeout 0.5s -- sh -c 'sleep 30'
    assert_status 1
    assert_contains "the probe did not start"
    assert_equal "$(ls -A)" ""
}
