#!/usr/bin/env bats
# Rules files, forced algorithms and sweeps under the real Open MPI 4 and 5.
# shellcheck disable=SC2016,SC2030,SC2031 # jq and inner shells expand these; a test exports for itself alone
# shellcheck disable=SC2317 # for_both_versions calls each test's check

# bats file_tags=long
load helper
export BATS_TEST_TIMEOUT=600

# use VERSION: selects that Open MPI, whose programs are in $WORK.
use() {
    local prefix=$MPITUNER_PEERS/openmpi5/bin
    if (($1 == 4)); then
        MPICC=mpicc.openmpi MPIEXEC=mpiexec.openmpi INFO=ompi_info
    else
        MPICC=$prefix/mpicc MPIEXEC=$prefix/mpiexec INFO=$prefix/ompi_info
        export "${QUICK_OPENMPI?}"
    fi
    WORK=$BATS_FILE_TMPDIR/$1
    forget_rules
}

# for_both_versions COMMAND...: side by side, since launches mostly wait. Each has a directory of its own.
for_both_versions() {
    local version jobs=() job failed=0
    for version in 4 5; do
        (
            use "$version"
            cd "$(mktemp -d -p "${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}")" || exit
            "$@"
        ) &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do
        wait "$job" || complain "failed under Open MPI $((job == jobs[0] ? 4 : 5))" || failed=1
    done
    return "$failed"
}

forget_rules() {
    unset "${!OMPI_MCA_coll@}"
}

# Version 5 will not keep to the loopback interface while there is another.
ISOLATED=(unshare --net sh -c 'ip link set lo up && exec "$@"' -)
((EUID == 0)) || ISOLATED=(unshare --map-root-user "${ISOLATED[@]:1}")

# Naming what it would choose anyway spares each launch a search for fabrics.
launch() {
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader timeout --kill-after=5 "$MPI_TIMEOUT" \
        "${ISOLATED[@]}" "$MPIEXEC" --oversubscribe --bind-to none -n "$@" </dev/null
}

programs_build() {
    local name program
    mkdir "$WORK"
    "$INFO" --all --parsable >"$WORK/info"
    program=$(build_bench "openmpi${WORK##*/}" "$MPICC")
    ln -s "$program" "$WORK/bench"
    for name in single_calls emit_linked_rules; do
        program=$(MPICC_MPICH=$MPICC compile_once "$name" "openmpi${WORK##*/}-$name" "$MPITUNER_BUILD/obj/libtuner.a" -lcjson)
        ln -s "$program" "$WORK/$name"
    done
}

setup_file() {
    need mpicc.openmpi mpiexec.openmpi ompi_info "$MPITUNER_PEERS/openmpi5/bin/mpiexec" gdb jq unshare ip
    quicken_builds
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
    make --silent -C "$MPITUNER_BUILD" obj/libtuner.a
    for_both_versions programs_build
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# apply_rules RANKS RULE...
apply_rules() {
    local code
    code=$("$WORK/emit_linked_rules" "$WORK/info" "$1" "$PWD" "${@:2}")
    eval "$code"
}

# terms RANKS: for each algorithm that the benchmark lists.
terms() {
    [[ -e $WORK/survey ]] || launch 2 "$WORK/bench" --survey --quiet --output "$WORK/survey"
    jq -r 'select(.type == "algorithms") | .benchmark + "=" + .names[]' "$WORK/survey" |
        xargs "$WORK/emit_linked_rules" "$WORK/info" "$1" --terms
}

# rule_sets RANKS: line N has each collective's Nth allowed algorithm. The last switches between them by size.
rule_sets() {
    terms "$1" | awk -F '[ ]' '
        BEGIN { split("0:4 8:20 21:1024 1028:4096 12292:32771 65536:", ranges, " ") }
        $2 == "refused" || /seg=64K|bcast=.*seg=/ { next }
        { split($1, parts, "="); n = ++seen[parts[1]]; sets[n] = sets[n] " " $1; if (n > most) most = n }
        $2 == "by-size" && n in ranges { switching = switching " " $1 ":" ranges[n] }
        END { for (n = 1; n <= most; n++) print sets[n]; print switching }'
}

# assert_correct RANKS RULES
assert_correct() {
    run launch "$1" "$WORK/bench" --conformance
    [[ $status == 0 && $output == *"every collective is correct on $1 ranks"* ]] || complain "under$2:" "$output"
}

# assert_every_algorithm_correct TUNED_RANKS RANKS...: three launches at a time.
assert_every_algorithm_correct() {
    local sets set rules ranks jobs=() job
    mapfile -t sets < <(rule_sets "$1")
    ((${#sets[@]} >= 6))
    for set in "${sets[@]}"; do
        read -ra rules <<<"$set"
        forget_rules
        apply_rules "$1" "${rules[@]}"
        for ranks in "${@:2}"; do
            assert_correct "$ranks" "$set" &
            jobs+=($!)
            ((${#jobs[@]} < 3)) || { wait "${jobs[0]}"; jobs=("${jobs[@]:1}"); }
        done
    done
    for job in "${jobs[@]}"; do
        wait "$job"
    done
}

# debugged RANKS PROGRAM...: prints the calls that single_calls announces, and the algorithms that rank 0 enters.
debugged() {
    local name
    {
        printf '%s\n' 'set breakpoint pending on' 'sharedlibrary libmpi[.]'
        [[ $2 != */single_calls ]] || printf '%s\n' 'dprintf call_begins,"trace: %s\n",argument'
        for name in allreduce_intra_{basic_linear,nonoverlapping,recursivedoubling,ring,ring_segmented,redscat_allgather} \
            alltoall_intra_{basic_linear,pairwise,bruck,linear_sync,two_procs} allgather_intra_{ring,bruck} \
            bcast_intra_{knomial,pipeline} reduce_intra_in_order_binary reduce_scatter_intra_butterfly \
            reduce_scatter_block_intra_recursivehalving; do
            printf '%s\n' "dprintf ompi_coll_base_$name,\"trace: ${name/_intra_/=}\\n\""
        done
    } >trace.gdb
    launch "$1" "$DEBUG_RANK_0" trace.gdb "${@:2}" >trace.log || complain "$(<trace.log)" || return
    tr -d '\r' <trace.log | sed -n 's/^trace: //p'
}

# trace RANKS CALL...: prints a line per call, with the first watched algorithm that it entered.
trace() {
    debugged "$1" "$WORK/single_calls" "${@:2}" |
        awk '/:/ { if (line) print line; line = $0; next } line && line !~ / / { line = line " " $0 } END { print line }'
}

ranged_rules() {
    apply_rules 2 allreduce=basic_linear:64:1024 allreduce=nonoverlapping:1025:2048 alltoall=modified_bruck:16:1000 \
        allgather=ring:100:300 bcast=knomial/seg=8K:16384: reduce=in-order_binary:4096:8192 \
        reduce_scatter=butterfly:50:4096 reduce_scatter_block=recursive_halving:50:4096
}

# Under ranged_rules. A call that names no algorithm runs the default.
CHOICES=(allreduce:63 'allreduce:64 allreduce=basic_linear' 'allreduce:1024 allreduce=basic_linear'
    'allreduce:1025 allreduce=nonoverlapping' 'allreduce:2048 allreduce=nonoverlapping' allreduce:2049
    alltoall:15 'alltoall:16 alltoall=bruck' 'alltoall:1000 alltoall=bruck' alltoall:1001
    allgather:99 'allgather:100 allgather=ring' 'allgather:300 allgather=ring' allgather:301
    bcast:16383 'bcast:16384 bcast=knomial' reduce:4095 'reduce:4096 reduce=in_order_binary'
    'reduce:8192 reduce=in_order_binary' reduce:8193 reduce_scatter:49 'reduce_scatter:50 reduce_scatter=butterfly'
    'reduce_scatter:4096 reduce_scatter=butterfly' reduce_scatter:4097
    reduce_scatter_block:48 'reduce_scatter_block:50 reduce_scatter_block=recursivehalving'
    'reduce_scatter_block:4096 reduce_scatter_block=recursivehalving' reduce_scatter_block:4098)

checks() {
    cat sweep/journal-*.jsonl 2>/dev/null | jq -Rr 'fromjson? | .checks[]? | "\(.name)=\(.value) \(.status) \(.evidence)"'
}

has_checks() {
    local recorded check
    recorded=$(checks)
    for check; do
        [[ $recorded == *"$check"* ]] || return 1
    done
}

# assert_sweep_checks JQ_FILTER 'VARIABLE=VALUE STATUS EVIDENCE'...: sweeps a tiny plan until its launches have these checks.
assert_sweep_checks() {
    jq -n --arg mpicc "$MPICC" --arg mpiexec "$MPIEXEC" --arg steady "$(steady_preload)" '{
        mpi: [{mpicc: $mpicc, mpiexec: $mpiexec}], env: {LD_PRELOAD: $steady},
        ranks_per_node: [2], benchmarks: ["allreduce"], sizes: [1024], budget: "10m"} | '"$1" >plan.json
    timeout 280 "${ISOLATED[@]}" "$MPITUNER" sweep plan.json -o sweep </dev/null >log 2>&1 3>&- &
    while kill -0 $! 2>/dev/null && ! has_checks "${@:2}"; do
        sleep 1
    done
    kill $! 2>/dev/null || true
    wait $! || true
    has_checks "${@:2}" || complain "expected:" "${@:2}" "got:" "$(checks | sort -u)" "$(<log)"
}

# bats test_tags=one-core
@test "algorithms switch exactly at both ends of each range, and the default runs outside" {
    check() {
        mapfile -t expected < <(trace 2 "${CHOICES[@]%% *}")
        for i in "${!CHOICES[@]}"; do
            [[ ${CHOICES[i]} == *' '* ]] || continue
            [[ ${CHOICES[i]} != "${expected[i]}" ]] || complain "the default is the same: ${CHOICES[i]}"
            expected[i]=${CHOICES[i]}
        done
        ranged_rules
        assert_equal "$(trace 2 "${CHOICES[@]%% *}")" "$(printf '%s\n' "${expected[@]}")"
    }
    for_both_versions check
}

# shape_with_rules NODES RANKS_PER_NODE RULE...
shape_with_rules() {
    apply_rules $(($1 * $2)) "${@:3}"
    sweep_add_shape "$1" "$2" OMPI_MCA_coll_tuned_dynamic_rules_filename
    forget_rules
}

# bats test_tags=one-core
@test "one file holds the rules of several shapes, but not of two with the same number of ranks" {
    check() {
        shape_with_rules 1 2 allreduce=basic_linear:64:1024
        shape_with_rules 1 3 allreduce=nonoverlapping:64: allgather=ring
        shape_with_rules 1 4 allreduce=basic_linear
        shape_with_rules 2 2 allreduce=nonoverlapping
        default=$(trace 4 allreduce:64)
        "$MPITUNER" recommend shapes --one-file --tuning-dir merged --format json >advice.json
        assert_json advice.json '.recommendations | (map(.files) | .[0] == .[1], (unique | length == 3)),
            (.[2].notes | any(contains("cannot tell it from 2 nodes x 2 ranks")))'
        export OMPI_MCA_coll_tuned_use_dynamic_rules=1
        eval "$("$MPITUNER" recommend shapes --nodes 1 --ranks-per-node 2 --one-file --tuning-dir merged --format sh)"
        assert_equal "$(trace 2 allreduce:64)" "allreduce:64 allreduce=basic_linear"
        assert_equal "$(trace 3 allreduce:64 allgather:8 | xargs)" "allreduce:64 allreduce=nonoverlapping allgather:8 allgather=ring"
        assert_equal "$(trace 4 allreduce:64)" "$default"
    }
    for_both_versions check
}

# bats test_tags=one-core
@test "on smaller and larger communicators the default runs" {
    check() {
        default=$(trace 2 allreduce:64 && trace 4 allreduce:64)
        refute_contains "$default" nonoverlapping
        apply_rules 3 allreduce=nonoverlapping
        assert_equal "$(trace 3 allreduce:64)" "allreduce:64 allreduce=nonoverlapping"
        assert_equal "$(trace 2 allreduce:64 && trace 4 allreduce:64)" "$default"
    }
    for_both_versions check
}

# bats test_tags=one-core
@test "under files for 2 ranks, every algorithm is correct at 2, 3 and 4 ranks" {
    for_both_versions assert_every_algorithm_correct 2 2 3 4
}

# bats test_tags=one-core
@test "under files for 3 and for 4 ranks, every algorithm is correct" {
    for_both_versions assert_every_algorithm_correct 3 3
    for_both_versions assert_every_algorithm_correct 4 4
}

# bats test_tags=one-core
@test "a forced algorithm reaches coll_tuned past a component that outranks it, and the default does not" {
    check() {
        export OMPI_MCA_coll_basic_priority=50
        bench=("$WORK/bench" alltoall --sizes 64 --cell-time 100us --quiet)
        assert_equal "$(debugged 2 "${bench[@]}" | grep alltoall | sort -u)" alltoall=basic_linear
        assert_equal "$(debugged 2 "${bench[@]}" --algorithms alltoall:pairwise,alltoall:modified_bruck |
            grep alltoall | sort -u | xargs)" "alltoall=basic_linear alltoall=bruck alltoall=pairwise"
    }
    for_both_versions check
}

# bats test_tags=one-core
@test "a segment size reaches the library, and an algorithm that would fall back is ignored" {
    check() {
        run -0 debugged 2 "$WORK/bench" allreduce --sizes 1M --cell-time 100us --algorithms allreduce:segmented_ring/seg=8K
        assert_equal "$(grep allreduce=ring <<<"$output" | sort -u)" allreduce=ring_segmented # without a size, ring too
        launch 3 "$WORK/bench" allreduce allgather --sizes 16 --cell-time 100us --algorithms all --output results
        assert_equal "$(jq -r 'select(.status == "ignored") | .algorithm' results | xargs)" \
            "ring segmented_ring/seg=8K segmented_ring/seg=64K recursive_doubling neighbor two_proc"
    }
    for_both_versions check
}

# bats test_tags=one-core
@test "trap 6: a rules file acts only with the switch that is handed out with it" {
    check() {
        apply_rules 2 allreduce=nonoverlapping
        assert_equal "$(trace 2 allreduce:64)" "allreduce:64 allreduce=nonoverlapping"
        export OMPI_MCA_coll_tuned_use_dynamic_rules=0
        assert_equal "$(trace 2 allreduce:64)" "allreduce:64 allreduce=recursivedoubling"
        launch 2 "$WORK/bench" allreduce --sizes 64 --algorithms allreduce:nonoverlapping --output results
        assert_json results 'select(.algorithm) | .status == "ignored", (.detail | test("use_dynamic_rules"))'
    }
    for_both_versions check
}

@test "under a component that outranks coll_tuned, algorithms get no rule, since its own choice was not timed" {
    use 4
    local shim
    shim=$(MPICC_MPICH=$MPICC compile_once fault openmpi-fault.so -shared -fPIC):$(steady_preload)
    # The shim slows MPI_COMM_WORLD alone, so every forced algorithm looks faster than the default.
    tiny_plan '.mpi = [{mpicc: "mpicc.openmpi"}] | .env += {LD_PRELOAD: $own, OMPI_MCA_coll_basic_priority: 50} |
        .sizes = [1024] | .vary = {algorithms: {allreduce: "nonoverlapping"}}' --arg own "$shim" >plan.json
    timeout 280 "${ISOLATED[@]}" "$MPITUNER" sweep plan.json -o sweep </dev/null
    assert_advice sweep '.verdict == "keep-defaults", any(.rejected[]; .detail | contains("coll basic outranks coll_tuned"))'
}

@test "trap 7: missing and malformed rules files, misspelt names and misspelt values are ignored" {
    check() {
        echo '1 2 1 2 2 0 3 0 0' >short
        echo '1 2 1 2 1 64 3 0 0' >late
        dropped="ignored Open MPI silently drops this rules file:"
        export MPITUNER_TEST_KNOWN_FAULTS=off
        assert_sweep_checks '.vary.env = {OMPI_MCA_coll_tuned_dynamic_rules_filename: ["absent", "short", "late"],
            OMPI_MCA_coll_tuned_allreduce_algorithm: ["rign", "ring"], OMPI_MCA_coll_tuned_prority: [1],
            OMPI_MCA_coll_tuned_bcast_algorithm: ["scatter_allgather"], OMPI_MCA_coll: ["^hann"],
            OMPI_MCA_coll_han_priority: [99]}' \
            "filename=absent $dropped cannot" "filename=short $dropped it ends early" "filename=late $dropped its first size" \
            "algorithm=rign ignored Open MPI does not know this value" \
            "algorithm=ring skipped it can give wrong results for non-commutative" \
            "algorithm=scatter_allgather skipped it gives wrong results where ranks describe" \
            "prority=1 ignored the library has no control variable" \
            "coll=^hann ignored Open MPI has no coll component named hann" "han_priority=99 ignored coll han declined"
    }
    for_both_versions check
}

# bats test_tags=one-core
@test "trap 8: algorithms that break non-commutative operations need the plan's leave" {
    check() {
        assert_equal "$(terms 2 | awk '$2 == "refused" && /reduce/ { sub("/.*", "", $1); print $1 }' | sort -u | xargs)" \
            "allreduce=ring allreduce=segmented_ring reduce=binary reduce=binomial reduce=chain reduce=pipeline \
reduce_scatter=recursive_halving reduce_scatter=ring"
        ASSUME_COMMUTATIVE=1 apply_rules 3 allreduce=ring
        run launch 3 "$WORK/bench" --conformance
        ((status != 0))
        assert_contains "wrong result of allreduce+non-commutative"
    }
    for_both_versions check
}

# bats test_tags=one-core
@test "broadcasts that break on mixed datatypes are refused" {
    use 4
    for name in split_binary_tree scatter_allgather scatter_allgather_ring; do
        assert_contains "$(terms 3)" "bcast=$name refused"
        OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_bcast_algorithm=$name run ! launch 3 "$WORK/bench" --conformance --progress step
        assert_equal "$(awk '{ print $1, $4 }' step)" "bcast mixed-datatypes"
    done
}

# bats test_tags=one-core
@test "the conformance pass finds what a segmented broadcast does to mixed datatypes" {
    use 4
    export OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_bcast_algorithm=pipeline
    run -0 launch 2 "$WORK/bench" --conformance
    OMPI_MCA_coll_tuned_bcast_algorithm_segmentsize=8192 MPI_TIMEOUT=20 run ! launch 2 "$WORK/bench" --conformance --progress step
    assert_equal "$(xargs <step)" "bcast 12292 - mixed-datatypes"
}

@test "trap 9: UCX's variables are ignored under ob1, and pml ucx starts without InfiniBand" {
    check() {
        assert_sweep_checks '.vary.env = {UCX_RNDV_THRESH: ["16k"], OMPI_MCA_pml: ["ucx"]}' \
            "UCX_RNDV_THRESH=16k ignored Open MPI sends through pml ob1" "OMPI_MCA_pml=ucx ok Open MPI selected pml ucx"
    }
    for_both_versions check
}

@test "trap 11: the separate jobs that another family's launcher starts are noticed" {
    check() {
        run launch 2 "$MPITUNER_BENCH" barrier --expect-ranks 2
        ((status != 0))
        assert_contains "expected 2 ranks, but the job has 1; start it with the launcher"
    }
    for_both_versions check
}

@test "trap 12: a plan's \"cores\" reaches the launcher as \"core\"" {
    check() {
        assert_sweep_checks '.vary = {bind: ["cores"]}' "=core ok"
    }
    for_both_versions check
}
