#!/usr/bin/env bats
# mpituner check on a real Slurm of four nodes.
# shellcheck disable=SC2016 # jq and inner shells expand these

load helper
load cluster
load check

setup_file() {
    cluster_up 4
}

teardown_file() {
    cluster_down
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# check LAUNCH_LINE...: once no job is still completing, since Slurm would pass over its nodes.
check() {
    wait_long_until queue_is_empty
    run login "$MPITUNER" check --timeout 300s --format json -- "$@"
}

@test "a sound srun line gets no complaint, wherever its output goes" {
    check srun --mpi=pmi2 -N2 -n4 --output=/dev/null
    assert_problems
    assert_json "$output" '[.ranks[] | "\(.host) \(.cpus)"] == ["node1 0", "node1 1", "node2 0", "node2 1"]'
    check srun --mpi=pmi2 -N2 -n2 -c2 env OMP_NUM_THREADS=2
    assert_problems
}

@test "single-rank jobs are named, with the plugin that mends them" {
    check srun -N2 -n4
    assert_problems separate-jobs
    assert_says separate-jobs "give srun --mpi=pmi2"
}

@test "uneven nodes, and ranks that Slurm puts on one core, are named" {
    check srun --mpi=pmi2 -N2 -n3
    assert_problems uneven
    assert_says uneven "node1 has 2 ranks but node2 has 1"
    check srun --mpi=pmi2 -N2 -n4 --cpu-bind=map_cpu:0,0
    assert_problems shared-core
    assert_json "$output" '.problems[] | .ranks == [0, 1, 2, 3], .hosts == ["node1", "node2"]'
    read -ra fix < <(jq --raw-output '.problems[0].fix | capture("^use (?<options>[^,]*),").options' <<<"$output")
    check srun --mpi=pmi2 -N2 -n4 "${fix[@]}"
    assert_problems
}

@test "mpiexec fighting Slurm's binding is named, and the fix mends it" {
    local job=(salloc --quiet -N2 -n4 --exclusive) mpiexec=("$MPITUNER" check --format json -- "$MPIEXEC_MPICH" -n 4 -ppn 2)
    run login "${job[@]}" env SLURM_CPU_BIND=cores "${mpiexec[@]}"
    assert_problems binding-conflict shared-core
    assert_says binding-conflict "to which Slurm bound mpiexec's daemon"
    assert_says binding-conflict "SLURM_CPU_BIND=none"
    run login "${job[@]}" env SLURM_CPU_BIND=none "${mpiexec[@]}" -bind-to core
    assert_problems
    run login "${job[@]}" env SLURM_CPU_BIND=cores "${mpiexec[@]}" -bind-to core
    assert_problems
    run login salloc --quiet --nodelist=node1 -n1 "$MPITUNER" check --format json -- "$MPIEXEC_MPICH" -n 2 -bind-to core
    assert_problems binding-conflict
    assert_says binding-conflict "rank 1 on node1 went to CPU 1, although Slurm bound mpiexec's daemon to 0"
}

@test "tcp between nodes is named only where they have a faster network" {
    check srun --mpi=pmi2 -N2 -n4 env "$TWO_SOCKETS" UCX_TLS=tcp,sm,self
    assert_problems tcp
    assert_says tcp "messages from node2 to node1 go over tcp, although mlx5_0:1 is a faster network"
    assert_says tcp "drop UCX_TLS=tcp,sm,self"
}

# bats test_tags=alone
@test "--links times every pair of four nodes, and names the one that is rate-limited" {
    on_node node3 tc qdisc add dev eth0 root tbf rate 200mbit burst 128k latency 100ms
    run login "$MPITUNER" check --links --timeout 300s --format json -- srun --mpi=pmi2 -N4 -n4
    on_node node3 tc qdisc del dev eth0 root
    # Noise may slow other links too. The unit tests show that sound ones pass.
    assert_status 3
    assert_json "$output" '([.links[] | .from + .to] | unique | length == 12), (.links[] | select(.from == "node3").mb_per_s < 30),
        any(.problems[]; .kind == "slow-node" and .hosts == ["node3"] and (.what | startswith("node3 sends")))'
}

@test "a task that lacks the job's CPUs for each task is named, and the fix mends it" {
    local job=(salloc --quiet -N1 -n1 -c2 "$MPITUNER" check --format json -- srun --mpi=pmi2)
    # Only some versions of Slurm lose --cpus-per-task by themselves.
    run login "${job[@]}" --cpu-bind=map_cpu:0
    assert_problems cpus-per-task
    assert_says cpus-per-task "got 1 CPU, although the job has 2 for each task"
    run login "${job[@]}" --cpu-bind=cores "$(jq --raw-output '.problems[0].options' <<<"$output")"
    assert_problems
}

@test "a launch that fails for want of a transport between nodes names the variable" {
    check srun --mpi=pmi2 --kill-on-bad-exit -N2 -n2 env UCX_TLS=sm,self
    assert_status 1
    assert_contains "UCX_TLS=sm,self has no transport between nodes"
}

@test "mpiexec that leaves some of the job's nodes idle gets a note" {
    run login salloc --quiet -N2 --exclusive "$MPITUNER" check --format json -- "$MPIEXEC_MPICH" -n 2 -bind-to core
    assert_problems
    assert_json "$output" 'any(.notes[]; startswith("The ranks ran on 1 of this job"))'
}
