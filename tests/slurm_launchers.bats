#!/usr/bin/env bats
# Each launcher puts ranks where it is told, within a job of a real Slurm.
# shellcheck disable=SC2016 # jq and inner shells expand these

# bats file_tags=long
load helper
load cluster

setup_file() {
    quicken_builds
    # What the testbed tells Slurm, whatever sockets this machine has. All must agree on what a socket is.
    export HWLOC_SYNTHETIC='pack:2 core:1 pu:1' HWLOC_THISSYSTEM=1
    unset HWLOC_COMPONENTS # beside which hwloc ignores that
    cluster_up 2
}

teardown_file() {
    cluster_down
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    login scancel --user=root
    wait_until queue_is_empty
}

# placements LAUNCHER MPI_SUFFIX: runs a sweep until it has tried each placement once.
placements() {
    cluster_plan '.launcher = $launcher | .mpi = [{mpicc: ("mpicc." + $mpi), mpiexec: ("mpiexec." + $mpi)}] | .sizes = [8] |
        .env = {OMPI_MCA_mpi_yield_when_idle: 1, LD_PRELOAD: $steady} |
        .vary = {distribution: ["block", "cyclic", "cyclic:block"], bind: ["none", "core", "core-nosmt", "hwthread", "socket", "numa", "nearest", "cpus:1,0"]}' \
        --arg launcher "$1" --arg mpi "$2" --arg steady "$(steady_preload)" >plan.json
    login "$MPITUNER" submit plan.json -o sweep
    all_tried() {
        has_launches sweep 14 && (($(launches sweep | jq -c 'select(.candidate | length == 1).candidate' | sort -u | wc -l) == 11))
    }
    wait_long_until all_tried
    assert_json "$(launches sweep)" 'select(.candidate | length == 1) | if .status == "ok" then true else error("\(.candidate) \(.detail)") end'
    assert_json "$(launches sweep)" 'map(select(.ranks) | {(.candidate | map(.value) | join(" ")): .ranks}) | add |
        .["cpus:1,0"] == ["node1 1", "node1 0", "node2 1", "node2 0"],
        .["cyclic:block"] == ["node1 0", "node2 0", "node1 1", "node2 1"],
        .socket == ["node1 0", "node1 1", "node2 0", "node2 1"],
        .nearest == ["node1 0", "node1 1", "node2 0", "node2 1"],
        .none == ["node1 0-1", "node1 0-1", "node2 0-1", "node2 0-1"]' --slurp
}

@test "srun carries out every placement" {
    placements srun mpich
}

@test "Hydra carries out every placement within a job" {
    placements mpiexec mpich
}

@test "Open MPI's mpiexec carries out every placement within a job" {
    need mpiexec.openmpi
    placements mpiexec openmpi
}

@test "srun gets the plugin that forms one job, and a rank may have several cores" {
    need mpiexec.openmpi
    cluster_plan '.mpi += [{mpicc: "mpicc.openmpi"}] | .mpi[0].name = "m" | .mpi[1].name = "o" | del(.env) |
        .nodes = [1, 2] | .ranks_per_node = [1] | .threads_per_rank = [2] | .vary = {bind: ["core"]}' >plan.json
    login salloc --quiet --nodes=2 --exclusive "$MPITUNER" sweep plan.json --dry-run --nodes 2 --format json >preview
    assert_json preview '.searches | map(.candidates[1].command) | (.[0] | contains("--mpi=pmi2")),
        (.[1] | contains("--mpi=pmix")), (.[] | contains("OMP_NUM_THREADS=2"), contains("--cpus-per-task=2"))'
}
