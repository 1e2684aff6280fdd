# configure, make and the test runner. Most tests use the real build files on a source tree of a few lines.
# shellcheck disable=SC2016,SC2154 # inner shells expand these; small_tree sets `tree`

# bats file_tags=one-core
load helper
load tree

setup() {
    small_tree
    mkdir "$BATS_TEST_TMPDIR/build"
    cd "$BATS_TEST_TMPDIR/build" || return
}

# configured NAME: the string that config.h defines for it.
configured() {
    sed -n "s/^#define MPITUNER_$1 \"\(.*\)\"/\1/p" config.h
}

@test "the tuner links no MPI, and the benchmark neither hwloc nor UCX" {
    run -0 readelf --dynamic "$MPITUNER"
    assert_contains libhwloc
    refute_contains libmpi
    run -0 readelf --dynamic "$MPITUNER_BENCH"
    assert_contains libmpi
    refute_contains libhwloc
    refute_contains libuc
}

@test "configure, the recipes for Spack and EasyBuild, and the changelog name this version" {
    local version
    version=$("$MPITUNER" --version) && version=${version#mpituner }
    cd "$TESTS_DIR/.."
    assert_contains "$(./configure --version)" "mpituner configure $version"
    assert_contains "$(<scripts/spack_repo/mpituner/packages/mpituner/package.py)" "version(\"$version\")"
    assert_contains "$(cat scripts/easybuild/mpituner-"$version"-*.eb)" "version = '$version'"
    assert_equal "$(grep -m1 '^## ' docs/changelog.md)" "## $version"
}

@test "a missing dependency is named with its packages and its option" {
    local argument debian rpm
    while read -r argument debian rpm; do
        run -1 ../tree/configure "$argument=$PWD/absent"
        assert_contains "$debian (Debian) or $rpm (RPM)"
        assert_contains "give $argument="
    done <<END
--with-cjson libcjson-dev cjson-devel
--with-hwloc libhwloc-dev hwloc-devel
--with-ucx ucx-utils ucx
MPICC libmpich-dev mpich-devel
MPIEXEC mpich mpich
END
    run -1 ../tree/configure MPICC=cc
    assert_contains "cannot build an MPI 3 program"
}

@test "MPICH is preferred to Debian's link to Open MPI, unless that is asked for" {
    need mpicc.openmpi mpicc.mpich
    PATH=/usr/bin:/bin ../tree/configure --quiet
    assert_equal "$(configured MPICC) $(configured MPIEXEC)" "/usr/bin/mpicc.mpich /usr/bin/mpiexec.mpich"
    PATH=/usr/bin:/bin ../tree/configure --quiet MPICC=mpicc.openmpi --without-ucx
    assert_equal "$(configured MPICC) $(configured MPIEXEC)" "/usr/bin/mpicc.openmpi /usr/bin/mpiexec.openmpi"
    assert_equal "$(configured UCX_INFO)" ""
}

@test "a loaded module is preferred to the system's MPI" {
    mkdir -p module/bin
    ln -s "$MPICC_MPICH" module/bin/mpicc
    ln -s "$MPIEXEC_MPICH" module/bin/mpiexec
    PATH=$PWD/module/bin:$PATH ../tree/configure --quiet
    assert_equal "$(configured MPICC) $(configured MPIEXEC)" "$PWD/module/bin/mpicc $PWD/module/bin/mpiexec"
}

@test "libraries in a private prefix are found at run time" {
    mkdir -p private/{bin,lib64,include/cjson}
    printf '%s\n' '#define CJSON_VERSION_MAJOR 1' '#define CJSON_VERSION_MINOR 7' \
        'const char *cJSON_Version(void);' >private/include/cjson/cJSON.h
    cc -shared -fPIC -Wl,-soname,libcjson.so -o private/lib64/libcjson.so -x c - \
        <<<'const char *cJSON_Version(void) { return "private"; }'
    install /dev/null private/bin/ucx_info
    ../tree/configure --quiet --with-cjson=private --with-ucx=private
    make bin/mpituner
    run -0 ldd bin/mpituner
    assert_contains "$PWD/private/lib64/libcjson.so"
    assert_equal "$(configured CJSON_CFLAGS)" "-I$PWD/private/include"
    assert_equal "$(configured UCX_INFO)" "$PWD/private/bin/ucx_info"
}

@test "make follows headers, flags and the list of sources" {
    ../tree/configure --quiet
    make
    run -42 bin/mpituner
    ../tree/configure --quiet
    make --question

    sed -i s/42/43/ ../tree/common/answer.h
    run -0 make
    assert_contains obj/mpicc/common/answer.o
    refute_contains harness/main.o
    run -43 bin/mpituner

    ../tree/configure --quiet CFLAGS=-O1
    run -0 make V=1
    assert_contains "-O1 -MMD -MP -c -o obj/mpicc/benchmarks/harness/main.o"

    rm ../tree/common/answer.[ch]
    source_file tuner/cli/main.c 'int answer(void);' 'int main(void) { return answer(); }'
    source_file tuner/new/answer.c 'int answer(void);' 'int answer(void) { return 44; }'
    make
    run -44 bin/mpituner
    rm ../tree/tuner/new/answer.c
    run -2 make
    assert_contains "undefined reference"
}

@test "distcheck tests the tarball, and fails on what is left behind" {
    source_file tuner/cli/main.c 'int main(void) { return 0; }'
    source_file tests/one.bats '@test "passes" { true; }'
    (cd "$TESTS_DIR/.." && cp --parents scripts/completion.bash docs/man/* "$tree")
    ../tree/configure --quiet CFLAGS=-O0
    run -0 make distcheck TESTS=one
    assert_contains "1 passed, 0 failed"
    assert_equal "$(echo mpituner-*)" "$("$MPITUNER" --version | tr ' ' -).tar.gz"

    source_file tests/one.bats '@test "litters" { touch "$MPITUNER_BUILD/litter"; }'
    run -2 make distcheck TESTS=one
    assert_contains $'Left behind:\nmpituner-'
}

@test "a build in the source tree cleans up after itself" {
    cd ../tree
    local before
    before=$(find . | sort)
    ./configure --quiet
    make
    cmp share/mpituner/src/common/answer.h common/answer.h
    make clean
    assert_equal "$(find . -name '*.o' -o -name 'mpituner*' -type f)" ""
    make distclean
    assert_equal "$(find . | sort)" "$before"
}

@test "a path that make cannot carry is refused" {
    mv ../tree "../my tree"
    run -1 "../my tree/configure"
    assert_contains 'make cannot handle the source directory "../my tree"'
    mkdir "../my tree/build"
    cd "../my tree/build"
    run -1 ../configure --prefix='/opt/a#b'
    assert_contains "make cannot handle the prefix"
    ../configure --quiet
    make
    run -42 bin/mpituner
}

# unit_file NAME TEST_BODY [STATEMENT_AFTER_THE_TESTS]
unit_file() {
    source_file "tests/unit/$1_test.c" '#include "tests/unit/unit.h"' '#include <stdlib.h>' "TEST(only) { $2; }" \
        'int main(void) { const struct CMUnitTest tests[] = { cmocka_unit_test(only) };' \
        "int failures = cmocka_run_group_tests(tests, NULL, NULL); ${3-}; return failures; }"
}

@test "the runner counts every kind of failure" {
    unit_file passes 'assert_true(1)'
    unit_file skips 'skip()'
    unit_file fails 'assert_contains("hay", "needle")'
    unit_file leaves_early 'exit(0)'
    unit_file fails_at_exit 'assert_true(1)' 'failures = 23'
    unit_file does_not_compile 'nonsense'
    source_file tests/mixed.bats '@test "passes" { true; }' '@test "fails" { false; }' '@test "skips" { skip why; }'
    source_file tests/does_not_load.bats 'load absent' '@test "never runs" { true; }'
    ../tree/configure --quiet
    export MPITUNER_BUILD=$PWD

    run -1 ../tree/tests/run
    assert_equal "${lines[-1]}" "3 passed, 6 failed, 2 skipped"
    assert_contains 'expected "needle" within "hay"'
    run -0 ../tree/tests/run passes tests/unit/skips_test.c
    assert_equal "${lines[-1]}" "1 passed, 0 failed, 1 skipped"
    run -2 ../tree/tests/run absent
    assert_contains 'no test is called "absent"'
}
