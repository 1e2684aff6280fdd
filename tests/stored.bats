#!/usr/bin/env bats
# Results that an earlier version wrote, a later one, or someone else.
# shellcheck disable=SC2016 # jq expands these

# bats file_tags=one-core,quick
load helper

setup() {
    need jq
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$TESTS_DIR"/fixtures/format1/* .
}

@test "a sweep of format 1 is read" {
    assert_advice sweep '.mpi == "mpich", .nodes == 2, .ranks_per_node == 2, .verdict == "change", .confirmed,
        .valid_for == {library: "MPICH 4.0.2", ucx: "1.13.1"}, .launch[-2] == "--distribution=cyclic:block",
        [.settings[].setting] == ["distribution=cyclic:block", "allreduce=reduce_scatter_allgather (16 KiB)"],
        (.speedup | [.low, .median, .high, .cells, .rounds] == [1.104, 1.286, 1.426, 54, 7]),
        .env.MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE == $here + "/sweep/tuning/e0a18a40af-algorithms.json"' \
        --arg here "$(pwd -P)"
    assert_json "$("$MPITUNER" export sweep --format json)" '.rows | length == 1561,
        (first | [.settings, .benchmark, .bytes, .time_us] == ["default", "allreduce", 8, 138.04]),
        (last | [.launch, .benchmark, .bytes, .time_us] == [34, "sendrecv", 139016, 258.29])'
    assert_json "$("$MPITUNER" status sweep --format json)" '.finished, .jobs[0].launches == 34'
}

@test "a sweep of format 2 is read, and its verdict is not reached again" {
    cp -r "$TESTS_DIR/fixtures/recorded/busy" .
    assert_advice busy '.verdict == "change", .env.FAULT_KNOB == "best", (.speedup | .rounds == 7, .cells == 54)'
    jq --compact-output 'if .verdict then .verdict.all_cells.median = 1.234 else . end' "$TESTS_DIR"/fixtures/recorded/busy/journal-* \
        >busy/journal-001-local.jsonl
    assert_advice busy '.speedup.all_cells == 1.234'
}

@test "a profile of format 1 is read" {
    assert_json "$("$MPITUNER" profile profile.json --format json)" '.ranks == 2, .elapsed_s == 0.1347161,
        .library == "MPICH 4.0.2", .waiting, [.parallel_efficiency, .load_balance] == [0.2251, 0.7513],
        (.calls[0] | .name == "MPI_Sendrecv", .bins == [{max_bytes: 4096, ranks: 2, count: 400, bytes: 1638400, seconds}]),
        .sites[0].place == "main (stencil_app.c:26)", .pairs == [[0, 1, 200, 819200], [1, 0, 200, 819200]],
        .blocked[1] == [1, 0, 0.08694096]'
}

@test "a newer format is refused by name" {
    sed -i '1s/"format":1,"mpituner":"[^"]*"/"format":3,"mpituner":"9.1"/' sweep/journal-*
    for command in recommend table report export status scale; do
        run -2 "$MPITUNER" "$command" sweep
        assert_contains "format 3, and this mpituner reads up to format 2; use mpituner 9.1 or later"
    done
    jq '.format = 2 | .mpituner = "9.1"' profile.json >newer.json
    run -2 "$MPITUNER" profile newer.json
    assert_contains "format 2, and this mpituner reads format 1; use mpituner 9.1 or later"
}

@test "reading someone else's directory starts no program but the schedulers' queries, and its advice only its setup" {
    need strace sbatch
    local code='$(touch ran)`touch ran`;touch ran'$'\n'"touch ran'\""
    jq --arg code "$code" '.mpi = [{name: "mpich", setup: $code, mpicc: "./theirs", mpiexec: "./theirs"}] |
        .wrapper = ["./theirs"] | del(.benchmarks, .sizes, .vary.algorithms) |
        .application = {command: ["./theirs"], reset: $code, check: $code}' \
        "$TESTS_DIR/fixtures/format1/sweep/plan.json" >sweep/plan.json
    jq --compact-output --arg code "$code" 'if .recipe then .library = $code | .warnings = [$code] |
        .recipe += {setup: "touch setup-ran", launch: ["./theirs", $code], wrapper: [$code], sbatch: [$code],
            env: {ODD: $code}} else . end' "$TESTS_DIR"/fixtures/format1/sweep/journal-* >sweep/journal-001-job-2.jsonl
    cp -r sweep other
    # Debian's commands for Grid Engine are scripts, which start more.
    mkdir slurm && ln -s "$(command -v sbatch)" "$(command -v squeue)" "$(command -v scontrol)" slurm
    jq --compact-output 'if .nodes then .nodes = 4 else . end' other/journal-* >sweep/journal-002-job-3.jsonl
    for line in "recommend sweep" "recommend sweep --tuning-dir site --one-file" "table sweep" "report sweep" \
        "export sweep" "status sweep" "scale sweep" "compare sweep other" \
        "recommend other --format="{sh,sbatch,tcl,lua}; do
        # shellcheck disable=SC2086 # a line is several words
        run strace -f -qq -e trace=execve -e signal=none -o trace -E PATH="$PWD/slurm" "$MPITUNER" $line
        [[ $line == compare* || $line == *--one-file ]] || assert_status 0
        assert_equal "$(grep -vE '\["(squeue"|scontrol", "ping")' trace | grep -c 'execve(')" 1
    done
    [[ ! -e setup-ran ]]
    run -0 bash -c 'eval "$("$MPITUNER" recommend other --format sh)" && printf %s "$ODD"'
    assert_equal "$output" "$code"
    [[ -e setup-ran && ! -e ran ]]
}

@test "a pipe in the place of a file is refused, not waited for" {
    for file in sweep/journal-001-job-2.jsonl sweep/tuning/e0a18a40af-algorithms.json sweep/plan.json; do
        mv "$file" kept && mkfifo "$file"
        run timeout 20 "$MPITUNER" "$([[ $file == *plan.json ]] && echo status || echo recommend)" sweep
        assert_contains "${file##*/} is not a plain file"
        mv kept "$file"
    done
}
