#!/usr/bin/env bats
# mpituner bind under real launchers, on CPUs 0 and 1. The MPS daemon is a stand-in.
# shellcheck disable=SC2016 # jq and inner shells expand these

load helper
load affinity

setup() {
    affinity_setup
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
}

# launch MPIEXEC ARGUMENT...: its input never ends, for the reason given at rank_script.
launch() {
    local input=$BATS_TEST_TMPDIR/input
    [[ -p $input ]] || mkfifo "$input"
    timeout --kill-after=5 "$MPI_TIMEOUT" taskset -c "${CPUS:-0,1}" "$@" <>"$input" 3>&-
}

# binds_under MPIEXEC: whatever the launcher's own binding, also behind a script.
binds_under() {
    need "$1"
    assert_equal "$(sorted_lines launch "$1" -n 2 "$MPITUNER" bind -- "${SHOW_CPUS[@]}")" "0:0 1:1"
    assert_equal "$(launch "$1" -n 1 sh -c '"$@"; exit' sh "$MPITUNER" bind -- "${SHOW_CPUS[@]}")" "0:0-1"
}

@test "Hydra's ranks get their own CPUs, within those that the job was given" {
    binds_under "$MPIEXEC_MPICH"
    assert_equal "$(sorted_lines launch "$MPIEXEC_MPICH" -n 2 -bind-to user:1,1 "$MPITUNER" bind -- "${SHOW_CPUS[@]}")" "0:0 1:1"
    CPUS=1 run sorted_lines launch "$MPIEXEC_MPICH" -n 2 "$MPITUNER" bind -- "${SHOW_CPUS[@]}"
    assert_contains "0:1 1:1"
    assert_contains "2 ranks share the 1 CPU that"
    OMP_NUM_THREADS=2 run -0 launch "$MPIEXEC_MPICH" -n 2 "$MPITUNER" bind -- true
    assert_contains "a rank gets 1 CPU for its 2 threads"
}

@test "Open MPI's do" {
    binds_under mpiexec.openmpi
    binds_under "$MPITUNER_PEERS/openmpi5/bin/mpiexec"
}

@test "Intel MPI's and MVAPICH's do, and MPI_Init leaves them there" {
    local peer
    need "$MPITUNER_PEERS"/{intelmpi,mvapich}/bin/mpiexec
    "$MPICC_MPICH" -D_GNU_SOURCE -c "$TESTS_DIR/programs/whereami.c" # Intel MPI has MPICH's ABI
    cc -o intelmpi whereami.o "$MPITUNER_PEERS/intelmpi/lib/libmpi.so.12"
    MPICH_CC=cc "$MPITUNER_PEERS/mvapich/bin/mpicc" -D_GNU_SOURCE -o mvapich "$TESTS_DIR/programs/whereami.c"
    for peer in intelmpi mvapich; do
        binds_under "$MPITUNER_PEERS/$peer/bin/mpiexec"
        assert_equal "$(LD_LIBRARY_PATH=$MPITUNER_PEERS/$peer/lib I_MPI_FABRICS=shm I_MPI_PIN_PROCESSOR_LIST=1 \
            sorted_lines launch "$MPITUNER_PEERS/$peer/bin/mpiexec" -n 2 "$MPITUNER" bind -- ./$peer)" "0 $HOSTNAME 0 1 $HOSTNAME 1"
    done
}

@test "the program replaces the wrapper, with its arguments and exit status" {
    run sh -c 'echo $$; exec "$0" bind -- sh -c "echo \$\$ \"\$@\"; exit 7" sh --help "a  b"' "$MPITUNER"
    assert_status 7
    assert_equal "${lines[1]}" "${lines[0]} --help a  b"
    assert_equal "$(taskset -c 1 "$MPITUNER" bind -- printenv MPITUNER_BOUND | cut -d' ' -f1)" cpus=1
    assert_equal "$(MV2_ENABLE_AFFINITY=1 "$MPITUNER" bind -- printenv MV{2,P}_ENABLE_AFFINITY | xargs)" "0 0"
}

@test "the shell wrapper binds under a real launcher" {
    taskset -c 0,1 "$MPITUNER" bind --ranks-per-node 2 --format sh >wrapper
    chmod +x wrapper
    assert_equal "$(sorted_lines launch "$MPIEXEC_MPICH" -n 2 ./wrapper "${SHOW_CPUS[@]}")" "0:0 1:1"
}

@test "a sweep advises bind where it is faster, and the advice works" {
    # The fault slows only ranks that did not pass through bind.
    tiny_plan '.vary = {bind: ["nearest"]} | .wrapper = ["sh", "-c", "[ -z \"$MPITUNER_BOUND\" ] || FAULT=off; exec \"$@\"", "sh"]' >plan.json
    taskset -c 0,1 "$MPITUNER" sweep plan.json -o sweep
    assert_advice sweep '.verdict == "change", .wrapper[:3] == [$self, "bind", "--"],
        (.settings[0] | .setting == "bind=nearest", .status == "ok", (.evidence | contains("(cpus=0")))' --arg self "$MPITUNER"
    eval "$("$MPITUNER" recommend sweep --format sh)"
    export -f mpituner_launch
    assert_equal "$(sorted_lines launch bash -c 'mpituner_launch "$@"' bash "${SHOW_CPUS[@]}")" "0:0 1:1"
}

@test "a sweep gives no credit to bind if the ranks were moved afterwards" {
    tiny_plan '.vary = {bind: ["nearest"]} | del(.env) | .wrapper = ["taskset", "-c", "0,1"]' >plan.json
    taskset -c 0,1 "$MPITUNER" sweep plan.json -o sweep
    assert_advice sweep '.verdict != "change", (.rejected[] | select(.setting == "bind=nearest") |
        .status == "ignored", (.detail | contains("not those that mpituner bind chose")))'
}

@test "a sweep tries bind unasked only where the node has several NUMA domains" {
    tiny_plan 'del(.vary)' >plan.json
    HWLOC_SYNTHETIC='numa:2 core:1 pu:1' run "$MPITUNER" sweep plan.json --dry-run
    assert_contains bind=nearest
    HWLOC_SYNTHETIC='numa:1 core:2 pu:1' run "$MPITUNER" sweep plan.json --dry-run
    assert_contains bind=core
    refute_contains bind=nearest
}

# mps_ranks COUNT SCRIPT: runs it as each rank, with $rank set.
mps_ranks() {
    launch "$MPIEXEC_MPICH" -n "$1" sh -c '[ "$MPI_LOCALRANKID" != "${LATE_RANK-}" ] || sleep 0.6; exec "$@"' sh \
        "$MPITUNER" bind --mps --input "$FOUR_DOMAINS" -- bash -c "rank=\$MPI_LOCALRANKID; $2"
}

mps_events() {
    cut -d' ' -f2- mps.log | paste -sd';'
}

mps_has_ended() {
    grep -q quit mps.log && [[ -z $(ls tmp) ]]
}

@test "MPS starts once before any rank and stops after the last, even if that one comes late" {
    stand_in_mps
    CUDA_VISIBLE_DEVICES=1,3 LATE_RANK=3 mps_ranks 4 \
        'kill -0 $(cat "$CUDA_MPS_PIPE_DIRECTORY"/*.pid) && echo ". gpu $CUDA_VISIBLE_DEVICES" >>mps.log'
    # The daemon has renumbered its two GPUs.
    assert_equal "$(sed -n '1p;5,$p' mps.log | cut -d' ' -f2- | paste -sd';')" "start 1,3;gpu 1;quit"
    assert_equal "$(sed -n 2,4p mps.log | sort | xargs)" ". gpu 0 . gpu 0 . gpu 1"
    assert_equal "$(find tmp -name 'mpituner*')" ""
}

@test "MPS stops when a rank fails, and the status is kept" {
    stand_in_mps
    run mps_ranks 2 'exit $((rank * 5))'
    assert_status 5
    wait_until mps_has_ended
    assert_equal "$(mps_events)" "start 0,1,2,3;quit"
    run "$MPITUNER" bind --mps -- sh -c 'kill -SEGV $$'
    assert_status 139
    assert_equal "$(grep -c quit mps.log)" 2
}

@test "MPS stops when the launcher kills the ranks" {
    stand_in_mps
    SWEEP_MARK=$PWD run mps_ranks 2 '((rank)) || exec sleep 50; sleep 0.2; kill -KILL $PPID; exec sleep 50'
    ((status != 0 && status != 124))
    wait_until mps_has_ended
    assert_equal "$(mps_events)" "start 0,1,2,3;quit"
    none_left() { [[ -z $(marked_processes "$PWD") ]]; }
    wait_until none_left
}

@test "no rank runs if MPS cannot start" {
    run env PATH=/nowhere "$MPITUNER" bind --mps -- /bin/touch ran
    assert_status 1
    assert_contains "--mps needs nvidia-cuda-mps-control"
    stand_in_mps
    MPS_REFUSAL="An instance of this daemon is already running" run mps_ranks 2 'touch ran'
    assert_status 1
    assert_contains "-d failed: An instance of this daemon is already running"
    assert_equal "$(mps_events)" refused
    [[ ! -e ran ]]
}
