#!/usr/bin/env bats
# The logs written here are synthetic, in the layout of the real programs.

# bats file_tags=one-core,quick
load helper

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# osu TITLE HEADING ROW...
osu() {
    printf '\n# OSU MPI %s Test v7.5\n# Datatype: MPI_CHAR.\n# %s\n' "$1" "$2"
    printf '%s\n' "${@:3}"
}

# latency TIME [TIME_AT_8_BYTES]
latency() {
    osu Latency 'Size   Avg Latency(us)' "1   $1" "2   $1" "4   $1" "8   ${2:-$1}"
}

# imb VERSION NAME PROCESSES IDLE ROW...
imb() {
    printf '#    Intel(R) MPI Benchmarks %s, MPI-1 part\n# MPI_Datatype for reductions : MPI_DOUBLE\n' "$1"
    printf '# Benchmarking %s\n# #processes = %s\n' "$2" "$3"
    (($4 == 0)) || echo "# ( $4 additional processes waiting in MPI_Barrier)"
    printf '%s\n' '#-----' '  #bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]' "${@:5}"
}

import_pair() {
    "$MPITUNER" import -o logs --nodes 1 --ranks-per-node 2 "$@"
}

# rows FIELDS: of the export.
rows() {
    "$MPITUNER" export logs | tail -n +2 | cut -d, -f"$1" | xargs -d '\n'
}

# repeats TIME TIME_AT_8_BYTES OPTION...: imports four logs, each with another digit after those times.
repeats() {
    local i
    for i in 1 2 3 4; do
        latency "$1$i" "$2$i" >"log$i"
    done
    import_pair log[1-4] "${@:3}"
}

@test "every real log imports with the figures in its file" {
    local data=${MPITUNER_TEST_DATA-}/benchmark-outputs file shape count=0
    [[ -d $data ]] || skip "MPITUNER_TEST_DATA has no benchmark-outputs"
    for file in "$data"/{,public/}{osu,imb}*.txt; do
        case $file in
        *64ranks*) shape=(2 32) ;;
        *osu563_mbw_mr*) shape=(2 16) ;;
        */public/*) shape=(2 1) ;;
        *) shape=(1 2) ;;
        esac
        rm -rf logs
        run "$MPITUNER" import "$file" -o logs --nodes "${shape[0]}" --ranks-per-node "${shape[1]}"
        if [[ $file == *_init.txt ]]; then
            assert_status 2
            assert_contains "line 1: passed over: a test of start-up"
            continue
        fi
        assert_status 0
        "$MPITUNER" export logs | awk -F, '$13 == "ok" {
            rate = $5 ~ /bandwidth|message_rate/
            printf "%s %s %s %.2f\n", $5, $6, rate ? "mb" : "us", rate ? $12 : $11 }' | sort >ours
        awk -f "$TESTS_DIR/fixtures/read_log.awk" "$file" | sort >theirs
        [[ -s theirs ]] && diff theirs ours || complain "$file differs"
        count=$((count + 1))
    done
    ((count > 60))
}

@test "a rate becomes a time, and comes back with all its digits" {
    osu 'Bi-Directional Bandwidth' 'Size  Bandwidth (MB/s)' '1000 500.00' '4194304 148489.57' >log
    "$MPITUNER" import log -o logs --nodes 2
    assert_equal "$(rows 2,3,5-7,12,18)" "2,1,bibandwidth,1000,locality=inter-node suite=osu,500,imported \
2,1,bibandwidth,4194304,locality=inter-node suite=osu,148489.57,imported"
    assert_equal "$(rows 11 | cut -d' ' -f1)" 4
}

@test "persistent, non-blocking, one-sided and threaded tests get the names of our benchmarks" {
    {
        osu 'Allreduce Persistent Latency' 'Size  Avg Latency(us)' '8 1.00'
        osu 'Barrier Persistent Latency' 'Avg Latency(us)' '  2.00'
        osu 'Latency Persistent' 'Size  Avg Latency(us)' '8 3.00'
        osu 'Multi-threaded Latency' 'Size  Avg Latency(us)' '8 4.00'
        osu 'Fetch_and_op latency' 'Size  Avg Latency(us)' '8 5.00'
        osu 'Non-blocking Scatterv Latency' 'Size Overall(us) Compute(us) Pure Comm.(us) Overlap(%)' '8 9.00 7.00 6.00 66.67'
    } >log
    import_pair log
    assert_equal "$(rows 5,11)" "allreduce_init,1 barrier_init,2 fetch_and_op_latency,5 iscatterv,6 \
persistent_latency,3 threaded_latency,4"
    assert_equal "$("$MPITUNER_BENCH" --list | cut -d' ' -f1 | grep -cxFf <(rows 5 | tr ' ' '\n'))" 6
}

@test "IMB's reduce_scatter sizes follow its version" {
    imb 2021.3 Reduce_scatter 4 0 '8 1000 1.00 3.00 2.00' >new
    imb '2018 Update 1' Reduce_scatter 4 0 '8 1000 1.00 5.00 2.00' >old
    "$MPITUNER" import new old -o logs --nodes 2
    assert_equal "$(rows 2,3,6,7,11)" "2,2,32,datatype=double suite=imb,3 2,2,8,datatype=double suite=imb,5"
    tail -n +2 new >excerpt
    run -2 "$MPITUNER" import excerpt -o logs --nodes 2
    assert_contains "line 2: passed over: a reduce_scatter"
}

@test "IMB's MB may be 2^20 bytes, and a message rate may be cut short" {
    printf '%s\n' '# Benchmarking Uniband' '# #processes = 4' '#bytes #repetitions Mbytes/sec Msg/sec' \
        '1048576 40 1000.00 1000' '2097152 20 1000.00 50' >log
    run -0 "$MPITUNER" import log -o logs --nodes 2
    assert_contains "line 5: passed over"
    assert_equal "$(rows 5,7,11,12)" "message_rate,pairs=2 suite=imb,2000,1048.58"
}

@test "a table keeps its own rank count, and what the log does not say is asked for" {
    { imb 2021.3 Bcast 2 2 '8 10 1.00 3.00 2.00' && imb 2021.3 Bcast 4 0 '8 10 1.00 7.00 2.00'; } >log
    run -2 "$MPITUNER" import log -o logs
    assert_contains "give --nodes or --ranks-per-node"
    osu 'Barrier Latency' 'Avg Latency(us)' '  1.50' >barrier
    run -2 "$MPITUNER" import barrier -o logs --nodes 1
    assert_contains "OSU does not print how many ranks"
    run -0 "$MPITUNER" import log -o logs --nodes 2
    assert_contains "line 3: passed over: bcast ran on 2 ranks"
    assert_equal "$(rows 2,3,11)" 2,2,7
    rm -r logs
    "$MPITUNER" import log -o logs --nodes 1
    assert_equal "$(rows 2,3,11)" "1,2,3 1,4,7"
}

@test "datatypes and device buffers get cells of their own" {
    osu Latency 'Size Avg Latency(us)' '4 1.00' '# Datatype: MPI_INT.' '# Size Avg Latency(us)' '4 2.00' \
        '# OSU MPI-CUDA Latency Test v7.2' '# Send Buffer on DEVICE (D) and Receive Buffer on HOST (H)' \
        '# Size Latency (us)' '# Datatype: MPI_CHAR.' '4 3.00' >log
    import_pair log
    assert_equal "$(rows 7,11 | sed 's/locality=intra-node //g; s/suite=osu//g')" \
        "datatype=int ,2 memory=device_to_host ,3 ,1"
    assert_equal "$(rows 11,21)" "2,host 3,gpu 1,host"
}

@test "a title alone shows device buffers, unless a line says where they are" {
    latency 2.10 >host
    latency 18.10 | sed s/MPI\ /MPI-CUDA\ / >cuda
    latency 9.10 | sed s/MPI\ /MPI-ROCM\ / >rocm
    import_pair host cuda rocm
    run -0 "$MPITUNER" table logs
    assert_contains "memory cuda"
    assert_contains "| 1 B | 18.1 | 9.10 | 2.10 |"
    rm -r logs
    printf '%s\n' '# OSU MPI_Put-OPENACC Latency Test v7.5' '# Size Latency (us)' '8 1.00' \
        '# OSU MPI-SYCL Non-blocking Gather Latency Test v7.0' '# Size Overall(us) Pure Comm.(us)' '8 9.00 2.00' \
        '# OSU MPI-CUDA Latency Test v5.9' '# Send Buffer on HOST (H) and Receive Buffer on HOST (H)' \
        '# Size Latency (us)' '8 3.00' >log
    import_pair log
    assert_equal "$(rows 5,7,11 | sed 's/locality=intra-node //g; s/ *suite=osu//g')" \
        "igather,memory=sycl,2 latency,,3 put_latency,memory=openacc,1"
}

@test "the buffers of osu_mbw_mr and osu_multi_lat come from a command line or the file's name" {
    local name above memory
    while IFS='|' read -r name above memory; do
        rm -rf logs
        {
            echo "$above"
            osu 'Multi Latency' 'Size Avg Latency(us)' '8 9.00'
            echo "${above/multi_lat/mbw_mr}"
            printf '%s\n' '# OSU MPI Multiple Bandwidth / Message Rate Test v7.4' '# [ pairs: 1 ] [ window size: 64 ]' \
                '# Size MB/s Messages/s' '8 8.00 1000000.00'
        } >"$name"
        import_pair "$name"
        assert_equal "$(rows 7,11 | sed 's/pairs=1 //; s/suite=osu//g; s/ //g')" "$memory,1$memory,9"
    done <<'END'
log|+ mpirun -np 2 ./osu_multi_lat -d cuda|memory=cuda
log|$ srun osu_multi_lat --accelerator=rocm -m 8|memory=rocm
log|# osu_multi_lat -d cuda D H|memory=device_to_host
log|mpiexec -n 2 osu_multi_lat D D|memory=device_to_device
log|mpirun -x UCX_TLS=rc,cuda /opt/cuda/osu_multi_lat -m 8|
log|mpirun osu_latency -d cuda|
pairs-CUDA.txt||memory=cuda
pairs-cuda.txt|mpirun osu_multi_lat|
pairs-no-cuda.txt||
cuda12.txt||
END
    rm -r logs
    { latency 1.00 && osu 'Multi Latency' 'Size Avg Latency(us)' '8 9.00'; } >gpu-nodes.txt
    import_pair gpu-nodes.txt
    refute_contains "$(rows 7)" memory
    sed 's/MPI Latency/MPI-CUDA Latency/' gpu-nodes.txt >log
    run -0 import_pair log
    assert_contains "passed over: a table that does not say where its buffers were"
    assert_contains "4 timings in 1 table"
}

@test "a benchmark that prints another's title is not taken for it" {
    osu Bandwidth 'Size Avg Latency(us)' '8 900.00' >fan-in
    run -2 "$MPITUNER" import fan-in -o logs --nodes 2
    assert_contains "passed over: osu_bw_fan_in or osu_bw_fan_out"
    osu Bandwidth 'Size Bandwidth (MB/s)' '8 900.00' >fan-in
    run -2 "$MPITUNER" import fan-in -o logs --nodes 2 --ranks-per-node 8
    osu 'Non-blocking All-to-Allv Personalized Exchange Latency' 'Size Overall(us) Pure Comm.(us)' '8 9.00 2.00' >new
    sed s/v7.5/v5.3.2/ new >old
    import_pair new old
    assert_equal "$(rows 5)" "ialltoallv ialltoallv_or_w"
}

@test "a log that is imported at every stage of its growth, in either order, is that log once" {
    local whole order length
    {
        latency 1.25 1.30 && latency 1.25 1.35
        osu 'Barrier Latency' 'Avg Latency(us)' '  2.00'
        osu 'Multiple Bandwidth / Message Rate' $'[ pairs: 1 ] [ window size: varied ]\n# 1 2' '1 3.00 7.00' '2 0.00 9.00' '4 7.00 11.00'
    } >log
    import_pair log
    whole=$(rows 5-7,11,13 | tr ' ' '\n' | sort)
    for order in cat tac; do
        rm -r logs
        for length in $(seq 5 "$(wc -l <log)" | "$order"); do
            import_pair <(head -n "$length" log)
        done
        assert_equal "$(rows 5-7,11,13 | tr ' ' '\n' | sort)" "$whole"
        assert_contains "$("$MPITUNER" table logs)" '| Logs | 1 |'
    done
}

@test "two logs that grow in turns are two logs, and too few for advice" {
    local i log
    repeats 2.0 2.0
    for i in 1 2 3 4; do
        for log in 1 2; do
            latency "1.$log$i" >>"tuned$log"
            import_pair "tuned$log" --set A=1
        done
    done
    assert_advice logs '.verdict == "insufficient-data" and (.notes | any(test("2 logs per setting are too little")))'
    rm logs/journal-*005-imported.jsonl
    assert_advice logs '.notes | any(test("one log per setting is too little"))'
}

@test "a faster setting that is known to break programs is not advised" {
    local i
    for i in 1 2 3 4 5; do
        latency "2.0$i" >"plain$i"
        import_pair "plain$i"
        latency "1.0$i" >"tuned$i"
        import_pair "tuned$i" --set OMPI_MCA_coll_tuned_priority=100
    done
    assert_advice logs '.verdict != "change", .env == {}, (.rejected[0].detail | contains("GPU"))'
}

@test "rows that are cut short, or have lost their title, are passed over with their lines" {
    osu Latency 'Size Avg Latency(us)' '1 1.00' 'a warning' '2 2.00' '4 0.00' '8 1' 'killed' '4096 9.00' \
        '# Size Bandwidth (MB/s)' '8192 5.00' >log
    run -0 import_pair log
    assert_contains "line 6: passed over: a warning"
    assert_contains "line 8: passed over: the figure in the log is rounded to zero"
    assert_contains "line 9: passed over: a row that is cut short"
    assert_contains "line 11: passed over: figures that follow no heading"
    assert_contains "line 12: passed over: a table with no"
    assert_equal "$(rows 6,11,13)" "1,1,ok 2,2,ok 4,,skipped"
}

@test "a log counts once, however it was saved, pasted or continued" {
    local edit
    latency 1.25 >log
    import_pair log
    for edit in '' 's/$/\r/' 's/ /\xc2\xa0/g' 's/  */\t/g' 's/^/> /' 's/^/ 0: /' 's/^/[0]\xc2\xa0/; s/$/[0]/' 's/^# //' \
        's/^/[1,0]<stdout>:/' 's/ /\&nbsp;/g; s/$/<br>/' '1d; 2s/^/\xef\xbb\xbf/' G; do
        sed "$edit" log >copy
        run -0 import_pair copy
        assert_equal "$output" $'copy: 1 table already imported\nNext: mpituner table logs'
    done
    latency 1.50 >>log
    assert_json "$(import_pair log --format json)" '.files[0] | .tables == 1 and .already_imported == 1'
    assert_equal "$(rows 11)" "1.25 1.25 1.25 1.25 1.5 1.5 1.5 1.5"
    run -2 import_pair log --set A=1
    assert_contains "with another --mpi, job size or --set"
}

@test "a file without results gives status 2 and changes nothing" {
    local file before
    latency 1.25 >log
    latency 1.50 >other
    : >empty
    echo 'This test requires exactly two processes' >text
    head -n 4 log >heading
    gzip -k log
    run -2 import_pair log empty
    [[ ! -e logs ]]
    import_pair log
    before=$(checksums logs)
    for file in empty text heading log.gz missing .; do
        run -2 import_pair other "$file"
        assert_contains "$file"
    done
    assert_equal "$(checksums logs)" "$before"
}

@test "imported and measured results do not mix" {
    local before
    latency 1.25 >log
    import_pair log
    run -2 "$MPITUNER" sweep -o logs --here --budget 5s
    assert_contains "holds imported logs"
    run -2 "$MPITUNER" status logs
    assert_contains "holds imported logs"
    before=$(checksums logs)
    echo '{}' >plan.json
    run -2 "$MPITUNER" submit plan.json -o logs
    assert_contains "holds imported logs"
    assert_equal "$(checksums logs)" "$before"
    mkdir sweep
    sed 's/"origin":"imported"/"origin":"measured"/' logs/journal-*.jsonl >sweep/journal-001-local.jsonl
    run -2 "$MPITUNER" import log -o sweep --nodes 1
    assert_contains "holds a sweep"
}

@test "one log per setting is too little, however many runs it holds" {
    { latency 2.01 && latency 2.02 && latency 2.03 && latency 2.04; } >default
    { latency 1.01 && latency 1.02 && latency 1.03 && latency 1.00; } >tuned
    import_pair default
    import_pair tuned --set UCX_TLS=self,sm
    assert_advice logs '.origin == "imported" and .verdict == "insufficient-data" and .confirmed == false and
        .env == {} and (.notes | any(test("UCX_TLS=self,sm ran at 2.00x.*one log per setting is too little")))'
}

@test "with four logs each, a harmless gain is advised but not confirmed" {
    repeats 2.0 2.0
    repeats 3.0 3.0 --set SLOW=1
    assert_advice logs '.verdict == "keep-defaults" and (.rejected[0].detail | startswith("slower"))'
    repeats 1.0 1.0 --set "A=it's \$x" --set bind=core
    repeats 0.2 4.0 --set MIXED=1
    osu Latency 'Size Avg Latency(us)  Validation' '1 0.10 Pass' '2 0.10 Fail' >wrong
    import_pair wrong --set WRONG=1
    assert_advice logs '.verdict == "change" and .confirmed == false and (.env | keys) == ["A"] and
        (.speedup | .low > 1.9 and .high < 2.05) and .tradeoffs[0].setting == "MIXED=1" and
        .rejected[0].setting == "WRONG=1" and .rejected[0].status == "wrong"'
    run -0 "$MPITUNER" recommend logs
    assert_contains "Not confirmed: 1.98x"
    assert_contains "add bind=core"
    eval "$("$MPITUNER" recommend logs --format sh)"
    assert_equal "$A" "it's \$x"
    run -1 "$MPITUNER" recommend logs --format sbatch
    assert_contains "no launch line"
}

@test "the interval from logs is that of all their differences" {
    local time
    for time in 10.00 12.00 12.01 15.00 20.00; do
        latency "$time" >"slow$time"
    done
    for time in 1.00 2.00 4.00 5.00 6.00 8.00; do
        latency "$time" >"fast$time"
    done
    import_pair slow*
    import_pair fast* --set A=1
    # Of the 30 ratios, the 4th is 10/6, the middle two are 3, and the 27th is 12.
    assert_advice logs '.speedup | [.low, .median, .high | . * 100 | round] == [167, 300, 1200]'
    run -0 "$MPITUNER" report logs -o -
    assert_contains "<title>latency within a node, OSU, 8 B: 3.00x (interval 1.67 to 12.00, 5 logs)</title>"
    assert_contains " From 11 logs."
}

@test "tables and charts of logs use plain words and rates, keep the suites apart, and fit a page" {
    local name
    for name in Bcast Reduce Allreduce Gather Gatherv Scatter Scatterv Alltoall Allgather; do
        imb 2021.10 "$name" 2 0 '8 1000 1.00 3.00 2.00'
    done >imb.log
    osu 'Multiple Bandwidth / Message Rate' $'[ pairs: 1 ] [ window size: 16 ]\n# Size MB/s Messages/s' \
        '8 20.00 2500000.00' >rate.log
    latency 1.25 >latency.log
    import_pair ./*.log
    import_pair <(latency 2.50) --set UCX_TLS=tcp
    run -0 "$MPITUNER" table logs
    assert_contains $'| Settings | Size | message\\_rate, 1 pair, window 16 (million/s) |\n|---|--:|--:|\n| default | 8 B | 2.50 |'
    assert_contains '| Size | bcast (us) | reduce, double (us) | allreduce, double (us) | gather (us) |'$'\n'
    assert_contains 'Time of one call in IMB, continued (imported)'
    assert_contains '| UCX\_TLS=tcp | 0.50 |  | looks slower'
    assert_contains 'Versions: not recorded.'
    assert_contains '| Logs | 4 |'
    run -1 grep -iE 'suite=|rounds|launches' <<<"$output"
    run -0 "$MPITUNER" report logs -o -
    assert_contains $'<title>8 B\ndefault: 2.5</title>'
    assert_contains $'<title>8 B\ndefault: 20</title>'
}

@test "compare says that logs are imported, and takes no other benchmark for a repeat" {
    local side time
    for side in old:1 new:2; do
        time=${side#*:}
        latency "$time.00" >a.log
        osu Bandwidth 'Size Bandwidth (MB/s)' "8 $time.00" >b.log
        imb 2021.10 PingPong 2 0 "8 1000 1.00 $time.00 1.00" >c.log
        import_pair ./?.log --mpi "${side%:*}"
    done
    run -1 "$MPITUNER" compare logs:old logs:new
    assert_contains '(imported): Cannot tell'
    assert_contains 'latency took 2.00x as long, but'
    assert_contains 'Import the new logs'
    refute_contains 'mpituner sweep'
    "$MPITUNER" compare logs:old logs:new --format json |
        jq -e '.comparisons[0] | .basis == "none" and .old.samples == 1 and .new.origin == "imported"'
}

@test "compare finds a regression in logs, and is not misled by their ranges of sizes" {
    local i
    for i in 1 2 3; do
        latency "1.0$i" >"old$i"
        osu Latency 'Size Avg Latency(us)' "1024 50.0$i" >"old-large$i"
        { latency "1.0$((i + 3))" && echo "1024 50.0$i"; } >"same$i"
        { latency "2.0$i" && echo "1024 50.0$i"; } >"slow$i"
    done
    import_pair old* --mpi old
    import_pair same* --mpi same
    import_pair slow* --mpi slow
    run -0 "$MPITUNER" compare logs:old logs:same
    run -3 "$MPITUNER" compare logs:old logs:slow --format csv
    assert_contains '1 B to 8 B,1.98,'
}
