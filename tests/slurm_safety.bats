#!/usr/bin/env bats
# On a real Slurm, a sweep harms neither the programs that follow its advice nor the steps beside it.
# shellcheck disable=SC2016 # jq and inner shells expand these

# bats file_tags=long
load helper
load cluster

setup_file() {
    quicken_builds
    TESTBED_RATE=1gbit cluster_up 2
}

teardown_file() {
    cluster_down
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# han_sweep: the shim makes han win for certain.
han_sweep() {
    need mpicc.openmpi mpiexec.openmpi
    local shim
    shim=$(MPICC_MPICH=mpicc.openmpi compile_once fault openmpi-fault.so -shared -fPIC)
    cluster_plan '.mpi = [{mpicc: "mpicc.openmpi", mpiexec: "mpiexec.openmpi"}] | .sizes = [8] |
        .env += {OMPI_MCA_mpi_yield_when_idle: 1, LD_PRELOAD: $own} | .vary = {env: {OMPI_MCA_coll_han_priority: [31]}} |
        .wrapper = ["sh", "-c", "export FAULT_KNOB=${OMPI_MCA_coll_han_priority:+best}; exec \"$@\"", "sh"]' \
        --arg own "$shim" >plan.json
    login "$MPITUNER" submit plan.json -o sweep --wait
}

@test "Open MPI 4's han is not tried" {
    han_sweep
    assert_advice sweep '.verdict == "keep-defaults", (.rejected[0] | .status == "skipped", (.detail | contains("5.0.3")))'
}

@test "without the table of known faults, the conformance pass finds han's by itself" {
    MPITUNER_TEST_KNOWN_FAULTS=off han_sweep
    assert_advice sweep '.verdict == "keep-defaults", (.rejected[0] | .status == "wrong", (.detail | test("^in (gather|scatter)")))'
}

@test "steps beside a sweep whose candidates fail and hang all finish" {
    local launcher
    for launcher in srun mpiexec; do
        cluster_plan '.launcher = $launcher | .ranks_per_node = [1] | .timeout = "6s" | .env.FAULT = "off" |
            .vary.env.FAULT = ["crash", "hang"]' --arg launcher "$launcher" >plan.json
        login salloc --nodes=2 --exclusive bash -c '
            { "$0" sweep plan.json -o "$1"; touch "$1.done"; } &
            until [[ -e $1.done ]]; do
                { srun --overlap --nodes=1 --ntasks=1 sleep 7; echo $? >>"$1.statuses"; } &
                sleep 2
            done
            wait
            squeue --noheader --steps --format=%j >"$1.left"' "$MPITUNER" "$launcher"
        assert_advice "$launcher" '[.rejected[].status] | sort == ["failed", "timeout"]'
        (($(wc -l <"$launcher.statuses") >= 5))
        assert_equal "$(sort -u "$launcher.statuses")" 0
        assert_equal "$(grep -v extern "$launcher.left")" ""
    done
}

@test "submit builds on the login node, and a job needs neither a compiler nor the user's cache" {
    # This compiler works only where the login node's name is.
    mkdir bin
    printf '#!/bin/sh\n[ "$(hostname)" = login ] || exit 127\nexec "%s" "$@"\n' "$(command -v cc)" | install /dev/stdin bin/site-cc
    cluster_plan '.nodes = [1] | .vary = {} | .mpi[0].setup = "export MPICH_CC=\($bin)/site-cc"' --arg bin "$PWD/bin" >plan.json
    MPITUNER_CACHE=/dev/null/none login "$MPITUNER" submit plan.json -o sweep --budget 0.01s
    wait_long_until queue_is_empty
    has_launches sweep 1

    run login "$MPITUNER" submit sweep/plan.json -o sweep --dry-run
    assert_status 0
    assert_contains "warning: a budget of "
    run login "$MPITUNER" submit plan.json -o sweep --budget 0.01s
    assert_status 2
    assert_contains $'a job would launch nothing. To go on:\n    mpituner submit sweep/plan.json -o sweep --budget '
    queue_is_empty
    run login "$MPITUNER" submit sweep/plan.json -o sweep --budget 1h --dry-run
    refute_contains "too small"
}

@test "a library that does not build is refused before the queue" {
    cluster_plan '.mpi[0].setup = "export MPICH_CC=no-such-cc"' >plan.json
    run login "$MPITUNER" submit plan.json -o sweep
    assert_status 1
    assert_contains "no-such-cc: command not found"
    assert_contains "--build-in-job"
    [[ ! -e sweep ]]
    queue_is_empty
}
