#!/usr/bin/env bats
# The plan's "mpi" entries: setups, modules, building the benchmark, and launchers that do not fit.
# shellcheck disable=SC2016 # jq and inner shells expand these

load helper

setup_file() {
    quicken_builds
    need "$MPICC_MPICH" "$MPIEXEC_MPICH" jq
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# site_module: the module "site-mpi" offers MPICH as mpicc and mpiexec, and logs what its mpicc is asked.
site_module() {
    mkdir -p site/bin modules
    printf '#!/bin/sh\necho "$*" >>"%s"\nexec "%s" "$@"\n' "$PWD/mpicc.log" "$MPICC_MPICH" >site/bin/mpicc
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$MPIEXEC_MPICH" >site/bin/mpiexec
    chmod +x site/bin/*
    printf '#%%Module\nprepend-path PATH {%s}\nsetenv UCX_RNDV_THRESH 12k\n' "$PWD/site/bin" >modules/site-mpi
}

@test "a module's library gets its own benchmark, its advice loads the module, and a broken entry is left out" {
    need modulecmd
    site_module
    setup="module use $PWD/modules; module load site-mpi"
    tiny_plan '.mpi = [{name: "site", setup: $setup}, {name: "broken", setup: "module load no-such-mpi"}]' \
        --arg setup "$setup" >plan.json
    run -0 "$MPITUNER" sweep plan.json -o sweep
    assert_contains "no-such-mpi"
    assert_contains "$(<mpicc.log)" "benchmarks/harness/main.c"
    assert_advice sweep '.mpi == "site", .verdict == "change", .setup == $setup, .launch == ["mpiexec", "-n", "2"]' \
        --arg setup "$setup"
    assert_equal "$(find sweep -name 'mpituner-bench')" ""

    run -2 "$MPITUNER" recommend sweep --format sh
    assert_contains "--mpi"
    run -1 "$MPITUNER" recommend sweep --format sh --mpi broken
    assert_contains "no-such-mpi"
    "$MPITUNER" recommend sweep --format sh --mpi site >advice.sh
    run -0 timeout "$MPI_TIMEOUT" bash -ec '. /etc/profile.d/modules.sh; eval "$(<advice.sh)"
        mpituner_launch printenv UCX_RNDV_THRESH' </dev/null
    assert_equal "$output" $'12k\n12k'
}

@test "a failing setup names its line and its cause" {
    need modulecmd
    tiny_plan '.mpi[0].setup = "true\nmodule load no-such-mpi\ntrue"' >plan.json
    run -1 "$MPITUNER" sweep plan.json -o sweep
    assert_contains "line 2 of the setup failed"
    assert_contains "Unable to locate a modulefile for 'no-such-mpi'"
}

@test "a compiler that fails is quoted" {
    tiny_plan '.mpi[0].setup = "export MPICH_CC=no-such-cc"' >plan.json
    run -1 "$MPITUNER" sweep plan.json -o sweep
    assert_contains "cannot build mpituner-bench with"
    assert_contains "no-such-cc: command not found"
}

@test "a program that the plan names but PATH lacks is bad input" {
    tiny_plan '.mpi[0].mpiexec = "mpiexec.absent"' >plan.json
    run -2 "$MPITUNER" sweep plan.json -o sweep
    assert_contains '"mpiexec.absent", is not on PATH'
}

@test "the launcher of another library is an error that names the cause" {
    need mpiexec.openmpi
    tiny_plan '.mpi[0].mpiexec = "mpiexec.openmpi"' >plan.json
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 run -1 "$MPITUNER" sweep plan.json -o sweep
    assert_contains "the default launch (mpiexec.openmpi "
    assert_contains " -n 2) does not work"
    assert_contains "expected 2 ranks, but the job has 1; start it with the launcher of the MPI library"
}

@test "the advice for a runtime without mpicc says where its library is" {
    mkdir -p runtime/bin runtime/lib
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$MPIEXEC_MPICH" >runtime/bin/mpiexec
    chmod +x runtime/bin/mpiexec
    library=$(realpath "$(ldd "$MPITUNER_BENCH" | awk '$1 ~ /^libmpi(ch)?\.so/ { print $3 }')")
    ln -s "$library" runtime/lib/libmpi.so.12
    tiny_plan '.mpi = [{mpiexec: "runtime/bin/mpiexec"}]' >plan.json
    run -1 "$MPITUNER" sweep plan.json -o sweep --budget 0.01s
    assert_advice sweep '.setup | startswith("export LD_LIBRARY_PATH=\"" + $directory)' --arg directory "${library%/*}"
}
