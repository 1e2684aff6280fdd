#!/usr/bin/env bats
# The device layer of MPICH 5 and MVAPICH: shared memory, forced algorithms, radixes and network modules.
# shellcheck disable=SC2016,SC2030,SC2031 # jq expands these; what a test exports is for that test alone

load helper
load mpich

setup_file() {
    quicken_builds
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# assert_results EXPRESSION: on the array of result records, of which there must be some.
assert_results() {
    assert_json out.jsonl "map(select(.type == \"result\")) | length > 0 and ($1)" --slurp
}

# sweep JQ_FILTER: a short sweep into ./results. The filter edits its plan.
sweep() {
    jq -n --arg mpicc "$MPICC_MPICH" --arg mpiexec "$MPIEXEC_MPICH" --arg libraries "${LIBRARY%/*}" \
        --arg steady "$(steady_preload)" '{
        mpi: [{mpicc: $mpicc, mpiexec: $mpiexec}], ranks_per_node: [2], benchmarks: ["allreduce"], sizes: [8],
        env: {LD_LIBRARY_PATH: $libraries, LD_PRELOAD: $steady}} | '"$1" >plan.json
    run "$MPITUNER" sweep plan.json -o results
    assert_status 0
}

# assert_check VARIABLE VALUE STATUS PART_OF_EVIDENCE: as the sweep's launches recorded it.
assert_check() {
    assert_json "$(find results -name '*.jsonl' -exec cat {} +)" '[.. | objects | select(has("evidence")) |
        select(any(.. | strings; . == $name) and any(.. | strings; . == $value))] |
        any(.status == $status and (.evidence | contains($part)))' \
        --slurp --arg name "$1" --arg value "$2" --arg status "$3" --arg part "$4"
}

assert_rule_passes_the_device() {
    library_use "$1"
    assert_equal "$(MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=ring trace 2 allreduce:64)" \
        "allreduce:64 allreduce=shared_memory"
    apply_rules 1 2 allreduce=ring:64:1024
    assert_equal "$(trace 2 allreduce:63 allreduce:64 allreduce:1024 allreduce:1025)" "allreduce:63 allreduce=shared_memory
allreduce:64 allreduce=ring allgatherv=ring
allreduce:1024 allreduce=ring allgatherv=ring
allreduce:1025 allreduce=shared_memory"
}

# bats test_tags=one-core
@test "trap 1: MPICH 5 ignores a forced allreduce; a rule acts, and other sizes keep shared memory" {
    assert_rule_passes_the_device mpich5
}

# bats test_tags=one-core
@test "trap 1: MVAPICH ignores a forced allreduce; a rule acts, and other sizes keep shared memory" {
    assert_rule_passes_the_device mvapich
}

# Only a call that gets past the device layer can find that the algorithm does not apply.
assert_replacement_found() {
    library_use "$1"
    library_bench 3 allreduce allgather --sizes 8,96 \
        --algorithms allreduce:reduce_scatter_allgather,allgather:recursive_doubling
    assert_results 'map(select(.algorithm).status) == ["ignored", "ok", "ignored", "ignored"]'
}

# bats test_tags=one-core
@test "trap 2: an algorithm that MPICH 5 would replace is ignored" {
    assert_replacement_found mpich5
}

# bats test_tags=one-core
@test "trap 2: an algorithm that MVAPICH would replace is ignored" {
    assert_replacement_found mvapich
}

# bats test_tags=one-core
@test "trap 5: only listed numbers are forced, and a collective that does nothing is caught" {
    library_use mpich5
    run library_bench 2 allreduce --sizes 64 --algorithms allreduce:99
    assert_status 2
    assert_contains 'unknown algorithm "99"'
    LD_PRELOAD=$LD_PRELOAD:$(compile_once out_of_range mpich5-out_of_range.so -shared -fPIC -Wl,-rpath,"${LIBRARY%/*}") \
        run library_bench 2 allreduce --sizes 64 --algorithms allreduce:ring
    assert_status 3
    assert_results 'map(.status) == ["ok", "wrong"]'
}

assert_every_algorithm_valid() {
    library_use "$1"
    library_bench 4 barrier bcast reduce allreduce gather scatter allgather allgatherv alltoall alltoallv \
        reduce_scatter reduce_scatter_block scan exscan --sizes 96 --algorithms all
    assert_results 'all(.[]; .status == "ok" or .status == "ignored")'
    assert_results 'map(select(.status == "ok").algorithm) | index("recexch/k=4") and (index("recexch/k=8") | not)'
}

# bats test_tags=one-core
@test "the benchmark runs every algorithm of MPICH 5, with the radixes that 4 ranks can use" {
    assert_every_algorithm_valid mpich5
}

# bats test_tags=one-core
@test "the benchmark runs every algorithm of MVAPICH, its own among them" {
    assert_every_algorithm_valid mvapich
    assert_results 'any(.[]; .algorithm == "osu_direct" and .status == "ok")'
}

# A radix or a chunk size shows in the messages that a call sends and receives.
assert_parameters_act() {
    library_use "$1"
    export ALSO_TRACE="MPIC_Send MPIC_Isend MPIC_Recv MPIC_Irecv MPIC_Sendrecv"
    local calls=(allreduce:{64,128,256,512,200000} bcast:{64,128,200000} allgather:{64,128} alltoall:64 barrier:0)
    local rules=(allreduce={recexch/k=4:64:64,tree/k=4:128:128,recursive_multiplying/k=4:256:256}
        allreduce={k_reduce_scatter_allgather/k=4:512:512,tree/chunk_size=65536:1K:}
        bcast={tree/k=4:64:64,pipelined_tree/k=4:128:128,pipelined_tree/chunk_size=65536:1K:}
        allgather={k_brucks/k=4:64:64,recexch_doubling/k=4:128:} alltoall=k_brucks/k=4 barrier=k_dissemination/k=4)
    local plain varied plain_rules i
    mapfile -t plain_rules < <(printf '%s\n' "${rules[@]}" | sed 's,/[^:]*,,')
    apply_rules 1 4 "${plain_rules[@]}"
    mapfile -t plain < <(trace 4 "${calls[@]}")
    forget_rules
    apply_rules 1 4 "${rules[@]}"
    mapfile -t varied < <(trace 4 "${calls[@]}")
    assert_equal "${#plain[@]} ${#varied[@]}" "${#calls[@]} ${#calls[@]}"
    for i in "${!calls[@]}"; do
        [[ ${plain[i]} != "${varied[i]}" ]] || complain "${rules[i]} changed nothing: ${plain[i]}"
    done
    run conformance 4
    assert_contains "every collective is correct on 4 ranks"
}

# bats test_tags=one-core
@test "MPICH 5 takes radixes and chunk sizes from a file" {
    assert_parameters_act mpich5
}

# bats test_tags=one-core
@test "MVAPICH takes radixes and chunk sizes from a file" {
    assert_parameters_act mvapich
}

@test "trap 9: within a node, MPICH 5 ignores UCX's and libfabric's settings" {
    library_use mpich5
    sweep '.vary.env = {UCX_TLS: ["tcp"], FI_PROVIDER: ["tcp"]}'
    assert_check UCX_TLS tcp ignored "shared memory of its own"
    assert_check FI_PROVIDER tcp ignored "shared memory of its own"
}

@test "trap 10: where MPICH 5 does use UCX, a transport that is not present is ignored" {
    library_use mpich5
    sweep '.env.MPIR_CVAR_NOLOCAL = 1 | .vary.env = {UCX_TLS: ["rc,sm,self", "tcp"], FI_TCP_RX_SIZE: [512]}'
    assert_check UCX_TLS rc,sm,self ignored "rc is not available"
    assert_check UCX_TLS tcp ok "UCX chose tcp"
    assert_check FI_TCP_RX_SIZE 512 ignored "uses UCX, not libfabric"
}

@test "under the ofi device the provider is detected, and UCX's settings are ignored" {
    library_use mpich5
    sweep '.env += {MPIR_CVAR_NOLOCAL: 1, MPIR_CVAR_CH4_NETMOD: "ofi", FI_PROVIDER: "tcp"} | .vary.env = {UCX_TLS: ["tcp"]}'
    assert_check UCX_TLS tcp ignored "libfabric's tcp provider"
}

@test "varying the provider selects the ofi device of a library that has both" {
    library_use mvapich
    sweep '.env.MVP_NOLOCAL = 1 | .vary.env = {FI_PROVIDER: ["tcp"]}'
    assert_check FI_PROVIDER tcp ok "libfabric chose tcp"
}
