#!/usr/bin/env bats
# mpituner profile FILE and mpituner report FILE, on made-up profiles.

# bats file_tags=one-core,quick
load helper

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# profile_make USEFUL_SECONDS [JQ_OPTION...]
profile_make() {
    jq --null-input --argjson useful "$1" "${@:2}" --from-file "$TESTS_DIR/fixtures/profile.jq" >app.json
}

profile_edit() {
    jq "$1" app.json >edited && mv edited app.json
}

assert_findings() {
    assert_json "$("$MPITUNER" profile app.json --format json)" "$1"
}

# assert_says PART: wherever the lines break.
assert_says() {
    assert_contains "$("$MPITUNER" profile app.json | tr -s '\n ' ' ')" "$1"
}

# assert_refused FILTER PART
assert_refused() {
    jq "$1" app.json >bad.json
    run -2 "$MPITUNER" profile bad.json
    assert_contains "bad.json: $2"
}

@test "the efficiency figures, and load balance within and between nodes" {
    profile_make '[8, 4, 2, 2]' --argjson nodes 2
    assert_findings '.parallel_efficiency == 0.4, .communication_efficiency == 0.8, .load_balance == 0.5,
        .load_balance_in == 0.75, .load_balance_out == 0.6667, .ranks_per_node == 2, .verdict.cause == "imbalance",
        .verdict.most_speedup == 1.25'
    assert_says "Rank 0 computes longest, and the difference lies mostly between nodes. Launch settings will not help"
    assert_says "Score-P, Extrae or HPCToolkit"
}

@test "a program that computes is sent to other tools" {
    profile_make '[9.8, 9.7]'
    assert_findings '.verdict.cause == "computation"'
    assert_says "Launch settings will not help: the most that tuning MPI could gain is 1.02x"
    assert_says "MAQAO or VTune"
}

@test "the bytes that cross nodes, now and under each distribution" {
    profile_make '[5, 5, 5, 5, 5, 5, 5, 5]' --argjson nodes 2 --argjson step 4
    assert_findings '.crossing_nodes == {now: 1, block: 1, cyclic: 0}, .verdict.cause == "communication"'
    assert_says "the most that tuning could gain is 2.00x"
    assert_says "A cyclic distribution would cut the bytes that cross nodes from 100% to 0%"
    profile_make '[5, 5, 5, 5, 5, 5, 5, 5]' --argjson nodes 2
    assert_findings '.crossing_nodes == {now: 0.25, block: 0.25, cyclic: 1}'
    refute_contains "$("$MPITUNER" profile app.json)" "would cut"
    # Nodes of 6 and 2 ranks.
    profile_edit '.per_rank[4, 5, 7].node = 0 | .per_rank[2].node = 1'
    assert_findings '.crossing_nodes == {now: 0.5, block: 0.25, cyclic: 0.5}'
}

@test "ranks that take turns to be late are told from transfer by their waiting" {
    profile_make '[5, 5]'
    profile_edit '.waiting = true | .per_rank[] += {waiting_s: 4.9, late_s: 4.9}'
    assert_findings '.verdict.cause == "imbalance", .verdict.most_speedup == 1.01'
    assert_says "They take turns to be late"
}

@test "time in files is not called communication, and a run wholly in MPI has no bound" {
    profile_make '[0, 0]'
    profile_edit '.calls[0] += {name: "MPI_File_write_all", kind: "other"}'
    assert_findings '.verdict.cause == "files", .verdict.most_speedup == null'
    assert_says "nearly all of the run"
}

@test "what it prints as JSON reads back the same" {
    profile_make '[8, 4, 2, 2]' --argjson nodes 2
    "$MPITUNER" profile app.json --format json >again.json
    assert_equal "$("$MPITUNER" profile again.json --format json)" "$(<again.json)"
}

@test "a damaged profile is refused, with the place" {
    profile_make '[5, 5]'
    assert_refused '{nodes: [2]}' "this is not a profile"
    assert_refused '.format = 2' "it has format 2"
    assert_refused '.ranks = 3' '"ranks" disagrees'
    assert_refused '.per_rank[1].node = 1' 'per_rank[1]: "node" must be an index'
    assert_refused '.per_rank[0].mpi_s = 11' 'per_rank[0]: "mpi_s" exceeds'
    assert_refused '.hosts += ["idle"]' 'no rank ran on the host "idle"'
    assert_refused '.calls[0].bins[0].max_bytes = 1000' 'calls[0]: bins[0]: "max_bytes" must be 0 or a power of two'
    assert_refused '.calls[0].seconds = -1' 'calls[0]: "seconds" must be a number'
    assert_refused '.pairs[1][1] = 2' "pairs[1]: expected [from, to, messages, bytes], with ranks below 2"
    assert_refused '.per_rank = [range(65537) | 0]' "it has 65537 ranks, and the limit is 65536"
    head -c 200 app.json >cut.json
    run -2 "$MPITUNER" profile cut.json
    assert_contains "not valid JSON"
}

@test "the report shows the ranks and the matrix, and keeps text as text" {
    profile_make '[8, 4, 2, 2]' --argjson step 2 --arg name '<script>alert(1)</script>'
    run -0 "$MPITUNER" report app.json -o page.html --svg charts
    page=$(<page.html)
    assert_contains "$page" "<title>Useful, 1: 4 s</title>"
    assert_contains "$page" "<title>In MPI, 1: 6 s</title>"
    assert_contains "$page" "<title>1, 3: 1 MB</title>"
    refute_contains "$page" "<title>1, 2:"
    assert_contains "$(<charts/profile-matrix.svg)" ">0</text>"
    assert_contains "$page" "Imbalance holds this run back"
    assert_contains "$page" "&lt;script&gt;"
    refute_contains "$page" "<script"
    assert_equal "$(echo charts/*)" "charts/profile-blocked.svg charts/profile-matrix.svg charts/profile-ranks.svg"
}

@test "the report of 10,000 ranks joins neighbours, and stays small" {
    profile_make "$(jq --null-input --compact-output '[range(10000) | 5]')" --argjson nodes 100
    run -0 "$MPITUNER" report app.json -o page.html
    assert_contains "$(<page.html)" "<title>0-156, 0-156: 156 MB</title>"
    (($(stat -c %s page.html) < 200000))
}

@test "threads that wait for a CPU are named in place of the advice to leave settings alone" {
    profile_make '[9.9, 9.9]'
    assert_says "Launch settings will not help"
    profile_edit '.per_rank[1].queued_s = 5'
    assert_says "Threads wait for a CPU: one of rank 1 did so for 50% of this run"
    refute_contains "$("$MPITUNER" profile app.json | tr -s '\n ' ' ')" "will not help"
}
