#!/usr/bin/env bats
# `efficiency` on saved listings, which are synthetic. efficiency_slurm.bats has real ones.
# shellcheck disable=SC2016 # jq expands these

# bats file_tags=one-core,quick
load helper

LISTING=$TESTS_DIR/fixtures/sacct.txt
HEADINGS='JobID|State|Elapsed|NNodes|NTasks|AllocCPUS|TotalCPU|ReqMem|MaxRSS'

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

report() {
    "$MPITUNER" efficiency --format json --from "$@"
}

# report_of LINE...
report_of() {
    printf '%s\n' "$@" | report -
}

# refuses PART LINE...
refuses() {
    run report_of "${@:2}"
    assert_status 2 && assert_contains "$1"
}

@test "the figures are seff's" {
    run "$MPITUNER" efficiency --from "$LISTING" 101
    assert_status 0
    assert_contains "CPU        01:13:41    01:18:00      94.47%"
    assert_contains "Memory    22.13 GiB  156.25 GiB      14.16%"
    assert_contains "Time       00:01:57    00:10:00      19.50%"
    assert_contains $'#SBATCH --mem=24928M\n#SBATCH --time=00:03:00'
    assert_contains "mpituner profile"
    assert_json "$(report "$LISTING" 101)" '.jobs[0] | .cpu_efficiency == 0.944658, .memory_efficiency == 0.141632'
}

@test "each ending gets its own advice, or none" {
    assert_json "$(report "$LISTING")" '[.jobs[].recommended | .sbatch + [.cores // empty]] == [
        ["--mem=24928M", "--time=00:03:00"], ["--mem=1100M", "--time=01:12:00", 1], ["--mem=65536M"], [],
        ["--mem=2200M", "--time=00:24:00"], ["--mem=550M", "--time=00:36:00"], [], [], [], []],
        [.jobs[].notes | keys_unsorted[0]] == ["may-spin", null, "out-of-memory", "timed-out", null, null,
            "failed", "running", "pending", "never-ran"],
        (.jobs[7:][] | .cpu_efficiency == null, .memory_efficiency == null)'
}

@test "the summary weighs the jobs that ended by their size" {
    assert_json "$(report "$LISTING" 105)" '.summary | [.jobs, .completed, .failed] == [3, 2, 1],
        (.cpu_efficiency.overall - 2941.1 / 3120 | fabs < 1e-6), .time_efficiency.highest == 0.5,
        (.memory_efficiency.overall - (2000 * 20 + 500 * 30 + 100 * 2) / (4096 * 52) | fabs < 1e-6)'
    run "$MPITUNER" efficiency --from "$LISTING"
    assert_contains "7 jobs held 31.5 core-hours"
    assert_contains "$(tr -s ' ' <<<"$output")" "105 (array) 2200M 00:36:00"
}

@test "an array's advice fits all its tasks, and gives no time if one timed out" {
    assert_json "$(report "$LISTING")" '.arrays[0].recommended.sbatch == ["--mem=2200M", "--time=00:36:00"]'
    assert_json "$(sed '/^105_3|/s/FAILED/TIMEOUT/' "$LISTING" | report -)" '.arrays[0].recommended.sbatch == ["--mem=2200M"]'
    assert_json "$(sed '/^105_3.batch/s/FAILED/OUT_OF_MEMORY/' "$LISTING" | report -)" \
        '.arrays[0].recommended.sbatch == ["--mem=8192M", "--time=00:36:00"]'
}

@test "ids choose jobs from a listing, and from a range of waiting tasks" {
    assert_json "$(report "$LISTING" 102,105_7)" '[.jobs[].job] == ["102", "105_[5-9:2%2]"]'
    run report "$LISTING" 10 105_6
    assert_status 2
    assert_contains "holds no job 10, 105_6"
}

@test "memory is the largest step's sum over its tasks, and the advice is for the fullest node" {
    assert_json "$(report_of "$HEADINGS|AllocTRES|TRESUsageInTot" '1|COMPLETED|01:00:00|2||8|08:00:00|1G||cpu=8,mem=8000M|' \
        '1.batch|COMPLETED|01:00:00|1|1|4|00:00.100||1200M||vmem=9G,mem=1200M' \
        '1.0|COMPLETED|01:00:00|2|8|8|08:00:00||500M||cpu=08:00:00,mem=3000M')" \
        '.jobs[0] | .memory_efficiency == 0.375, .recommended.sbatch[0] == "--mem=2200M"'
}

@test "ReqMem is read in its forms from before Slurm 21.08" {
    assert_json "$(report_of "$HEADINGS" '1|COMPLETED|01:00:00|2||8|08:00:00|500Mc|' '1.0|COMPLETED|01:00:00|2|8|8|08:00:00|500Mc|250M' \
        '2|COMPLETED|01:00:00|2||8|08:00:00|4000Mn|' '2.0|COMPLETED|01:00:00|2|8|8|08:00:00|4000Mn|250M' \
        '3|COMPLETED|01:00:00|2||8|08:00:00|0n|' '3.0|COMPLETED|01:00:00|2|8|8|08:00:00|0n|250M')" \
        '[.jobs[].memory_efficiency] == [0.5, 0.25, null], .jobs[2].notes["no-memory-limit"]'
}

@test "a record that accounting has only begun is read" {
    assert_json "$(report_of "$HEADINGS" '1|PENDING|00:00:02|0||0|00:00:00|16?|' '1.batch|RUNNING|00:00:02|1|1|1|00:00:00||' \
        '2|PENDING|00:00:02|0||0|00:00:00|18446744073709551616.00M|')" '[.jobs[] | .cores, .memory_bytes] == [null, null, null, null]'
}

@test "what the record lacks is null, with the reason" {
    assert_json "$(report_of "$HEADINGS" '1|COMPLETED|01:00:00|1||8|00:00:00|1G|' \
        '2|COMPLETED|01:00:00|1||8|00:00:00|1G|' '2.batch|COMPLETED|01:00:00|1|1|8|00:00:00||0' \
        '3|NODE_FAIL|01:00:00|1||8|00:00:00|1G|' '3.batch|RUNNING|01:00:00|1|1|8|00:00:00||')" \
        '[.jobs[].notes | keys] == [["no-steps"], ["no-cpu-time", "no-peak"], ["not-yet-recorded", "stopped"]],
        (.jobs[] | [.cpu_efficiency, .memory_efficiency, .recommended.cores, .recommended.memory_per_node_bytes] | unique == [null])'
    assert_json "$(cut -d'|' -f1-7,9- "$LISTING" | report -)" \
        '.jobs[0].memory_efficiency == 0.141632, (.jobs[2] | .memory_efficiency == null, .notes["no-task-count"])'
    assert_json "$(cut -d'|' -f1-2,4- "$LISTING" | report - 101)" '.jobs[0] | .notes["no-state"], .recommended.sbatch == []'
}

@test "a kill counts as one for memory only if a measured peak was over the limit" {
    assert_json "$(report_of "$HEADINGS|ExitCode" \
        '1|FAILED|01:00:00|1||8|08:00:00|1G||1:0' '1.0|CANCELLED|01:00:00|1|8|8|08:00:00||512M|0:9' \
        '2|FAILED|01:00:00|1||8|08:00:00|1G||1:0' '2.0|CANCELLED|01:00:00|1|1|8|08:00:00||1200M|0:9')" \
        '[.jobs[].recommended.sbatch] == [[], ["--mem=2048M"]]'
}

@test "no CPU time beside a sample of memory means an idle job" {
    assert_json "$(report_of "$HEADINGS" '1|COMPLETED|01:00:00|1||8|00:00:00|1G|' '1.batch|COMPLETED|01:00:00|1|1|8|00:00:00||1M')" \
        '.jobs[0] | .cpu_efficiency == 0, .recommended.cores == 1'
}

@test "cores are not cut where the record may mislead" {
    assert_json "$(report_of "$HEADINGS|ReqCPUS" \
        '1|COMPLETED|01:00:00|2||8|04:00:00|1G||8' '1.batch|COMPLETED|01:00:00|1|1|4|04:00:00||1M|4' \
        '2|COMPLETED|01:00:00|1||8|04:00:00|1G||4' '2.batch|COMPLETED|01:00:00|1|1|8|04:00:00||1M|8' \
        '3|COMPLETED|01:00:00|1||8|04:00:00|1G||8' '3.batch|COMPLETED|01:00:00|1|1|8|04:00:00||1M|8')" \
        '[.jobs[].recommended.cores] == [null, null, 4], .jobs[0].notes["first-node-only"], .jobs[1].notes["extra-cores"]'
}

@test "steps that overlap at unknown times get no advice on memory" {
    assert_json "$(report_of "$HEADINGS" '1|COMPLETED|01:00:00|1||2|02:00:00|1G|' \
        '1.0|COMPLETED|01:00:00|1|1|1|01:00:00||256M' '1.1|COMPLETED|01:00:00|1|1|1|01:00:00||256M')" \
        '.jobs[0] | .memory_efficiency == 0.25, .notes["overlap-untimed"], .recommended.sbatch == ["--time=01:12:00"]'
}

@test "of a job's several runs the last counts, and clusters are kept apart" {
    assert_json "$(report_of "$HEADINGS|Cluster" '1|REQUEUED|00:10:00|1||1|10:00.000|1G||a' '1.batch|CANCELLED|00:10:00|1|1|1|10:00.000||1G|a' \
        '1|COMPLETED|01:00:00|1||1|01:00:00|1G||b' \
        '1|COMPLETED|01:00:00|1||1|30:00.000|1G||a' '1.batch|COMPLETED|01:00:00|1|1|1|30:00.000||256M|a')" \
        '[.jobs[] | [.cluster, .cpu_efficiency, .memory_efficiency]] == [["a", 0.5, 0.25], ["b", 1, null]]'
}

@test "a listing gives the same result however it was saved" {
    local clean edit
    clean=$(report "$LISTING")
    for edit in 's/$/\r/' 's/$/|/' 's/|/\t/g' 's/|/;/g' 's/|/ | /g' 's/|/\xc2\xa0;/g' 's/|/","/g; s/.*/"&"/' '1s/^/\xef\xbb\xbf/' '1s/.*/\L&/' 's/COMPLETED/Completed/' \
        '1i Jobs of May\n$ sacct -P -o JobName,JobID,State\n' '3a |||\n' '$a Total|||||||||9:00:00||' 's/|1000M$/|1.048576E+09/' 's/|00:\([0-9]*:\)/|0:\1/'; do
        assert_equal "$(sed "$edit" "$LISTING" | report -)" "$clean"
    done
    assert_equal "$(cat "$LISTING" "$LISTING" | report -)" "$clean"
    assert_equal "$({ head -n 1 "$LISTING" && tail -n +2 "$LISTING" | LC_ALL=C sort; } | report -)" "$clean"
}

@test "a job's name stays text" {
    sed 's/solver/=a|<b>/' "$LISTING" >named
    assert_json "$(report named 101)" '.jobs[0] | .name == "=a|<b>", .cpu_efficiency == 0.944658'
    assert_json "$(sed 's/solver/"a | b/; s/serial/c"/' "$LISTING" | report - 101 102)" '[.jobs[].name] == ["\"a | b", "c\""]'
    assert_contains "$("$MPITUNER" efficiency --from named --format html)" '=a|&lt;b&gt;'
    assert_contains "$("$MPITUNER" efficiency --from named --format csv)" "101,'=a|<b>,COMPLETED"
}

@test "a faulty listing is refused with its line and cause" {
    refuses "no line of headings has JobID" '1|COMPLETED|01:00:00'
    refuses "lacks Elapsed" 'JobID           JobName' '------------ ----------' '1                  wrap'
    refuses "lacks Elapsed, TotalCPU" 'JobID|JobName|Partition|Account|AllocCPUS|State|ExitCode'
    refuses "holds no jobs" "$HEADINGS"
    refuses "line 2: 3 fields under 9 headings" "$HEADINGS" '1|COMPLETED|01:00'
    refuses 'line 2: Elapsed is "117"' "$HEADINGS" '1|COMPLETED|117|1||1|01:00:00|1G|'
    refuses 'line 2: Elapsed is "01:57"' "${HEADINGS//|/;}" '1;COMPLETED;01:57;1;;1;01:00:00;1G;'
    refuses 'line 2: ReqMem is "4000"' "$HEADINGS" '1|COMPLETED|01:00:00|1||1|01:00:00|4000|'
    refuses 'line 2: State is "DONE"' "$HEADINGS" '1|DONE|01:00:00|1||1|01:00:00|1G|'
    refuses 'line 2: MaxRSS is "1,5G"' "$HEADINGS" '1|COMPLETED|01:00:00|1||1|01:00:00|1G|1,5G'
    refuses "line 2: a step of job 1, whose own line is missing" "$HEADINGS" '1.0|COMPLETED|01:00:00|1|1|1|01:00:00||1G'
}

@test "bad arguments are refused before Slurm is asked" {
    local id
    for id in abc 0 12_ 1-3 99999999999; do
        run env PATH=/nonexistent "$MPITUNER" efficiency "$id"
        assert_status 2
        assert_contains "is not a job's id"
    done
    run "$MPITUNER" efficiency 12_3.batch
    assert_contains "is a step; give its job, 12_3"
    run "$MPITUNER" efficiency
    assert_status 2
    run env PATH=/nonexistent "$MPITUNER" efficiency 12
    assert_status 1
    assert_contains "sacct was not found"
}

@test "whether a cluster keeps accounting is read from its configuration, and not from sacct's complaint" {
    cd "$BATS_TEST_TMPDIR"
    mkdir bin
    printf '#!/bin/sh\necho "in other words" >&2\nexit 1\n' | install /dev/stdin bin/sacct
    printf '#!/bin/sh\necho "12|12|COMPLETED|1|1|0:05|5:00|job"\n' | install /dev/stdin bin/squeue
    for case in 'accounting_storage/none:keeps no accounting' '(null):keeps no accounting' \
        'accounting_storage/slurmdbd:gave no answer: in other words'; do
        printf '#!/bin/sh\necho "AccountingStorageType   = %s"\n' "${case%%:*}" | install /dev/stdin bin/scontrol
        run -1 env PATH="$PWD/bin" "$MPITUNER" efficiency 12
        assert_contains "${case#*:}"
    done
}
