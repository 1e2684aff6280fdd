#!/usr/bin/env bats
# Modulefiles, in the real Environment Modules and Lmod.
# shellcheck disable=SC2016 # jq and inner shells expand these

# bats file_tags=one-core
load helper

setup_file() {
    need "$MPICC_MPICH" jq modulecmd
    quicken_builds
    cd "$BATS_FILE_TMPDIR" || return
    export MODULEPATH=$PWD/modules SWEEP=$PWD/sweep ODD=$'a b\'c"d $(touch pwned) [exit] `x` {]] \\'
    mkdir -p modules/base
    printf '#%%Module\nsetenv BASE 1\n' >modules/base/1
    tiny_plan '.mpi[0] += {name: ("m" + $odd), setup: "module load base/1"} |
        .env += {UCX_TLS: "self,sm,tcp"} | .vary.env.FAULT = [$odd]' --arg odd "$ODD" >plan.json
    "$MPITUNER" sweep plan.json -o "$SWEEP" >/dev/null 2>&1
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir tuned
    MODULEPATH+=:$PWD
}

# assert_loads INIT_FILE FORMAT FILE
assert_loads() {
    local show='. "$0"; module load base/1 && module load tuned/1 && printf "%s|" "${FAULT-none}" "${UCX_TLS-none}" &&
        module unload tuned && printf %s "${FAULT-none}"'

    "$MPITUNER" recommend "$SWEEP" --format "$2" >"$3"
    assert_contains "$(<"$3")" "MPICH 4"
    assert_equal "$(bash -c "$show" "$1")" "none|none|none"
    "$MPITUNER" recommend "$SWEEP" --format "$2" --one-shape >"$3"
    assert_equal "$(bash -c "$show" "$1")" "$ODD|none|none"
    # Without the library's module, it either loads that too or refuses.
    run bash -c '. "$0"; module load tuned/1; echo "=${BASE-}${FAULT-}="' "$1"
    refute_contains "=$ODD="
    [[ ! -e pwned ]]
}

@test "the Tcl modulefile loads in Environment Modules" {
    assert_loads /usr/share/modules/init/bash tcl tuned/1
}

@test "both modulefiles load in Lmod" {
    need "$MPITUNER_PEERS/lmod/lmod/lmod/libexec/lmod"
    assert_loads "$MPITUNER_PEERS/lmod/lmod/lmod/init/bash" tcl tuned/1
    rm tuned/1
    assert_loads "$MPITUNER_PEERS/lmod/lmod/lmod/init/bash" lua tuned/1.lua
}

@test "what would break a job of another shape is left out, and named" {
    run -0 "$MPITUNER" recommend "$SWEEP" --format tcl
    refute_contains setenv
    assert_contains "holds none of the advice"
    assert_contains "(--one-shape adds it): FAULT=a b"
}

@test "the modules that a setup loads are prerequisites, however it is spelled" {
    local journal=("$SWEEP"/journal-*)
    cp -r "$SWEEP" sweep
    while IFS='=' read -r setup modules; do
        jq --compact-output --arg setup "$setup" '(.. | objects | select(.setup).setup) = $setup' "${journal[0]}" >"sweep/${journal[0]##*/}"
        assert_equal "$("$MPITUNER" recommend sweep --format tcl | sed -n 's/^prereq //p' | xargs)" "$modules"
    done <<'ROWS'
module purge; module use /apps && module load gcc/12 mpich/4 2>/dev/null=gcc/12 mpich/4
module --silent load "mpich/4" # the usual=mpich/4
ml purge; ml use /apps; ml -openmpi gcc/12 mpich/4; ml load ucx=gcc/12 mpich/4 ucx
module swap openmpi mpich/4; module switch ucx/1.17=mpich/4 ucx/1.17
module load "$MPI"; module unload ucx; module; echo module load x=
if false; then module load never; fi; echo 'a&ml secret'; module load mpich/4=mpich/4
ROWS
}
