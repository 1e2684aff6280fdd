#!/usr/bin/env bats
# init, sweep, recommend and export, on the real MPICH.
# shellcheck disable=SC2016 # jq and inner shells expand these

load helper

# Two sweeps. In "$GAIN" a variable wins, and every text is awkward. In "$RULES" an algorithm wins.
setup_file() {
    need "$MPICC_MPICH" "$MPIEXEC_MPICH" jq
    cd "$BATS_FILE_TMPDIR" || return
    export AWKWARD=$'a b\t"c", \'d\' $HOME $(touch run) `touch run` \\ é\n; touch run #'
    export GAIN=$PWD/gain RULES=$PWD/$'it\'s "my" $HOME\nsweep'
    tiny_plan '.mpi[0].name = "=1+1\ntouch run" | .env.NOTE = $text | .env.DROPPED = null |
        .wrapper = ["env", "WRAPPED=" + $text] | .vary.env.FAULT = [$text] | .vary.env.UCX_TSL = ["sm"]' \
        --arg text "$AWKWARD" >gain.json
    DROPPED=1 "$MPITUNER" sweep gain.json -o "$GAIN" >gain.out 2>gain.log
    tiny_plan '.env.FAULT_ALGORITHM = 0 | .vary = {algorithms: {allreduce: ["recursive_doubling"]}}' >rules.json
    "$MPITUNER" sweep rules.json -o "$RULES" --format json >rules.out
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# follow_advice SHELL DIRECTORY CODE
follow_advice() {
    timeout "$MPI_TIMEOUT" "$1" -ec 'eval "$("$MPITUNER" recommend "$1" --format sh)"; '"$3" - "$2" </dev/null
}

@test "the text advice has lines to paste, the gain, its source and what was rejected" {
    run -0 "$MPITUNER" recommend "$GAIN"
    assert_equal "$output" "$(<"$BATS_FILE_TMPDIR/gain.out")"
    assert_contains "on 1 node x 2 ranks"
    assert_contains "    unset DROPPED"
    assert_contains "x faster than the default (95% interval "
    assert_contains "Where the gain comes from"
    assert_contains "UCX_TSL=sm: ignored: "
    run -0 "$MPITUNER" recommend "$RULES"
    assert_contains "${MPIEXEC_MPICH##*/} -n 2 ./program"
    assert_contains "allreduce=recursive_doubling"
    assert_contains "rounding"
}

@test "the JSON advice has every promised field" {
    assert_json "$("$MPITUNER" recommend "$GAIN" --format json)" '.format == 1, (.recommendations | length == 1)'
    assert_advice "$GAIN" '
        .mpi == "=1+1\ntouch run", [.nodes, .ranks_per_node, .threads_per_rank, .gpus_per_node] == [1, 2, 1, 0],
        (.valid_for | (.library | test("^MPICH [0-9]")), (.ucx | test("^[0-9]+[.]"))),
        .origin == "measured", .verdict == "change", .confirmed == true,
        has("setup"), .setup == null, .sbatch == [], .files == [], .tradeoffs == [],
        .env.FAULT == $text, .env.NOTE == $text, .unset == ["DROPPED"],
        (.launch[0] | contains("mpiexec")), .launch[1:] == ["-n", "2"], .wrapper == ["env", "WRAPPED=" + $text],
        (.speedup | 1 < .low, .low <= .median, .median <= .high, .cells >= 2, .confidence == 0.95),
        .detectable_gain > 1,
        (.settings | map([.setting, .status]) == [["FAULT=" + $text, "unverified"]], .[0].evidence > ""),
        (.rejected | map([.setting, .status]) == [["UCX_TSL=sm", "ignored"]], .[0].detail > "")' --arg text "$AWKWARD"
}

@test "the sh advice gives each rank the plan's text as text, in bash and in sh" {
    for shell in bash sh; do
        DROPPED=1 follow_advice "$shell" "$GAIN" \
            'mpituner_launch sh -c "printf %s \"\$FAULT|\$NOTE|\$WRAPPED|\${DROPPED-unset}|\$1\" >$0.\$PMI_RANK" - "x  y"'
        assert_equal "$(cat ./-.0)" "$AWKWARD|$AWKWARD|$AWKWARD|unset|x  y"
        cmp ./-.0 ./-.1
        rm ./-.0 ./-.1
        [[ ! -e run && ! -e $BATS_FILE_TMPDIR/run ]]
    done
}

@test "a faster algorithm becomes a checked rule, in files that exist" {
    assert_json "$BATS_FILE_TMPDIR/rules.out" '.recommendations[0].verdict == "change"'
    assert_advice "$RULES" '.confirmed, (.files | length > 0), (.files[] | startswith($directory + "/tuning/")),
        .files - [.env[]] == [], (.settings | length > 0),
        (.settings[] | (.setting | startswith("allreduce=recursive_doubling")), .status == "ok",
            (.evidence | contains("opened the tuning file")))' --arg directory "$(realpath "$RULES")"
}

@test "a program is correct under the advice of a sweep that was moved, and the library opens its files" {
    cp -a "$RULES" 'moved $here'
    run -0 follow_advice sh 'moved $here' 'cd /; unset LD_PRELOAD
        mpituner_launch "$MPITUNER_BENCH" --conformance --except reduce+in-place+other-root:2049,allgatherv+mixed-datatypes:64K
        cd "$OLDPWD"
        mpituner_launch "$MPITUNER_BENCH" allreduce --sizes 8 --output seen \
            --variables MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE'
    assert_json seen 'select(.type == "variable") | .opened, (.value | startswith($moved))' \
        --arg moved "$(pwd -P)/moved \$here/tuning/"
}

@test "a tuning file that the library never reads is reported as not opened" {
    echo '{}' >unread.json
    MPIR_CVAR_NO_TUNING_JSON_FILE=$PWD/unread.json mpich_run 2 "$MPITUNER_BENCH" allreduce --sizes 8 --output seen \
        --variables MPIR_CVAR_NO_TUNING_JSON_FILE
    assert_json seen 'select(.type == "variable") | .opened == false'
}

@test "tuning files are copied to a permanent place, and a modulefile points there" {
    run -0 "$MPITUNER" recommend "$RULES" --format tcl --tuning-dir site/files
    assert_contains "setenv \"MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE\" \"$(pwd -P)/site/files/"
    assert_equal "$(find site/files -type f | wc -l)" 2
    for file in site/files/*; do cmp "$file" "$RULES/tuning/${file##*/}"; done
    echo | tee -a site/files/*
    run -1 "$MPITUNER" recommend "$RULES" --tuning-dir site/files
    assert_contains "has been changed"
}

@test "advice whose tuning files were changed or lost is withheld" {
    cp -a "$RULES" copy
    echo | tee -a copy/tuning/*
    run -1 --separate-stderr "$MPITUNER" recommend copy --format sh
    assert_equal "$output" ""
    assert_contains "${stderr-}" "has been changed"
    rm -r copy/tuning
    run -1 "$MPITUNER" recommend copy
    assert_contains "together with its tuning folder"
}

@test "recommend names a wrong directory, format or shape" {
    run -2 "$MPITUNER" recommend .
    assert_contains "holds no sweep"
    run -2 "$MPITUNER" recommend "$GAIN" --format jsno
    assert_contains '"json"'
    run -1 "$MPITUNER" recommend "$GAIN" --ranks-per-node 7 --format sh
    assert_contains "2 ranks"
    run -0 "$MPITUNER" recommend "$GAIN" --nodes 1 --ranks-per-node 2 --threads-per-rank 1 --gpus-per-node 0
}

@test "export has the promised columns, and a row for each stored timing" {
    "$MPITUNER" export "$RULES" >rows.csv
    assert_equal "$(head -n 1 rows.csv | cut -d, -f1-13)" \
        mpi,nodes,ranks_per_node,settings,benchmark,bytes,parameters,allocation,phase,launch,time_us,mb_per_s,status
    assert_equal "$(sed -n 2p rows.csv | cut -d, -f1-10,13)" mpich,1,2,default,allreduce,8,,001-local,search,1,ok
    assert_equal "$(awk -F, 'NR > 1 && $11 { print $11 }' rows.csv | sort -g)" \
        "$(jq '.timings[]?.values[]' "$RULES"/journal-*.jsonl | sort -g)"
    assert_equal "$(tail -n +2 rows.csv | cut -d, -f9 | sort -u | xargs)" "confirm search"
}

@test "export keeps text as text, and gives no time to a setting that did not apply" {
    run -0 "$MPITUNER" export "$GAIN"
    assert_contains $'\n"\'=1+1\ntouch run",1,2,"FAULT='"${AWKWARD//\"/\"\"}"'",allreduce,8,'
    assert_json "$("$MPITUNER" export "$GAIN" --format json)" '.rows | any(.settings == "FAULT=" + $text and .time_us > 0),
        (map(select(.settings == "UCX_TSL=sm") | [.status, .time_us]) | unique == [["ignored", null]])' \
        --arg text "$AWKWARD"
}

@test "export prints its header even before the first launch" {
    mkdir early
    head -n 2 "$RULES"/journal-001-local.jsonl >early/journal-001-local.jsonl
    run -0 "$MPITUNER" export early
    assert_equal "$output" "$("$MPITUNER" export "$RULES" | sed -n 1p)"
}

@test "init prints a compact plan that sweep accepts" {
    "$MPITUNER" init --mpi "$MPICC_MPICH" >plan.json
    assert_json plan.json '.nodes == [1], (.sizes | test("^8:")), .vary.algorithms == "all", (.vary.env.UCX_TLS | length > 0)'
    assert_equal "$(grep -c '^  "' plan.json)" "$(jq length plan.json)"
    assert_contains "$(<plan.json)" $'\n  "nodes": [1],\n'
    assert_contains "$(<plan.json)" $'\n  "vary": {\n    "'
    refute_contains "$(<plan.json)" $'\t'
    "$MPITUNER" sweep plan.json --dry-run --format json >preview.json
    assert_json preview.json '[.searches[0].candidates[].settings] as $tried |
        $plan[0].vary.env | (del(.all) | to_entries[] | "\(.key)=\(.value[])"), "UCX_MM_SEG_SIZE=32832" | IN($tried[])' --slurpfile plan plan.json
}

@test "--dry-run prints candidates, launch lines and the expected time, and stores nothing" {
    tiny_plan '.vary = {bind: ["core"], algorithms: "all"} |
        .wrapper = ["sh", "-c", "echo Please set max locked memory; exec \"$@\"", "sh"]' >plan.json
    mkdir temporary
    before=$(checksums .)
    TMPDIR=$PWD/temporary run -0 "$MPITUNER" sweep plan.json -o sweep --dry-run
    assert_contains "-n 2 -bind-to core sh -c 'echo Please set max locked memory; exec \"\$@\"' sh mpituner-bench"
    assert_contains "warning: UCX could not use a network adapter: raise the limit on locked memory"
    assert_contains "recursive_doubling"
    assert_contains "Expected time: about "
    assert_equal "$(checksums .)" "$before"
}

@test "more ranks than cores gets a warning" {
    tiny_plan '.sizes = [8] | .env = {LD_PRELOAD: $yield} | .ranks_per_node = [3]' \
        --arg yield "$(build_mpich_preload yield)" >plan.json
    cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    run -1 taskset -c "$cpu" "$MPITUNER" sweep plan.json -o sweep --budget 0.01s
    assert_contains "more ranks than cores (3 on 1)"
    assert_advice sweep '.notes | any(contains("more ranks than cores"))'
}

@test "progress is plain lines in a log, and none of it reaches the results" {
    log=$(<"$BATS_FILE_TMPDIR/gain.log")
    assert_contains "$log" $' left\n'
    assert_contains "$log" "The results are in"
    refute_contains "$log" $'\r'
    refute_contains "$log" $'\e'
    refute_contains "$(<"$BATS_FILE_TMPDIR/gain.out")" "Done in"
}

@test "progress rewrites one line on a terminal, and a sweep without -o lands in ./results" {
    need script
    tiny_plan >plan.json
    TERM=xterm run -0 script --quiet --return --command '"$MPITUNER" sweep plan.json' /dev/null </dev/null
    assert_contains $' left\r\e[K  trying settings: launch '
    assert_contains $'\r\e[KDone in '
    assert_advice results/sweep-* '.verdict == "change"'
}

@test "a mistake in a plan names the file, the place and the nearest name, with status 2" {
    while IFS='|' read -r plan place hint; do
        printf '%b' "$plan" >typo.json
        run -2 "$MPITUNER" sweep typo.json -o sweep </dev/null
        assert_contains typo.json
        assert_contains "$place"
        assert_contains "$hint"
        [[ ! -e sweep ]]
    done <<'END'
{"benchmark": ["allreduce"]}|"benchmark"|"benchmarks"
{"benchmarks": ["alreduce"]}|benchmarks|"allreduce"
{"vary": {"bind": ["cor"]}}|vary: bind|"core"
{"budget": "soon"}|budget|soon
{\n"sizes": [8]\n"budget": "1m"}|line 3|comma
END
    run -2 "$MPITUNER" sweep absent.json
    assert_contains absent.json
    tiny_plan '.vary = {algorithms: {allreduce: ["recursive_dubling"]}}' >typo.json
    run -2 "$MPITUNER" sweep typo.json -o sweep
    assert_contains '"allreduce:recursive_doubling"'
}
