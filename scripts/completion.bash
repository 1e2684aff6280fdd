# Bash completion for mpituner and mpituner-bench. It reads their --help, so it is never out of step.

# _mpituner_words PREVIOUS CURRENT COMMAND...: prints what may stand here. Nothing means a file name.
_mpituner_words() {
    local help line choices=': ([a-z-]+(, [a-z-]+)+)( \(default .*\))?$'
    help=$("${@:3}" --help 2>/dev/null) || return
    if [[ $1 == -?* ]] && line=$(grep -E -m1 -e "^  (-., |    )$1 [A-Z]" -e "^  $1, --[a-z-]+ [A-Z]" <<<"$help"); then
        [[ ! $line =~ $choices ]] || echo "${BASH_REMATCH[1]//,/}"
    elif [[ $2 == -* ]]; then
        sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p' <<<"$help"
    elif [[ $3 == *-bench ]]; then
        "$3" --list | cut -d' ' -f1
    fi
}

_mpituner() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 words
    COMPREPLY=()
    # Bash splits --format=json into three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* || $previous == -*[![:alnum:]-]* ]]; then
        return
    elif [[ $program == *-bench ]]; then
        words=$(_mpituner_words "$previous" "$current" "$program")
    elif ((COMP_CWORD == 1)) || [[ $previous == help ]]; then
        words="--help --version $("$program" --help | sed -nE 's/^  ([a-z]+) .*/\1/p')"
    else
        words=$(_mpituner_words "$previous" "$current" "$program" "${COMP_WORDS[1]}")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _mpituner mpituner mpituner-bench
