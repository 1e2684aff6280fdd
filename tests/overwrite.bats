#!/usr/bin/env bats
# No command replaces a file that is not its own kind of output.

# bats file_tags=one-core
load helper

setup() {
    need jq
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$TESTS_DIR"/fixtures/format1/{sweep,profile.json} .
    printf 'cores,time\n1,10\n2,6\n' >times.csv
    echo 'int main(void) { return 0; }' >solver.c
    printf '<!DOCTYPE html>\n<html lang="en">\n<title>MPI at our site</title>\n' >index.html
    echo '<svg xmlns="http://www.w3.org/2000/svg" class="plot"></svg>' >logo.svg
    printf '\0data' >restart.bin
}

# assert_spares FILE COMMAND...: it is refused, and changes nothing.
assert_spares() {
    local before
    before=$(checksums .)
    run -2 "${@:2}"
    assert_contains "will not overwrite $1"
    assert_equal "$(checksums .)" "$before"
}

bench() {
    mpich_run 2 "$MPITUNER_BENCH" barrier --cell-time 20us --quiet "$@"
}

@test "a report spares its input and other files, and replaces a report or an empty file" {
    for file in profile.json solver.c index.html restart.bin sweep/plan.json sweep/journal-*; do
        assert_spares "$file" "$MPITUNER" report profile.json -o "$file" --svg charts
        assert_spares "$file" "$MPITUNER" report sweep -o "$file"
    done
    cp index.html report.html
    assert_spares report.html "$MPITUNER" report sweep
    : >report.html
    "$MPITUNER" report profile.json
    sed -i 's/$/\r/' report.html
    "$MPITUNER" report sweep
    "$MPITUNER" report sweep -o /dev/stdout | cmp - report.html
    "$MPITUNER" report profile.json
    assert_contains "$(<report.html)" "MPI profile"
}

@test "charts spare drawings of the same name, and replace charts" {
    assert_spares logo.svg "$MPITUNER" scale times.csv --chart logo.svg
    "$MPITUNER" scale times.csv --chart chart.svg
    "$MPITUNER" scale times.csv --chart chart.svg --chart-kind time
    for input in sweep profile.json; do
        "$MPITUNER" report "$input" --svg drawn
        "$MPITUNER" report "$input" --svg drawn
        files=(drawn/*)
        mkdir ours
        cp logo.svg "ours/${files[-1]##*/}"
        assert_spares "ours/${files[-1]##*/}" "$MPITUNER" report "$input" --svg ours
        rm -r ours drawn
    done
}

@test "outdated charts go, while copies and the charts of other sections stay" {
    for libraries in 1 2; do
        mkdir "$libraries"
        jq --null-input --compact-output --argjson libraries "$libraries" --from-file \
            "$TESTS_DIR/fixtures/report_sweep.jq" >"$libraries/journal-001-local.jsonl"
    done
    "$MPITUNER" report 2 --svg charts
    before=$(ls charts)
    "$MPITUNER" report 2 --svg charts --mpi "$(jq --raw-output --slurp 'map(.mpi // empty)[0]' 2/journal-*)"
    assert_equal "$(ls charts)" "$before"
    assert_contains "$before" libraries-1x2-time-latency.svg
    "$MPITUNER" report 1 --svg charts
    refute_contains "$(ls charts)" libraries-

    "$MPITUNER" report sweep --svg charts
    cp charts/mpich-2x2-time-allreduce{,-before}.svg
    before=$(ls charts)
    sed -i 's/"benchmark":"allreduce"/"benchmark":"bcast"/g' sweep/journal-*
    "$MPITUNER" report sweep --svg charts
    [[ ! -e charts/mpich-2x2-time-allreduce.svg && -e charts/mpich-2x2-time-bcast.svg ]]
    [[ -e charts/mpich-2x2-time-allreduce-before.svg ]]
    assert_equal "$(find charts -type f ! -name 'mpich-2x2-*' | wc -l)" "$(grep -vc ^mpich-2x2- <<<"$before")"
}

@test "a profile spares other files, and does not start the program" {
    for file in solver.c sweep/plan.json sweep/journal-*; do
        assert_spares "$file" "$MPITUNER" profile -o "$file" -- touch started
    done
}

@test "the benchmark spares other files, also behind a link, and replaces its own" {
    need "$MPIEXEC_MPICH"
    ln -s solver.c link
    assert_spares solver.c bench --output solver.c --progress progress
    assert_spares link bench --output link
    assert_spares solver.c bench --output out.jsonl --progress solver.c
    assert_spares sweep/journal-001-job-2.jsonl bench --output sweep/journal-001-job-2.jsonl
    touch out.jsonl progress
    bench --output out.jsonl --progress progress
    bench --output out.jsonl --progress progress
    assert_json out.jsonl 'map(select(.type == "end")) | length == 1' --slurp
    assert_spares out.jsonl bench --progress out.jsonl
    assert_json "$(bench --output /dev/stdout)" '.[-1].type == "end"' --slurp
    echo earlier >log
    timeout "$MPI_TIMEOUT" "$MPITUNER_BENCH" --survey --quiet --output /dev/stdout >>log
    assert_contains "$(<log)" $'earlier\n{"type":"run"'
}

@test "a sweep spares a plan.json beside the user's own folder of jobs" {
    need "$MPICC_MPICH"
    quicken_builds
    mkdir -p work/jobs
    echo '#!/bin/bash' >work/jobs/1-nodes.sbatch
    cp sweep/plan.json work
    tiny_plan >other.json
    run -2 timeout "$MPI_TIMEOUT" "$MPITUNER" sweep other.json -o work
    assert_contains "plan.json is in the way"
    cmp sweep/plan.json work/plan.json
}
