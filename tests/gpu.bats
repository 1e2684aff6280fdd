#!/usr/bin/env bats
# GPU buffers in mpituner-bench, check and profile, against a stand-in driver whose memory the CPU cannot touch.
# shellcheck disable=SC2016 # jq and inner shells expand these

load helper
load check
load gpu
load profile

setup() {
    need jq "$MPIEXEC_MPICH"
    cd "$BATS_TEST_TMPDIR" || return
    stand_in_gpus
}

# bench RANKS ARGUMENT...: under the GPU-aware library.
bench() {
    LD_PRELOAD=$AWARE run mpich_run "$1" "$MPITUNER_BENCH" --cell-time 100us -o out.jsonl "${@:2}"
}

# check OPTION...: two ranks on CPUs 0 and 1, under the variables of WITH.
check() {
    run "$MPITUNER" check --timeout 60s --format json "$@" -- "$MPIEXEC_MPICH" -n 2 -bind-to user:0,1 env "${WITH[@]}"
}

@test "point-to-point and blocking collectives pass validation, with a GPU for each rank" {
    local collectives=(bcast reduce allreduce gather{,v} scatter{,v} allgather{,v} alltoall{,v,w} reduce_scatter{,_block} {,ex}scan)
    bench 2 --buffers cuda --sizes 0,16,64K --rewritten-sizes 1K {,persistent_}{latency,bandwidth,bibandwidth} sendrecv ring halo \
        barrier iallreduce put_latency "${collectives[@]}"
    assert_status 0
    assert_contains "# CUDA buffers; rank 0 has GPU ffff:a"
    assert_json out.jsonl 'map(.gpu // empty) | sort == ["ffff:a0:00.0", "ffff:a1:00.0"]' --slurp
    assert_json out.jsonl 'map(select(.type == "result")) | length > 120,
        (map(select(.status != "ok") | [.benchmark, .status]) | unique == [["iallreduce", "skipped"], ["put_latency", "skipped"]]),
        (map(select(.benchmark == "bandwidth").parameters.memory) | unique == ["device_to_device", "host_to_device"]),
        (map(select(.benchmark == "bcast").parameters.memory) | unique == ["cuda"])' --slurp
}

@test "ROCm buffers work too, in place, and with more ranks than GPUs" {
    bench 3 --buffers rocm --in-place --sizes 24,48K latency allreduce allgather alltoall
    assert_status 0
    assert_json out.jsonl '(map(.gpu // empty) | group_by(.) | map(length) | sort == [1, 2]),
        (map(select(.type == "result").status) | length == 10 and unique == ["ok"])' --slurp
}

@test "data that does not reach the GPU is a wrong result" {
    AWARE_LOSES=Allreduce bench 2 --buffers cuda --sizes 8 allreduce alltoall
    assert_status 3
    assert_json out.jsonl 'map(select(.type == "result").status) == ["wrong", "ok"]' --slurp
}

@test "a library that is not GPU-aware is named, with what it lacks" {
    run mpich_run 2 "$MPITUNER_BENCH" --buffers cuda --sizes 1M
    refute_contains "Segmentation"
    assert_contains "this MPI library is not GPU-aware: it took CUDA memory for the host's; use an MPICH that was built --with-cuda"
    ((status))
    UCX_TLS=self,sm run mpich_run 2 "$MPITUNER_BENCH" --buffers rocm
    assert_contains "; add rocm to UCX_TLS"
    MPIR_CVAR_ENABLE_GPU=0 AWARE_EXCEPT=Alltoall bench 2 --buffers cuda --sizes 8 allreduce alltoall
    assert_contains "; unset MPIR_CVAR_ENABLE_GPU"
    assert_json out.jsonl 'map(select(.type == "result") | [.benchmark, .status]) == [["allreduce", "ok"]]' --slurp
}

@test "an Open MPI whose CUDA support is only turned off is told so" {
    local bin=$MPITUNER_PEERS/openmpi5/bin program
    need "$bin/mpiexec" unshare ip
    quicken_builds
    program=$(build_bench openmpi5 "$bin/mpicc")
    # It will not keep to the loopback interface while there is another.
    OMPI_MCA_opal_cuda_support=0 run ! timeout --kill-after=5 "$MPI_TIMEOUT" unshare --map-root-user --net \
        sh -c 'ip link set lo up && exec "$@"' - "$bin/mpiexec" --oversubscribe --mca pml ob1 --mca btl self,sm -n 2 \
        "$program" --buffers cuda </dev/null
    assert_contains "is not GPU-aware: it took CUDA memory for the host's; set OMPI_MCA_opal_cuda_support=true"
}

@test "no driver, no GPU, a taken GPU and too little memory each get their message" {
    STAND_IN_MIB=32 bench 2 --buffers cuda --sizes 8,32M sendrecv
    assert_status 0
    assert_contains "skipped: needs 64.0 MiB of memory on one rank's GPU, where 28.8 MiB may be used"
    assert_json out.jsonl 'select(.type == "end").copies_that_fit == 1 | select(.)'
    CUDA_VISIBLE_DEVICES='' bench 2 --buffers cuda
    assert_status 1
    assert_contains "no CUDA GPU is visible under CUDA_VISIBLE_DEVICES="
    STAND_IN_GPUS=1 STAND_IN_EXCLUSIVE=$PWD bench 2 --buffers cuda
    assert_status 1
    assert_contains "GPU 0 is in exclusive mode, and another process has it; start one rank for each GPU"
    hide_drivers
    bench 2 --buffers cuda
    assert_status 1
    assert_equal "${#lines[@]}" 1
    assert_contains "rank 0 on $(uname -n): no CUDA driver ("
}

@test "check says whether the library is GPU-aware" {
    check
    assert_problems
    assert_json "$output" 'any(.notes[]; test("it will fail: this MPI library is not GPU-aware.*--with-cuda"))'
    check --buffers cuda
    assert_problems gpu-buffers
    assert_says gpu-buffers "use an MPICH that was built --with-cuda"
    WITH=("LD_PRELOAD=$AWARE")
    check
    assert_problems
    assert_json "$output" 'any(.notes[]; test("is GPU-aware"))'
    assert_equal "$(ls -A)" ""
}

@test "check names a shared GPU, and traffic that is staged through the host" {
    WITH=("LD_PRELOAD=$AWARE" "$TWO_SOCKETS" CUDA_VISIBLE_DEVICES=0 'UCX_TLS=^cuda_ipc')
    check
    assert_says shared-gpu "ranks 0-1 on $(uname -n) share GPU 0, while 1 GPU has no rank"
    assert_says gpu-staged "under UCX_TLS=^cuda_ipc, messages between the GPUs of a node are staged through the host"
    WITH=("LD_PRELOAD=$AWARE" "$TWO_SOCKETS" CUDA_VISIBLE_DEVICES=0 SLURM_JOB_CPUS_PER_NODE=2 SLURM_GPUS_ON_NODE=1)
    check
    assert_json "$output" 'all(.problems[]; .kind != "shared-gpu" and .kind != "gpu-staged")'
}

@test "a profile tells which calls get GPU buffers" {
    quicken_builds
    run profile_take --program "$MPITUNER_BENCH" -- "$MPIEXEC_MPICH" -n 2 sh -c 'LD_PRELOAD=$LD_PRELOAD:$AWARE exec "$@"' sh \
        "$MPITUNER_BENCH" --buffers cuda --sizes 8 --cell-time 100us -q allreduce
    assert_status 0
    assert_contains "$(tr '\n' ' ' <<<"$output")" 'The program passes CUDA buffers to MPI_'
    assert_profile '[.calls[] | select(.buffers == "cuda").name] | sort == ["MPI_Allreduce", "MPI_Recv", "MPI_Send"]'
    jq --null-input '{profile: "app.json", vary: {}, mpi: [{mpicc: env.MPICC_MPICH}]}' >plan.json
    hide_drivers
    run "$MPITUNER" sweep plan.json --dry-run
    assert_contains "2 ranks, CUDA buffers"
}
