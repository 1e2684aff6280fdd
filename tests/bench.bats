# bats file_tags=one-core
load helper

setup_file() {
    FAULT_SHIM=$(build_mpich_preload fault)
    # bench_breadth.bats has the others.
    BENCHMARKS="latency bandwidth bibandwidth sendrecv ring barrier bcast reduce allreduce gather scatter allgather"
    BENCHMARKS+=" allgatherv alltoall alltoallv reduce_scatter reduce_scatter_block scan exscan"
    export FAULT_SHIM BENCHMARKS
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    read -ra benchmarks <<<"$BENCHMARKS"
}

teardown() {
    [[ -z ${cgroup-} ]] || rmdir "$cgroup/job" "$cgroup"
}

# bench RANKS ARGUMENT...: a quick run that writes out.jsonl.
bench() {
    mpich_run "$1" "$MPITUNER_BENCH" --cell-time 20us --output out.jsonl "${@:2}"
}

faulty_bench() {
    LD_PRELOAD=$FAULT_SHIM bench "$@"
}

# assert_results EXPRESSION: on the array of result records, of which there must be some.
assert_results() {
    assert_json out.jsonl "map(select(.type == \"result\")) | length > 0 and ($1)" --slurp
}

# statuses_of FILTER: the distinct statuses of the results that pass it.
statuses_of() {
    jq -rs "map(select(.type == \"result\" and ($1)).status) | unique | join(\" \")" out.jsonl
}

@test "--list, --help and --version do not start MPI" {
    export UCX_TLS=none-such
    run -0 "$MPITUNER_BENCH" --list
    assert_contains $'\nexscan '
    assert_equal "${lines[0]%% *}" latency
    run -0 "$MPITUNER_BENCH" --help
    assert_contains "--cell-time TIME"
    run -0 "$MPITUNER_BENCH" --version
    assert_contains "mpituner-bench 0."
}

@test "every benchmark and algorithm is valid at 2, 3 and 4 ranks" {
    for ranks in 2 3 4; do
        run bench "$ranks" "${benchmarks[@]}" --sizes 0,1,8,13,96,40008 --rewritten-sizes 1K --algorithms all
        assert_status 0
        assert_results 'map(select(.status == "ok" and .median_us > 0).benchmark) | unique | length == 19'
        assert_equal "$(statuses_of '.algorithm == null and .bytes >= 96')" ok
        assert_equal "$(statuses_of '.bytes == 13 and .benchmark == "alltoall" and .algorithm == null')" ok
        assert_equal "$(statuses_of '.bytes == 13 and .benchmark == "allreduce"')" skipped
        assert_equal "$(statuses_of true)" "ignored ok skipped"
    done
}

@test "records come in order, with the default set and its parameters" {
    run --separate-stderr mpich_run 2 -bind-to core "$MPITUNER_BENCH" --cell-time 20us --output out.jsonl \
        --sizes 1K --rewritten-sizes 2K --seed 7 --progress progress --quiet
    assert_status 0
    assert_equal "$output" ""
    assert_equal "$(jq -r .type out.jsonl | uniq | xargs)" "run rank result end"
    assert_json out.jsonl '.[0] | .ranks == 2 and .nodes == 1 and .seed == 7 and .cell_time_us == 20' --slurp
    assert_json out.jsonl '.[1].rank == 0 and .[2].rank == 1 and .[1].cpus != .[2].cpus' --slurp
    assert_results 'map(.benchmark) | unique | length == 13'
    assert_results 'map(select(.benchmark == "latency") | [.bytes, .parameters]) ==
        [[1024, {locality: "intra-node"}], [2048, {locality: "intra-node", buffers: "rewritten"}]]'
    assert_results 'map(select(.benchmark == "barrier") | [.bytes, .parameters]) == [[0, {}]]'
    assert_results 'map(select(.mb_per_s).benchmark) | unique == ["bandwidth", "latency", "ring", "sendrecv"]'
    assert_results 'map(select(.benchmark == "bandwidth") | .mb_per_s * .median_us / .bytes - 1 | fabs) | max < 0.001'
    assert_equal "$(xargs <progress)" "done"
}

@test "the table has a row for each size and a column for each algorithm" {
    run --separate-stderr bench 2 AllReduce --sizes 8:16 --algorithms allreduce:nb,ALLREDUCE:reduce_scatter_allgather
    assert_status 0
    table=$(tr -s ' ' <<<"$output" | sed -E 's/ [0-9]+\.[0-9]{2}/ T/g')
    assert_contains "$table" $'# Size default nb reduce_scatter_allgather\n8 T T ignored\n16 T T T\n# ignored: '
    run -0 --separate-stderr bench 2 allreduce --sizes 8 --statistics --algorithms allreduce:smp
    # The name of an ignored algorithm stands in its column too.
    assert_equal "$(awk '/(Algorithm|default|smp)$/ { print length($0) - length($NF) }' <<<"$output" | uniq -c | xargs)" "3 96"
}

@test "a survey names the library, its variables and its algorithms" {
    MPICH_BCAST_INTRA_ALGORITHM=nb run faulty_bench 1 --survey --variables MPICH_BCAST_INTRA_ALGORITHM,MPIR_CVAR_NO_SUCH
    assert_status 0
    assert_equal "$(jq -r .type out.jsonl | uniq | xargs)" "run rank variable algorithms end"
    assert_json out.jsonl 'select(.type == "run") | (.library | startswith("MPICH")), (.library_file | test("/libmpi"))'
    assert_json out.jsonl 'select(.name == "MPICH_BCAST_INTRA_ALGORITHM") | .value == "nb", .control, .control_value == "2"'
    assert_json out.jsonl 'select(.name == "MPIR_CVAR_NO_SUCH") | .value == null, .control == false'
    assert_json out.jsonl 'map(select(.names | length >= 2)) | length == 14' --slurp
}

@test "each algorithm is forced by the number that MPICH gives its name" {
    bench 1 --survey --quiet
    for name in $(jq -r 'select(.benchmark == "bcast").names - ["smp"] | .[]' out.jsonl); do
        MPIR_CVAR_BCAST_INTRA_ALGORITHM=$name bench 1 --survey --variables MPIR_CVAR_BCAST_INTRA_ALGORITHM --quiet
        number=$(jq -r '.control_value // empty' out.jsonl)
        FAULT=wrong FAULT_CALL=bcast FAULT_ALGORITHM=$number run faulty_bench 2 bcast --sizes 64 --algorithms all
        assert_status 3
        assert_results "map(select(.status == \"wrong\").algorithm) == [\"$name\"]"
    done
    assert_equal "$((number > 1))" 1
}

@test "the default is what the environment set, even after other algorithms ran" {
    MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=nb FAULT=wrong FAULT_ALGORITHM=1 \
        run faulty_bench 2 allreduce --sizes 64,128 --algorithms allreduce:recursive_doubling
    assert_results 'map(.status) == ["wrong", "ok", "wrong", "ok"]'
}

@test "a variable that differs between ranks is reported" {
    arguments=("$MPITUNER_BENCH" --survey --variables "SAME,OTHER" --output out.jsonl)
    SAME=1 mpich_run 1 "${arguments[@]}" : -n 1 env OTHER= "${arguments[@]}"
    assert_json out.jsonl 'map(select(.type == "variable").ranks_agree) == [true, false]' --slurp
}

@test "every benchmark's validation catches damaged data" {
    for ranks in 2 3; do
        FAULT=wrong FAULT_CALL=all FAULT_RANK=1 run faulty_bench "$ranks" "${benchmarks[@]}" --sizes 96,40008
        assert_status 3
        assert_equal "$(statuses_of true)" wrong
        assert_results 'map(.benchmark) | unique | length == 19'
        assert_results 'all(.[]; has("median_us") | not)'
    done
    assert_contains "allreduce at 96 B under the default: rank 1 received a wrong sum at byte 95"
}

@test "a collective that does nothing, changes its send buffer or fails is caught" {
    collectives=("${benchmarks[@]:6}")
    FAULT=nothing FAULT_CALL=all run faulty_bench 2 barrier "${collectives[@]}" --sizes 16 --algorithms all
    assert_equal "$(statuses_of '.status != "ignored"')" wrong
    FAULT=clobber FAULT_CALL=all FAULT_RANK=0 run faulty_bench 2 sendrecv "${collectives[@]}" --sizes 16
    assert_results 'all(.[]; .status == "wrong" and (.detail | test("send buffer changed")))'
    FAULT=error run faulty_bench 2 allreduce bcast --sizes 16 --algorithms allreduce:nb
    assert_status 3
    assert_results 'map(.status) == ["failed", "failed", "ok"] and (.[0].detail | test("on rank 1"))'
}

@test "an algorithm that MPICH would replace is ignored" {
    run -0 bench 3 allreduce allgather alltoall reduce_scatter --sizes 8,96 --algorithms all
    assert_equal "$(statuses_of '.algorithm == "reduce_scatter_allgather" and .bytes == 8')" ignored
    assert_equal "$(statuses_of '.algorithm == "reduce_scatter_allgather" and .bytes == 96')" ok
    assert_equal "$(statuses_of '.algorithm == "recursive_doubling" and .benchmark == "allgather"')" ignored
    assert_equal "$(statuses_of '.algorithm == "recursive_doubling" and .benchmark == "allreduce"')" ok
    assert_equal "$(statuses_of '.algorithm | IN("pairwise_sendrecv_replace", "noncommutative", "smp")')" ignored
}

@test "on two nodes, pairs and smp follow where the ranks are" {
    export MPIR_CVAR_NUM_CLIQUES=2
    run -0 bench 4 latency scan allreduce --sizes 64 --algorithms scan:smp,allreduce:smp --progress progress
    assert_contains "Ranks 0 and 2, intra-node"
    assert_contains "Ranks 0 and 1, inter-node"
    assert_json out.jsonl '.[0].nodes == 2 and map(.node // empty) == [0, 1, 0, 1]' --slurp
    assert_results 'map(.status) == ["ok", "ok", "ok", "ignored", "ok", "ok"]'
    MPIR_CVAR_CLIQUES_BY_BLOCK=1 run -0 bench 4 scan --sizes 64 --algorithms scan:smp
    assert_equal "$(statuses_of true)" ok
    run -0 bench 2 latency allreduce --sizes 64 --algorithms allreduce:smp
    assert_results 'map([.parameters.locality, .status]) == [["inter-node", "ok"], [null, "ok"], [null, "ignored"]]'
}

@test "the progress file names the algorithm that crashed or hung, and earlier results are kept" {
    for rank in 0 1; do
        FAULT=crash FAULT_ALGORITHM=1 FAULT_RANK=$rank \
            run ! faulty_bench 2 bcast allreduce --sizes 64 --algorithms all --progress progress
        assert_contains "injected crash in allreduce on rank $rank"
        assert_equal "$(xargs <progress)" "allreduce 64 nb"
        assert_results 'all(.[]; .benchmark == "bcast")'
    done
    MPIEXEC_TIMEOUT=3 FAULT=hang FAULT_CALL=bcast run ! faulty_bench 2 barrier bcast --sizes 64 --progress progress
    assert_equal "$(xargs <progress)" "bcast 64 -"
}

@test "a size beyond the memory limit or MPI's counts is skipped" {
    run -0 bench 2 alltoall alltoallv --sizes 1K,1M,1G --memory-limit 4M
    assert_results 'map(.status) == ["ok", "skipped", "skipped", "ok", "skipped", "skipped"]'
    assert_results '.[1].detail == "needs 8.0 MiB of memory on one rank, where 4.0 MiB may be used"'
    assert_results '.[5].detail | test("overflow")'
}

@test "an address-space limit on one rank skips the size on all" {
    arguments=("$MPITUNER_BENCH" alltoall --sizes "1K,256M" --output out.jsonl)
    run -0 mpich_run 1 "${arguments[@]}" : -n 1 prlimit --as=$((1 << 30)) "${arguments[@]}"
    assert_results 'map(.status) == ["ok", "skipped"] and (.[1].detail | test("on one rank"))'
}

@test "a limit on a parent cgroup is respected" {
    own=/sys/fs/cgroup/memory$(sed -n 's/^[0-9]*:memory://p' /proc/self/cgroup)
    [[ -w $own/memory.limit_in_bytes ]] || skip "no writable cgroup v1 memory controller"
    mkdir -p "$own/mpituner-test-$$/job"
    cgroup=$own/mpituner-test-$$
    echo $((256 << 20)) >"$cgroup/memory.limit_in_bytes"
    (
        echo "$BASHPID" >"$cgroup/job/cgroup.procs"
        bench 2 alltoall --sizes 4M,128M
    )
    assert_results 'map(.status) == ["ok", "skipped"] and (.[1].detail | test("on one node"))'
}

@test "more ranks than CPUs gets a warning" {
    cpu=$(sed -nE 's/^Cpus_allowed_list:\s*([0-9]+).*/\1/p' /proc/self/status)
    run -0 mpich_run 2 taskset -c "$cpu" "$MPITUNER_BENCH" --survey --quiet
    assert_contains "more ranks than CPUs"
    run -0 bench 1 --survey --quiet
    assert_equal "$output" ""
}

@test "the wrong number of ranks stops the run before any file is written" {
    run -1 bench 1 --expect-ranks 2
    assert_contains "${lines[0]:0:32}" "mpituner-bench: expected 2 ranks"
    run -1 bench 1
    assert_contains "need at least 2 ranks"
    [[ ! -e out.jsonl ]]
}

@test "bad usage is reported once, and leaves the output file alone" {
    bench 2 barrier
    cp out.jsonl earlier
    while IFS='|' read -r words message; do
        read -ra arguments <<<"$words"
        run -2 bench 2 "${arguments[@]}"
        assert_equal "${#lines[@]}" 1
        assert_contains "$message"
    done <<'END'
alreduce|"allreduce"
osu_latency|here is "latency"
pingpong|here is "latency"
--size-range 8|--size-range
--sizes 1M:8|runs backwards
--memory-limit 0|must be above 0
--algorithms ring|COLLECTIVE:NAME
--algorithms latency:all|not a collective
--algorithms allreduce:recursive_dubling|"recursive_doubling"
END
    cmp out.jsonl earlier
}

@test "output that cannot be written is an error" {
    run -1 bench 2 barrier --output /dev/full
    assert_contains "cannot write /dev/full: No space left on device"
    run -1 bench 2 barrier --progress /dev/full
    assert_contains "cannot write /dev/full: No space left on device"
    run -1 bench 2 barrier --output missing/out.jsonl
    assert_contains "cannot write missing/out.jsonl"
    run -1 bench 2 barrier --log missing/log
    assert_contains "cannot write missing/log: No such file or directory"
}

@test "a log keeps what it held, and gains what the ranks print on either stream" {
    echo earlier >log
    run -0 bench 2 barrier --log log
    assert_equal "$output" ""
    FAULT=crash FAULT_RANK=1 run ! faulty_bench 2 allreduce --sizes 64 --log log
    assert_equal "$(head -1 log)" earlier
    assert_contains "$(<log)" "barrier"
    assert_contains "$(<log)" "injected crash in allreduce on rank 1"
}
