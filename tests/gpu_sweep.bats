#!/usr/bin/env bats
# Sweeps on nodes with GPUs, against the stand-in driver and the steady clock.
# shellcheck disable=SC2016 # jq expands these

load helper
load gpu

export BATS_TEST_TIMEOUT=400

setup() {
    need jq "$MPIEXEC_MPICH"
    cd "$BATS_TEST_TMPDIR" || return
    stand_in_gpus
}

# gpu_plan JQ_FILTER: under the GPU-aware library, with nothing slowed.
gpu_plan() {
    tiny_plan '.env = {LD_PRELOAD: "\(env.AWARE):\($steady)"} | del(.ranks_per_node) | .gpus_per_node = [2] | '"$1" \
        --arg steady "$(steady_preload)" >plan.json
}

@test "GPU buffers get advice of their own, and the pages show them beside the host's" {
    gpu_plan '.buffers = ["host", "cuda"] | .env += {AWARE_STAGED: 20, AWARE_FAST: "^sysv"} | .vary.env = {UCX_TLS: ["^sysv"]}'
    run "$MPITUNER" sweep plan.json -o sweep
    assert_status 0
    assert_contains "on 1 node x 2 ranks with 2 GPUs, CUDA buffers"
    assert_json "$("$MPITUNER" recommend sweep --format json)" \
        '[.recommendations[] | [.buffers, .verdict]] == [[null, "keep-defaults"], ["cuda", "change"]]'
    run "$MPITUNER" recommend sweep --format sh
    assert_status 2
    assert_contains "choose with --buffers host|cuda"
    assert_contains "$("$MPITUNER" recommend sweep --format sh --buffers cuda)" "^sysv"
    assert_json "$("$MPITUNER" recommend sweep --format json --nodes 2)" '[.recommendations[].buffers] == [null, "cuda"]'
    refute_contains "$("$MPITUNER" recommend sweep --format sh --buffers host)" UCX_TLS
    run "$MPITUNER" table sweep
    assert_contains "allreduce, memory cuda (us)"
    grep -qE '\| +1 KiB \| +4[0-9]{3} \| +8[0-9]{4} \|' <<<"$output" || complain "no row has both times:" "$output"
    "$MPITUNER" report sweep -o report.html
    grep -q "default, host buffers" report.html
}

@test "host advice that breaks GPU buffers is not handed out" {
    tiny_plan '.env.LD_PRELOAD += ":\(env.AWARE)" | .env.FAULT_UNLESS = "AWARE_EXCEPT" | .vary.env = {AWARE_EXCEPT: ["Scatter"]}' >plan.json
    run "$MPITUNER" sweep plan.json -o sweep
    assert_advice sweep '.verdict == "keep-defaults",
        any(.rejected[]; .setting == "AWARE_EXCEPT=Scatter" and (.detail | test("with CUDA buffers, in scatter at 8 B")))'
}

@test "host advice is validated on fewer ranks where the GPUs do not admit them all" {
    tiny_plan '.ranks_per_node = [3] | .env.LD_PRELOAD += ":\(env.AWARE)" | .env += {FAULT_UNLESS: "AWARE_EXCEPT", STAND_IN_EXCLUSIVE: env.PWD} |
        .vary.env = {AWARE_EXCEPT: ["Scatter"]}' >plan.json
    run "$MPITUNER" sweep plan.json -o sweep
    assert_advice sweep '.verdict == "keep-defaults", any(.rejected[]; .detail | test("with CUDA buffers, in scatter at 8 B"))'
}

@test "a UCX_TLS that has met no GPU buffers is not set where there are GPUs" {
    hide_drivers
    tiny_plan '.env.FAULT_UNLESS = "UCX_TLS" | .vary.env = {UCX_TLS: ["self,sm,tcp"]}' >plan.json
    "$MPITUNER" sweep plan.json -o sweep
    "$MPITUNER" recommend sweep --format sh >advice.sh
    "$MPITUNER" recommend sweep | grep -E '^    (export|\[) ' >pasted.sh
    "$MPITUNER" table sweep | grep -E '^(export|\[) ' >page.sh
    assert_contains "$(<advice.sh)" "this UCX_TLS has no GPU transport"
    assert_contains "$("$MPITUNER" recommend sweep --format tcl --one-shape)" nvidia-smi
    mkdir bin
    while IFS='|' read -r nvidia amd transports; do
        printf '#!/bin/sh\n%s\n' "$nvidia" | install /dev/stdin bin/nvidia-smi
        printf '#!/bin/sh\n%s\n' "$amd" | install /dev/stdin bin/rocminfo
        for script in advice.sh pasted.sh page.sh; do
            assert_equal "$(PATH=$PWD/bin:$PATH bash -euo pipefail -c '. "./$0"; echo "${UCX_TLS-unset}"' "$script")" "$transports"
        done
    done <<'EOF'
echo No devices were found; exit 6|exit 127|self,sm,tcp
echo GPU 0: A100|exit 127|unset
exit 127|echo "  Name: gfx90a"|unset
EOF
}

@test "a library that lacks only a variable for GPU buffers gets a note, which pages cut short" {
    tiny_plan '.env.MPIR_CVAR_ENABLE_GPU = 0 | .vary = {}' >plan.json
    "$MPITUNER" sweep plan.json -o sweep
    assert_advice sweep 'any(.notes[]; test("could not be validated with CUDA buffers: .*unset MPIR_CVAR_ENABLE_GPU"))'
    assert_contains "$("$MPITUNER" table sweep | tr '\n' ' ')" "could not be validated (details"
}

@test "where UCX has GPU transports, every list keeps them, and the optional ones are tried without" {
    mkdir -p ucx/{bin,lib}
    cp "$(ldd "$MPITUNER_BENCH" | awk '/libucp/ { print $3 }')" ucx/lib
    printf '#!/bin/sh\ncat "%s"\n' "$TESTS_DIR/fixtures/ucx_info_mlx5_cuda.txt" | install /dev/stdin ucx/bin/ucx_info
    export LD_LIBRARY_PATH=$PWD/ucx/lib:$LD_LIBRARY_PATH
    gpu_plan '.buffers = ["cuda"] | del(.vary)'
    run --separate-stderr "$MPITUNER" sweep plan.json --dry-run --format json
    assert_json "$output" '[.searches[0].candidates[].settings] | index("UCX_TLS=^cuda_ipc"), index("bind=nearest"),
        any(startswith("UCX_RNDV_FRAG_SIZE=")), (map(select(startswith("UCX_TLS=self"))) | length > 1 and all(test("cuda_copy")))'
    gpu_plan '.buffers = ["cuda"] | .vary.env = {UCX_TLS: ["self,sm,tcp"]}'
    run "$MPITUNER" sweep plan.json --dry-run
    assert_contains "UCX_TLS=self,sm,tcp: it leaves out cuda_copy"
}

@test "GPUs in exclusive mode get one job at a time" {
    gpu_plan '.buffers = ["cuda"] | .env.STAND_IN_EXCLUSIVE = env.PWD | .vary.env = {UCX_TLS: ["^sysv"]}'
    run "$MPITUNER" sweep plan.json -o sweep
    assert_status 0
    assert_contains "1 job at a time from here on, since the GPUs are in exclusive mode"
    assert_advice sweep '.verdict == "keep-defaults", all(.rejected[]; .status == "ok")'
}

@test "a library that is not GPU-aware stops a sweep before it measures" {
    gpu_plan '.buffers = ["cuda"] | .env = {}'
    run "$MPITUNER" sweep plan.json -o sweep
    assert_status 1
    assert_contains "CUDA buffers do not work: "
    assert_contains "this MPI library is not GPU-aware"
}

@test "a dry run needs no driver, and a sweep says that it does" {
    hide_drivers
    gpu_plan '.buffers = ["cuda"] | .vary.env = {UCX_TLS: ["^cuda_ipc"]}'
    run "$MPITUNER" sweep plan.json --dry-run
    assert_status 0
    assert_contains "this node has no CUDA GPU"
    assert_contains "UCX_TLS=^cuda_ipc"
    run "$MPITUNER" sweep plan.json -o sweep
    assert_status 1
    assert_contains "no CUDA driver"
}

@test "init proposes GPU buffers where they work" {
    LD_PRELOAD=$AWARE:$(steady_preload) run --separate-stderr "$MPITUNER" init --mpi "$MPICC_MPICH"
    assert_json "$output" '.buffers == ["host", "cuda"], .gpus_per_node == [2], .ranks_per_node == null'
    HWLOC_XMLFILE=$TESTS_DIR/fixtures/two_sockets.xml run "$MPITUNER" init --module one --module other
    assert_contains '"gpus_per_node": [2], "buffers": ["host", "cuda"]'
}
