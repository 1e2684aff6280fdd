#!/usr/bin/env bats
# `mpituner bench`, the cache of its builds, its formats, and the commands that read its files.
# shellcheck disable=SC2016,SC2154 # jq and inner shells expand these, and bats sets stderr

load helper

setup_file() {
    need "$MPICC_MPICH" "$MPIEXEC_MPICH" mpicc.openmpi mpiexec.openmpi jq
    quicken_builds
    cd "$BATS_FILE_TMPDIR" || return
    LD_PRELOAD=$(build_mpich_preload steady)
    export LD_PRELOAD
    bench --mpicc "$MPICC_MPICH" latency allreduce -m 8:32 -o - >mpich.jsonl
    bench latency --mpi=mpiexec.openmpi allreduce --sizes 8:32 -o openmpi.jsonl
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/*.jsonl .
}

bench() {
    timeout --kill-after=5 110 "$MPITUNER" bench "$@" </dev/null
}

# counting_wrapper: ./bin/mpicc, which adds a line to ./links for each build, and needs ./bin/site-cc.
counting_wrapper() {
    export MPITUNER_CACHE=$PWD/cache
    mkdir bin
    install /dev/null bin/site-cc
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$MPIEXEC_MPICH" | install /dev/stdin bin/mpiexec
    install /dev/stdin bin/mpicc <<END
#!/bin/sh
[ "\$1" != -show ] || exec echo "$PWD/bin/site-cc" \$FLAGS
[ -x "$PWD/bin/site-cc" ] || { echo "error: no compiler" && exit 1; }
[ "\$1" != --version ] || exec echo "site-cc \$RELEASE"
[ "\$1" != -o ] || echo >>"$PWD/links"
exec "$TESTS_DIR/fixtures/prebuilt-mpicc" "\$@"
END
}

# assert_builds COUNT: after asking for that wrapper's benchmark once more.
assert_builds() {
    run -0 bench --mpicc bin/mpicc --path
    cmp "$output" "$MPITUNER_BENCH"
    assert_equal "$(wc -l <links)" "$1"
}

@test "without a launch line it starts two bound ranks of the library that is named" {
    for library in "mpich:MPICH" "openmpi:Open MPI"; do
        assert_json "${library%:*}.jsonl" '(.[0].library | startswith($name)), .[-1].type == "end",
            (map(select(.type == "rank").cpus) | unique | length == 2), (map(select(.benchmark == "latency").bytes) == [8, 16, 32])' \
            --slurp --arg name "${library#*:}"
    done
}

@test "CSV has a row for each result, and replaces only its own kind of file" {
    run -0 --separate-stderr bench allreduce -m 8 --format csv -- "$MPIEXEC_MPICH" -n 2
    assert_equal "$(cut -d, -f1,2,7,20,21 <<<"$output" | xargs)" \
        "benchmark,bytes,status,nodes,ranks allreduce,1,skipped,1,2 allreduce,2,skipped,1,2 allreduce,4,skipped,1,2 allreduce,8,ok,1,2"
    echo "$output" >out.csv
    run -0 bench bcast --sizes 8 --format csv -o out.csv
    assert_contains "# bcast: "
    assert_equal "$(cut -d, -f1 out.csv | xargs)" "benchmark bcast"
    bench bcast --sizes 8 >out.txt 2>&1
    run -2 "$MPITUNER" report out.txt
    assert_contains "run it with -o times.jsonl"
    echo benchmark,bytes >mine.csv
    run -2 bench bcast --sizes 8 --format csv -o mine.csv
    assert_contains "will not overwrite"
}

@test "mistakes are named: OSU's options, the wrong launcher, two libraries" {
    run -2 bench -i 1000
    assert_contains "give more with --cell-time"
    run bench --mpicc "$MPICC_MPICH" latency -- mpiexec.openmpi --allow-run-as-root -n 2
    assert_contains "that it was built with: /usr/bin/mpiexec.mpich"
    run -2 bench --mpicc "$MPICC_MPICH" --mpicc mpicc.openmpi
    assert_contains "one library"
    run -2 bench -- "mpiexec -n 2"
    assert_contains "as separate words"
}

@test "two files become a page, a report, a comparison and an import, with no other step" {
    run -0 "$MPITUNER" table mpich.jsonl openmpi.jsonl --format csv --kind collectives
    assert_equal "$(grep -cE '^(mpich|openmpi)-[0-9.]+,(8|16|32) B,.*Imported from logs made on 2[0-9-]{9}[.]' <<<"$output")" 6
    "$MPITUNER" report mpich.jsonl openmpi.jsonl
    assert_contains "$(<report.html)" "Open MPI "
    assert_contains "$(<report.html)" "<details open><summary><h3>Libraries side by side"
    refute_contains "$("$MPITUNER" table mpich.jsonl openmpi.jsonl)$(<report.html)" "Settings to use"
    jq --compact-output 'if .benchmark == "allreduce" then .median_us *= 3 else . end' mpich.jsonl >slow.jsonl
    run -1 "$MPITUNER" compare mpich.jsonl slow.jsonl
    assert_contains "allreduce took 3.00x as long"
    assert_contains "latency took 1.00x as long"
    run -0 "$MPITUNER" import mpich.jsonl openmpi.jsonl -o logs
    run -1 "$MPITUNER" compare logs
    assert_contains "library: MPICH "
    run -0 "$MPITUNER" import mpich.jsonl -o logs
    assert_contains "2 tables already imported"
}

@test "a file that is labelled, cut short, mixed or of another shape is read or refused with the cause" {
    { printf '\xef\xbb\xbfa warning\n' && sed 's/^/[0] /; s/$/\r/' mpich.jsonl; } >saved.jsonl
    run -0 "$MPITUNER" import saved.jsonl -o saved
    assert_contains "6 timings in 2 tables"
    head -n -1 mpich.jsonl | head -c -20 >short.jsonl
    run -0 "$MPITUNER" import short.jsonl -o short
    assert_contains "5 timings"
    assert_contains "did not reach its end"
    jq --sort-keys . mpich.jsonl >indented.jsonl
    run -2 "$MPITUNER" table indented.jsonl
    assert_contains "one to a line"
    jq --compact-output . indented.jsonl >sorted.jsonl
    run -0 "$MPITUNER" import sorted.jsonl -o saved
    assert_contains "2 tables already imported"
    cat mpich.jsonl openmpi.jsonl >both.jsonl
    run -2 "$MPITUNER" table both.jsonl
    assert_contains "a run of another library begins"
    run -2 "$MPITUNER" import mpich.jsonl --nodes 2 -o two
    assert_contains "it ran on 1 node x 2 ranks"
}

@test "its CSV is read like its records, also after a spreadsheet, or refused with the cause" {
    bench --mpicc "$MPICC_MPICH" latency allreduce -m 8:32 --format csv >plain.csv 2>&1
    run -0 "$MPITUNER" import plain.csv -o logs
    assert_contains "6 timings in 2 tables"
    assert_equal "$("$MPITUNER" export logs | grep -c 'latency.*intra-node')" 3
    run -1 "$MPITUNER" compare mpich.jsonl plain.csv --format json
    refute_contains "side only"
    assert_contains "allreduce took "
    { printf '\xef\xbb\xbf' && tail -n +2 plain.csv | sed 's/,/";"/g; s/.*/"&"\r/' && printf ';;;\r\n'; } >saved.csv
    run -0 "$MPITUNER" import saved.csv -o logs
    assert_contains "2 tables already imported"
    head -c -40 plain.csv >short.csv
    run -0 "$MPITUNER" import short.csv -o short
    assert_contains "5 timings"
    assert_contains "cut short"
    sed '3s/;"8";"[^"]*"/;"8";"1,5"/; 2s/;"8";"[^"]*"/;"8";"1,5"/' saved.csv >comma.csv
    run -2 "$MPITUNER" table comma.csv
    assert_contains 'line 2: its median_us, "1,5", is not written like 1234.56'
}

@test "a build is kept until the flags, the compiler, the wrapper or our sources change" {
    counting_wrapper
    assert_builds 1
    assert_builds 1
    FLAGS=-DOTHER assert_builds 2
    touch --date=2001-01-01 bin/site-cc
    assert_builds 3
    echo >>bin/mpicc
    assert_builds 4
    mkdir -p moved/{bin,share/mpituner}
    cp "$MPITUNER" moved/bin
    cp -rL "$MPITUNER_BUILD/share/mpituner/src" moved/share/mpituner
    MPITUNER=moved/bin/mpituner assert_builds 4
    echo >>moved/share/mpituner/src/common/units.h
    MPITUNER=moved/bin/mpituner assert_builds 5
    RELEASE=2 assert_builds 6
    rm bin/site-cc
    assert_builds 6
    FLAGS=-DTHIRD run -1 bench --mpicc bin/mpicc --path
    assert_contains "no compiler"
}

@test "the cache bears many users at once, distrusts what others may write, and forgets old builds" {
    counting_wrapper
    mkdir -p cache/bench-{0-0,1-1,2-{1..200},output,running/bench-killed}
    touch --date='100 days ago' cache/bench-{0-0,output,running/bench-killed}
    touch --date='2 days ago' cache/bench-2-*
    users=()
    for _ in 1 2 3 4; do
        bench --mpicc bin/mpicc --path >>paths &
        users+=($!)
    done
    for user in "${users[@]}"; do wait "$user"; done
    path=$(sort --unique paths)
    assert_equal "$(find "$PWD/cache" -type f)" "$path"
    [[ ! -e cache/bench-0-0 && -e cache/bench-1-1 && -e cache/bench-output && ! -e cache/bench-running/bench-killed ]]
    assert_equal "$(find cache -name 'bench-*-*' | wc -l)" 100
    : >links
    chmod o+w "$path"
    assert_builds 1
    MPITUNER_CACHE=/dev/null/none run -0 bench --mpicc bin/mpicc --version
    MPITUNER_CACHE=/dev/null/none run -1 bench --mpicc bin/mpicc --path
    assert_contains "no place to keep"
}
