# For tests that run on MPICH 4, MPICH 5 and MVAPICH. Load it after helper.

# library_use mpich4|mpich5|mvapich: makes it the library of mpich_run and of the programs below.
library_use() {
    export MPI_NAME=$1
    if [[ $1 != mpich4 ]]; then
        export MPICC_MPICH=$MPITUNER_PEERS/$1/bin/mpicc MPIEXEC_MPICH=$MPITUNER_PEERS/$1/bin/mpiexec MPICH_CC=cc
        quicken_starts
    fi
    need "$MPIEXEC_MPICH" "$MPICC_MPICH" gdb jq
    local flags=()
    [[ $1 == mpich4 ]] || flags=("-Wl,-rpath,$MPITUNER_PEERS/$1/lib")
    LIBRARY_BENCH=$MPITUNER_BENCH
    [[ $1 == mpich4 ]] || LIBRARY_BENCH=$(build_bench "$1" "$MPICC_MPICH" "${flags[@]}")
    LIBRARY=$(ldd "$LIBRARY_BENCH" | awk '$1 ~ /^libmpi(ch)?\.so/ { print $3 }')
    make --silent -C "$MPITUNER_BUILD" obj/libtuner.a
    EMIT_RULES=$(compile_once emit_rules "$1-emit_rules" "$MPITUNER_BUILD/obj/libtuner.a" -lcjson "${flags[@]}")
    # Debian strips the shared library, but the static one of the same build names its functions.
    [[ $(nm "$LIBRARY" 2>/dev/null) == *MPIR_Allreduce_intra_* ]] || flags=(-l:libmpich.a -lhwloc -lucp -lucs)
    SINGLE_CALLS=$(compile_once single_calls "$1-single_calls" "${flags[@]}")
    # Ranks that spin would crawl on a busy machine.
    LD_PRELOAD=$(build_mpich_preload yield)
    export UCX_MM_RX_BUFS_GROW=$FEW_BUFFERS LD_PRELOAD LIBRARY_BENCH LIBRARY EMIT_RULES SINGLE_CALLS
}

# library_bench RANKS ARGUMENT...: a quick run of the benchmark, built for this library, that writes out.jsonl.
library_bench() {
    mpich_run "$1" "$LIBRARY_BENCH" --cell-time 20us --quiet --output out.jsonl "${@:2}"
}

# conformance RANKS: without the calls that this library fails untuned, which docs/libraries.md lists.
conformance() {
    local faults=allgatherv+mixed-datatypes:64K
    [[ $MPI_NAME != mpich4 ]] || faults+=,reduce+in-place+other-root:2049
    [[ $MPI_NAME != mvapich ]] || faults+=,non-commutative+empty
    mpich_run "$1" "$LIBRARY_BENCH" --conformance --except "$faults"
}

# apply_rules NODES RANKS_PER_NODE RULE...
apply_rules() {
    local code
    code=$("$EMIT_RULES" "$LIBRARY" "$1" "$2" "$BATS_TEST_TMPDIR" "${@:3}")
    eval "$code"
}

forget_rules() {
    unset MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE MPIR_CVAR_CH4_COLL_SELECTION_TUNING_JSON_FILE
}

# Prints COLLECTIVE=ALGORITHM for each leaf that the library can parse, of the collectives that are tuned.
library_algorithms() {
    grep -aoE 'algorithm=MPIR_[A-Za-z_]+_(intra_[a-z_]+|allcomm_nb)' "$LIBRARY" |
        sed -E 's/.*MPIR_//; s/_(intra|allcomm)_/=/; s/.*/\L&/' |
        grep -vE '^(i|neighbor|gatherv|scatterv|alltoallw)' | sort -u
}

# terms NODES RANKS_PER_NODE
terms() {
    library_algorithms | xargs "$EMIT_RULES" "$LIBRARY" "$1" "$2" --terms
}

# trace RANKS CALL...: prints a line per call, with the algorithm functions that rank 0 entered for it,
# and those in ALSO_TRACE.
trace() {
    local script=$BATS_TEST_TMPDIR/trace.gdb log=$BATS_TEST_TMPDIR/trace.log name
    {
        printf '%s\n' 'sharedlibrary libmpi' 'dprintf call_begins,"trace: %s\n",argument' 'dprintf call_ends,"trace: end\n"'
        for name in $(library_algorithms | sed 's/=nb$/_allcomm_nb/; s/=/_intra_/'); do
            printf '%s\n' "dprintf MPIR_${name^},\"trace: $name\\n\""
        done
        for name in allreduce barrier bcast reduce; do
            printf '%s\n' "dprintf MPIDI_POSIX_mpi_${name}_release_gather,\"trace: $name=shared_memory\\n\""
        done
        for name in ${ALSO_TRACE-}; do
            printf '%s\n' "dprintf $name,\"trace: $name\\n\""
        done
    } >"$script"
    mpich_run "$1" "$DEBUG_RANK_0" "$script" "$SINGLE_CALLS" "${@:2}" >"$log" || complain "$(<"$log")" || return
    awk '$1 != "trace:" { next }
        $2 ~ /:/ { line = $2; next }
        $2 == "end" { print line; line = ""; next }
        line { sub(/_(intra|allcomm)_/, "=", $2); line = line " " $2 }' "$log"
}
