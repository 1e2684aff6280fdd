#!/usr/bin/env bats
# A rank order from a profile, under each launcher. The link is so slow that it decides whatever the machine's load.
# shellcheck disable=SC2016 # jq and inner shells expand these

# bats file_tags=long
load helper
load cluster

# Ranks 0 and 3 exchange, and ranks 1 and 2, which suits neither block nor cyclic.
setup_file() {
    quicken_builds
    TESTBED_RATE=150mbit cluster_up 2
    cd "$BATS_FILE_TMPDIR" || return
    NAP=$(build_mpich_preload nap)
    export NAP PROFILE=$PWD/app.json
    login env LD_PRELOAD="$NAP" "$MPITUNER" profile -o "$PROFILE" -- \
        srun --mpi=pmi2 -N2 -n4 "$(build_mpich_program stencil_app)" 0 65536 50 0 >/dev/null
    printf '%s\n' '#!/bin/sh' '[ "${PMI_RANK-}" != 0 ] || read -r _' \
        'echo "rank ${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-$SLURM_PROCID}} $(hostname) $(grep Cpus_allowed_list /proc/self/status | cut -f2)"' |
        install /dev/stdin where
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

# order_plan JQ_FILTER
order_plan() {
    jq --null-input '{mpi: [{mpicc: env.MPICC_MPICH}], profile: env.PROFILE, vary: {distribution: ["profile"]},
        env: {LD_PRELOAD: env.NAP, OMPI_MCA_mpi_yield_when_idle: 1}} | '"$1" >plan.json
}

# order_applies JQ_FILTER: runs a sweep until it has launched the order once.
order_applies() {
    order_plan '.launcher = "mpiexec" | '"$1"
    login "$MPITUNER" submit plan.json -o sweep
    is_tried() { launches sweep | grep -q '"profile"'; }
    wait_long_until is_tried
    assert_json "$(launches sweep)" 'map(select(.candidate != []))[0] | .status == "ok",
        .ranks == ["node1 0", "node2 0", "node2 1", "node1 1"],
        .checks[0].evidence == "every rank ran where the order put it, so 0% of the profile'\''s traffic crosses nodes, against 100% under block"' --slurp
}

@test "under srun the order is confirmed, and its job script follows it in another job" {
    order_plan .
    login "$MPITUNER" submit plan.json -o sweep --wait
    assert_advice sweep '.confirmed, [.settings[] | .setting, .status] == ["distribution=profile", "ok"], .speedup.median > 2'
    "$MPITUNER" recommend sweep --format sbatch >job.sh
    login sbatch --wait --output=out job.sh "$BATS_FILE_TMPDIR/where"
    assert_equal "$(grep ^rank out | sort)" $'rank 0 node1 0\nrank 1 node2 0\nrank 2 node2 1\nrank 3 node1 1'
}

@test "Hydra 4.0 follows an order that repeats" {
    order_applies .
}

@test "Hydra 5 follows an order that does not repeat" {
    need "$MPITUNER_PEERS/mpich5/bin/mpiexec"
    printf '%s\n' '0 0' '1 0' '0 1' '0 2' '1 1' '1 2' >order
    run -0 login env MPITUNER_RANK_ORDER=order salloc --quiet --nodes=2 --exclusive "$MPITUNER" order -- \
        "$MPITUNER_PEERS/mpich5/bin/mpiexec" -n 6 -rankmap '{node-numbers}' "$BATS_FILE_TMPDIR/where"
    assert_equal "$(grep ^rank <<<"$output" | sort | cut -d' ' -f3 | xargs)" "node1 node2 node1 node1 node2 node2"
}

@test "Open MPI follows the order" {
    need mpiexec.openmpi
    order_applies '.mpi = [{mpicc: "mpicc.openmpi"}] | del(.env.LD_PRELOAD)'
}

@test "a script that falls back to the library's defaults keeps the order, which its launch line needs" {
    # Only the script is read, so any two tuning files will do.
    local files=("$TESTS_DIR"/../results/example/tuning/*)
    MPITUNER_RANK_ORDER=${files[0]} RULES=${files[1]} SHAPE_LIBRARY=other sweep_add_shape 1 2 MPITUNER_RANK_ORDER RULES
    "$MPITUNER" recommend shapes --format sh >advice.sh
    rm "shapes/tuning/${files[1]##*/}"
    run -0 sh -c '. ./advice.sh; echo "${RULES-no rules}, ${MPITUNER_RANK_ORDER##*/}"'
    assert_contains "no rules, ${files[0]##*/}"
}

@test "a rank takes the cores of its slot, and an order that does not fit is refused" {
    export MPITUNER_RANK_ORDER=$PWD/order
    printf '\xef\xbb\xbf0 1\r\n0 0\r\n' >order
    run -0 mpich_run 2 "$MPITUNER" bind --order -- sh -c '[ "$PMI_RANK" != 0 ] || read -r _; echo "$PMI_RANK $MPITUNER_BOUND"'
    first=$(sed -n 's/^0 cpus=\([0-9]*\).*/\1/p' <<<"$output") second=$(sed -n 's/^1 cpus=\([0-9]*\).*/\1/p' <<<"$output")
    ((first > second))
    run -2 env MPI_LOCALRANKID=0 MPI_LOCALNRANKS=3 PMI_RANK=0 PMI_SIZE=3 "$MPITUNER" bind --order -- true
    assert_contains "the rank order is for 2 ranks on 1 node"
    run -2 "$MPITUNER" order -- true
    assert_contains "neither {hosts}"
    printf '0 0\n1 0\n1 1\n0 1\n' >order
    run -0 login salloc --quiet --nodes=2 "$MPITUNER" order
    assert_equal "$output" $'node1\nnode2\nnode2\nnode1'
    run -2 "$MPITUNER" order
    assert_contains "is for 2 nodes, and 1 is at hand"
    printf '0 0\nnode2 0\n' >order
    run -2 "$MPITUNER" order
    assert_contains "rank 1 lacks the numbers"
    order_plan 'del(.profile)'
    run -2 "$MPITUNER" sweep plan.json
    assert_contains 'add the file that `mpituner profile` wrote'
}
