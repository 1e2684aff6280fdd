#!/usr/bin/env bats
# mpituner stacks, with gdb on the ranks of real jobs.
# shellcheck disable=SC2016 # jq and inner shells expand these

load helper
load cluster

setup_file() {
    need gdb
    cluster_up 2
    STRAGGLER=$(build_mpich_program straggler)
    YIELD=$(build_mpich_preload yield)
    export STRAGGLER YIELD
}

teardown_file() {
    cluster_down
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    touch release
    login scancel --user=root
    wait_until queue_is_empty
}

# has_printed WORD COUNT
has_printed() {
    [[ $(grep -c "^$1" job.log 2>/dev/null) == "$2" ]]
}

# job_start RANKS SCRIPT [SBATCH_OPTION...]: sets `job`.
job_start() {
    job=$(login sbatch --parsable --nodes=2 --exclusive --time=2 --output=job.log "${@:3}" --wrap "LD_PRELOAD=$YIELD $2")
    wait_until has_printed ready "$1"
}

# local_start RANKS LAUNCH_LINE...: on the login node, without Slurm. Sets `launcher` to its pid there.
local_start() {
    login env LD_PRELOAD="$YIELD" sh -c 'echo $$ >pid; exec timeout 60 "$@"' sh "${@:2}" >job.log 2>&1 3>&- &
    wait_until has_printed ready "$1"
    launcher=$(<pid)
}

@test "the one rank that never joined a barrier comes first, across two nodes, and the job goes on" {
    job_start 4 "srun --mpi=pmi2 --ntasks=4 $STRAGGLER 2 release"
    run login "$MPITUNER" stacks "$job"
    assert_status 0
    assert_equal "${lines[0]}" "Job $job: 4 ranks in 2 places, the rarest first"
    assert_contains "${lines[1]}" "rank 2 on node2 (pid "
    assert_contains "${lines[1]}" "outside MPI"
    assert_contains "wait_for_input"
    assert_contains $'ranks 0-1,3 on node[1-2] (3 ranks): in MPI_Barrier\n    MPI_Barrier\n    main at straggler.c:'
    touch release
    wait_until has_printed passed 4
}

@test "ranks of mpiexec are found behind its daemons and a wrapper, in a task of an array" {
    job_start 4 "$MPIEXEC_MPICH -launcher slurm -n 4 -ppn 2 sh -c '$STRAGGLER 1 release; true'" --array=7
    run login "$MPITUNER" stacks "${job}_7" --format json
    assert_status 0
    assert_json "$output" '[.groups[] | [.call, [.ranks[] | "\(.rank) \(.host)"]]] ==
        [[null, ["1 node1"]], ["MPI_Barrier", ["0 node1", "2 node2", "3 node2"]]], .notes == []'
}

@test "a component of a heterogeneous job is named as squeue shows it" {
    job_start 4 "sh -c 'for group in 0 1; do srun --het-group=\$group --mpi=pmi2 --ntasks=2 $STRAGGLER 0 release & done; wait'" \
        --nodes=1 : --nodes=1 --exclusive
    run login "$MPITUNER" stacks "$job"
    assert_contains "such as $job+0"
    for group in 0 1; do
        run login "$MPITUNER" stacks "$job+$group" --format json
        assert_json "$output" '[.groups[].ranks[].host] == [$host, $host]' --arg host "node$((group + 1))"
    done
}

@test "steps are kept apart, and one can be chosen" {
    job_start 4 "sh -c 'for odd in 0 1; do srun --mpi=pmi2 --overlap --ntasks=2 $STRAGGLER \$odd release & done; wait'"
    run login "$MPITUNER" stacks "$job" --format json
    assert_json "$output" '[.groups[] | [.step, .call]] == [[0, null], [0, "MPI_Barrier"], [1, null], [1, "MPI_Barrier"]]'
    run login "$MPITUNER" stacks "$job.1" --format json
    assert_json "$output" '[.groups[].step] == [1, 1]'
}

@test "a local launcher's pid will do, under Open MPI too" {
    need mpicc.openmpi
    mpicc.openmpi -g -D_GNU_SOURCE -o straggler "$TESTS_DIR/programs/straggler.c"
    local_start 3 mpiexec.openmpi --allow-run-as-root --oversubscribe -n 3 ./straggler 0 release
    run login "$MPITUNER" stacks "$launcher" --format json
    assert_status 0
    assert_json "$output" '[.groups[] | [.call, [.ranks[].rank]]] == [[null, [0]], ["MPI_Barrier", [1, 2]]]'
    touch release
    wait_until has_printed passed 3
}

@test "a missing gdb and a refused attach are explained" {
    local_start 2 "$MPIEXEC_MPICH" -n 2 "$STRAGGLER" 1 release traced
    run login env PATH=/nowhere "$MPITUNER" stacks "$launcher"
    assert_status 1
    assert_contains "no backtrace on login: gdb is not on PATH; install it"
    run login "$MPITUNER" stacks "$launcher"
    assert_status 0
    assert_contains "${lines[1]}" "rank 1 on login"
    assert_contains $'no backtrace\n    gdb may not attach, because a debugger or tracer already has'
}

@test "what is no running MPI job is refused with the cause" {
    run login "$MPITUNER" stacks my-job
    assert_status 2
    assert_contains '"my-job" is neither a pid nor a job'
    run login "$MPITUNER" stacks 987654
    assert_status 2
    assert_contains "Slurm knows no job 987654"
    run login sh -c '"$0" stacks --pid $$' "$MPITUNER"
    assert_status 1
    assert_contains "has no MPI ranks"
    run login "$MPITUNER" stacks "$(login sbatch --parsable --hold --wrap true)"
    assert_status 1
    assert_contains "is not running: it is PENDING"
    job_start 1 "sh -c 'echo ready; sleep 60'"
    run login "$MPITUNER" stacks "$job"
    assert_status 1
    assert_contains "found no MPI ranks in job $job"
}

@test "check takes a running job, and neither command takes the shell of a profiled job for a rank" {
    job_start 4 "SLURM_CPUBIND=cores $MPITUNER profile -o app.json --program $STRAGGLER -- sh -c 'srun --mpi=pmi2 -n4 --cpu-bind=map_cpu:0,0 $STRAGGLER 2 release; true'"
    run login "$MPITUNER" stacks "$job"
    assert_equal "${lines[0]}" "Job $job: 4 ranks in 2 places, the rarest first"
    run login "$MPITUNER" check "$job" --format json
    assert_status 3
    assert_json "$output" '[.ranks[] | "\(.rank) \(.host) \(.cpus)"] == ["0 node1 0", "1 node1 0", "2 node2 0", "3 node2 0"],
        [.problems[] | .kind, .culprit] == ["shared-core", "--cpu-bind", "variable", "SLURM_CPUBIND"]'
    assert_equal "$(find . -name '.mpituner-check-*')" ""
    run -2 login "$MPITUNER" check 99999
    assert_contains "Slurm knows no job 99999"
    touch release
    wait_until has_printed passed 4
}
