#!/usr/bin/env bats
# A machine that has only a Cray-like cc and a real srun: from configure to advice.

# bats file_tags=long
load helper
load cluster
load cray

setup_file() {
    cray_install
    cluster_up 2
}

teardown_file() {
    cluster_down
}

@test "with only cc and srun, mpituner installs, and tunes across nodes" {
    cd "$BATS_TEST_TMPDIR"
    local installed=$PWD/tools/bin/mpituner
    run -0 on_cray "$TESTS_DIR/../configure" --prefix="$PWD/tools" CFLAGS=-O0
    assert_contains "MPI         $CRAY_BIN/cc, srun"
    on_cray make --silent --jobs=2 install
    refute_contains "$(ldd "$installed")" libmpi

    cray_plan '.nodes = [2] | .ranks_per_node = [1]' >plan.json
    login env PATH="$CRAY_PATH" "$installed" submit plan.json -o sweep --wait
    assert_advice sweep '.verdict == "change", .env.MPICH_COLL_OPT_OFF == "1", .launch[0] == "srun"'
    assert_contains "$("$installed" recommend sweep)" "Cray MPICH 8.1.28.2"

    cray_plan >plan.json
    run -1 login env PATH="$CRAY_PATH" "$installed" sweep plan.json -o here --here
    assert_contains "mpituner submit"
}
