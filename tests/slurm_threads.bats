#!/usr/bin/env bats
# The masks that Slurm computes for our launch lines, on a synthetic node with hardware threads. Nothing is bound.
# shellcheck disable=SC2016 # jq and inner shells expand these

load helper
load cluster

teardown() {
    cluster_down
}

# assert_whole_cores CPUS [SALLOC_OPTION]: CPUS is what slurm.conf counts on 8 cores of 2 threads.
assert_whole_cores() {
    cd "$BATS_TEST_TMPDIR" || return
    need "$MPICC_MPICH"
    see_devices
    export HWLOC_SYNTHETIC='pack:2 core:4 pu:2'
    LD_PRELOAD=$(build_mpich_preload nobind) TESTBED_SHAPE="CPUs=$1 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2" cluster_up 1
    cluster_plan '.nodes = [1] | .threads_per_rank = [1, 2] | .sizes = [8] | .vary = {distribution: ["block:block"]}' >plan.json
    login salloc --quiet --exclusive "${@:2}" "$MPITUNER" sweep plan.json --dry-run --format json >preview
    jq -r '.searches[].candidates[1].command | capture("(?<line>srun .*--cpu-bind=cores)").line +
        " printenv SLURM_CPU_BIND_LIST | uniq"' preview >masks.sh
    assert_equal "$(login salloc --quiet --exclusive "${@:2}" sh masks.sh)" $'0x0003,0x000C\n0x000F,0x00F0'
}

@test "ranks get whole cores where Slurm counts hardware threads" {
    assert_whole_cores 16
}

@test "ranks get whole cores in a job with --hint=nomultithread" {
    assert_whole_cores 16 --hint=nomultithread
}

@test "ranks get whole cores where Slurm counts cores" {
    assert_whole_cores 8
}
