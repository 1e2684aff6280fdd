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
