#!/usr/bin/env bats
# mpituner scale on tables, profiles and stored sweeps. The timings are made up, and nothing is launched.
# shellcheck disable=SC2016 # jq expands these

# bats file_tags=one-core,quick
load helper

setup() {
    need jq
    cd "$BATS_TEST_TMPDIR" || return
}

# table TEXT [OPTION...]: runs scale on a file with this text, in which backslashes escape.
table() {
    printf '%b\n' "$1" >t.csv
    run "$MPITUNER" scale t.csv "${@:2}"
}

# assert_table TEXT EXPRESSION [OPTION...]
assert_table() {
    table "$1" --format json "${@:3}"
    assert_status 0 || complain "for: $1" || return
    assert_json "$output" "$2" || complain "for: $1"
}

AMDAHL='cores,time\n1,100\n2,52.5\n4,28.75\n8,16.875\n16,10.9375\n32,7.96875'

@test "42 s on one core and 22 s on two are a speed-up of 1.91 and an efficiency of 95%" {
    table 'cores,time\n1,42.0\n2,22.0'
    assert_status 0
    assert_contains "$(tr -s ' ' <<<"$output")" "2 22.0 s 1.91 95% 0.0122 recommended"
    assert_contains $'#SBATCH --ntasks=2\n#SBATCH --time=00:01:00'
    assert_table 'cores,time\n2,22.0\n1,42.0' '.recommended.cores == 2, .predictions == [],
        (.rows[1] | .cores == 2, .time_s == 22, (.speedup * 1000 | round) == 1909, (.efficiency * 1000 | round) == 955)'
}

@test "the largest job that keeps the efficiency is chosen, but never a slower one" {
    assert_table "$AMDAHL" '.recommended.cores == 8'
    assert_table "$AMDAHL" '.recommended.cores == 16' --min-efficiency 50%
    assert_table 'cores,time\n4,70\n40,10' '.recommended | .cores == 40, .speedup == 7'
    assert_table 'cores,time\n1,10\n2,6\n4,7' '.recommended.cores == 2, [.rows[].slower] == [false, false, true],
        any(.notes[]; contains("4 cores take longer than 2 cores"))' --min-efficiency 0.1
    assert_table 'cores,time\n1,10\n4,12.5\n16,20' '.recommended.cores == 4, [.rows[].speedup] == [1, 3.2, 8],
        [.rows[].efficiency] == [1, 0.8, 0.5], all(.rows[]; .slower | not)' --weak
}

@test "repeats give medians with ranges, and the time limit covers the slowest" {
    assert_table 'cores,time\n1,1000\n1,1200\n1,900\n2,500\n2,750\n2,450' '(.rows[1] | .runs == 3, .time_s == 500,
        .time_s_range == [450, 750], .speedup == 2, .speedup_range[0] == 1.2), .recommended.sbatch[1] == "--time=1-01:00:00",
        any(.notes[]; contains("as low as 60%"))' --length 100
}

@test "the best layout of each size competes, and gets its options" {
    assert_table 'Nodes,ntasks-per-node,cpus-per-task,Elapsed\n1,8,1,100\n1,2,4,80\n2,8,1,60\n2,4,2,45\n2,1,8,70' \
        '[.rows[] | select(.best_layout).time_s] == [80, 45],
        .recommended.sbatch == ["--nodes=2", "--ntasks-per-node=4", "--cpus-per-task=2", "--time=00:01:00"]'
    assert_table 'ranks,threads,time\n8,1,10\n4,2,9\n1,8,12' '.recommended | .ranks == 4, .threads == 2'
    assert_table 'threads,time\n1,10\n4,3' '.recommended.sbatch[:2] == ["--ntasks=1", "--cpus-per-task=4"]'
    table 'nodes,cores,time\n1,8,10\n2,16,5'
    assert_contains "Ask for 16 cores on 2 nodes,"
    refute_contains "--cpus-per-task=16"
    assert_table 'nodes,time\n1,10\n4,3' '.unit == "nodes", .recommended.sbatch[0] == "--nodes=4"'
    assert_table 'nodes,ntasks,gres,time\n1,4,gpu:1,10\n1,4,gpu:2,5\n1,4,gpu:4,4' \
        '.unit == "gpus", .rows[2].efficiency == 0.625, .recommended.sbatch[2] == "--gres=gpu:2"'
}

@test "waiting 2 days to run for 1 on 256 cores loses to waiting 4 hours to run for 2 on 128" {
    local times='cores,time,wait\n128,2-00:00:00,4:00:00\n256,1-00:00:00,2-00:00:00'
    assert_table "$times" '.recommended.cores == 128, [.rows[].time_to_solution_s / 3600] == [52, 72]'
    assert_table "$times" '.recommended.cores == 256' --length 10
    table "$times"
    assert_contains "it is done in 52 h 0 min, against 72 h 0 min for 256 cores"
}

@test "a model reads as a formula and predicts, from five sizes on" {
    table "$AMDAHL" --predict 95,1000
    assert_contains "time in s = 5 + 95/p"
    assert_contains "Beyond 128 cores"
    assert_table "$AMDAHL" '.predictions[0] | .cores == 95, .time_s == 6, .time_s_range[0] < 6, .time_s_range[1] > 6' --predict 95
    assert_table 'cores,time\n1,8\n2,4\n4,2\n8,1' '.predictions == [], any(.notes[]; contains("needs 5 sizes"))' --predict 32
    assert_table 'cores,time\n1,8\n2,1\n4,9\n8,1\n16,7' 'any(.notes[]; contains("No simple law")),
        (.predictions[0].time_s_range | .[1] > 4 * .[0])' --predict 32
}

@test "tables are read as people save them" {
    while IFS= read -r text; do
        assert_table "$text" '[.rows[] | [.cores, .time_s]] == [[2, 90], [1024, 1.5]]'
    done <<'END'
Cores;Time (s)\r\n2;90,0\r\n1.024;1,5\r
\xef\xbb\xbfScaling: cores, time\n\n,,\nCORES,WALLTIME,\n\n2,90,\n,,\n"1,024",1.5,
CPUs\tRun time [ms]\tNote\n2\t90 000\tfirst, slow\n1024\t1500\t
# cores   time\n 2   1m30s\n1024   1.5s
| Cores | Time |\n|---|--:|\n| 2 | 00:01:30 | \n| 1024 | 0:01.50 |
sep=;\n"Number of cores";"Time\n(min)";core hours\n2;1,5;9\n1024;0,025;9\nTotal;1,525
--ntasks,--cpus-per-task,elapsed (hh:mm:ss)\n1,2,0-00:01:30\n256,4,00:00:01.5\n512,4,n/a\n1024,4,#DIV/0!
nodes,ranks,threads,time_s\n1,2,1,9.0e1\n8,256,4,1.5\nnodes,ranks,threads,time_s\nmeasured in May
JobID|AllocCPUS|Elapsed|CPUTime|State\n7|2|00:01:30|00:03:00|COMPLETED\n7.0|2|00:00:09|00:00:18|COMPLETED\n8|64|00:00:02|00:02:08|FAILED\n9|1024|00:01.500|00:25:36|COMPLETED
cores,run 1,run 2,run 3,mean time\n2,89,90,99,93\n1024,1.5,,,1.5
cores;time\n2;90\n1024;1,500
cores,time,note\n2,90,"old disk\n1024,1.5,"new" disk
END
    assert_table 'cores,setup time,solver time\n1,5,10\n2,5,6' '.rows[1].time_s == 6' --time-column "Solver time"
    assert_table 'cores;time\n1;1.200\n2;600' '.rows[0].time_s == 1200' --decimal comma
}

@test "what is ambiguous or wrong is refused, with its cause" {
    while IFS='|' read -r text words; do
        table "$text"
        assert_status 2
        assert_contains "$words"
    done <<'END'
cores,time\n1,12:30\n2,7:10|line 2: "12:30" may be hours and minutes
cores;time\n1;1.200\n2;600|line 2: the mark in "1.200" may be decimal
cores\ttime\n1\t1,200\n2\t600|may be decimal or between thousands
cores,time\n1,42,5\n2,22,1|with decimal commas, separate the columns by semicolons
nodes,ranks,time\n1,32,10\n2,32,6|"ranks" may count the whole job or one node
nodes,ranks,time\n4,2,10\n8,4,6|add "per node"
cores,time,elapsed\n1,10,11\n2,6,7|choose one with --time-column
cores,size,time\n1,small,10\n1,large,60\n2,small,6|keep one series in a file
cores,time,ns/day\n1,3600,10\n4,3600,35|the runs did different amounts of work
cores,result\n1,10\n2,6|no column of times
job,time\n1,10\n2,6|no column "cores"
1,10\n2,6|found no header
cores,time|no timings stand under
cores,time\n1,10\n1,11|at least two different jobs
cores,time\n1,10\n2.5,6|line 3: cores: "2.5" is not a whole number
cores,time\n#REF!,10\n2,6|"#REF!" is not a whole number
cores,time\n1,10\n,6|line 3: "cores" is empty
cores,time\n1,10\n2,-6|"-6" is not a time
cores,time\n1,10\n２,６\n4,3|line 3: cores: "２" is not a whole number
gpus,time\n0,10\n1,5\n2,3|line 2: a job without GPUs has no size here
cores,time\n1,10\n2,0|the time is 0
cores,time\n1,10\n2,1e400|out of the range
c\0o\0r\0e\0s\0|save it as UTF-8
END
    for options in "--min-efficiency 70" "--predict 1,024" "--predict many" "--length 0" "--chart t.csv" "--benchmark ring"; do
        # shellcheck disable=SC2086 # an option and its value
        table "$AMDAHL" $options
        assert_status 2
        assert_contains "${options% *}"
    done
}

@test "a rate is a rate, under any ordinary heading, whether or not it is named" {
    local heading right='[.rows[].speedup * 100 | round] == [100, 195, 350, 480], .rows[2].metric == 42,
        .rows[2].time_s == null, .rows[2].core_hours == null, .recommended.sbatch == ["--ntasks=64"]'
    for heading in ns/day 'Performance (ns/day)' ns_per_day nsPerDay ns_day timesteps/s 'time steps / s' it/s MB/s \
        'Steps per second' 'cell updates per hour' 'rate (1/s)' 'steps s^-1' GFLOP/s GFLOPS MLUPS SYPD throughput \
        'Bandwidth (GB/s)' speed 'simulated years/day' 'simulated days per day' 'steps/ms' \
        'steps per wall-clock hour' 'iterations a second'; do
        assert_table "cores,$heading\n16,12.0\n32,23.4\n64,42.0\n128,57.6" "$right"
        assert_table "cores,time,$heading\n16,1,12.0\n32,1,23.4\n64,1,42.0\n128,1,57.6" "$right" --time-column "$heading"
    done
    assert_table 'cores;setup time;ns/day\n1;5;1,5 ns/day\n1;6;2,5\n2;5;4' '.rows[0].runs == 2, .rows[1].metric == 4'
    assert_table 'cores,solver time,GFLOPS,speed-up\n1,10,3,1\n2,5,6,2' '.rows[1].time_s == 5'
    assert_table 'nodes,ns/day\n1,10\n2,9\n4,5' '[.rows[].efficiency] == [1, 0.9, 0.5]' --weak
    table 'nodes,timesteps/s\n1,10\n2,20\n4,40\n8,80\n16,160' --predict 32 --chart chart.svg
    assert_contains "$(tr -s ' ' <<<"$output")" $'Nodes timesteps/s Efficiency\n 32 320'
    assert_contains "$(<chart.svg)" "predicted: 32"
    for options in --queue "--chart-kind time --chart chart.svg" --weak; do
        # shellcheck disable=SC2086 # options and their values
        table 'nodes,timesteps/s\n1,10\n2,20' $options
        assert_status 2
        assert_contains "${options%% *}"
    done
}

@test "a slash may give a time's unit, or the work that it is for" {
    for heading in time/s:120 't / min:7200' 'Elapsed/ms:0.12' 'solver time/h:432000' 'time w/o I/O:120'; do
        assert_table "cores,${heading%:*}\n1,240\n2,120" ".rows[1].time_s == ${heading#*:}, (.recommended.sbatch | length) == 2"
    done
    for heading in s/step:120 hours/ns:432000 'time per step (ms):0.12' 'ms per iteration:0.12'; do
        assert_table "cores,${heading%:*}\n1,240\n2,120" ".rows[1].time_s == ${heading#*:}, .recommended.sbatch == [\"--ntasks=2\"]"
    done
    assert_table 'cores,s/step\n1,2\n2,1' '.recommended.sbatch[1] == "--time=01:12:00"' --length 3600
}

@test "a heading that may be a time or a rate is refused where it matters" {
    assert_table 'cores,solve\n1,10\n2,5' '.rows[1].speedup == 2' --time-column solve
    while IFS='|' read -r heading rows words; do
        table "cores,$heading\n$rows" --time-column "$heading"
        assert_status 2
        assert_contains "$words"
    done <<'END'
score|1,10\n2,19|as times, the figures under "score" make larger jobs slower
steps_s|1,10\n2,19|as times, the figures under "steps_s"
solve/s|1,19\n2,10|as rates, the figures under "solve/s"
s/day|1,19\n2,10|may be a time or a rate
MLUPS per core|1,19\n2,18|divided by the job's size
steps/core-hour|1,19\n2,18|divided by the job's size
efficiency|1,100\n2,90|divided by the job's size
MB/s|1,900\n2,1.8 GB/s|"1.8 GB/s" is not a plain number
END
}

@test "a column that varies and is not understood is named, and never averaged over" {
    for heading in solver method scheme N nx matrix_size 'time steps' 'dt (s)' 'memory type' 'learning rate' 'power limit' 'size (GB)' ''; do
        table "$heading,ranks,time\na1,4,200\na1,8,104\na2,4,900\na2,8,700"
        assert_status 2
        assert_contains "the column \"$heading\" has \"a1\" in line 2 and \"a2\" in line 4"
    done
    table 'ranks,solver,time\n4,jacobi,900\n8,multigrid,400' --weak
    assert_contains '"solver" has "jacobi" in line 2 and "multigrid" in line 3'
    table 'cores,partition,time\n16,cpu,100\n32,cpu,55\n64,gpu,10'
    assert_contains '"partition" has "cpu" in line 2 and "gpu" in line 4'
    assert_table 'ranks,residual,time\n4,0.1,10\n4,0.2,12\n8,0.3,6' '.rows[0].time_s == 11' --ignore-column Residual
    assert_table 'cores,solver,time\n1,jacobi,10\n2,,5\n4,Jacobi,4' '.rows[1].speedup == 2'
    assert_table ',ranks,run,Date,MaxRSS,memory (GB),Efficiency %,setup (s),core hours,NodeList,partition,Notes,mean,time
0,4,1,May 1,10K,1,100,1,3,n1,max4,,1,10\n1,4,2,May 2,11K,2,90,2,4,n2,max4,again,2,12\n2,8,1,May 3,9K,3,80,3,5,n3,max8,,3,6' \
        '[.rows[].time_s] == [11, 6]'
}

@test "a column of runs marks repeats only by numbers or ids" {
    local heading ids first second
    for heading in run Trial id job 'Unnamed: 0'; do
        for ids in cg,gmres cg-1,gmres-1 ilu0,ilu1; do
            first=${ids%,*} second=${ids#*,}
            table "$heading,ranks,time\n$first,4,200\n$first,8,100\n$second,4,900\n$second,8,700"
            assert_status 2
            assert_contains "the column \"$heading\" has \"$first\" in line 2 and \"$second\" in line 4"
        done
    done
    table 'ranks,run,time\n4,cg,200\n8,gmres,700' --weak
    assert_status 2
    for ids in 1,2 run1,Run-2 r1,r2 1st,2nd 4711_1,4711_2 9fc2a1e,03bd77a 2026-05-01T10:00,2026-05-02T10:00 cg,cg; do
        assert_table "ranks,run,time\n4,${ids%,*},10\n4,${ids#*,},12\n8,${ids%,*},6" '[.rows[].time_s] == [11, 6]'
    done
}

@test "a problem that grows with the job needs --weak" {
    for text in 'ranks,cells,time\n1,50000,80\n2,100000,82\n8,400000,91' 'ranks,grid,time\n1,8x8,80\n2,16x8,82\n8,32x16,91' \
        'ranks,cells per rank,time\n1,500,80\n2,500,82\n8,500,91'; do
        table "$text"
        assert_status 2
        assert_contains "the problem grows with the job: give --weak"
        assert_table "$text" '.recommended | .cores == 8, (.efficiency * 100 | round) == 88' --weak
    done
    assert_table 'ranks,cells/rank,time\n1,1000,90\n3,334,30' '.rows[1].speedup == 3'
}

@test "a table that is cut anywhere in its last row gives no figure from it" {
    local text last length
    for text in 'cores,time\n8,3010\n16,1560\n:128,345' 'cores,time\n16,1560\n8,3020\n:8,3010' 'cores,ns/day\n8,120\n:16,234'; do
        last=${text#*:}
        for ((length = 1; length < ${#last}; length++)); do
            printf '%b%s' "${text%:*}" "${last:0:length}" >t.csv
            run "$MPITUNER" scale t.csv --format json
            ((status == 2)) || assert_json "$output" 'any(.notes[]; contains("Left out"))'
        done
        printf '%b%s' "${text%:*}" "$last" >t.csv
        run -0 "$MPITUNER" scale t.csv
    done
    table 'cores,time\n8,3010\n16,1560\n128,2'
    assert_status 2
    assert_contains "line 4 gives 128 cores an efficiency of 9406%"
    assert_table 'cores,time\n1,100\n2,30\n4,9' '.recommended.cores == 4, any(.notes[]; contains("beat the ideal"))'
}

@test "charts and pages keep a file's name as text" {
    printf '%b\n' "$AMDAHL" >'<b>&.csv'
    for kind in speedup:"ideal: 32" efficiency:"measured: 39.2" time:"predicted: 5.74 s"; do
        run -0 "$MPITUNER" scale '<b>&.csv' --predict 128 --chart chart.svg --chart-kind "${kind%%:*}" --format html
        assert_contains "$(<chart.svg)" "&lt;b&gt;&amp;.csv"
        assert_contains "$(<chart.svg)" "${kind#*:}"
    done
    assert_contains "&lt;b&gt;&amp;.csv"
    run -2 "$MPITUNER" scale '<b>&.csv' --chart-kind time
    assert_contains "name it with --chart"
}

@test "profiles give computation and MPI a model each, and name the one that will dominate" {
    for ranks in 2 4 8 16 32; do
        jq --null-input --argjson p "$ranks" '{format: 1, hosts: ["a"], calls: [], sites: [], pairs: [], blocked: [],
            per_rank: [range($p) | {node: 0, mpi_s: ($p / 100), elapsed_s: (99 / $p + $p / 100)}]}' >"p$ranks.json"
    done
    sed -i '1s/^/\xef\xbb\xbf/' p2.json
    run -0 "$MPITUNER" scale p*.json --predict 128
    for part in "computation in s = 99/p" "MPI in s = 0.01 p" "MPI will come to dominate"; do
        assert_contains "$part"
    done
    assert_json "$("$MPITUNER" scale p*.json --predict 128 --format json)" \
        '.dominant == "mpi", (.mpi_dominates_from | . >= 100 and . <= 102), .predictions[0].mpi_s == 1.28'
}

@test "a collective is modelled across the node counts of any sweep" {
    for nodes in 2 4 8 16 32; do
        printf '# OSU MPI Allreduce Latency Test v7.4\n# Size       Avg Latency(us)\n8 %.2f\n1024 %.2f\n' \
            "$(jq --null-input "2 + 3 * ($nodes | log2)")" $((10 * nodes)) >"osu-$nodes.txt"
        "$MPITUNER" import "osu-$nodes.txt" -o sweep --mpi mpich --nodes "$nodes" --ranks-per-node 1
    done
    run -0 "$MPITUNER" scale sweep
    assert_contains "time in µs = 2 + 3 log2(p)"
    assert_json "$("$MPITUNER" scale sweep --size 1K --predict 100 --format json)" '.predictions[0].time_s == 0.001'
    run -2 "$MPITUNER" scale sweep --benchmark alreduce
    assert_contains allreduce
    run -2 "$MPITUNER" scale sweep --strong
    assert_contains "a benchmark scales weakly"
    run -2 "$MPITUNER" scale sweep --size 16
    assert_contains "the sizes are 8,1K"
}
