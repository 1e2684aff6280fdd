#!/usr/bin/env bats
# The benchmarks of docs/benchmarks.md that bench.bats leaves out, under MPICH and Open MPI.
# shellcheck disable=SC2016 # jq expands these

load helper

BROKEN_IN_MPICH=(gather_init scatter_init allgather_init)

setup_file() {
    quicken_builds
    need mpicc.openmpi mpiexec.openmpi jq
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OPENMPI_BENCH=$(build_bench openmpi4 mpicc.openmpi)
    export OPENMPI_BENCH
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir files
    mapfile -t benchmarks < <("$MPITUNER_BENCH" --list | cut -d' ' -f1)
    # Those that tests/programs/fault.c can damage. damage.c has the rest.
    two_sided=(multi_latency message_rate halo random_pairs replay threaded_latency startup memory)
    mapfile -t others < <(printf '%s\n' "${benchmarks[@]}" |
        grep -E '^(i|persistent_|neighbor_|file_|put_|get_|accumulate_|fetch_|compare_)|_init$|^(gatherv|scatterv|alltoallw)$')
    quick=(--cell-time 20us --output out.jsonl --quiet --io-dir files --threads 2 --pattern pattern)
    printf '0 1 1\n1 0 0.3\n' >pattern
}

# working BENCHMARK...: those that Debian's MPICH can run.
working() {
    printf '%s\n' "$@" | grep -vxF "${BROKEN_IN_MPICH[@]/#/-e}"
}

# on_mpich RANKS ARGUMENT...
on_mpich() {
    mpich_run "$1" "$MPITUNER_BENCH" "${quick[@]}" "${@:2}"
}

# on_openmpi RANKS ARGUMENT...
on_openmpi() {
    OMPI_MCA_mpi_yield_when_idle=1 timeout --kill-after=5 "$MPI_TIMEOUT" \
        mpiexec.openmpi --oversubscribe --bind-to none -n "$1" "$OPENMPI_BENCH" "${quick[@]}" "${@:2}" </dev/null
}

# assert_results EXPRESSION [JQ_OPTION...]: on the array of result records, of which there must be some.
assert_results() {
    assert_json out.jsonl "map(select(.type == \"result\")) | length > 0 and ($1)" --slurp "${@:2}"
}

# assert_all STATUS BENCHMARK...: each has results, and they all have that status.
assert_all() {
    assert_equal "$(jq -r 'select(.type == "result") | .benchmark + " " + .status' out.jsonl | sort -u)" \
        "$(printf "%s $1\n" "${@:2}" | sort)"
}

# all_are_valid RUNNER BENCHMARK...: 40008 bytes go by rendezvous, and end in a part of an interleaved piece.
all_are_valid() {
    for ranks in 2 3 4; do
        ((ranks == 2)) || printf '%d 0 2\n%d 1 0.01\n' $((ranks - 1)) $((ranks - 1)) >>pattern
        "$1" "$ranks" "${@:2}" --sizes 1056,40008
        assert_all ok "${@:2}"
        assert_results 'all(.[]; (.median_us // .value) > 0)'
        assert_equal "$(ls -A files)" ""
    done
}

# bats test_tags=one-core
@test "every benchmark is valid at 2, 3 and 4 ranks under MPICH" {
    # shellcheck disable=SC2046 # one name to a word
    all_are_valid on_mpich $(working "${benchmarks[@]}")
    on_mpich 3 "${BROKEN_IN_MPICH[@]}" --sizes 8
    assert_all skipped "${BROKEN_IN_MPICH[@]}"
    assert_results 'all(.[]; .detail | startswith("MPICH 4.0"))'
}

# bats test_tags=one-core
@test "every benchmark is valid at 2, 3 and 4 ranks under Open MPI" {
    all_are_valid on_openmpi "${benchmarks[@]}"
}

# bats test_tags=one-core
@test "at odd sizes, in place, with uneven counts and a rotating root, each is valid or says why it cannot run" {
    for runner in on_mpich on_openmpi; do
        "$runner" 3 "${two_sided[@]}" "${others[@]}" --sizes 0,13,96 --in-place --uneven --rotate-root --datatype int
        assert_results 'all(.[]; .status == "ok" or (.status == "skipped" and (.detail | length > 10)))'
        assert_results 'all(.[]; .status == "ok" or .bytes < 96 or (.detail | test("contiguous|MPICH 4.0")))'
    done
}

# bats test_tags=one-core
@test "each one's validation catches damaged data" {
    # bench.bats damages the other 19.
    assert_equal $((${#two_sided[@]} + ${#others[@]} + 19)) "${#benchmarks[@]}"
    LD_PRELOAD=$(build_mpich_preload fault) FAULT=wrong FAULT_CALL=all FAULT_RANK=1 \
        run -3 on_mpich 2 "${two_sided[@]}" --sizes 2K
    assert_all wrong "${two_sided[@]}"
    mapfile -t receiving < <(working "${others[@]}" | grep -v ^file_write)
    LD_PRELOAD=$(build_mpich_preload damage) run -3 on_mpich 2 "${receiving[@]}" --sizes 2K
    assert_all wrong "${receiving[@]}"

    mpicc.openmpi -shared -fPIC -o damage.so "$TESTS_DIR/programs/damage.c"
    OMPI_MCA_mca_base_env_list=LD_PRELOAD=$PWD/damage.so run -3 on_openmpi 2 "${BROKEN_IN_MPICH[@]}" --sizes 2K
    assert_all wrong "${BROKEN_IN_MPICH[@]}"

    stored=(file_write file_write_all fetch_and_op_latency compare_and_swap_latency)
    LD_PRELOAD=$(build_mpich_preload damage) DAMAGE=stored run -3 on_mpich 2 "${stored[@]}" --sizes 2K
    assert_all wrong "${stored[@]}"
    assert_equal "$(ls -A files)" ""
}

# bats test_tags=one-core
@test "overlap, message rates, start-up and memory have figures of their own" {
    on_mpich 4 iallreduce message_rate startup memory put_latency file_write --sizes 2K --io-sync
    assert_results 'map(select(.benchmark == "iallreduce"))[0] |
        (100 * ([0, 2 - .overlapped_us / .median_us, 1] | sort[1]) - .overlap_percent | fabs) < 0.5'
    assert_results 'map(select(.benchmark == "message_rate"))[0] | (.messages_per_s * .median_us / 2e6 - 1 | fabs) < 0.01'
    assert_results 'map(select(.unit) | [.benchmark, .unit]) == [["startup", "us"], ["memory", "KiB"]]'
    assert_results 'map(.parameters.sync // empty) == ["lock", "fence"]'
    assert_results 'map(select(.benchmark == "file_write").parameters) ==
        [{writes: "synced", layout: "contiguous"}, {writes: "synced", layout: "interleaved"}]'
}

@test "files need a directory, and threads need CPUs" {
    mpich_run 2 -bind-to hwthread "$MPITUNER_BENCH" file_read threaded_latency --sizes 8 --output out.jsonl
    assert_all skipped file_read threaded_latency
    assert_results '(.[0].detail | contains("--io-dir")) and (.[-1].detail | contains("--threads"))'
    run -2 on_mpich 2 file_read --io-dir absent
    assert_contains 'cannot make files in "absent": No such file'
    echo '{"benchmarks": ["latency", "file_read"]}' >plan.json
    run -2 "$MPITUNER" sweep plan.json --dry-run
    assert_contains 'file_read needs a directory'
}

@test "replay takes a file as an editor saves it, and names a missing or bad one" {
    printf '\xef\xbb\xbf# from to factor\r\n1 0 2\r\n\r\n0\t1\t0.5 # half\r\n1 0 1' >pattern
    on_mpich 2 replay --sizes 2K
    assert_all ok replay
    printf '0 1 1\n1 0 1,5\n' >pattern
    run -2 on_mpich 2 replay
    assert_contains "pattern:2: write two ranks and a factor"
    run -2 on_mpich 2 replay --pattern absent
    assert_contains "--pattern: cannot read absent: No such file"
}

# bats test_tags=one-core
@test "on a simulated cluster, each is valid or says why it cannot run" {
    need smpicc smpirun
    simulated=$(build_bench smpi smpicc)
    timeout "$MPI_TIMEOUT" smpirun -np 4 -platform "$TESTS_DIR/fixtures/fattree.xml" --cfg=smpi/simulate-computation:no \
        "$simulated" "${benchmarks[@]}" "${quick[@]}" --sizes 2K
    assert_results 'all(.[]; .status == if .benchmark | test("_init$|ibarrier|neighbor|^file|^threaded|startup|memory")
        then "skipped" else "ok" end)'
}

# io_plan LIBRARY JQ_FILTER
io_plan() {
    jq --null-input --arg name "$1" --arg files "$PWD/files" '{
        mpi: [{mpicc: "mpicc.\($name)", mpiexec: "mpiexec.\($name)"}], ranks_per_node: [2], sizes: ["32K"], budget: "100s",
        benchmarks: ["file_write_all"], benchmark_options: ["--io-dir=\($files)"]} | '"$2" >plan.json
}

# bats test_tags=alone
@test "a sweep hands ROMIO a hint that mends a site's bad one, and keeps the site's others" {
    # Collective buffering through 512 bytes takes 128 rounds for each write.
    printf '%s\n' 'romio_cb_write enable' 'cb_buffer_size 512' >site-hints
    io_plan mpich '.env.ROMIO_HINTS = env.PWD + "/site-hints" |
        .vary.hints = {cb_buffer_size: [4194304], romio_cb_read: ["sometimes"]}'
    "$MPITUNER" sweep plan.json -o sweep
    assert_advice sweep '.confirmed, (.settings | length == 1), (.settings[0].setting | contains("cb_buffer_size=4194304")),
        any(.rejected[]; (.setting | contains("sometimes")) and .status == "ignored")'
    eval "$("$MPITUNER" recommend sweep --format sh)"
    assert_equal "$(xargs <"$ROMIO_HINTS")" "cb_buffer_size 4194304 romio_cb_write enable cb_buffer_size 512"
    assert_equal "$(ls -A files)" ""
}

# bats test_tags=alone
@test "a sweep chooses between Open MPI's I/O components, and a hint selects ROMIO" {
    printf '%s\n' 'romio_cb_write enable' 'cb_buffer_size 512' >site-hints
    io_plan openmpi '.env.ROMIO_HINTS = env.PWD + "/site-hints" |
        .vary = {env: {OMPI_MCA_io: ["romio321"]}, hints: {romio_cb_read: ["enable"]}}'
    "$MPITUNER" sweep plan.json -o sweep
    assert_advice sweep '.verdict == "keep-defaults", (.rejected | map(.setting) | sort) ==
        ["OMPI_MCA_io=romio321", "romio_cb_read=enable"], all(.rejected[]; .status == "ok" and (.detail | startswith("slower")))'
}

@test "every benchmark can be swept, exported and tabulated" {
    NAMES=${benchmarks[*]} io_plan mpich '.benchmarks = (env.NAMES | split(" ")) | .sizes = [2048] | .vary = {} |
        .benchmark_options += ["--threads=1", "--pattern=\(env.PWD)/pattern"]'
    "$MPITUNER" sweep plan.json -o sweep
    "$MPITUNER" export sweep --format json >rows.json
    assert_equal "$(jq -r '.rows[] | select(.value > 0).benchmark' rows.json | sort -u)" "$(working "${benchmarks[@]}" | sort)"
    assert_json rows.json '.rows[] | select(.benchmark == "memory") | .unit == "KiB" and .time_us == null'
    assert_json rows.json '.rows | any(.[]; .benchmark == "ibcast" and .parameters == "compute=overlapped")'
    run -0 "$MPITUNER" table sweep
    assert_contains "${output#*Start-up time and memory}" "memory (KiB)"
    for name in $(working "${benchmarks[@]}"); do
        assert_contains "${output//\\/}" "$name"
    done
}
