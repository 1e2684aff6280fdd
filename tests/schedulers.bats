#!/usr/bin/env bats
# PBS, LSF and Flux, and Grid Engine on two nodes: stand-ins for their commands, with real ranks on two hosts.

load helper
load cluster
load schedulers

setup_file() {
    testbed_start lone
    # shellcheck disable=SC2016 # the inner shell expands it
    login sh -ec 'mount -t tmpfs tmpfs /run
        ip netns add node1; ip netns add node2
        ip link add eth0 netns node1 type veth peer name eth0 netns node2
        for n in 1 2; do
            ip -n node$n addr add 10.77.0.$n/24 dev eth0; ip -n node$n link set eth0 up; ip -n node$n link set lo up
        done'
}

teardown_file() {
    cluster_down
}

setup() {
    mkdir -p "$BATS_TEST_TMPDIR/"{"it's \$here",stand-in/{bin,jobs}}
    cd "$BATS_TEST_TMPDIR/it's \$here" || return
    STAND_IN=$BATS_TEST_TMPDIR/stand-in
    PATH=$STAND_IN/bin:$PATH
    echo 7200 >"$STAND_IN/left"
    cluster_plan '.ranks_per_node = [1]' >plan.json
    stand_in server on-host ssh
    login setsid --fork server &>"$STAND_IN/server.log"
}

teardown() {
    rm -f "$STAND_IN/left"
}

stand_in() {
    local name
    for name; do ln -s "$TESTS_DIR/fixtures/stand-in-scheduler" "$STAND_IN/bin/$name"; done
}

as_pbs() { stand_in qsub qstat qselect qdel pbsnodes pbsdsh; }
as_lsf() { stand_in bsub bjobs bkill bhosts lsid blaunch; }

# in_pbs_job COMMAND...: on two nodes of two CPUs, whose node file names each once.
in_pbs_job() {
    if [[ ! -e $STAND_IN/101.server ]]; then
        touch "$STAND_IN/hold"
        echo '#PBS -l select=2:ncpus=2:mpiprocs=1' >own.sh
        login qsub own.sh >/dev/null
    fi
    login on-host node1 env PBS_JOBID=101.server PBS_NODEFILE="$STAND_IN/101.server" "$@"
}

@test "PBS: from a first plan, through a cancelled job, to a job that follows the advice" {
    as_pbs
    assert_login_node
    assert_json first.json '.nodes[-1] == 2, .ranks_per_node == [2], .pbs == {}'
    assert_resumes pbs qdel
    advised_script
    assert_contains "$(<job.sh)" $'#PBS -l select=2:ncpus=1:mpiprocs=1:ompthreads=1\n#PBS -l place=scatter:exclhost'
    login qsub job.sh
    assert_ranks node1 node2
}

@test "LSF: the same" {
    as_lsf
    assert_login_node
    assert_json first.json '.nodes[-1] == 2, .ranks_per_node == [2], .lsf == {}'
    assert_resumes lsf bkill
    advised_script
    login sh -c 'bsub <job.sh'
    assert_ranks node1 node2
}

@test "Flux: the same, under its own launcher" {
    stand_in flux
    assert_login_node
    assert_json first.json '.nodes[-1] == 2, (has("ranks_per_node") | not), .flux == {}'
    assert_resumes flux flux cancel
    advised_script
    assert_contains "$(<job.sh)" "flux run --nodes=2 --ntasks=2 --cores-per-task=1 "
    login flux batch job.sh ./program
    assert_ranks node1 node2
}

@test "a refusal is in the scheduler's words, and a queued job is never doubled" {
    as_pbs
    jq '.pbs.partition = "absent"' plan.json >absent.json
    run login "$MPITUNER" submit absent.json -o absent
    assert_status 1
    assert_contains "PBS refuses the job for 2 nodes: qsub: Unknown queue"
    jq 'del(.ranks_per_node)' plan.json >open.json
    run login "$MPITUNER" submit open.json -o open
    assert_status 2
    assert_contains 'name "ranks_per_node"'

    touch "$STAND_IN/hold"
    login "$MPITUNER" submit plan.json -o sweep
    run login "$MPITUNER" submit plan.json -o sweep
    assert_contains "job 101 is already queued"
    run login "$MPITUNER" status sweep
    assert_contains "job 101: Q (Not Running: Insufficient amount of resource: ncpus)"
}

@test "where two schedulers answer, the plan must choose" {
    as_pbs
    as_lsf
    run login "$MPITUNER" submit plan.json -o sweep --dry-run
    assert_status 2
    assert_contains "both PBS and LSF answer here"
    jq '.scheduler = "LSF" | .nodes = [1, 2] | .ranks_per_node = [2] | .threads_per_rank = [3]' plan.json >chosen.json
    run login "$MPITUNER" submit chosen.json -o sweep --dry-run
    assert_status 0
    assert_contains $'#BSUB -n 12\n#BSUB -R "span[ptile=6]"\n#BSUB -x'
}

@test "an mpituner that is replaced while it runs still names its own path" {
    as_pbs
    cp "$MPITUNER" "$BATS_TEST_TMPDIR/tuner"
    # shellcheck disable=SC2016 # the inner shell expands it
    run -0 login sh -c 'exec 9<"$0" && rm "$0" && exec /proc/self/fd/9 "$@"' "$BATS_TEST_TMPDIR/tuner" submit plan.json -o sweep --dry-run
    assert_contains "exec $(realpath "$BATS_TEST_TMPDIR")/tuner sweep "
}

@test "a job whose time is nearly up stops by itself, and stores why" {
    local scheduler
    as_pbs
    as_lsf
    stand_in flux
    echo 15 >"$STAND_IN/left"
    for scheduler in pbs lsf flux; do
        jq --arg name $scheduler '.scheduler = $name' plan.json >short.json
        run login "$MPITUNER" submit short.json -o $scheduler --wait
        assert_status 1
        assert_contains "it ended with: stopped, since the job's time is nearly up"
        assert_contains "Next: mpituner submit"
    done
}

@test "in a user's job, a sweep keeps to its nodes and slots, and check and profile know them" {
    as_pbs
    echo 600 >"$STAND_IN/left"
    jq '.nodes = [1, 2] | .ranks_per_node = [2]' plan.json >both.json
    run in_pbs_job "$MPITUNER" sweep both.json --dry-run
    assert_status 0
    assert_contains "This job ends in 10 min, within the budget of 60 min"
    assert_contains " -n 4 -ppn 2"
    jq '.ranks_per_node = [3]' plan.json >crowded.json
    run in_pbs_job "$MPITUNER" sweep crowded.json --dry-run
    assert_status 2
    assert_contains "needs 3 slots on each node, but PBS gave this job only 2 on one"

    run in_pbs_job "$MPITUNER" check --format json -- "$MPIEXEC_MPICH" -n 1
    assert_contains "The ranks ran on 1 of this job's 2 nodes"
    run in_pbs_job "$MPITUNER" profile -o ../app.json -- "$MPIEXEC_MPICH" -n 1 "$MPITUNER_BENCH" --survey
    assert_contains "this job ends in 10 min; if that stops the program, the profile covers a part of its run"
    assert_contains "The ranks ran on 1 of this job's 2 nodes"
}

@test "shortly before a job's limit, profile stores what it has, and lets the program run on" {
    as_pbs
    echo 15 >"$STAND_IN/left"
    cd "$BATS_TEST_TMPDIR" # the loader cannot preload from a path with a $
    # shellcheck disable=SC2016 # the inner shell expands it
    in_pbs_job sh -ec '"$@" & until [ -e app.json ]; do kill -0 $!; sleep 0.2; done
        cp app.json early.json; kill $!; wait $! || :' sh \
        "$MPITUNER" profile -o app.json -- "$MPIEXEC_MPICH" -launcher fork -n 1 "$(build_mpich_program stencil_app)" 0 8 100000 5000
    assert_json early.json '.partial, .ranks == 1'
}

@test "tune runs a script where it was submitted, follows its job, and refuses an array whose first task is unknown" {
    as_lsf
    cd "$BATS_TEST_TMPDIR"
    printf '%s\n' '#!/bin/sh' '#BSUB -n 1' 'pwd -P >ran' >job.sh
    run -0 login "$MPITUNER" tune job.sh --wait
    assert_equal "$(<ran) $(<"$STAND_IN/jobs/201/name")" "$(pwd -P) job.sh"
    printf '%s\n' '#!/bin/sh' '#BSUB -J "many[1-4]"' >array.sh
    run -2 login "$MPITUNER" tune array.sh
    assert_contains "tune a script for one task"
}

@test "Grid Engine: a sweep reaches both nodes of a job, whose slots may be in several queues" {
    stand_in qrsh
    printf '%s\n' 'node1 1 a.q@node1 UNDEFINED' 'node2 2 a.q@node2 UNDEFINED' 'node1 1 b.q@node1 UNDEFINED' >hosts
    mkdir -p "$STAND_IN/root/bin"
    ln -s ../../bin "$STAND_IN/root/bin/any"
    jq '.ranks_per_node = [2]' plan.json >full.json
    run login on-host node1 env SGE_ROOT="$STAND_IN/root" ARC=any JOB_ID=7 SGE_JOB_SPOOL_DIR=/ PE_HOSTFILE="$PWD/hosts" \
        "$MPITUNER" sweep full.json --dry-run
    assert_status 0
    assert_contains " -n 4 -ppn 2"
}
