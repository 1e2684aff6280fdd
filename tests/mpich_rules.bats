#!/usr/bin/env bats
# The selection files that rules become, under the real MPICH 4. The links to this file run it on MPICH 5 and MVAPICH.
# shellcheck disable=SC2030,SC2031 # what a test exports is meant for that test alone

# bats file_tags=one-core,long
load helper
load mpich

setup_file() {
    case ${BATS_TEST_FILENAME##*/} in
    mpich5_rules.bats) library_use mpich5 ;;
    mvapich_rules.bats) library_use mvapich ;;
    *) library_use mpich4 ;;
    esac
}

# rule_sets NODES RANKS_PER_NODE: a set of rules per line. Line N has each collective's Nth allowed algorithm for
# all sizes. The last line switches between them, at sizes among those of the conformance pass.
rule_sets() {
    terms "$1" "$2" | awk '
        BEGIN { split("0:4 8:20 21:1024 1028:4096 12292:32771 64K:", ranges) }
        $3 == "refused" { next }
        { n = ++seen[$1]; sets[n] = sets[n] " " $1 "=" $2; if (n > most) most = n }
        $3 == "by-size" && n in ranges { switching = switching " " $1 "=" $2 ":" ranges[n] }
        END { for (n = 1; n <= most; n++) print sets[n]; print switching }'
}

assert_correct() {
    run conformance "$1"
    assert_status 0
    assert_contains "every collective is correct on $1 ranks"
}

# assert_every_algorithm_correct NODES RANKS_PER_NODE RANKS...
assert_every_algorithm_correct() {
    local sets set rules ranks
    mapfile -t sets < <(rule_sets "$1" "$2")
    ((${#sets[@]} >= 4))
    for set in "${sets[@]}"; do
        echo "under$set"
        read -ra rules <<<"$set"
        forget_rules
        apply_rules "$1" "$2" "${rules[@]}"
        for ranks in "${@:3}"; do
            assert_correct "$ranks"
        done
    done
}

# assert_choices RANKS RULES_COMMAND 'CALL [ALGORITHM...]'...: after the command, each call runs exactly those
# algorithms, which its default does not. A call that lists none runs exactly what it ran before.
assert_choices() {
    local rows=("${@:3}") default expected=() i
    mapfile -t default < <(trace "$1" "${rows[@]%% *}")
    for i in "${!rows[@]}"; do
        assert_contains "${default[i]}" "${rows[i]%% *} "
        [[ ${rows[i]} != "${default[i]}" ]] || complain "the default is the same: ${rows[i]}"
        if [[ ${rows[i]} == *' '* ]]; then expected+=("${rows[i]}"); else expected+=("${default[i]}"); fi
    done
    "$2"
    assert_equal "$(trace "$1" "${rows[@]%% *}")" "$(printf '%s\n' "${expected[@]}")"
}

@test "of the library's algorithms, only those that no file can choose safely are refused" {
    local refused=(alltoall{,v}"=pairwise_sendrecv_replace" "scan=smp")
    [[ $MPI_NAME != mpich5 ]] || refused+=(allreduce=ccl)
    [[ $MPI_NAME != mvapich ]] || refused+=(bcast=osu_{knomial,pairwise,pipelined} reduce=osu_knomial allgather=osu_gather_bcast)
    assert_equal "$(terms 1 2 | awk '$3 == "refused" { print $1 "=" $2 }' | sort)" "$(printf '%s\n' "${refused[@]}" | sort)"
    assert_equal "$(terms 1 2 | awk '$3 == "all-sizes" { print $1 }' | sort -u | xargs)" \
        "alltoallv barrier exscan gather scan scatter"
}

@test "under files for 2 ranks, every algorithm is correct at 2, 3 and 4 ranks" {
    assert_every_algorithm_correct 1 2 2 3 4
}

@test "under files for 3 ranks, every algorithm is correct" {
    assert_every_algorithm_correct 1 3 3
}

@test "under files for 4 ranks, every algorithm is correct" {
    assert_every_algorithm_correct 1 4 4
}

@test "under files for 2 simulated nodes of 2 ranks, every algorithm is correct" {
    export MPIR_CVAR_NUM_CLIQUES=2
    assert_every_algorithm_correct 2 2 4
}

# unguard GUARD LEAF: wherever the guard leads straight to the leaf, puts the leaf in the guard's place.
unguard() {
    local file=$BATS_TEST_TMPDIR/unguarded.json
    jq --arg guard "$1" --arg leaf "$2" '
        walk(if type == "object" and (.[$guard] // {} | keys | any(endswith($leaf))) then .[$guard] else . end)' \
        "$MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE" >"$file"
    export MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE=$file
}

@test "trap 4: without its guard, a restricted algorithm fails the conformance pass" {
    local rule guard trips
    while read -r rule guard trips; do
        # This build of MPICH 5 has no assertions.
        [[ $MPI_NAME != mpich5 || $trips != assertion ]] || continue
        forget_rules
        apply_rules 1 2 "$rule"
        assert_correct 2
        unguard "$guard" "_intra_${rule#*=}"
        run conformance 2
        ((status != 0 && status != 124))
        refute_contains "every collective is correct"
    done <<'END'
reduce_scatter=recursive_halving is_commutative=yes
reduce_scatter=pairwise is_block_regular=yes assertion
reduce_scatter=noncommutative is_block_regular=yes
allreduce=reduce_scatter_allgather count=any assertion
alltoall=pairwise is_sendbuf_inplace=no
END
}

@test "trap 4: without its guard, smp gives a wrong result, which the conformance pass names" {
    export MPIR_CVAR_NUM_CLIQUES=2
    apply_rules 2 2 allreduce=smp
    unguard is_commutative=yes Allreduce_intra_smp
    run -3 conformance 4
    assert_contains "wrong result of allreduce+non-commutative at 4 B"
}

ranged_rules() {
    apply_rules 1 2 allreduce=recursive_doubling:64:1024 allreduce=nb:1025:2K allreduce=recursive_doubling:1M: \
        alltoall=brucks:16:1000 allgather=ring:100:300 allgatherv=brucks:100:300 \
        reduce_scatter=pairwise:50:4096 reduce_scatter_block=pairwise:50:4096 \
        bcast=scatter_ring_allgather:2:99 reduce=binomial:4K:8K barrier=nb
}

@test "algorithms switch exactly at both ends of each range, and the default runs outside" {
    assert_choices 2 ranged_rules allreduce:63 'allreduce:64 allreduce=recursive_doubling' \
        'allreduce:1024 allreduce=recursive_doubling' 'allreduce:1025 allreduce=nb' \
        'allreduce:2048 allreduce=nb' allreduce:2049 allreduce:1048575 \
        'allreduce:1048576 allreduce=recursive_doubling' \
        alltoall:15 'alltoall:16 alltoall=brucks' 'alltoall:1000 alltoall=brucks' alltoall:1001 \
        allgather:99 'allgather:100 allgather=ring' 'allgather:300 allgather=ring' allgather:301 \
        allgatherv:99 'allgatherv:100 allgatherv=brucks' 'allgatherv:300 allgatherv=brucks' allgatherv:301 \
        reduce_scatter:49 'reduce_scatter:50 reduce_scatter=pairwise' \
        'reduce_scatter:4096 reduce_scatter=pairwise' reduce_scatter:4097 \
        reduce_scatter_block:48 'reduce_scatter_block:50 reduce_scatter_block=pairwise' \
        'reduce_scatter_block:4096 reduce_scatter_block=pairwise' reduce_scatter_block:4098 \
        'bcast:99 bcast=scatter_ring_allgather' bcast:100 \
        reduce:4095 'reduce:4096 reduce=binomial' 'reduce:8192 reduce=binomial' reduce:8193 \
        'barrier:0 barrier=nb'
}

CALLS_IN_RANGE=(allreduce:1024 alltoall:16 allgather:100 reduce_scatter:50 bcast:99 reduce:4096 barrier:0)

@test "at another number of ranks the default runs" {
    assert_choices 3 ranged_rules "${CALLS_IN_RANGE[@]}"
}

@test "with the same ranks on other nodes the default runs" {
    other_nodes() {
        MPIR_CVAR_NUM_CLIQUES=1 ranged_rules
    }
    export MPIR_CVAR_NUM_CLIQUES=2
    assert_choices 2 other_nodes "${CALLS_IN_RANGE[@]}"
}

@test "rules for 2 simulated nodes apply there, and not to 4 ranks on one node" {
    two_nodes() {
        apply_rules 2 2 allreduce=recursive_doubling:0:1024 allgather=ring:100:300
    }
    MPIR_CVAR_NUM_CLIQUES=2 assert_choices 4 two_nodes 'allreduce:1024 allreduce=recursive_doubling' \
        allreduce:1025 allgather:99 'allgather:100 allgather=ring' 'allgather:300 allgather=ring' allgather:301
    forget_rules
    assert_choices 4 two_nodes allreduce:1024 allgather:100
}

@test "rules apply when every rank counts as a node" {
    export MPIR_CVAR_NOLOCAL=1
    assert_choices 2 ranged_rules 'allreduce:2048 allreduce=nb' allreduce:2049
}

@test "trap 3: a file with only the tuned collective crashes a program, and the emitted one does not" {
    apply_rules 1 2 allreduce=recursive_doubling
    assert_correct 2
    jq '{"collective=allreduce"}' "$MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE" >"$BATS_TEST_TMPDIR/partial.json"
    MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE=$BATS_TEST_TMPDIR/partial.json run conformance 2
    ((status != 0 && status != 124))
}

@test "a rule does not reach the inner steps of another collective" {
    bcast_rule() {
        apply_rules 1 2 bcast=scatter_ring_allgather
    }
    # Keeps the barrier out of shared memory, where it would have no inner steps.
    export MPIR_CVAR_BARRIER_POSIX_INTRA_ALGORITHM=mpir MPIR_CVAR_BCAST_POSIX_INTRA_ALGORITHM=mpir
    assert_contains "$(trace 2 barrier:0)" " bcast="
    assert_choices 2 bcast_rule barrier:0 'bcast:1 bcast=scatter_ring_allgather'
}

@test "a site's own files and switched-off device collectives stay in force" {
    more_rules() {
        apply_rules 1 2 allgather=brucks:200:400
    }
    ranged_rules
    export MPICH_COLL_SELECTION_TUNING_JSON_FILE=$MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE
    export MPIR_CVAR_ALLGATHER_DEVICE_COLLECTIVE=0
    unset MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE
    assert_choices 2 more_rules allgather:199 'allgather:200 allgather=brucks' allgather:401 barrier:0
    assert_equal "$(trace 2 allgather:199 barrier:0)" "allgather:199 allgather=ring
barrier:0 barrier=nb"
}

# shape_with_rules NODES RANKS_PER_NODE RULE...
shape_with_rules() {
    apply_rules "$@"
    sweep_add_shape "$1" "$2" MPIR_CVAR_{,CH4_}COLL_SELECTION_TUNING_JSON_FILE
    forget_rules
}

one_file() {
    eval "$("$MPITUNER" recommend shapes --nodes 1 --ranks-per-node 2 --one-file --tuning-dir merged --format sh)"
}

@test "one file holds the rules of several shapes, each for its own ranks and ranks per node" {
    cd "$BATS_TEST_TMPDIR"
    shape_with_rules 1 2 alltoall=brucks:16:1000 allreduce=nb:64:
    shape_with_rules 1 3 alltoall=nb:16:100 allgather=ring
    shape_with_rules 1 4 alltoall=nb:0:50
    shape_with_rules 2 2 alltoall=nb:60:70
    assert_choices 2 one_file alltoall:15 'alltoall:16 alltoall=brucks' 'allreduce:64 allreduce=nb' allgather:8
    forget_rules
    assert_choices 3 one_file 'alltoall:100 alltoall=nb' alltoall:101 allreduce:64 'allgather:8 allgather=ring'
    forget_rules
    assert_choices 4 one_file 'alltoall:50 alltoall=nb' alltoall:60
    forget_rules
    MPIR_CVAR_NUM_CLIQUES=2 assert_choices 4 one_file alltoall:50 'alltoall:60 alltoall=nb'
    assert_correct 4
    run -2 "$MPITUNER" recommend shapes --one-file
    assert_contains --tuning-dir
}
