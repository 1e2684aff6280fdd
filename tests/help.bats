#!/usr/bin/env bats
# --help, the man pages and bash completion stay in step with the options.
# shellcheck disable=SC2016 # the backquotes are Markdown's

# bats file_tags=one-core,quick
load helper

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

commands() {
    "$MPITUNER" --help | sed -nE 's/^  ([a-z]+) .*/\1/p'
}

# completions WORD...: what bash offers for the last word.
completions() {
    local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY
    # shellcheck source=scripts/completion.bash
    source "$TESTS_DIR/../scripts/completion.bash"
    _mpituner "$1" "${*: -1}" "${*: -2:1}"
    echo "${COMPREPLY[*]}"
}

@test "the man pages are what scripts/manual writes, and they format cleanly" {
    need man
    "$TESTS_DIR/../scripts/manual" pages
    diff -ru "$TESTS_DIR/../docs/man" pages
    run -0 --separate-stderr env MANWIDTH=200 man --warnings -l pages/*
    assert_equal "${stderr-unset}" ""
    assert_contains "-o, --output DIR"
    assert_contains "--ranks-per-node N"
}

@test "each command has an example and a page, and the manual names each of its options" {
    local command option help
    for command in $(commands); do
        help=$("$MPITUNER" "$command" --help)
        assert_contains "$(grep '^example: ' <<<"$help")" "mpituner $command"
        grep -q "$command" "$(sed -n 's/^manual: //p' <<<"$help")"
        for option in $(completions "$MPITUNER" "$command" --); do
            assert_contains "$help" "$option "
            [[ $option == --@(help|output) ]] || grep -qe "$option" "$TESTS_DIR"/../docs/*.md || complain "no page names $command $option"
        done
    done
}

@test "the manual's running text names only commands and options that exist" {
    local words word help known count=0
    known=$(commands)
    while read -ra words; do
        if [[ ${words[0]} == mpituner-bench ]]; then
            help=$("$MPITUNER_BENCH" --help)
        elif [[ ${words[0]} == mpituner && ${words[1]--} == -* ]]; then
            help=$("$MPITUNER" --help)
        elif [[ ${words[0]} == mpituner ]] || grep -qxFe "${words[0]}" <<<"$known"; then
            [[ ${words[0]} != mpituner ]] || words=("${words[@]:1}")
            help=$("$MPITUNER" "${words[0]}" --help) || complain "the manual names: ${words[*]}"
            [[ ${words[0]} != bench ]] || help+=$("$MPITUNER_BENCH" --help)
        else
            continue
        fi
        for word in "${words[@]}"; do
            [[ $word != -- ]] || break
            [[ $word == -* ]] || continue
            grep -qEe " ${word%%=*}([ ,]|$)" <<<"$help" || complain "no such option as $word, in: ${words[*]}"
            count=$((count + 1))
        done
    done < <(sed '/^```/,/^```/d' "$TESTS_DIR"/../{README.md,docs/*.md} | tr '\n' ' ' | grep -o '`[^`]*`' | tr -d '`' |
        sed 's/.* mpituner /mpituner /' | grep '[^ ]' | sort -u)
    ((count > 15))
}

@test "completion offers commands, options, choices and benchmarks, and else leaves it to bash" {
    assert_equal "$(completions "$MPITUNER" s)" "sweep submit status stacks scale"
    assert_equal "$(completions "$MPITUNER" sweep --)" \
        "--output --mpi --module --nodes --ranks-per-node --benchmarks --sizes --budget --profile --no-tuning --dry-run --here --format --help"
    assert_equal "$(completions "$MPITUNER" recommend dir --format s)" "sh sbatch"
    assert_equal "$(completions "$MPITUNER" table --format = l)" latex
    assert_equal "$(completions "$MPITUNER" sweep -o '')" ""
    assert_equal "$(completions "$MPITUNER" check -- srun --)" ""
    assert_equal "$(completions "$MPITUNER_BENCH" --cold iallt)" "ialltoall ialltoallv ialltoallw"
    assert_equal "$(completions "$MPITUNER_BENCH" --output i)" ""
}

@test "a launch line without -- before it is told so" {
    run -2 "$MPITUNER" check srun -N2
    assert_contains "an option after srun is not known here; if it is that program's, put -- before the program"
}
