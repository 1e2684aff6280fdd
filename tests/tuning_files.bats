#!/usr/bin/env bats
# Scripts and modules check the tuning files and the release when they are used: with real libraries, and in the
# real Environment Modules and Lmod.
# shellcheck disable=SC2016,SC2030,SC2031 # jq and inner shells expand these; a test exports for itself alone

# bats file_tags=one-core,long
load helper
load mpich

export BATS_TEST_TIMEOUT=300
WAYS=(sh sbatch modules-tcl lmod-tcl lmod-lua)
PLACE=$'a b\'c"d $(touch pwned) [exit] ]===] %s'
CONFORMANCE=(--conformance --except :2K)
RETREAT="so the library keeps its defaults"

setup() {
    need modulecmd "$MPITUNER_PEERS/lmod/lmod/lmod/libexec/lmod" "$MPITUNER_PEERS/mpich5/bin/mpicc"
    cd "$BATS_TEST_TMPDIR" || return
}

journal_edit() {
    local journal=(shapes/journal-*)
    jq --compact-output "$@" "${journal[0]}" >edited && mv edited "${journal[0]}"
}

# advise RECOMMEND_OPTION...: prints ./shapes in every format, each into a folder of its own.
advise() {
    local way
    for way in "${WAYS[@]}"; do
        mkdir -p "$way/tuned"
        "$MPITUNER" recommend shapes --format "${way#*-}" --tuning-dir "$PLACE" "$@" >"$way/tuned/1"
    done
    mv lmod-lua/tuned/1{,.lua}
}

# mpich_advise LIBRARY: real rules for it, launched by its own mpiexec.
mpich_advise() {
    library_use "$1"
    apply_rules 1 2 allreduce=recursive_doubling
    SHAPE_LIBRARY=$("${MPIEXEC_MPICH%/*}/mpichversion" --version | awk 'NR == 1 { print $1, $3 }') \
        sweep_add_shape 1 2 MPIR_CVAR_{,CH4_}COLL_SELECTION_TUNING_JSON_FILE
    forget_rules
    journal_edit --arg mpiexec "$MPIEXEC_MPICH" 'if .recipe then .recipe += {launch: [$mpiexec, "-n", "2"], env: {}} else . end'
    advise
}

# follow WAY COMMAND...: launches it as a user of that format would.
follow() {
    local init=/usr/share/modules/init/bash
    [[ $1 != lmod-* ]] || init=$MPITUNER_PEERS/lmod/lmod/lmod/init/bash
    case $1 in
    sh) timeout "$MPI_TIMEOUT" sh -euc '. "$0"; mpituner_launch "$@"' ./sh/tuned/1 "${@:2}" ;;
    sbatch) timeout "$MPI_TIMEOUT" bash -euo pipefail sbatch/tuned/1 "${@:2}" ;;
    *) MODULEPATH=$PWD/$1 timeout "$MPI_TIMEOUT" bash -c \
        '. "$0"; module load tuned/1 && eval "${THEN-}" && ${MPI_NAME:+"$MPIEXEC_MPICH" -n 2} "$@"' "$init" "${@:2}" ;;
    esac </dev/null
}

SHOW=(sh -c '[ "${PMI_RANK-}" != 0 ] || read -r _; env | grep -E "^(MPIR_|ADVISED|LOADEDMODULES=.)" || true')

assert_tuned() {
    run -0 follow "$1" "${SHOW[@]}"
    refute_contains "$RETREAT"
    assert_contains "$2"
}

# assert_runs_by_default WAY REASON
assert_runs_by_default() {
    run -0 follow "$1" "$LIBRARY_BENCH" "${CONFORMANCE[@]}"
    assert_contains "$2"
    assert_contains "$RETREAT"
    assert_contains "every collective is correct"
}

check_lost_file() {
    mpich_advise "$1"
    [[ $1 == mpich4 ]] || PATH=$MPITUNER_PEERS/$1/bin:$PATH
    for way in "${WAYS[@]}"; do
        assert_tuned "$way" "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE=$(pwd -P)/$PLACE/"
        run -0 follow "$way" "$LIBRARY_BENCH" "${CONFORMANCE[@]}"
        refute_contains "$RETREAT"
    done
    local file
    file=$(echo "$(pwd -P)/$PLACE"/*-compositions.json)
    run -0 timeout "$MPI_TIMEOUT" sh -euc '. ./sh/tuned/1; rm "$0"; mpituner_launch "$@"' "$file" "$LIBRARY_BENCH" "${CONFORMANCE[@]}" </dev/null
    assert_contains "$RETREAT"
    MPIR_CVAR_CH4_COLL_SELECTION_TUNING_JSON_FILE=$file run ! mpich_run 2 "$LIBRARY_BENCH" "${CONFORMANCE[@]}"
    for way in "${WAYS[@]}"; do
        assert_runs_by_default "$way" "compositions.json is missing or unreadable"
    done
    # As in a job whose submitter followed the advice while the file was there.
    MPIR_CVAR_CH4_COLL_SELECTION_TUNING_JSON_FILE=$file assert_runs_by_default sbatch "is missing"
    [[ ! -e pwned ]]
}

@test "without its tuning file, MPICH 4 runs with its defaults" {
    check_lost_file mpich4
}

@test "without its tuning file, MPICH 5 runs with its defaults" {
    check_lost_file mpich5
}

@test "MPICH 5 does not get the files of MPICH 4, whether it is on PATH or only linked" {
    mpich_advise mpich4
    library_use mpich5
    assert_runs_by_default sh "links $MPITUNER_PEERS/mpich5/lib/"
    assert_runs_by_default sbatch "links $MPITUNER_PEERS/mpich5/lib/"
    PATH=$MPITUNER_PEERS/mpich5/bin:$PATH
    for way in "${WAYS[@]}"; do
        assert_runs_by_default "$way" "the rules are for MPICH 4."
    done
}

@test "MPICH 4 does not get the files of MPICH 5, which its own programs get without being on PATH" {
    local mpicc=$MPICC_MPICH mpiexec=$MPIEXEC_MPICH
    mpich_advise mpich5
    assert_tuned sh TUNING_JSON_FILE=
    unset UCX_MEM_MMAP_HOOK_MODE
    MPICC_MPICH=$mpicc MPIEXEC_MPICH=$mpiexec
    library_use mpich4
    for way in "${WAYS[@]}"; do
        assert_runs_by_default "$way" "the rules are"
    done
}

# family_advise LIBRARY FILE RECIPE_FILTER [RECOMMEND_OPTION...]: the example's advice, as if for that library.
family_advise() {
    rm -rf shapes "${WAYS[@]}"
    cp -r "$TESTS_DIR/fixtures/format1/sweep" shapes
    journal_edit --arg library "$1" --arg file "$2" '
        if .type == "survey" then .library = $library | .library_file = $file else . end |
        if .recipe then .recipe += {launch: ["env"], env: {}} else . end |
        if .type == "proposal" then .recipe |= ('"$3"') else . end'
    advise "${@:4}"
}

@test "Open MPI, MVAPICH and Intel MPI are told from their other releases" {
    local openmpi='.files = {OMPI_MCA_coll_tuned_dynamic_rules_filename: first(.files[])}' peer name ask filter release
    while IFS='|' read -r peer name ask filter; do
        need "$MPITUNER_PEERS/$peer/bin/mpiexec"
        release=$(PATH=$MPITUNER_PEERS/$peer/bin:$PATH $ask --version | grep -m1 -oE '[0-9]+([.][0-9]+)+')
        family_advise "$name $release" "$MPITUNER_PEERS/$peer/lib/libmpi.so" "$filter | .env.ADVISED = \"1\"" --one-shape
        assert_tuned sh ADVISED=1
        PATH=$MPITUNER_PEERS/$peer/bin:$PATH assert_tuned lmod-lua ADVISED=1
        family_advise "$name ${release%?}" "$MPITUNER_PEERS/$peer/lib/libmpi.so" "$filter | .env.ADVISED = \"1\"" --one-shape
        for way in sh modules-tcl; do
            PATH=$MPITUNER_PEERS/$peer/bin:$PATH run -0 follow "$way" "${SHOW[@]}"
            assert_contains "the rules are for $name"
            refute_contains ADVISED=1
        done
    done <<ROWS
openmpi5|Open MPI|ompi_info|${openmpi}
mvapich|MVAPICH|mpichversion|.
intelmpi|Intel MPI|mpiexec|.files = {}
ROWS
}

@test "unloading takes back what was set, though the files are gone, and nothing else" {
    export THEN
    for way in modules-tcl lmod-tcl lmod-lua; do
        family_advise "MPICH $(mpichversion --version | awk '{ print $3 }')" /none .
        THEN='echo "loaded ${MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE##*-}"; rm -r a*; module unload tuned'
        run -0 follow "$way" "${SHOW[@]}"
        assert_equal "$output" "loaded algorithms.json"
        THEN='module unload tuned'
        MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE=site.json run -0 follow "$way" "${SHOW[@]}"
        assert_contains "$RETREAT"
        assert_contains TUNING_JSON_FILE=site.json
    done
}

@test "under umask 077, the copies and their new directories are readable by all" {
    cp -r "$TESTS_DIR/fixtures/format1/sweep" .
    umask 077
    mkdir own
    "$MPITUNER" recommend sweep --tuning-dir own/site/files
    chmod 600 own/site/files/*
    "$MPITUNER" recommend sweep --tuning-dir own/site/files
    assert_equal "$(stat -c %a own own/site own/site/files own/site/files/* | xargs)" "700 755 755 644 644"
    "$MPITUNER" recommend sweep --tuning-dir merged --one-file
    assert_equal "$(stat -c %a merged merged/* | uniq | xargs)" "755 644"
}

@test "a file that the user may not read counts as missing" {
    local without_privilege=()
    ((EUID != 0)) || without_privilege=(setpriv "--bounding-set=-dac_override,-dac_read_search")
    family_advise "MPICH $(mpichversion --version | awk '{ print $3 }')" /none .
    chmod 0 "$PLACE"/*-algorithms.json
    run -0 "${without_privilege[@]}" bash sbatch/tuned/1 "${SHOW[@]}"
    assert_contains "algorithms.json is missing or unreadable"
    refute_contains TUNING_JSON_FILE
}

@test "the lines to paste survive the loss of their tuning files" {
    mpich_advise mpich4
    "$MPITUNER" recommend shapes | sed -n '3,/^$/p' | sed "s,./program,$MPITUNER_BENCH allreduce --sizes 8," >pasted.sh
    grep -q TUNING_JSON_FILE pasted.sh
    rm -r shapes/tuning
    run -0 timeout "$MPI_TIMEOUT" sh -eu pasted.sh </dev/null
    assert_contains "No such file"
}
