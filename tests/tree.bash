# The real build files on a source tree of a few lines, through `load tree` after `load helper`.

# source_file PATH LINE...
source_file() {
    mkdir -p "$(dirname "$tree/$1")"
    printf '%s\n' "${@:2}" >"$tree/$1"
}

# small_tree: makes it, and sets `tree`.
small_tree() {
    need "$MPICC_MPICH"
    tree=$BATS_TEST_TMPDIR/tree
    unset MPICC MPIEXEC MPITUNER_SANITIZED_BUILD
    # An inner bats must not find the outer one's own programs first.
    PATH=${PATH//"$BATS_LIBEXEC":/}
    source_file common/answer.h '#define ANSWER 42' 'int answer(void);'
    source_file common/answer.c '#include "common/answer.h"' 'int answer(void) { return ANSWER; }'
    source_file tuner/cli/main.c '#include "common/answer.h"' '#include "config.h"' '#include <cjson/cJSON.h>' \
        'int main(void) { return cJSON_Version() ? answer() : 0; }'
    source_file benchmarks/harness/main.c '#include <mpi.h>' 'int main(void) { int on; return MPI_Initialized(&on); }'
    (cd "$TESTS_DIR/.." && cp --parents configure Makefile.in common/version.h common/config.h.in \
        tests/run{,-job} tests/unit/unit.h "$tree")
}
