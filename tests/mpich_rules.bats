#!/usr/bin/env bats
# The selection files that rules become, under the real MPICH.
# shellcheck disable=SC2030,SC2031 # what a test exports is meant for that test alone

load helper

setup_file() {
    need "$MPICC_MPICH" "$MPIEXEC_MPICH" gdb
    CORRECTNESS=$(build_mpich_program correctness)
    LIBRARY=$(ldd "$CORRECTNESS" | awk '$1 ~ /^libmpi(ch)?\.so/ { print $3 }')
    make --silent -C "$MPITUNER_BUILD" obj/libtuner.a
    EMIT_RULES=$(compile_once emit_rules emit_rules "$MPITUNER_BUILD/obj/libtuner.a" -lcjson)
    # Debian strips the shared library, but the static one of the same build names its functions.
    if nm "$LIBRARY" 2>/dev/null | grep -q MPIR_Allreduce_intra_; then
        SINGLE_CALLS=$(build_mpich_program single_calls)
    else
        SINGLE_CALLS=$(compile_once single_calls single_calls -l:libmpich.a -lhwloc -lucp -lucs)
    fi
    export CORRECTNESS LIBRARY EMIT_RULES SINGLE_CALLS
}

# apply_rules NODES RANKS_PER_NODE RULE...
apply_rules() {
    local code
    code=$("$EMIT_RULES" "$LIBRARY" "$1" "$2" "$BATS_TEST_TMPDIR" "${@:3}")
    eval "$code"
}

forget_rules() {
    unset MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE MPIR_CVAR_CH4_COLL_SELECTION_TUNING_JSON_FILE
}

# Prints COLLECTIVE=ALGORITHM for each leaf that the library can parse, of the collectives that are tuned.
library_algorithms() {
    grep -aoE 'algorithm=MPIR_[A-Za-z_]+_(intra_[a-z_]+|allcomm_nb)' "$LIBRARY" |
        sed -E 's/.*MPIR_//; s/_(intra|allcomm)_/=/; s/.*/\L&/' |
        grep -vE '^(i|neighbor|gatherv|scatterv|alltoallw)' | sort -u
}

# terms NODES RANKS_PER_NODE
terms() {
    library_algorithms | xargs "$EMIT_RULES" "$LIBRARY" "$1" "$2" --terms
}

# rule_sets NODES RANKS_PER_NODE: a set of rules per line. Line N has each collective's Nth allowed algorithm for
# all sizes. The last line switches between them, at sizes among those of the correctness program.
rule_sets() {
    terms "$1" "$2" | awk '
        BEGIN { split("0:4 8:20 21:1024 1028:4096 12292:32771 64K:", ranges) }
        $3 == "refused" { next }
        { n = ++seen[$1]; sets[n] = sets[n] " " $1 "=" $2; if (n > most) most = n }
        $3 == "by-size" && n in ranges { switching = switching " " $1 "=" $2 ":" ranges[n] }
        END { for (n = 1; n <= most; n++) print sets[n]; print switching }'
}

assert_correct() {
    run mpich_run "$1" "$CORRECTNESS"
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

# trace RANKS CALL...: prints a line per call, with the algorithm functions that rank 0 entered for it.
trace() {
    local script=$BATS_TEST_TMPDIR/trace.gdb log=$BATS_TEST_TMPDIR/trace.log name
    {
        printf '%s\n' 'set debuginfod enabled off' 'set breakpoint pending on'
        printf '%s\n' 'dprintf call_begins,"trace: %s\n",argument' 'dprintf call_ends,"trace: end\n"'
        for name in $(library_algorithms | sed 's/=nb$/_allcomm_nb/; s/=/_intra_/'); do
            printf '%s\n' "dprintf MPIR_${name^},\"trace: $name\\n\""
        done
        echo run
    } >"$script"
    # shellcheck disable=SC2016 # each rank's shell expands these
    mpich_run "$1" bash -c '((PMI_RANK)) || set -- gdb -nx -batch -x "$0" --args "$@"; exec "$@"' \
        "$script" "$SINGLE_CALLS" "${@:2}" >"$log" || complain "$(<"$log")" || return
    awk '$1 != "trace:" { next }
        $2 ~ /:/ { line = $2; next }
        $2 == "end" { print line; line = ""; next }
        line { sub(/_(intra|allcomm)_/, "=", $2); line = line " " $2 }' "$log"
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
    assert_equal "$(terms 1 2 | awk '$3 == "refused" { print $1, $2 }')" "alltoall pairwise_sendrecv_replace
alltoallv pairwise_sendrecv_replace
scan smp"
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
    jq --arg guard "$1" --arg leaf "_intra_$2" '
        walk(if type == "object" and (.[$guard] // {} | keys | any(endswith($leaf))) then .[$guard] else . end)' \
        "$MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE" >"$file"
    export MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE=$file
}

@test "without its guard, a restricted algorithm crashes the correctness program" {
    local rule guard
    while read -r rule guard; do
        forget_rules
        apply_rules 1 2 "$rule"
        assert_correct 2
        unguard "$guard" "${rule#*=}"
        run mpich_run 2 "$CORRECTNESS"
        ((status != 0 && status != 124))
        refute_contains "every collective is correct"
    done <<'END'
reduce_scatter=recursive_halving is_commutative=yes
reduce_scatter=pairwise is_block_regular=yes
reduce_scatter=noncommutative is_block_regular=yes
allreduce=reduce_scatter_allgather count=any
alltoall=pairwise is_sendbuf_inplace=no
END
}

@test "without its guard, smp gives a wrong result, which the correctness program names" {
    export MPIR_CVAR_NUM_CLIQUES=2
    apply_rules 2 2 allreduce=smp
    unguard is_commutative=yes smp
    run mpich_run 4 "$CORRECTNESS"
    ((status != 0))
    assert_contains "WRONG: allreduce on MPI_COMM_WORLD, count 1, root 3, non-commutative user operation"
}

ranged_rules() {
    apply_rules 1 2 allreduce=recursive_doubling:64:1024 allreduce=nb:1025:2K allreduce=recursive_doubling:1M: \
        alltoall=pairwise:16:1000 allgather=ring:100:300 allgatherv=brucks:100:300 \
        reduce_scatter=pairwise:50:4096 reduce_scatter_block=pairwise:50:4096 \
        bcast=scatter_ring_allgather:0:99 reduce=binomial:4K:8K barrier=dissemination
}

@test "algorithms switch exactly at both ends of each range, and the default runs outside" {
    assert_choices 2 ranged_rules allreduce:63 'allreduce:64 allreduce=recursive_doubling' \
        'allreduce:1024 allreduce=recursive_doubling' 'allreduce:1025 allreduce=nb' \
        'allreduce:2048 allreduce=nb' allreduce:2049 allreduce:1048575 \
        'allreduce:1048576 allreduce=recursive_doubling' \
        alltoall:15 'alltoall:16 alltoall=pairwise' 'alltoall:1000 alltoall=pairwise' alltoall:1001 \
        allgather:99 'allgather:100 allgather=ring' 'allgather:300 allgather=ring' allgather:301 \
        allgatherv:99 'allgatherv:100 allgatherv=brucks' 'allgatherv:300 allgatherv=brucks' allgatherv:301 \
        reduce_scatter:49 'reduce_scatter:50 reduce_scatter=pairwise' \
        'reduce_scatter:4096 reduce_scatter=pairwise' reduce_scatter:4097 \
        reduce_scatter_block:48 'reduce_scatter_block:50 reduce_scatter_block=pairwise' \
        'reduce_scatter_block:4096 reduce_scatter_block=pairwise' reduce_scatter_block:4098 \
        'bcast:99 bcast=scatter_ring_allgather' bcast:100 \
        reduce:4095 'reduce:4096 reduce=binomial' 'reduce:8192 reduce=binomial' reduce:8193 \
        'barrier:0 barrier=dissemination'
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
    assert_choices 2 ranged_rules allreduce:63 'allreduce:64 allreduce=recursive_doubling'
}

@test "a rule does not reach the inner steps of another collective" {
    bcast_rule() {
        apply_rules 1 2 bcast=scatter_ring_allgather
    }
    assert_contains "$(trace 2 barrier:0)" bcast=binomial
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
barrier:0 barrier=dissemination"
}
