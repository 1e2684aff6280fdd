# Shared by the tests of topo and bind, through `load affinity` after `load helper`.
# shellcheck disable=SC2034 # the tests use them

FOUR_DOMAINS=$TESTS_DIR/fixtures/four_domains.xml
# A program that prints the kernel's word on its CPUs, after its local rank.
# shellcheck disable=SC2016 # the inner shell expands these
SHOW_CPUS=(sh -c 'echo "${OMPI_COMM_WORLD_LOCAL_RANK-${MPI_LOCALRANKID-$SLURM_LOCALID}}:$(grep Cpus_allowed_list /proc/self/status | cut -f2)"')

# Call it in setup. It hides this machine's own GPUs, if it has any.
affinity_setup() {
    unset CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES HIP_VISIBLE_DEVICES OMP_NUM_THREADS "${!HWLOC_@}"
    cd "$BATS_TEST_TMPDIR" || return
}

# need_topologies: sets MACHINES to the directory of recorded machines.
need_topologies() {
    MACHINES=${MPITUNER_TEST_DATA-}/topologies
    [[ -d $MACHINES ]] || skip "MPITUNER_TEST_DATA has no topologies"
}

# stand_in_mps: puts the stand-in daemon on PATH. It writes to ./mps.log, and gets directories in ./tmp.
stand_in_mps() {
    mkdir tmp
    export PATH=$TESTS_DIR/fixtures:$PATH MPS_LOG=$PWD/mps.log TMPDIR=$PWD/tmp
}

# sorted_lines COMMAND...: its output as one line.
sorted_lines() {
    local printed
    printed=$("$@") || return
    sort <<<"$printed" | paste -sd' '
}
