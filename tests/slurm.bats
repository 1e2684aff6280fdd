#!/usr/bin/env bats
# Submitting sweeps, and sweeping within an allocation, on a real Slurm.
# shellcheck disable=SC2016 # jq and inner shells expand these

# bats file_tags=long
load helper
load cluster

setup_file() {
    # A repeated key makes every command of Slurm complain, and then work.
    TESTBED_CONF=KillWait=2 cluster_up 2
}

teardown_file() {
    cluster_down
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    login scancel --user=root
    wait_until queue_is_empty
}

@test "on a login node, sweep points to submit, and init writes a plan for the cluster" {
    run login "$MPITUNER" sweep
    assert_status 1
    assert_contains "mpituner submit plan.json"
    assert_equal "$(ls)" ""
    login "$MPITUNER" init >plan.json
    assert_json plan.json '.nodes == [1, 2], .slurm.partition == "debug", (has("ranks_per_node") | not)'
    tiny_plan >tiny.json
    run login "$MPITUNER" sweep tiny.json --here --dry-run
    assert_status 0
}

@test "on two nodes, the variables that act between them are tried" {
    cluster_plan '.ranks_per_node = [1] | .vary.env = "all"' >plan.json
    assert_json "$(login salloc --quiet --nodes=2 "$MPITUNER" sweep plan.json --dry-run --format json)" '.searches[0] |
        .thresholds == ["UCX_RNDV_THRESH", "UCX_ZCOPY_THRESH"], .left_out.UCX_MM_SEG_SIZE == "it acts within a node, and no ranks share one",
        .left_out.UCX_MAX_RNDV_RAILS == "it needs two network adapters"'
}

@test "a dry run shows scripts, node-hours and starts, and leaves nothing" {
    cluster_plan '.nodes = [1, 2] | .budget = "1h" | .slurm = {time: "30m", partition: "debug", options: ["--comment", "x"]}' >plan.json
    run login "$MPITUNER" submit plan.json -o sweep --dry-run
    assert_status 0
    for part in "#SBATCH --nodes=2" "#SBATCH --exclusive" "#SBATCH --comment=x" "#SBATCH --time=0:30:00" \
        "at most 1.50 node-hours" "expected to start at 20" "The time limit is below the budget"; do
        assert_contains "$part"
    done
    [[ ! -e sweep ]]
    queue_is_empty
}

@test "refusals are in Slurm's words, and submit nothing" {
    while IFS='|' read -r edit expected words; do
        cluster_plan "$edit" >plan.json
        run login "$MPITUNER" submit plan.json -o sweep
        assert_status "$expected"
        assert_contains "$words"
        [[ ! -e sweep ]]
    done <<'END'
.slurm.partition = "absent"|1|invalid partition specified: absent
.nodes = [1, 3]|1|Slurm refuses the job for 3 nodes: 
.slurm.options = ["--no-such"]|1|unrecognized option '--no-such'
.max_node_hours = 0.1|2|max_node_hours is 0.1
.slurm.options = ["--nodes=4"]|2|use the plan's "nodes"
.slurm.options = ["-M", "other"]|2|--clusters cannot be given here
. + {nodes: [1, 2], ranks_per_node: [1]}|2|1 node x 1 rank has no partner
.slurm.account = "a\nb"|2|account: sbatch cannot carry a line break
END
    cluster_plan >plan.json
    run login "$MPITUNER" submit plan.json -o $'new\nline'
    assert_status 2
    assert_contains "line break"
    run login "$MPITUNER" submit plan.json -o 'back\slash'
    assert_status 2
    assert_contains "backslash"
    queue_is_empty
}

@test "a cluster is measured and published from options alone" {
    login env LD_PRELOAD="$(steady_preload)" "$MPITUNER" submit --mpi "$MPICC_MPICH" --nodes 2 --ranks-per-node 1 --benchmarks latency \
        --sizes 8 --no-tuning --partition debug -o sweep --wait
    assert_advice sweep '.verdict == "keep-defaults", .nodes == 2'
    run -0 "$MPITUNER" table sweep
    assert_contains "Cluster: testbed. Partition: debug. Interconnect: virtual Ethernet."
    assert_contains "| between nodes |"
}

@test "a job that fails is explained, and status asks for a mend first" {
    cluster_plan '.mpi = [{mpicc: "no-such-mpicc"}]' >plan.json
    run login "$MPITUNER" submit plan.json -o sweep --wait --build-in-job
    assert_status 1
    assert_contains "it ended with:"
    assert_contains "Next: mend what is named above"
}

@test "a queued job is never doubled, and binds the plan" {
    cluster_plan '.slurm.options = ["--hold"]' >plan.json
    login "$MPITUNER" submit plan.json -o sweep
    run login env SQUEUE_STATES=RUNNING SBATCH_JOB_NAME=other "$MPITUNER" submit plan.json -o "$PWD/./sweep"
    assert_contains "is already queued"
    assert_equal "$(login squeue --noheader | wc -l)" 1
    assert_json "$(login "$MPITUNER" status sweep --format json)" '.jobs[0].state == "queued", .finished == false'
    jq '.benchmarks = ["bcast"]' plan.json >other.json
    run login "$MPITUNER" submit other.json -o sweep
    assert_status 2
    assert_contains "another plan"
}

@test "odd names and values stay text, from the plan to the job that follows the advice" {
    local odd=$'a b\'c"d $(touch pwned) `x` %j #;'
    cluster_plan '.ranks_per_node = [1] | .mpi[0].name = $odd + "\n" | .env.ODD = $odd + "\nz" | .slurm.options = ["--comment=" + $odd + "\\"]' \
        --arg odd "$odd" >plan.json
    login "$MPITUNER" submit plan.json -o "$odd" --wait
    [[ $(cat "$odd"/jobs/2-nodes-*.log) == *"Done in"* ]]
    "$MPITUNER" recommend "$odd" --format sbatch >job.sh
    job=$(login sbatch --parsable --wait --output=out job.sh sh -c '[ "$SLURM_PROCID" != 0 ] || printf %s "$ODD"')
    assert_equal "$(<out)" "$odd"$'\nz'
    assert_equal "$(login squeue --noheader --states=all --jobs="$job" --format=%k)" "$odd\\"
    [[ ! -e pwned ]]
    run login "$MPITUNER" submit plan.json -o "$odd"
    assert_contains "already finished"
}

@test "in an allocation, a sweep surveys the ranks' nodes, and survives failures and hangs" {
    touch marker
    cluster_plan '.timeout = "12s" | .benchmarks += ["latency"] | .env.LD_PRELOAD += ":" + $hang |
        .vary.env += {UCX_TLS: ["sm,self"], FAULT: ["hang", "off"], HANG_ONCE: [$marker]}' \
        --arg hang "$(build_mpich_preload finalize_hang)" --arg marker "$PWD/marker" >plan.json
    login salloc --nodes=2 --exclusive sh -c '"$0" sweep plan.json -o sweep && squeue -hs >steps' "$MPITUNER"
    assert_equal "$(<steps)" ""
    assert_json "$(cat sweep/journal-*)" 'select(.type == "survey") | .hosts == ["node1", "node2"], (.transports | index("tcp"))'
    assert_advice sweep '.verdict == "change", .launch[0:2] == ["srun", "--mpi=pmi2"],
        (.rejected | map({(.setting): .}) | add | .["FAULT=hang"].status == "timeout",
            (.["UCX_TLS=sm,self"] | .status == "failed", (.detail | contains("Destination is unreachable"))))'
    [[ ! -e marker ]]
    assert_json "$(launches sweep)" 'map(select(.candidate[0].name == "HANG_ONCE"))[0] |
        .status == "ok", (.timings | length > 0), .seconds < 12' --slurp
    run "$MPITUNER" export sweep
    assert_contains "locality=intra-node"
    assert_contains "locality=inter-node"
}

@test "advice from one node does not break a job on two, and is no advice for two" {
    # Shared memory alone is made the fastest, so that only the rule keeps it out of the advice.
    cluster_plan '.nodes = [1] | .wrapper = ["sh", "-c", "[ \"$UCX_TLS\" != posix ] || export FAULT_FACTOR=0.5 FAULT=slow; exec \"$@\"", "sh"] |
        .vary = {algorithms: {allreduce: ["recursive_doubling"]}, env: {UCX_TLS: ["posix"], FAULT: ["off"]}}' >plan.json
    login "$MPITUNER" submit plan.json -o sweep --wait
    assert_advice sweep '.verdict == "change", .env.UCX_TLS == null, any(.rejected[], .tradeoffs[]; .setting == "UCX_TLS=posix")'
    "$MPITUNER" recommend sweep --format sh >advice.sh
    run login salloc --quiet --nodes=2 --exclusive sh -c '. ./advice.sh; srun --mpi=pmi2 -n4 "$0"' "$(build_mpich_program whereami)"
    assert_status 0
    assert_contains "3 node2"

    run "$MPITUNER" recommend sweep --nodes 2
    assert_status 0
    assert_contains "That job size was not measured. The nearest advice is for mpich"
    assert_contains "one node says nothing about the network"
    run "$MPITUNER" recommend sweep --nodes 2 --format sbatch
    assert_status 1
    assert_contains "The nearest is 1 node x 2 ranks"
}

@test "the task that bears an array's id uses its own node" {
    cluster_plan '.nodes = [1] | .sizes = [8]' >plan.json
    cat >job.sh <<'END'
#!/bin/sh
if [ "$SLURM_JOB_ID" = "$SLURM_ARRAY_JOB_ID" ]; then
    until [ -e started ]; do sleep 0.1; done
    "$1" sweep plan.json --dry-run
    echo "$?" >result
else
    srun sh -c 'touch started; until [ -e result ]; do sleep 0.1; done'
fi
END
    run login sbatch --wait --array=1-2 --nodes=1 --exclusive job.sh "$MPITUNER"
    assert_equal "$(<result) $(cat slurm-*_1.out)" "0 "
}
