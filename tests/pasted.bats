#!/usr/bin/env bats
# Files as users paste them into tickets, for efficiency, scale and import. All are made up.
# shellcheck disable=SC2016 # sed reads these

# bats file_tags=one-core,quick
load helper

CASES=$TESTS_DIR/fixtures/cases

setup() {
    need jq
    cd "$BATS_TEST_TMPDIR" || return
}

# efficiency CASE [SED_SCRIPT]
efficiency() {
    sed "${2-}" "$CASES/$1" >listing
    run "$MPITUNER" efficiency --format json --from listing
}

# refused PART
refused() {
    assert_status 2 && assert_contains "$1"
}

# imported FIELDS FILE OPTION...: of the export, into a new directory.
imported() {
    rm -rf logs
    "$MPITUNER" import -o logs "${@:2}" >/dev/null 2>notes
    "$MPITUNER" export logs | tail -n +2 | cut -d, -f"$1" | xargs -d '\n'
}

@test "sacct's default layout is read, unless a figure is cut short or out of place" {
    local edit
    for edit in '' 's/ *$//' 's/$/\r/' 's/^/> /' 's/^/    /' 's/ /\xc2\xa0/g' '1i$ sacct -j 8812340 -o JobID,JobName' '$aThanks' \
        's/8812340/\x1b[01;31m&\x1b[m/'; do
        efficiency sacct-plain.txt "$edit"
        assert_json "$output" '.jobs | length == 1, (.[0] | [.cpu_efficiency, .memory_efficiency, .time_efficiency] == [0.75, 0.125, 0.25])'
    done
    efficiency sacct-plain.txt '3s/ COMPLETED/OUT_OF_ME+/'
    assert_json "$output" '.jobs[0].state == "OUT_OF_MEMORY"'
    efficiency sacct-plain.txt '3s/  08:00:00/100-00:00+/'
    refused 'line 3: sacct has cut Timelimit short, to "100-00:00+"'
    efficiency sacct-plain.txt '4s/8812340.bat+/8812340_100+/'
    refused "line 4: sacct has cut JobID short"
    efficiency sacct-plain.txt 's/  */ /g'
    refused "line 3: the values are not under their headings"
    efficiency sacct-plain.txt '3s/:00  COMPLETED.*//'
    refused "line 3: the values are not under their headings"
}

@test "seff's report is read, and refused where its figures disagree" {
    local edit
    for edit in '' 's/$/\r/' 's/^/> /' 's/ /\xc2\xa0/g' 's/8.00 GB/& (estimated maximum)/; s/64.00 GB/& (4.00 GB\/core)/' G; do
        efficiency seff.txt "$edit"
        assert_json "$output" '.jobs[0] | [.job, .cores, .cpu_efficiency, .memory_efficiency, .time_efficiency] == ["8812341", 16, 0.25, 0.125, null]'
    done
    run -0 "$MPITUNER" efficiency --from "$CASES/seff.txt"
    assert_contains "--mem=9012M"
    efficiency seff.txt 's/Nodes: 1/Nodes: 3/; s/node: 16/node: 5/; 1aArray Job ID: 8812300_7'
    assert_json "$output" '.jobs[0] | .job == "8812300_7", .cores == 16, .memory_efficiency == 0.125, (.notes | has("nodes-averaged"))'
    efficiency seff.txt 's/64.00 GB/6/'
    refused "do not give its memory efficiency"
    efficiency seff.txt 's/time: 01:00:00/time: 02:00:00/'
    refused "are not its core-walltime"
    efficiency seff.txt '/CPU Efficiency/d'
    refused 'lacks its line "CPU Efficiency"'
}

@test "scale finds the sizes and rates, or is told their columns" {
    local heading right='.recommended.cores == 4, (.rows[2].speedup * 100 | round) == 356'
    for heading in workers nworkers MPI '# MPI'; do
        sed "1s/workers/$heading/" "$CASES/size-headed-workers.csv" >t.csv
        assert_json "$("$MPITUNER" scale t.csv --format json)" "$right"
    done
    sed 1s/workers/hosts/ "$CASES/size-headed-workers.csv" >t.csv
    assert_json "$("$MPITUNER" scale t.csv --size-column hosts --format json)" '.recommended.nodes == 4'
    printf '%s\n' helpers,score 1,9 2,17 4,32 8,41 >t.csv
    run -2 "$MPITUNER" scale t.csv
    assert_contains "--size-column"
    assert_contains "--rate-column"
    assert_json "$("$MPITUNER" scale t.csv --size-column helpers --rate-column score --format json)" "$right"
    run -2 "$MPITUNER" scale "$CASES/rate-per-day.csv" --size-column helpers
    assert_contains 'has no heading "helpers"'
    assert_json "$("$MPITUNER" scale "$CASES/rate-per-day.csv" --format json)" '.recommended.cores == 64, (.rows[2].speedup * 100 | round) == 350'
    assert_json "$("$MPITUNER" scale "$CASES/rate-per-second.csv" --format json)" '.recommended.nodes == 4, (.rows[2].speedup * 100 | round) == 350'
    run -2 "$MPITUNER" scale "$CASES/two-series.csv"
    assert_contains 'the column "solver"'
    run -2 "$MPITUNER" scale "$CASES/growing-problem.csv"
    assert_contains 'by the column "cells", the problem grows with the job: give --weak'
    assert_json "$("$MPITUNER" scale "$CASES/growing-problem.csv" --weak --format json)" '.recommended.cores == 8, (.rows[3].efficiency * 100 | round) == 88'
}

@test "OSU's tables are read with remarks, gaps, short headings, hosts' labels and their own count of pairs" {
    local pair=(--nodes 2 --ranks-per-node 1)
    assert_equal "$(imported 6,12 "$CASES/osu-remarks.txt" --nodes 2)" "1,3.1 2,6.25 65536,8100.5 131072,2050.25 262144,9300.75"
    assert_equal "$(imported 6,11 "$CASES/osu-host-labels.txt" --nodes 2)" "1,2.1 2,2.2 4,2.3 8,2.4"
    assert_equal "$(imported 11 "$CASES/osu-short-heading.txt" --nodes 2 --ranks-per-node 2)" "7.1 7.4"
    sed '4s/5.20/8.20/; 5s/$/ <- here/' "$CASES/osu-short-heading.txt" >log
    assert_equal "$(imported 11 log "${pair[@]}")" "7.4"
    sed 's/2.20/& ms/; s/2.30/& Fail/; s/2.40/& 2x slower/' "$CASES/osu75-host.txt" >log
    assert_equal "$(imported 6,11 log "${pair[@]}")" "1,2.1 8,2.4"
    sed 's/3.10/& (Gbit\/s)/; s/6.25/& GB\/sec/; s/8100.50/& MB\/s/; s/<--/MiB\/s,/; s/9300.75/& slow/' "$CASES/osu-remarks.txt" >log
    assert_equal "$(imported 6 log "${pair[@]}")" "65536 262144"
    sed 's/^node07.example.org/10.0.0.7/; s/2.20/& msec/; s/2.30/& us/' "$CASES/osu-host-labels.txt" >log
    assert_equal "$(imported 6,11 log "${pair[@]}")" "1,2.1 4,2.3 8,2.4"
    assert_equal "$(imported 6,7,11 "$CASES"/osu75-{gpu,host}.txt --nodes 2 | grep -o '\<1,[^,]*,[0-9.]*' | sort | xargs -d '\n')" \
        "1,locality=inter-node memory=cuda suite=osu,18.1 1,locality=inter-node suite=osu,2.1"
    assert_equal "$(imported 2,3 "$CASES/osu-pairs.txt" --nodes 2)" "2,4 2,4"
    assert_contains "$(<notes)" "all ranks are taken to be paired"
}

@test "IMB's one-sided, file and point-to-point parts are read, and kept apart" {
    local rma=$CASES/imb-rma.txt
    assert_equal "$(imported 5,11 "$rma" --nodes 2)" "put_latency,1.6 put_latency,1.64 put_latency,2.56"
    sed 's/MPI-RMA/MPI-2/; s/_put/_Put/; s/NON-AGG/AGG/; /^ *\(8\|16\) /d' "$rma" >log
    assert_equal "$(imported 5,7,12 log --nodes 2)" "put_bandwidth,locality=inter-node suite=imb sync=fence,400"
    sed 's/MPI-RMA/MPI-IO/; s/Unidir_put/C_Write_Expl/; s/^ *8 / 4 /' "$rma" >log
    assert_equal "$(imported 5,6,11 log --nodes 2)" "file_write_all,8,1.64 file_write_all,512,2.56"
    sed 's/MPI-RMA/IMB-P2P/; s/Unidir_put/PingPong/; /MODE/d; s/Mbytes.sec/& Msg\/sec/; s/[.][0-9][0-9]$/& 625000/; /^ *\(16\|1024\) /d' "$rma" >log
    assert_equal "$(imported 5,7,11 log --nodes 2)" "latency,locality=inter-node part=p2p suite=imb,1.6"
    sed /MODE/d "$rma" >log
    run -2 "$MPITUNER" import -o other log --nodes 2
    assert_contains 'its "MODE" line'
}
