#!/usr/bin/env bats
# HPE Cray with PALS, as stand-ins that start real MPICH ranks.
# shellcheck disable=SC2016 # jq and inner shells expand these

load helper
load cray

export BATS_TEST_TIMEOUT=600

setup_file() {
    cray_install
    ln -s "$TESTS_DIR/fixtures/pals-mpiexec" "$CRAY_BIN/mpiexec"
    # Unoptimised, and only once.
    mkdir "$BATS_FILE_TMPDIR/quick"
    ln -s "$TESTS_DIR/fixtures/quick-cc" "$BATS_FILE_TMPDIR/quick/cc"
    CRAY_PATH=$BATS_FILE_TMPDIR/quick:$CRAY_PATH
    on_cray cc -o "$BATS_FILE_TMPDIR/app" "$TESTS_DIR/programs/stencil_app.c"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "configure takes cc and PALS, also beside an mpicc" {
    mkdir bin
    ln -s "$MPICC_MPICH" bin/mpicc
    CRAY_PATH=$PWD/bin:${CRAY_PATH#*:} run -0 on_cray "$TESTS_DIR/../configure"
    assert_contains "MPI         $CRAY_BIN/cc, $CRAY_BIN/mpiexec"
}

@test "a sweep finds the wrapper and the launcher, reads each value back, and advises a line of PALS that works" {
    cray_plan '.vary.env.MPICH_SMP_SINGLE_COPY_MODE = ["KNEM"] | .vary.env.FI_CXI_RDZV_THRESHOLD = [32768] |
        .vary.bind = ["none", "core-nosmt"]' >plan.json
    HYDRA_LAUNCHER_EXTRA_ARGS=--external-launcher PALS_CPU_BIND=depth on_cray "$MPITUNER" sweep plan.json -o sweep
    assert_advice sweep '.verdict == "change", .env.MPICH_COLL_OPT_OFF == "1", .launch[:5] == ["mpiexec", "-n", "2", "--ppn", "2"],
        (.rejected | map({(.setting): .}) | add | (.["MPICH_SMP_SINGLE_COPY_MODE=KNEM"] | .status == "ignored", (.detail | contains("XPMEM"))),
            .["FI_CXI_RDZV_THRESHOLD=32768"].status == "ignored")'
    assert_json "$(cat sweep/journal-*)" '(map(select(.type == "survey"))[0] | .library == "Cray MPICH 8.1.28.2", .launcher == "pals",
            (.variables | any(. == "PALS_CPU_BIND=depth"), all(contains("external-launcher") | not))),
        ([.[].checks[]? | select(.status == "ok").value] | contains(["none", "core-nosmt", "1"]))' --slurp
    "$MPITUNER" recommend sweep --format sh >advice.sh
    run -0 on_cray bash -ec 'eval "$(<advice.sh)"; mpituner_launch "$0" 1 8 10 0' "$BATS_FILE_TMPDIR/app"
    assert_contains "Loop time"
}

@test "a plain sweep tries Cray's variables, and none of MPICH's own" {
    echo '{"ranks_per_node": [2]}' >plan.json
    run -0 on_cray "$MPITUNER" sweep plan.json --dry-run
    assert_contains "MPICH_SMP_SINGLE_COPY_MODE"
    assert_contains "this library is not MPICH"
}

@test "check, bind and profile know the wrapper and the launcher" {
    local app=("$BATS_FILE_TMPDIR/app" 1 8 10 0)
    run -3 on_cray "$MPITUNER" check -- mpiexec -n 2 --cpu-bind none "${app[@]}"
    assert_contains "Cray MPICH 8.1.28.2"
    assert_contains "--depth 1 --cpu-bind core"
    rank_script show 'echo "$PALS_LOCAL_RANKID $MPITUNER_BOUND"'
    run -0 on_cray mpiexec -n 2 --cpu-bind none "$MPITUNER" bind -- ./show
    assert_equal "$(cut -d ' ' -f 2 <<<"$output" | sort -u | grep -c ^cpus=)" 2
    on_cray "$MPITUNER" profile -o app.json -- mpiexec -n 2 "${app[@]}"
    assert_contains "$(<app.json)" MPI_Sendrecv
}
