#!/usr/bin/env bats
# mpituner bind under a real Slurm, which takes two device files on each node for GPUs.
# shellcheck disable=SC2016 # inner shells expand these

load helper
load cluster
load affinity

setup_file() {
    printf 'Name=gpu File=/dev/%s\n' null zero >"$BATS_FILE_TMPDIR/gres.conf"
    TESTBED_GRES=$BATS_FILE_TMPDIR/gres.conf TESTBED_CONF=GresTypes=gpu \
        TESTBED_SHAPE="Sockets=2 CoresPerSocket=1 Gres=gpu:2" cluster_up 2
}

teardown_file() {
    cluster_down
}

setup() {
    affinity_setup
}

@test "srun's unbound tasks get their own CPUs, and bound ones keep theirs" {
    assert_equal "$(sorted_lines login srun -N2 -n3 --cpu-bind=none "$MPITUNER" bind -- "${SHOW_CPUS[@]}")" "0:0 0:0 1:1"
    assert_equal "$(login srun -N1 -n1 -c2 --cpu-bind=none "$MPITUNER" bind -- "${SHOW_CPUS[@]}")" "0:0-1"
    assert_equal "$(sorted_lines login srun -N1 -n2 --cpu-bind=map_cpu:1,0 "$MPITUNER" bind -- "${SHOW_CPUS[@]}")" "0:1 1:0"
    assert_equal "$(sorted_lines login srun -N1 -n2 --cpu-bind=mask_cpu:2,1 "$MPITUNER" bind -- "${SHOW_CPUS[@]}")" "0:1 1:0"
    assert_equal "$(sorted_lines login srun -N1 -n2 --cpu-bind=rank "$MPITUNER" bind -- "${SHOW_CPUS[@]}")" "0:0 1:1"
    assert_equal "$(login srun -N1 -n1 --cpu-bind=none "$MPITUNER" bind -- "${SHOW_CPUS[@]}")" "0:0"
}

@test "the job's GPUs are dealt out, and a task's own are kept" {
    local show=("$MPITUNER" bind -- sh -c 'echo $SLURM_PROCID:$CUDA_VISIBLE_DEVICES')
    assert_equal "$(sorted_lines login srun -N2 -n4 --gpus-per-node=2 "${show[@]}")" "0:0 1:1 2:0 3:1"
    assert_equal "$(sorted_lines login srun -N1 -n2 --gpus-per-node=1 "${show[@]}")" "0:0 1:0"
    assert_equal "$(sorted_lines login srun -N1 -n2 --gpus-per-node=2 --gpu-bind=map_gpu:1,0 "${show[@]}")" "0:1 1:0"
    assert_equal "$(sorted_lines login srun -N1 -n2 --gpus-per-node=2 --gpu-bind=mask_gpu:3,3 "${show[@]}")" "0:0,1 1:0,1"
    stand_in_mps
    run login srun -N1 -n2 --gpus-per-task=1 "$MPITUNER" bind --mps -- true
    assert_status 2
    assert_contains "Slurm gave each task its own"
}

@test "MPS runs once on each node, and stops when the step fails or is cancelled" {
    local each_once="node1 quit node1 start 0,1 node2 quit node2 start 0,1"
    stand_in_mps
    run login srun -N2 -n4 --gpus-per-node=2 "$MPITUNER" bind --mps -- sh -c 'exit $SLURM_LOCALID'
    assert_status 1
    assert_equal "$(sorted_lines cat mps.log)" "$each_once"
    rm mps.log
    run login srun -N2 -n4 --gpus-per-node=2 "$MPITUNER" bind --mps -- sh -c '
        touch rank$SLURM_PROCID
        until [ "$(echo rank?)" = "rank0 rank1 rank2 rank3" ]; do sleep 0.1; done
        [ $SLURM_PROCID != 0 ] || scancel $SLURM_JOB_ID
        exec sleep 50'
    assert_contains CANCELLED
    wait_until queue_is_empty
    assert_equal "$(sorted_lines cat mps.log)" "$each_once"
    assert_equal "$(find tmp -name 'mpituner*')" ""
}

@test "a login node without a driver proposes GPU buffers, and asks Slurm for their GPUs" {
    run --separate-stderr login "$MPITUNER" init
    assert_contains "${stderr-}" '"gpus_per_node": [2], "buffers": ["host", "cuda"]'
    jq ". + {$(tail -1 <<<"$stderr")}" <<<"$output" >plan.json
    run login "$MPITUNER" submit plan.json -o sweep --dry-run
    assert_status 0
    assert_contains "--gres=gpu:2"
    # The libraries would have half an hour each, but the partition allows one hour.
    assert_json plan.json '.budget == "50 min"'
    login scontrol update PartitionName=debug MaxTime=30
    assert_json "$(login "$MPITUNER" init)" '.budget == "22 min"'
    login scontrol update PartitionName=debug MaxTime=60
}
