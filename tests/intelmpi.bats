#!/usr/bin/env bats
# Presets and sweeps under the real Intel MPI.
# shellcheck disable=SC2030,SC2031 # a test exports for itself alone

load helper

setup_file() {
    local prefix=$MPITUNER_PEERS/intelmpi name
    need "$prefix/bin/mpiexec" "$MPITUNER_PEERS/mpich5/bin/mpicc" jq
    quicken_builds
    export PATH=$prefix/bin:$PATH LD_LIBRARY_PATH=$prefix/lib WORK=$BATS_FILE_TMPDIR
    # Ranks that spin would crawl where they share a core.
    export I_MPI_THREAD_YIELD=2 I_MPI_SPIN_COUNT=1
    make --silent -C "$MPITUNER_BUILD" obj/libtuner.a
    for name in correctness emit_linked_rules; do
        cc -std=c11 -D_GNU_SOURCE -g -O2 -I"$TESTS_DIR/.." -I"$MPITUNER_PEERS/mpich5/include" -o "$WORK/$name" \
            "$TESTS_DIR/programs/$name.c" "$MPITUNER_BUILD/obj/libtuner.a" "$prefix/lib/libmpi.so.12" -lcjson -lm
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

# Line N has each collective's Nth allowed preset. The last switches between them by size.
rule_sets() {
    awk 'BEGIN { split("0:4 8:20 21:1024 1028:4096 12292:32771 65536:", ranges, " ") }
        $2 == "refused" { next }
        { split($1, parts, "="); n = ++seen[parts[1]]; sets[n] = sets[n] " " $1; if (n > most) most = n }
        $2 == "by-size" && n in ranges { switching = switching " " $1 ":" ranges[n] }
        END { for (n = 1; n <= most; n++) print sets[n]; print switching }' "$WORK/terms"
}

assert_every_preset_correct() {
    local sets set rules
    mapfile -t sets < <(rule_sets)
    ((${#sets[@]} >= 20))
    for set in "${sets[@]}"; do
        echo "under$set"
        read -ra rules <<<"$set"
        apply_rules "${rules[@]}"
        run launch "$1" "$WORK/correctness"
        assert_status 0
        assert_contains "every collective is correct on $1 ranks"
    done
}

@test "every preset that is handed out is correct at 2 ranks" {
    assert_every_preset_correct 2
}

@test "every preset that is handed out is correct at 3 ranks" {
    assert_every_preset_correct 3
}

@test "every preset that is handed out is correct at 4 ranks" {
    assert_every_preset_correct 4
}

@test "a preset that breaks non-commutative operations needs the plan's leave" {
    assert_contains "$(<"$WORK/terms")" "reduce_scatter_block=2 refused"
    ASSUME_COMMUTATIVE=1 apply_rules reduce_scatter_block=2
    run launch 2 "$WORK/correctness"
    assert_contains "WRONG: reduce_scatter_block"
    assert_contains "non-commutative user operation"
}

@test "a sweep times the presets, and names the settings that cannot act or are unsafe" {
    jq -n '{mpi: [{mpiexec: "mpiexec"}], ranks_per_node: [2], benchmarks: ["reduce_scatter_block"], sizes: [1024],
        budget: "20s", vary: {algorithms: "all", env: {UCX_TLS: ["tcp"], I_MPI_ADJUST_BCAST: [99],
        I_MPI_ADJUST_REDUCE_SCATTER_BLOCK: ["1:0-8;2:9-64"]}}}' >plan.json
    run -0 timeout 100 "$MPITUNER" sweep plan.json -o sweep
    assert_advice sweep '(.valid_for.library | startswith("Intel MPI")), .verdict != "insufficient-data"'
    run -0 jq -r '.checks[]? | "\(.name)=\(.value) \(.status) \(.evidence)"' sweep/journal-*.jsonl
    assert_contains "UCX_TLS=tcp ignored within a node"
    assert_contains "BCAST=99 ignored Intel MPI has no such preset"
    assert_contains "2:9-64 skipped it can give wrong results for non-commutative"
    assert_equal "$(jq -r '.forced[]?' sweep/journal-*.jsonl | sort -u | xargs)" "$(echo reduce_scatter_block:{1,3,4})"
}
