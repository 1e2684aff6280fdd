#!/usr/bin/env bats
# The variables that a sweep tries by itself, under real libraries.
# shellcheck disable=SC2016,SC2030,SC2031 # jq and inner shells expand these; a test exports for itself alone

load helper

export BATS_TEST_TIMEOUT=400

setup() {
    need jq "$MPICC_MPICH"
    cd "$BATS_TEST_TMPDIR" || return
}

# planned LIBRARY [JQ_FILTER]: a plan for one of the peers, mpich4 or openmpi4.
planned() {
    local quick=UCX_MEM_MMAP_HOOK_MODE=reloc
    [[ $1 != openmpi5 ]] || quick=$QUICK_OPENMPI
    jq --null-input --arg name "$1" --arg prefix "$MPITUNER_PEERS/$1" --arg steady "$(steady_preload)" --arg quick "$quick" '{
        mpi: [if $name | endswith("4") then {mpicc: "mpicc.\($name[:-1])"} else {setup:
            "export PATH=\($prefix | @sh)/bin:$PATH LD_LIBRARY_PATH=\($prefix | @sh)/lib \($quick) FI_PROVIDER=tcp"} end],
        env: {LD_PRELOAD: $steady}, ranks_per_node: [2], benchmarks: ["allreduce"], sizes: [8, "32K"], vary: {env: "all"}} | '"${2:-.}"
}

# Open MPI 5 has no setting that keeps it off the machine's network.
on_loopback() {
    timeout 300 unshare --net --map-current-user --keep-caps sh -c 'ip link set lo up && exec "$@"' sh "$@" </dev/null
}

# assert_reads LIBRARY PATTERN [JQ_FILTER]: each variable that matches applies, with its first value. Notes their names.
assert_reads() {
    local values
    values=$("$MPITUNER" variables --format csv | tr -d '"' | grep -E "^($2)[A-Za-z0-9_]*," |
        sed -E 's/^([^,]*),.*(a node|nodes|program|XPMEM|adapters|buffers),(searched from )?([^ ,;]*).*,(none|fixed|grows with ranks),.*/\1 \4/' |
        jq --raw-input --null-input '[inputs | split(" ") | {(.[0]): [.[1]]}] | add')
    planned "$1" ".vary.env = $values | ${3:-.}" >"$1.json"
    values=$(jq .vary.env "$1.json")
    rm -rf sweep
    on_loopback "$MPITUNER" sweep "$1.json" --here -o sweep >/dev/null
    assert_json "$(cat sweep/journal-*)" '[.[] | .checks[]? | select(.status == "ok") | .name] | unique == ($values | keys)' \
        --slurp --argjson values "$values"
    jq --raw-output 'keys[]' <<<"$values" >>names
}

@test "a real library reads every variable of the table but Cray's" {
    need mpiexec.openmpi unshare "$MPITUNER_PEERS"/{mpich5,openmpi5,intelmpi,mvapich}/bin/mpiexec
    quicken_builds
    assert_reads mpich4 'UCX_|MALLOC_' 'del(.vary.env.UCX_RNDV_FRAG_MEM_TYPES, .vary.env.UCX_IB_GPU_DIRECT_RDMA)'
    assert_reads openmpi5 UCX_RNDV_FRAG_MEM_TYPES '.env += {OMPI_MCA_pml: "ucx", OMPI_MCA_pml_ucx_tls: "any", OMPI_MCA_pml_ucx_devices: "any"}'
    # UCX reads it only when it opens an adapter.
    ucx_info -c | grep -o '^UCX_IB_GPU_DIRECT_RDMA' >>names
    assert_reads mvapich MPIR_CVAR_
    assert_reads mpich5 FI_OFI_ '.env += {MPIR_CVAR_CH4_NETMOD: "ofi", MPIR_CVAR_NOLOCAL: 1, FI_PROVIDER: "tcp;ofi_rxm"} | .benchmarks += ["startup"]'
    assert_reads openmpi4 'OMPI_MCA_btl_(vader|tcp)'
    assert_reads openmpi5 'OMPI_MCA_(btl_sm|smsc)'
    assert_reads openmpi5 UCC_ '.env += {OMPI_MCA_coll_ucc_enable: 1, OMPI_MCA_coll_ucc_priority: 77}'
    assert_reads intelmpi I_MPI_
    # In the kernel's other modes, glibc asks for nothing.
    if grep -qF '[madvise]' /sys/kernel/mm/transparent_hugepage/enabled; then assert_reads mpich4 GLIBC_; else echo GLIBC_TUNABLES >>names; fi
    # Cray MPICH cannot be installed here, as docs/evidence.md says.
    assert_equal "$(sort -u names)" \
        "$("$MPITUNER" variables --format csv | grep -oE '^[A-Z]+_[A-Za-z0-9_]+' | grep -vE '^(MPICH|FI_CXI)_' | sort -u)"
}

@test "a variable is ignored where its layer rejects it, or is not there" {
    need unshare "$MPITUNER_PEERS"/openmpi5/bin/mpiexec
    quicken_builds
    planned openmpi5 '.env += {OMPI_MCA_coll_ucc_enable: 1, OMPI_MCA_coll_ucc_priority: 77} |
        .vary.env = {UCC_TL_UCP_TUNE: ["bcast:@none"], FI_OFI_RXM_BUFFER_SIZE: [65600]}' >plan.json
    on_loopback "$MPITUNER" sweep plan.json --here -o sweep >/dev/null
    assert_advice sweep '[.rejected[] | .status] == ["ignored", "ignored"], any(.rejected[]; .detail | startswith("UCC cannot parse"))'
    # With glibc's tunable, which comes later, malloc keeps its small threshold.
    tiny_plan '.env.GLIBC_TUNABLES = "glibc.malloc.mmap_threshold=65536" | .vary.env = {MALLOC_MMAP_THRESHOLD_: [33554432]}' >plan.json
    "$MPITUNER" sweep plan.json --here -o overruled >/dev/null
    assert_advice overruled '.rejected == [{setting: "MALLOC_MMAP_THRESHOLD_=33554432", status: "ignored",
        detail: "the ranks'\'' malloc behaves the same with it"}]'
}

@test "a dry run lists the rows whose layer is in the path, and says why the others are left out" {
    need mpiexec.openmpi unshare "$MPITUNER_PEERS"/mpich5/bin/mpiexec
    quicken_builds
    tried() {
        planned "$@" >plan.json
        on_loopback "$MPITUNER" sweep plan.json --here --dry-run --format json |
            jq '.searches[0] | .names = [.candidates[].settings | sub("=.*"; "")]'
    }
    assert_json "$(tried mpich4)" '.thresholds == ["UCX_RNDV_THRESH"],
        (.names | unique == ["GLIBC_TUNABLES", "MALLOC_MMAP_THRESHOLD_", "UCX_MM_FIFO_SIZE", "UCX_MM_SEG_SIZE", "UCX_RNDV_SCHEME", "default"]),
        (.left_out | (.UCX_ZCOPY_THRESH | contains("between nodes")), (.OMPI_MCA_smsc == "this library is not Open MPI"),
            (.MPIR_CVAR_CH4_SHM_POSIX_IQUEUE_CELL_SIZE | contains("network module")), (has("UCX_RNDV_THRESH") | not))'
    assert_json "$(tried mpich5 '.env.MPIR_CVAR_CH4_SHM_POSIX_IQUEUE_NUM_CELLS = 32')" '.thresholds == ["MPIR_CVAR_CH4_IPC_CMA_P2P_THRESHOLD"],
        (.left_out | (.UCX_MM_SEG_SIZE | contains("shared memory of its own")),
            (.MPIR_CVAR_CH4_MVP_SHM_POSIX_CELL_SIZE | contains("no control variable")),
            .MPIR_CVAR_CH4_SHM_POSIX_IQUEUE_NUM_CELLS == "the plan fixes its value")'
    assert_json "$(tried openmpi4 'del(.vary)')" '.thresholds == ["OMPI_MCA_btl_vader_eager_limit"], (.if_chosen | index("UCX_MM_SEG_SIZE")),
        .left_out.OMPI_MCA_btl_sm_eager_limit == "it needs Open MPI 5", (.left_out.GLIBC_TUNABLES | contains("seldom gains"))'
    planned mpich4 '.vary.env = {all: true, UCX_MM_SEG_SIZE: [16448, "64k"]}' >plan.json
    run -0 "$MPITUNER" sweep plan.json --here --dry-run
    for part in UCX_MM_SEG_SIZE=16448 "UCX_MM_SEG_SIZE=64k: UCX delivers wrong data" "Thresholds, searched" "this library is not Open MPI"; do
        assert_contains "$(tr -s ' \n' ' ' <<<"$output")" "$part"
    done
    refute_contains UCX_MM_SEG_SIZE=32832
    run -2 "$MPITUNER" sweep <(echo '{"vary": {"env": "every"}}') --here --dry-run
    assert_contains '"all", or variables'
    run -2 "$MPITUNER" sweep <(echo '{"vary": {"env": {"all": [1, 2]}}}') --here --dry-run
}

@test "a threshold is put where its protocols cross, and the advice explains it for that shape alone" {
    tiny_plan '.sizes = "4K:256K" | .env.FAULT_CROSSING = 40000 | .vary.env = "all"' >plan.json
    run -0 --separate-stderr "$MPITUNER" sweep plan.json --here -o sweep
    assert_advice sweep '.env.UCX_RNDV_THRESH == "49152", (.settings | length == 1), (.settings[0] | .status == "ok",
        (.meaning | contains("waits for its receiver")), .faster[0].min_bytes >= 8256, .faster[0].max_bytes == 32768)'
    assert_contains "The size from which a message waits"
    assert_contains "Most for allreduce"
    assert_contains "x  UCX_RNDV_THRESH=49152; "
    assert_advice sweep 'all(.rejected[], .tradeoffs[]; .setting != "UCX_RNDV_THRESH=inf")'
    assert_contains "$(tr -s ' \n' ' ' <<<"$output")" "plus each message of up to this size that arrives before its receive"
    run -0 "$MPITUNER" table sweep --kind variables --format csv
    assert_contains "UCX_RNDV_THRESH=49152"
    assert_equal "$(awk -F, '$1 ~ /^allreduce/ && $3 > 10 * $4 { printf "%s;", $2 }' <<<"$output")" "16 KiB;32 KiB;"
    assert_contains "$("$MPITUNER" report sweep -o -)" "waits for its receiver"
    assert_json "$("$MPITUNER" recommend sweep --ranks-per-node 64 --format json)" '.recommendations[0] | .nearest,
        (.env | has("UCX_RNDV_THRESH") | not), any(.notes[]; contains("grows with the ranks"))'
}

@test "a threshold is not lowered, which could hang a program that sends before it receives" {
    tiny_plan '.sizes = "4K:256K" | .env += {FAULT_CROSSING: 20000, FAULT_THRESHOLD: 200000} | .vary.env = "all"' >plan.json
    "$MPITUNER" sweep plan.json --here -o sweep >/dev/null
    assert_advice sweep '.verdict == "keep-defaults", any(.rejected[]; .setting == "UCX_RNDV_THRESH" and (.detail | contains("no better value")))'
    assert_json "$("$MPITUNER" export sweep --format json)" '[.rows[].settings | select(contains("RNDV_THRESH"))] | unique == ["UCX_RNDV_THRESH=inf"]'
}

@test "the memory that a variable takes is measured" {
    tiny_plan '.sizes = [8, "32K"] | del(.env.UCX_MM_RX_BUFS_GROW) | .env.FAULT_UNLESS = "UCX_MM_SEG_SIZE" | .vary.env = {UCX_MM_SEG_SIZE: [32832]}' >plan.json
    run -0 --separate-stderr "$MPITUNER" sweep plan.json --here -o sweep
    # UCX keeps 512 buffers in each of one or two transports, and each grows by 24 KiB. It need not touch them all.
    assert_advice sweep '.settings[0].memory_mib | . > 1 and . < 26'
    assert_contains "Memory that it adds to each rank: +"
}

@test "the allocator's variables stay out of modulefiles, and a profile alone cannot confirm them" {
    tiny_plan '.env.FAULT_UNLESS = "MALLOC_TRIM_THRESHOLD_" | .vary.env = {MALLOC_MMAP_THRESHOLD_: [33554432]}' >plan.json
    "$MPITUNER" sweep plan.json --here -o sweep >/dev/null
    assert_advice sweep '.env.MALLOC_MMAP_THRESHOLD_ == "33554432", .env.MALLOC_TRIM_THRESHOLD_ == "268435456",
        .settings[0].evidence == "malloc obeyed it in every rank"'
    run -0 "$MPITUNER" recommend sweep --format lua --one-shape
    refute_contains setenv
    assert_contains "Left out, since it acts on every program: MALLOC_TRIM_THRESHOLD_"
    "$MPITUNER" profile -o app.json -- "$MPIEXEC_MPICH" -n 2 "$(build_mpich_program stencil_app)" 1 65536 2000 0 >/dev/null
    jq 'del(.benchmarks, .sizes) | .profile = "app.json"' plan.json >profiled.json
    assert_json "$("$MPITUNER" sweep profiled.json --here --dry-run --format json)" '.searches[0] | (.candidates | length == 1),
        (.skipped[0].detail | contains("only an \"application\""))'
}

@test "UCX's segments of 64 KiB, which are never tried, really give wrong data" {
    UCX_MM_SEG_SIZE=65600 run -3 mpich_run 2 "$MPITUNER_BENCH" latency --sizes 64K
    assert_contains "wrong data"
}

# bats test_tags=alone
@test "a short cell does not time the first touch of larger segments" {
    local short long run
    fastest() {
        for run in 1 2 3; do
            UCX_MM_SEG_SIZE=32832 mpich_run 2 "$MPITUNER_BENCH" latency --sizes 16K --cell-time "$1" --quiet --output "$1-$run.json"
            cat "$1-$run.json"
        done | jq --slurp 'map(.median_us // empty) | min'
    }
    short=$(fastest 250us) long=$(fastest 20ms)
    # Those page faults make it 15 times as long, and the machine's state up to 4 times.
    assert_json "[$short, $long]" '.[0] < 8 * .[1]'
}

@test "the manual's table is the one that the program prints" {
    assert_equal "$(sed -n '/^\*\*UCX/,$p' "$TESTS_DIR/../docs/variables.md")" "$("$MPITUNER" variables --format markdown)"
}
