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

@test "the advice ends in the next command, which works" {
    mv sweep "it's mine"
    run -0 "$MPITUNER" recommend "it's mine" --nodes 2 --tuning-dir site
    assert_equal "${lines[-1]}" "    mpituner_launch ./program"
    run -0 env PATH="${MPITUNER%/*}:$PATH" bash -ec "cd /; ${lines[-2]}; declare -f mpituner_launch; env"
    assert_contains "--distribution=cyclic:block"
    assert_contains "TUNING_JSON_FILE=$(pwd -P)/site/"

    mv "it's mine" sweep
    run -0 "$MPITUNER" recommend sweep --nodes 4
    assert_contains "${lines[-1]}" "Next, for the measured times: mpituner table "
    stored_edit journal-001-job-2.jsonl 'select(.type | IN("journal", "survey", "launch"))'
    run -0 "$MPITUNER" recommend sweep
    assert_contains "${lines[-1]}" "Next: mpituner status "
}

# advice_edit JQ_FILTER: of the advised recipe alone.
advice_edit() {
    stored_edit journal-001-job-2.jsonl "if .type == \"proposal\" then .recipe |= ($1) else . end"
}

# module_variables OPTION...: those that the modulefile sets or unsets.
module_variables() {
    "$MPITUNER" recommend sweep --format tcl "$@" | awk '$1 ~ /setenv$/ { print $2 }' | xargs
}

@test "a modulefile holds fenced rules and what loads them, and any other advice only for one shape" {
    local mpich=(MPIR_CVAR_{,CH4_}COLL_SELECTION_TUNING_JSON_FILE) name
    local openmpi='.files = {OMPI_MCA_coll_tuned_dynamic_rules_filename: first(.files[])} | .env.OMPI_MCA_coll_tuned_use_dynamic_rules = "1"'
    local loading="OMPI_MCA_coll_tuned_use_dynamic_rules OMPI_MCA_coll_tuned_dynamic_rules_filename"
    for name in UCX_RNDV_THRESH MPIR_CVAR_BCAST_INTRA_ALGORITHM I_MPI_ADJUST_BCAST OMPI_MCA_coll_han_priority ANY; do
        advice_edit ".env.$name = \"1\""
        assert_equal "$(module_variables)" "${mpich[*]}"
        assert_equal "$(module_variables --one-shape)" "$name ${mpich[*]}"
    done
    advice_edit '.files = {ROMIO_HINTS: first(.files[])}'
    assert_equal "$(module_variables)" ""
    advice_edit '.env.MVP_COLL_SELECTION_TUNING_JSON_FILE = null'
    assert_equal "$(module_variables)" "MVP_COLL_SELECTION_TUNING_JSON_FILE ${mpich[*]}"
    advice_edit "$openmpi"' | .env.OMPI_MCA_pml = "ob1"'
    assert_equal "$(module_variables)" "$loading"
    for name in tuned_priority hcoll_enable ucc_enable; do
        advice_edit "$openmpi | .env.OMPI_MCA_coll_$name = \"0\""
        assert_equal "$(module_variables)" ""
        assert_equal "$(module_variables --one-shape | wc -w)" 3
    done
    advice_edit "$openmpi"' | .cautions = ["it needs commutative operations"]'
    assert_equal "$(module_variables)" ""
    assert_contains "$("$MPITUNER" recommend sweep --format tcl --one-shape)" "Note: it needs commutative operations."
}

@test "one module for all shapes takes no rules from a shape whose rules suit only some programs" {
    jq --compact-output 'if .nodes then .nodes = 4 else . end | if .allocation then .allocation = "4" else . end |
        if .type == "proposal" then .recipe.cautions = ["for some programs"] else . end' sweep/journal-001* >sweep/journal-002.jsonl
    local line=("$MPITUNER" recommend sweep --nodes 2 --one-file --tuning-dir site)
    refute_contains "$("${line[@]}" --format lua)" "for some programs"
    assert_contains "$("${line[@]}" --format lua --one-shape)" "for some programs"
    assert_contains "$("${line[@]}" --format sh)" "for some programs"
}

@test "a modulefile claims only the gain of what it sets" {
    run -0 "$MPITUNER" recommend sweep --format lua --one-shape
    refute_contains faster
    refute_contains gained
    stored_edit journal-001-job-2.jsonl '(.candidate[]? | select(.knob == "distribution")) = {knob: "build", name: "build", value: "O3"}'
    run -0 "$MPITUNER" recommend sweep --format lua --one-shape
    assert_contains "holds part of the advice"
    stored_edit journal-001-job-2.jsonl 'del(.candidate[]? | select(.knob == "distribution")) |
        if .type == "proposal" then .recipe.env.UCX_RNDV_THRESH = "inf" else . end'
    run -0 "$MPITUNER" recommend sweep --format lua
    refute_contains faster
    assert_contains "(--one-shape adds it): UCX_RNDV_THRESH=inf"
    assert_contains "Beside the rest, $("$MPITUNER" recommend sweep | sed -En 's/^ *([0-9.]+x)  (allreduce=.*)/\2 gained \1/p' | head -1) where"
    assert_contains "$("$MPITUNER" recommend sweep --format lua --one-shape)" "x faster than the default"
}

@test "a modulefile tells nothing of the plan but its modules, while the user's scripts keep all" {
    stored_edit plan.json 'del(.benchmarks, .sizes, .vary.algorithms) | .application = {command: ["./app", "hush"]}'
    stored_edit journal-001-job-2.jsonl 'if .recipe then .recipe |= (.setup = "module load mpich/4 # hush\nexport A=hush" |
            .env += {COLOUR: "hush", UCX_TLS: "hush", hush: null} | .wrapper = ["env", "B=hush"] | .sbatch += ["--comment=hush"])
        else . end | if .type == "survey" then .variables += ["HYDRA_PROXY=http://me:hush@proxy"] | .warnings = ["hush"] else . end'
    for options in {tcl,lua}{," --one-shape"}; do
        # shellcheck disable=SC2086 # the options are several words
        run -0 "$MPITUNER" recommend sweep --format $options
        refute_contains hush
        assert_contains '"mpich/4"'
        assert_contains $'--distribution=cyclic:block --cpu-bind=cores\n'
    done
    assert_contains "$("$MPITUNER" recommend sweep --format sh)" "export COLOUR=hush"
}

@test "a modulefile refuses a line break in a value" {
    advice_edit '.env.A = "1\ntouch pwned"'
    for format in tcl lua; do
        run -2 --separate-stderr "$MPITUNER" recommend sweep --format "$format" --one-shape
        assert_equal "$output" ""
        assert_contains "${stderr-}" "the value of A holds a line break"
        run -2 "$MPITUNER" recommend sweep --format "$format" --tuning-dir $'a\nb'
        run -0 "$MPITUNER" recommend sweep --format "$format"
        refute_contains $'\ntouch'
    done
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
    assert_contains "that job size was not measured"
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
