#!/usr/bin/env bats
# What mpituner bind gives to the ranks of machines that we do not have.
# shellcheck disable=SC2016 # jq and inner shells expand these
# shellcheck disable=SC2030,SC2031 # each test has its own variables

# bats file_tags=one-core,quick
load helper
load affinity

setup() {
    see_devices
    affinity_setup
    unset UCX_NET_DEVICES
    XML=$FOUR_DOMAINS
}

mapping() {
    "$MPITUNER" bind --input "$XML" --format json --ranks-per-node "$@"
}

# as_rank RANK COUNT [PROGRAM...]: what that rank gets.
as_rank() {
    (($# > 2)) || set -- "$@" printenv MPITUNER_BOUND
    MPI_LOCALRANKID=$1 MPI_LOCALNRANKS=$2 "$MPITUNER" bind --input "$XML" -- "${@:3}" 2>/dev/null
}

# as_task TASK COUNT: the same under srun.
as_task() {
    SLURM_LOCALID=$1 SLURM_NODEID=2 SLURM_STEP_TASKS_PER_NODE="7(x2),$2,1" \
        "$MPITUNER" bind --input "$XML" -- printenv MPITUNER_BOUND 2>/dev/null
}

# domains_of KIND DEVICE...: a JSON object of the CPUs of each device's NUMA domain.
domains_of() {
    local device domain
    for device in "${@:2}"; do
        domain=$(hwloc-calc -i "$XML" -I numa "$1=${device%:1}" 2>/dev/null)
        echo "{\"$device\": [$(hwloc-calc -i "$XML" --po -I pu "numa:${domain%%,*}" 2>/dev/null)]}"
    done | jq --slurp 'add // {}'
}

# machine_check FILE "RANKS..." "GPU..." "NIC..."
machine_check() {
    need_topologies
    need hwloc-calc
    XML=$MACHINES/$1.xml
    local ranks cores gpus nics
    cores=$(seq -f core:%g 0 $((${2##* } - 1)) | hwloc-calc -i "$XML" --po -I pu 2>/dev/null |
        sed -n 's/^[0-9].*/[&]/p' | jq --slurp .)
    # shellcheck disable=SC2086 # lists
    gpus=$(domains_of pci $3) nics=$(domains_of os $4)
    faults() {
        mapping "$1" | jq "$2" | jq -c -f "$TESTS_DIR/fixtures/mapping_check.jq" --argjson ranks "$1" \
            --argjson cores "$cores" --argjson gpus "$gpus" --argjson nics "$nics"
    }
    for ranks in $2; do
        assert_equal "$ranks: $(faults "$ranks" .)" "$ranks: []"
    done
    # The judge can tell a bad mapping.
    assert_contains "$(faults "$ranks" '.[1].cpus = .[0].cpus')" "CPUs are shared"
    [[ -z $3 ]] || assert_contains "$(faults "$ranks" '. as $all | map(.gpus = $all[-1 - .local_rank].gpus)')" "gpus: only"
}

@test "four domains of 20 cores give four ranks one each, with its GPU and NIC" {
    assert_json "$(mapping 4)" '. == [
        {local_rank: 0, cpus: "0-19", gpus: [{index: 0, pci: "0000:1b:00.0"}], nics: ["mlx5_0:1"]},
        {local_rank: 1, cpus: "20-39", gpus: [{index: 1, pci: "0000:2c:00.0"}], nics: ["mlx5_1:1"]},
        {local_rank: 2, cpus: "40-59", gpus: [{index: 2, pci: "0000:ad:00.0"}], nics: ["mlx5_2:1"]},
        {local_rank: 3, cpus: "60-79", gpus: [{index: 3, pci: "0000:be:00.0"}], nics: ["mlx5_3:1"]}]'
    run "$MPITUNER" bind --input "$XML" --ranks-per-node 4
    assert_equal "$(xargs <<<"${lines[3]}")" "2 20 40-59 2 2 mlx5_2:1"
    assert_equal "$(as_rank 2 4 printenv CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER UCX_NET_DEVICES | xargs)" "2 PCI_BUS_ID mlx5_2:1"
    assert_equal "$(as_rank 1 2)" "cpus=40-79 gpus=2,3 nics=mlx5_2:1,mlx5_3:1"
}

@test "Lassen's mappings are disjoint, balanced and local" {
    machine_check coral-lassen "1 4 8 40" "$(echo 0004:0{4,5}:00.0 0035:0{3,4}:00.0)" "$(echo mlx5_{0..3}:1)"
}

@test "Tioga's, whose devices are not in the order of its domains" {
    machine_check eas-tioga "1 8 16 64" "$(echo 0000:{c1,c6,c9,ce,d1,d6,d9,de}:00.0)" "$(echo hsi{0..3})"
    assert_json "$(mapping 8)" 'map(.gpus[].index) == [4, 5, 2, 3, 6, 7, 0, 1]'
}

@test "Corona's, where half the domains have no GPU" {
    machine_check epyc-corona "1 4 8 48" "$(echo 0000:{1,2,5,7}3:00.0)" mlx5_0:1
    assert_json "$(mapping 48)" 'all((.gpus[0].index < 2) == (.local_rank < 24))'
    assert_json "$(OMP_NUM_THREADS=12 mapping 4)" '.[1] | .cpus == "12-23,60-71" and .gpus[0].index == 1'
}

@test "Quartz's, without a GPU" {
    machine_check cts1-quartz-smt1 "1 2 4 36" "" hfi1_0:1
}

@test "a Xeon Phi's, with uneven domains" {
    machine_check knl-snc4-flat-hwloc1 "1 4 8 68" "" mlx5_0:1
    assert_json "$(mapping 272)" 'map(.cpus | tonumber) | sort == [range(272)]'
}

@test "a ProLiant's, with three GPUs on two sockets" {
    machine_check 24em64t-2n6c2t-pci "1 3 6 12" "$(echo 0000:{06,11,14}:00.0)" mlx4_0:1
}

@test "ranks stay within the GPUs and NICs that are already chosen" {
    export CUDA_VISIBLE_DEVICES=3,1
    assert_equal "$(as_rank 0 2) $(as_rank 1 2)" \
        "cpus=20-39 gpus=1 nics=mlx5_0:1,mlx5_1:1 cpus=60-79 gpus=3 nics=mlx5_2:1,mlx5_3:1"
    CUDA_VISIBLE_DEVICES=2,9,1
    assert_equal "$(UCX_NET_DEVICES=mlx5_0:1,mlx5_3:1 as_rank 1 2)" "cpus=50-59 gpus=2 nics=mlx5_3:1"
    CUDA_VISIBLE_DEVICES=MIG-aa,MIG-bb
    assert_equal "$(UCX_NET_DEVICES=lo as_rank 1 2 printenv CUDA_VISIBLE_DEVICES UCX_NET_DEVICES | xargs)" "MIG-bb lo"
    CUDA_VISIBLE_DEVICES=NoDevFiles
    assert_equal "$(as_rank 1 2 printenv CUDA_VISIBLE_DEVICES)" NoDevFiles
}

@test "a port that is down is never chosen" {
    sed '/mlx5_1/s/value="4"/value="1"/' "$FOUR_DOMAINS" >down.xml
    XML=down.xml
    assert_json "$(mapping 4)" 'map(.nics[]) == ["mlx5_0:1", "mlx5_0:1", "mlx5_2:1", "mlx5_3:1"]'
}

@test "AMD's GPUs are selected once, by ROCm's variable" {
    sed 's/10de:/1002:/g' "$FOUR_DOMAINS" >amd.xml
    XML=amd.xml
    local show=(sh -c 'env | grep -E "VISIBLE|ORDINAL"')
    export ROCR_VISIBLE_DEVICES=2,3 CUDA_VISIBLE_DEVICES=2,3 GPU_DEVICE_ORDINAL=2,3 # as Slurm sets them
    assert_equal "$(as_rank 1 2 "${show[@]}")" ROCR_VISIBLE_DEVICES=3
    assert_equal "$(HIP_VISIBLE_DEVICES=0 as_rank 1 2 "${show[@]}")" ROCR_VISIBLE_DEVICES=2
}

@test "NVIDIA's GPUs are matched by PCI address where a control group hides some" {
    local bus minor=4
    export HWLOC_FSROOT=$PWD
    for bus in 1b 2c ad be; do
        mkdir -p dev "proc/driver/nvidia/gpus/0000:$bus:00.0"
        printf 'Model: \t\t Made up\nGPU UUID: \t GPU-%s01-02\nDevice Minor: \t %d\n' $bus $((--minor)) \
            >"proc/driver/nvidia/gpus/0000:$bus:00.0/information"
    done
    touch dev/nvidia{0,2} # 2c and be
    assert_equal "$(CUDA_VISIBLE_DEVICES=0,1 as_rank 1 2)" "cpus=60-79 gpus=1 nics=mlx5_2:1,mlx5_3:1"
    assert_contains "$(as_rank 0 2)" "cpus=20-39 gpus=0 "
    assert_contains "$(CUDA_VISIBLE_DEVICES=GPU-be,GPU-2c01 as_rank 0 2)" "cpus=20-39 gpus=GPU-2c01 "
    rm dev/nvidia2
    assert_equal "$(CUDA_VISIBLE_DEVICES=0 SLURM_GPUS_PER_TASK=1 as_task 0 4)" "cpus=0-19 gpus=0 nics=mlx5_3:1"
}

@test "AMD's GPUs are numbered in their driver's order" {
    local bus node=0 nodes=sys/class/kfd/kfd/topology/nodes
    sed 's/10de:/1002:/g' "$FOUR_DOMAINS" >amd.xml
    XML=amd.xml
    export HWLOC_FSROOT=$PWD
    mkdir -p dev/dri $nodes/{0..4}
    printf 'cpu_cores_count 80\nsimd_count 0\nlocation_id 0\n' >$nodes/0/properties
    for bus in ad 1b be 2c; do
        printf 'simd_count 440\nlocation_id %d\ndomain 0\ndrm_render_minor %d\n' $((0x$bus << 8)) $((128 + node)) \
            >$nodes/$((node + 1))/properties
        touch dev/dri/renderD$((128 + node++))
    done
    assert_equal "$(for rank in 0 1 2 3; do as_rank $rank 4 printenv ROCR_VISIBLE_DEVICES; done | xargs)" "1 3 0 2"
    rm dev/dri/renderD129
    assert_contains "$(as_rank 0 3)" "cpus=20-39 gpus=2 "
}

@test "tasks that Slurm has confined keep their CPUs, and get the devices beside them" {
    export SLURM_CPU_BIND_TYPE=mask_cpu: SLURM_CPU_BIND_LIST=0x3,0x30000000000,0xC,0xC0000000000
    assert_equal "$(for task in 0 1 2 3; do as_task $task 4; done | cut -d' ' -f1,2 | xargs)" \
        "cpus=0-1 gpus=0 cpus=40-41 gpus=2 cpus=2-3 gpus=1 cpus=42-43 gpus=3"
    SLURM_CPU_BIND_LIST=0xFFFFFFFFFF,0xFFFFFFFFFF0000000000 # sockets, in turn
    assert_equal "$(as_task 2 4)" "cpus=20-39 gpus=1 nics=mlx5_1:1"
    SLURM_CPU_BIND_TYPE=map_cpu: SLURM_CPU_BIND_LIST=70,50,30,10
    assert_equal "$(as_task 0 4)" "cpus=70 gpus=3 nics=mlx5_3:1"
}

@test "the shell wrapper gives what the mapping says, with no mpituner" {
    need shellcheck
    sed 's/"four-domains"/"$(touch hit)\&#10;touch hit"/; s/mlx5_2/mlx5_2;touch hit/' "$FOUR_DOMAINS" >odd.xml
    "$MPITUNER" bind --input odd.xml --ranks-per-node 4 --format sh >wrapper
    shellcheck wrapper
    mkdir bin
    printf '#!/bin/sh\necho "$2"; shift 2; exec "$@"\n' >bin/taskset
    chmod +x wrapper bin/taskset
    wrapped() {
        env PATH="$PWD/bin:/usr/bin:/bin" "$@" ./wrapper printenv CUDA_VISIBLE_DEVICES UCX_NET_DEVICES | paste -sd' '
    }
    assert_equal "$(wrapped SLURM_LOCALID=2 CUDA_VISIBLE_DEVICES=0,1,2,3)" "40-59 2 mlx5_2;touch hit:1"
    assert_equal "$(wrapped SLURM_LOCALID=0 MPI_LOCALRANKID=1)" "20-39 1 mlx5_1:1"
    assert_equal "$(wrapped OMPI_COMM_WORLD_LOCAL_RANK=3 CUDA_VISIBLE_DEVICES=0,2 UCX_NET_DEVICES=lo)" "60-79 2 lo"
    assert_equal "$(wrapped SLURM_LOCALID=0 SLURMD_TRES_BIND=gpu:per_task:2 CUDA_VISIBLE_DEVICES=2,3)" "0-19 2,3 mlx5_0:1"
    assert_equal "$(PATH=$PWD/bin:$PATH SLURM_LOCALID=0 ./wrapper printenv MV{2,P}_ENABLE_AFFINITY | xargs)" "0-19 0 0"
    [[ ! -e hit ]]
    SLURM_LOCALID=4 run ./wrapper true
    assert_contains "no place for local rank 4"
    SLURM_LOCALID=0 SLURM_CPUS_ON_NODE=40 run ./wrapper true
    assert_status 2
    assert_contains "needs whole nodes"
}

@test "what cannot be done is refused with its cause" {
    refused() {
        run env "${@:2}"
        assert_status 2
        assert_contains "$1"
    }
    refused "name a program" "$MPITUNER" bind
    refused "--mps needs a program" "$MPITUNER" bind --mps --ranks-per-node 2
    refused "81 ranks cannot have CPUs of their own" "$MPITUNER" bind --input "$XML" --ranks-per-node 81
    refused "cannot have 21 cores each" "$MPITUNER" bind --input "$XML" --ranks-per-node 4 --threads-per-rank 21
    refused "cannot run ./absent" "$MPITUNER" bind -- ./absent
    refused "no launcher has said" PMI_RANK=1 "$MPITUNER" bind -- true
    refused "is not a rank" MPI_LOCALRANKID=x MPI_LOCALNRANKS=2 "$MPITUNER" bind -- true
    refused "give --ranks-per-node" MPI_LOCALRANKID=1 "$MPITUNER" bind -- true
    refused "only 2 ranks" MPI_LOCALRANKID=2 MPI_LOCALNRANKS=2 "$MPITUNER" bind -- true
    refused "at most 4096" MPI_LOCALRANKID=2 MPI_LOCALNRANKS=99999999999 "$MPITUNER" bind -- true
    run "$MPITUNER" bind --input "$XML" -- true
    assert_contains "no rank is bound"
}
