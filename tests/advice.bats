#!/usr/bin/env bats
# What is printed from an edited copy of a stored sweep. Nothing here starts MPI.
# shellcheck disable=SC2016 # jq expands these
# bats file_tags=quick

load helper

setup() {
    need jq
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$TESTS_DIR/fixtures/format1/sweep" .
}

# stored_edit FILE JQ_FILTER
stored_edit() {
    jq --compact-output "$2" "$TESTS_DIR/fixtures/format1/sweep/$1" >"sweep/$1"
}

recipes_edit() {
    stored_edit journal-001-job-2.jsonl "if .recipe then .recipe |= ($1) else . end"
}

@test "advice starts the plan's application where it ran" {
    mkdir "case 2"
    printf '#!/bin/sh\necho "${PWD##*/}|$1"\n' | install /dev/stdin "case 2/app"
    recipes_edit '.launch = ["env"] | .setup = "A=1\nB=2"'
    stored_edit plan.json 'del(.benchmarks, .sizes, .vary.algorithms) |
        .application = {command: ["./app", "n = {ranks}"], workdir: "case {nodes}"}'
    run -0 "$MPITUNER" recommend sweep
    assert_contains $'\n    A=1\n    B=2\n'
    assert_contains $'\n    cd \'case 2\'\n    env ./app \'n = 4\'\n'
    "$MPITUNER" recommend sweep --format sbatch >job.sh
    assert_equal "$(bash job.sh)" "case 2|n = 4"
    assert_equal "$(bash job.sh echo other)" other
    assert_contains "$("$MPITUNER" table sweep --kind snippets)" "env ./app ARGUMENTS"
    assert_contains "$("$MPITUNER" report sweep -o -)" "env ./app ARGUMENTS"
}

@test "a modulefile leaves out Open MPI's transports and a choice of GPUs" {
    recipes_edit '.env += {OMPI_MCA_pml: "ob1", OMPI_MCA_mtl: "ofi", OMPI_MCA_opal_common_ucx_tls: "any", CUDA_VISIBLE_DEVICES: "0"}'
    assert_equal "$("$MPITUNER" recommend sweep --format tcl | grep -cE '^setenv "(OMPI|CUDA)')" 0
    assert_equal "$("$MPITUNER" recommend sweep --format tcl --one-shape | grep -cE '^setenv "(OMPI|CUDA)')" 4
}

@test "table and report choose a shape as recommend does" {
    local shape=(--nodes 2 --ranks-per-node 2 --threads-per-rank 1 --gpus-per-node 0)
    jq --compact-output 'if .nodes then .nodes = 4 else . end' sweep/journal-001* >sweep/journal-002-job-3.jsonl
    assert_contains "$("$MPITUNER" table sweep --kind settings)" "4 nodes"
    run -0 "$MPITUNER" report sweep -o - "${shape[@]}"
    refute_contains "4 nodes"
    run -0 "$MPITUNER" table sweep --kind settings "${shape[@]}"
    refute_contains "4 nodes"
    assert_contains "--format markdown ${shape[*]} --kind settings"
    run -2 "$MPITUNER" table sweep --gpus-per-node 1
    assert_contains "that shape was not measured"
}

@test "a chart does not replace a link" {
    printf 'cores,time\n1,10\n2,6\n' >times.csv
    ln -s elsewhere.svg chart.svg
    run -2 "$MPITUNER" scale times.csv --chart chart.svg
    assert_contains "chart.svg is not a plain file"
    [[ -L chart.svg ]]
}

# application_store TIMING: each launch that timed anything has this for the application instead.
application_store() {
    stored_edit journal-001-job-2.jsonl 'if .timings | length > 0 then
        .timings = [{benchmark: "application", bytes: [0]} + ((.candidate == []) as $default | '"$1"')] else . end'
}

@test "the pages show an application as one, in seconds or by its metric, and with no size" {
    application_store '{values: [if $default then 3e6 else 2e6 end]}'
    run -0 "$MPITUNER" table sweep
    assert_contains $'| Settings | Wall time (s) | Interval | Runs |\n|---|--:|--:|--:|\n| default | 3.00 |'
    assert_contains "(advised) | 2.00 |"
    assert_contains "confirmed on the application"
    refute_contains microbenchmarks
    refute_contains "0 B"
    application_store '{unit: "metric", better: "higher", values: [if $default then 20 else 30 end]}'
    run -0 "$MPITUNER" report sweep -o -
    assert_contains "1.50x faster</strong><span>than the default on the application"
    assert_contains "Metric (higher is better)"
    refute_contains "Message size"
}

@test "advice and pages alike say which node count is still to be measured" {
    stored_edit plan.json '.nodes = [2, 4]'
    assert_contains "$("$MPITUNER" recommend sweep)" "not known yet: anything about 4 nodes"
    assert_contains "$("$MPITUNER" table sweep)" "not known yet: anything about 4 nodes"
    assert_contains "$("$MPITUNER" report sweep -o -)" "not known yet: anything about 4 nodes"
}

@test "scale refuses a column for a sweep, which has none" {
    run -2 "$MPITUNER" scale sweep --time-column wall
    assert_contains "--time-column needs a CSV file"
    run -2 "$MPITUNER" scale sweep --decimal comma
    assert_contains "--decimal needs a CSV file"
}
