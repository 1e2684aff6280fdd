#!/usr/bin/env bats
# The limits of docs/results.md, within 1 GB of memory. plan_test.c, units_test.c, bind_mapping.bats and
# profile_verdict.bats test the others.
# shellcheck disable=SC2016 # jq expands these

# bats file_tags=one-core
load helper

setup() {
    need jq prlimit
    cd "$BATS_TEST_TMPDIR" || return
    mkdir sweep
}

# assert_refused PART ARGUMENT...
assert_refused() {
    run -2 prlimit --as=1000000000 --cpu=20 "$MPITUNER" "${@:2}"
    assert_contains "$1"
}

# repeat COUNT TEXT: "&" in the text is the number of the line.
repeat() {
    seq "$1" | sed "s/.*/$2/"
}

HEAD='"mpi":"a","nodes":1,"ranks_per_node":2,"allocation":"1"'
LAUNCH='"type":"launch","stage":"race","round":1,"status":"ok","checks":[]'

# journal_refused PART: the records come from standard input.
journal_refused() {
    cat <(echo '{"type":"journal","format":1}' && echo "{\"type\":\"survey\",$HEAD,\"recipe\":{}}") - >sweep/journal-1.jsonl
    assert_refused "$1" recommend sweep
}

# one_launch JQ_OBJECT
one_launch() {
    jq --null-input --compact-output "{$HEAD, $LAUNCH, candidate: [], timings: []} + $1"
}

@test "a file that is too large is refused" {
    truncate --size=2G huge sweep/plan.json
    assert_refused "limit of 1 MiB" status sweep
    assert_refused "limit of 64 MiB" import huge -o logs
    assert_refused "limit of 64 MiB" efficiency --from huge
    assert_refused "limit of 128 MiB" profile huge
    mv huge sweep/journal-1.jsonl
    assert_refused "limit of 512 MiB" export sweep
    truncate --size=9M sweep/journal-1.jsonl
    assert_refused "line 1: a record is longer than the limit of 8 MiB" export sweep
    seq 700000 >timings.csv
    assert_refused "over 4 MiB" scale timings.csv
}

@test "JSON that is too deep or too dense is refused, and so is a plan that asks too much" {
    repeat 101 '[' >sweep/plan.json
    assert_refused "nested deeper than the limit of 100" status sweep
    { echo '[' && yes 0, | head -n 8388608 && echo '0]'; } >profile.json
    assert_refused "more values than the limit of 8388608" profile profile.json
    jq -n '{nodes: [range(1; 66)], ranks_per_node: [range(1; 65)]}' >sweep/plan.json
    assert_refused 4096 status sweep
    echo '{"budget": "367d"}' >sweep/plan.json
    assert_refused "limit of 366 days" status sweep
    for metric in '((a{999}){999}){999}' 'a{0,32000}' a++++++++++++++++++++++++++++++; do
        jq -n --arg metric "$metric" '{application: {command: ["a"], better: "lower", $metric}}' >sweep/plan.json
        assert_refused "at most 4096 bytes" status sweep
    done
}

@test "results with too much of anything are refused" {
    local series='{"benchmark":"b","algorithm":"&","bytes":[8],"values":[1]}'
    repeat 4096 '{"type":"survey","mpi":"&","nodes":1,"ranks_per_node":2,"allocation":"1","recipe":{}}' |
        journal_refused "4096 pairs of a library and a shape"
    repeat 16385 "{${HEAD/\"1\"/\"\&\"},$LAUNCH,\"candidate\":[],\"timings\":[]}" | journal_refused "16384 allocations"
    repeat 1025 "{$HEAD,$LAUNCH,\"candidate\":[],\"timings\":[$series]}" | journal_refused "1024 algorithms"
    repeat 4096 "{$HEAD,$LAUNCH,\"candidate\":[{\"knob\":\"bind\",\"value\":\"&\"}],\"timings\":[]}" |
        journal_refused "4096 candidates"
    repeat 32769 "{$HEAD,$LAUNCH,\"candidate\":[],\"timings\":[]}" | journal_refused "32768 launches"
    repeat 5793 "{$HEAD,$LAUNCH,\"candidate\":[],\"timings\":[{\"benchmark\":\"b\",\"bytes\":[&],\"values\":[1]}]}" |
        journal_refused "33554432 launches times cells"
    one_launch '{timings: [{benchmark: "b", bytes: [range(65537)], values: [range(65537) | 1]}]}' |
        journal_refused "65536 cells"
    one_launch '{candidate: [range(4097) | {knob: "env", name: "A\(.)", value: "1"}]}' |
        journal_refused "keys or settings than the limit of 4096"
    one_launch '{gaps: [{benchmark: "b", status: "failed", detail: ("x" * 1000000), bytes: [range(5000)]}]}' |
        journal_refused "limit of 512 MiB"
}

@test "text with too many lines, jobs or cells is refused, and nothing is imported" {
    seq 1000001 >lines
    assert_refused "more lines than the limit of 1000000" import lines -o logs
    assert_refused "more lines than the limit of 1000000" efficiency --from lines
    tr '\n' '|' <lines >line
    assert_refused "line 1 is longer than the limit of 1 MiB" efficiency --from line
    { echo 'JobID|Elapsed|AllocCPUS|TotalCPU' && repeat 100001 '&|00:01|1|00:01'; } >listing
    assert_refused "more jobs than the limit of 100000" efficiency --from listing
    assert_refused "limit of 5000" efficiency "$(seq -s, 5001)"
    { echo cores,time && repeat 4097 '&,1'; } >timings.csv
    assert_refused "over 4096 different jobs" scale timings.csv
    { printf '# OSU MPI Latency Test v7.5\n# Size Latency (us)\n' && repeat 65537 '& 1.00'; } >log
    assert_refused "65536 cells" import log -o logs --nodes 1 --ranks-per-node 2
    assert_equal "$(ls logs)" ""
}
