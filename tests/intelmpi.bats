#!/usr/bin/env bats
# Presets and sweeps under the real Intel MPI.
# shellcheck disable=SC2016,SC2030,SC2031 # jq and inner shells expand these; a test exports for itself alone

# bats file_tags=long
load helper

export BATS_TEST_TIMEOUT=400

setup_file() {
    local prefix=$MPITUNER_PEERS/intelmpi name program
    need "$prefix/bin/mpiexec" "$MPITUNER_PEERS/mpich5/bin/mpicc" gdb jq
    quicken_builds
    export PATH=$prefix/bin:$PATH LD_LIBRARY_PATH=$prefix/lib WORK=$BATS_FILE_TMPDIR
    # Ranks that spin would crawl where they share a core.
    export I_MPI_THREAD_YIELD=2 I_MPI_SPIN_COUNT=1
    # The library picks its defaults by processor. Some tables use the algorithms watched here, and some hang in alltoallv.
    export I_MPI_TUNING_BIN=$prefix/opt/mpi/etc/tuning_generic_shm-ofi.dat
    make --silent -C "$MPITUNER_BUILD" obj/libtuner.a
    program=$(build_bench intelmpi cc -I"$MPITUNER_PEERS/mpich5/include" "$prefix/lib/libmpi.so.12")
    ln -s "$program" "$WORK/bench"
    for name in single_calls emit_linked_rules; do
        program=$(MPICC_MPICH=cc compile_once "$name" "intelmpi-$name" -I"$MPITUNER_PEERS/mpich5/include" \
            "$MPITUNER_BUILD/obj/libtuner.a" "$prefix/lib/libmpi.so.12" -lcjson)
        ln -s "$program" "$WORK/$name"
    done
    for name in barrier bcast reduce allreduce gather scatter allgather{,v} alltoall{,v} reduce_scatter{,_block} {,ex}scan; do
        seq -f "$name=%g" "$(impi_info -v "I_MPI_ADJUST_${name^^}" | grep -oP 'range: 0-\K[0-9]+')"
    done | xargs "$WORK/emit_linked_rules" - 2 --terms >"$WORK/terms"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

launch() {
    timeout --kill-after=5 "$MPI_TIMEOUT" mpiexec -n "$@" </dev/null
}

# apply_rules RULE...: as for 2 ranks, in place of earlier ones.
apply_rules() {
    local code
    unset "${!I_MPI_ADJUST_@}"
    code=$("$WORK/emit_linked_rules" - 2 "$PWD" "$@")
    eval "$code"
}

# trace CALL...: prints a line per call, with the watched algorithm that rank 0 entered, if any.
trace() {
    local name
    printf '%s\n' 'sharedlibrary libmpi[.]' 'dprintf call_begins,"trace: %s\n",argument' >trace.gdb
    for name in Allreduce_intra_{,nb_}ring Alltoall_intra_brucks Allgather{,v}_intra_brucks Gather_intra_shumilin; do
        printf '%s\n' "dprintf MPIR_$name,\"trace: watched\\n\""
    done >>trace.gdb
    launch 2 "$DEBUG_RANK_0" trace.gdb "$WORK/single_calls" "$@" |
        awk '$1 != "trace:" { next } $2 ~ /:/ { call = $2 } $2 == "watched" && call { print call; call = "" }'
}

# bats test_tags=one-core
@test "presets switch exactly at both ends of each range" {
    local calls=({allreduce,alltoall,allgather,allgatherv,gather}:{99,100,300,301})
    assert_equal "$(trace "${calls[@]}")" ""
    apply_rules allreduce=8:100:300 alltoall=1:100:300 allgather{,v}=2:100:300 gather=3:100:300 \
        {allreduce,alltoall,allgather,allgatherv,gather}=0:{0:99,301:}
    assert_equal "$(trace "${calls[@]}" | xargs)" "$(echo {allreduce,alltoall,allgather,allgatherv,gather}:{100,300})"
}

# Line N has each collective's Nth allowed preset. The last switches between them by size.
rule_sets() {
    awk 'BEGIN { split("0:4 8:20 21:1024 1028:4096 12292:32771 65536:", ranges, " ") }
        $2 == "refused" { next }
        { split($1, parts, "="); n = ++seen[parts[1]]; sets[n] = sets[n] " " $1; if (n > most) most = n }
        $2 == "by-size" && n in ranges { switching = switching " " $1 ":" ranges[n] }
        END { for (n = 1; n <= most; n++) print sets[n]; print switching }' "$WORK/terms"
}

# bats test_tags=one-core
@test "every preset that is handed out is correct at 2, 3 and 4 ranks" {
    local sets set rules ranks jobs=()
    mapfile -t sets < <(rule_sets)
    ((${#sets[@]} >= 20))
    for set in "${sets[@]}"; do
        echo "under$set"
        read -ra rules <<<"$set"
        apply_rules "${rules[@]}"
        # Side by side, since a third of a launch is waiting.
        for ranks in 2 3 4; do
            launch "$ranks" "$WORK/bench" --conformance &>"$ranks.log" &
            jobs[ranks]=$!
        done
        for ranks in 2 3 4; do
            wait "${jobs[ranks]}" || complain "$(<"$ranks.log")"
            assert_contains "$(<"$ranks.log")" "every collective is correct on $ranks ranks"
        done
    done
}

# bats test_tags=one-core
@test "a preset that breaks non-commutative operations needs the plan's leave" {
    assert_contains "$(<"$WORK/terms")" "reduce_scatter_block=2 refused"
    ASSUME_COMMUTATIVE=1 apply_rules reduce_scatter_block=2
    run launch 2 "$WORK/bench" --conformance
    assert_contains "wrong result of reduce_scatter_block+non-commutative"
}

@test "a sweep times the presets, and names the settings that cannot act or are unsafe" {
    jq -n --arg steady "$(steady_preload)" '{mpi: [{mpiexec: "mpiexec"}], env: {LD_PRELOAD: $steady},
        ranks_per_node: [2], benchmarks: ["reduce_scatter_block"], sizes: [1024],
        vary: {algorithms: "all", env: {UCX_TLS: ["tcp"], I_MPI_ADJUST_BCAST: [99],
        I_MPI_ADJUST_REDUCE_SCATTER_BLOCK: ["1:0-8;2:9-64"]}}}' >plan.json
    run -0 timeout 100 "$MPITUNER" sweep plan.json -o sweep
    assert_advice sweep '(.valid_for.library | startswith("Intel MPI")), .verdict != "insufficient-data"'
    run -0 jq -r '.checks[]? | "\(.name)=\(.value) \(.status) \(.evidence)"' sweep/journal-*.jsonl
    assert_contains "UCX_TLS=tcp ignored within a node"
    assert_contains "BCAST=99 ignored Intel MPI has no such preset"
    assert_contains "2:9-64 skipped it can give wrong results for non-commutative"
    assert_equal "$(jq -r '.forced[]?' sweep/journal-*.jsonl | sort -u | xargs)" "$(echo reduce_scatter_block:{1,3,4})"
}
