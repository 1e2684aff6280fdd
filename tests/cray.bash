# A stand-in for HPE Cray's programming environment, through `load cray` after `load helper`.

# cray_install: makes a CRAY_PATH on which the only compiler is Cray's cc, and there is no mpicc or mpiexec.
# Call it in setup_file. CRAY_BIN is its first directory.
cray_install() {
    need gcc taskset jq "$MPICC_MPICH" "$MPIEXEC_MPICH"
    local top=$BATS_FILE_TMPDIR/cray headers directories directory
    export CRAY_BIN=$top/bin CRAY_MPICH_DIR=$top/mpich CRAYPE_VERSION=2.7.30
    CRAY_TEST_COMPILER=$(command -pv gcc) # not a cache's link, which would look for gcc on PATH
    export CRAY_TEST_COMPILER
    mkdir -p "$CRAY_BIN" "$CRAY_MPICH_DIR/lib" "$top/system"
    tiny_plan >/dev/null # builds its shims
    cp "$(compile_once cray_mpich cray_mpich.so -shared -fPIC -Wl,-soname,libmpi_gnu_123.so.12)" "$CRAY_MPICH_DIR/lib/libmpi_gnu_123.so.12"
    ln -s libmpi_gnu_123.so.12 "$CRAY_MPICH_DIR/lib/libmpi_gnu_123.so"
    headers=$("$MPICC_MPICH" -show | grep -o -- '-I[^ ]*' | head -n 1)
    ln -s "${headers#-I}" "$CRAY_MPICH_DIR/include"
    ln -s "$TESTS_DIR/fixtures/cray-cc" "$CRAY_BIN/cc"
    IFS=: read -ra directories <<<"$PATH"
    for directory in "${directories[@]}"; do
        [[ ! -d $directory ]] || find "$directory/" -mindepth 1 -maxdepth 1 ! -name 'mpi*' ! -name '*cc' ! -name 'clang*' \
            ! -name 'bats*' -exec cp --symbolic-link --no-clobber --target-directory="$top/system" {} + 2>/dev/null || true
    done
    export CRAY_PATH=$CRAY_BIN:$top/system
}

# on_cray COMMAND...
on_cray() {
    PATH=$CRAY_PATH timeout --kill-after=5 550 "$@" </dev/null
}

# cray_plan [JQ_FILTER [JQ_OPTION...]]: as tiny_plan, but it names no library, and MPICH_COLL_OPT_OFF lifts the slowness.
cray_plan() {
    tiny_plan 'del(.mpi) | .env += {FAULT_CALL: "all", FAULT_UNLESS: "MPICH_COLL_OPT_OFF"} | .sizes = [8] |
        .vary.env = {MPICH_COLL_OPT_OFF: [1]} | '"${1:-.}" "${@:2}"
}
