#!/usr/bin/env bats
# mpituner table, on an invented sweep with known answers, and through the programs that sites publish with.
# shellcheck disable=SC2016 # the odd text is meant literally

# bats file_tags=one-core
load helper

ODD='=1+1 <script>a</script> |b| _c_ d_ &amp; "e" '\''f'\'' *g* `h` [i](j) --k \l %m $n {o} #p'

# sweep_invent [ORIGIN]
sweep_invent() {
    mkdir -p "$SWEEP"
    echo '{}' >"$SWEEP/plan.json"
    jq --null-input --compact-output --arg odd "$ODD" --arg origin "${1:-measured}" \
        --from-file "$TESTS_DIR/fixtures/site.jq" >"$SWEEP/journal-001-local.jsonl"
}

setup() {
    need jq
    cd "$BATS_TEST_TMPDIR" || return
    SWEEP='a `b` <c>'
    sweep_invent
}

# rows KIND: its CSV, without the source and the command.
rows() {
    "$MPITUNER" table "$SWEEP" --format csv --kind "$@" | sed 's/,"\?Measured on.*//'
}

# assert_text_survives FILE: a reader of this HTML sees the odd text in a cell, a paragraph and a snippet.
assert_text_survives() {
    local text
    text=$(sed 's/<t[dh][ >]/[cell]&/g; s/<[^>]*>//g' "$1" |
        python3 -c 'import html, sys; print(html.unescape(sys.stdin.read()))')
    assert_contains "$text" "[cell]$ODD"
    assert_contains "$text" "[cell]UCX_TLS=$ODD"
    assert_contains "$text" "Note: $ODD."
    assert_contains "$text" "srun '--odd==1+1 <script>a</script> |b|"
    assert_contains "$text" "mpituner table '$SWEEP' --format"
    assert_equal "$(grep -c '<table' "$1")" 9
}

@test "settings give the confirmed gain, and the snippet its recipe without the account" {
    assert_contains "$(rows settings)" 'first,2 nodes x 4 ranks,distribution=cyclic,2.44,2.38 to 2.50,'
    assert_contains "$(rows settings)" 'last,2 nodes x 4 ranks,the defaults,,,,too little data to tell'
    run -0 "$MPITUNER" table "$SWEEP" --kind snippets --mpi first
    assert_contains $'#SBATCH --nodes=2\n# Measured with more, which is not published: other job options.\nsrun '
    assert_contains ' --distribution=cyclic ./program'
    refute_contains mine
}

@test "times have their units in the headings, and bandwidth is a rate" {
    run -0 rows point-to-point --mpi first
    assert_contains 'Size,latency within a node (us),bandwidth between nodes (MB/s),'
    assert_contains $'\n8 B,0.314,80.0\n1 KiB,0.520,1020\n64 KiB,8.00,4100'
    assert_contains "$(rows collectives --mpi first)" $'\n64 KiB,400'
}

@test "candidates and libraries are faster, slower or tied" {
    assert_contains "$(rows distributions)" 'first,distribution=cyclic,1.98,1.96 to 2.00,8,"faster; advised"'
    [[ $(rows distributions) =~ bind=core,[^,]*,[^,]*,8,tie, ]]
    [[ $(rows transports) =~ UCX_TLS=tcp,0\.248,[^,]*,8,slower, ]]
    run -0 rows libraries
    assert_contains $'\nfirst,1.00,,tie,'
    assert_contains 'last,0.5'
    assert_equal "$(grep -c ',tie,' <<<"$output") $(grep -c ',slower,' <<<"$output")" '2 1'
}

@test "the best algorithm is never one that was wrong, and that one is to be avoided" {
    run -0 rows algorithms
    assert_contains 'first,allreduce,8 B to 1 KiB,tree,2.00,,not confirmed,twin'
    assert_contains 'first,allreduce,64 KiB,the default,,,none is clearly faster,'
    refute_contains cheat
    run -0 rows avoid
    assert_contains 'allreduce=cheat,wrong results,in allreduce at 16 B: rank 1 received a wrong sum at byte 8'
    assert_contains 'UCX_TLS=tcp,slower,'
    refute_contains bind=core
}

@test "each table names its source, and its command prints it again" {
    local page command count=0
    page=$("$MPITUNER" table "$SWEEP" --format text)
    assert_equal "$(grep -c '^Measured on 2024-02-29. Versions: Lib 1.2 with UCX 1.17.0. Scale: 2 nodes x 4 ranks.$' <<<"$page")" 9
    while read -r command; do
        assert_contains "$page" "$(PATH=${MPITUNER%/*}:$PATH TZ=Asia/Tokyo bash -c "$command")"
        count=$((count + 1))
    done < <(sed -n 's/^Regenerate with: //p' <<<"$page")
    assert_equal "$count" 9
}

@test "every table of simulated or imported results says so" {
    local origin
    for origin in simulated imported; do
        sweep_invent "$origin"
        run -0 "$MPITUNER" table "$SWEEP" --format html
        assert_equal "$(grep -c "($origin)</caption>" <<<"$output")" "$(grep -c '<table>' <<<"$output")"
        assert_contains "Figures marked $origin"
        refute_contains 'Measured on'
    done
}

@test "mistakes are named, and a kind that the sweep lacks is no error" {
    run -2 "$MPITUNER" table "$SWEEP" --kind transport
    assert_contains 'the nearest is "transports"'
    run -2 "$MPITUNER" table "$SWEEP" --mpi frist
    run -2 "$MPITUNER" table missing
    run -2 "$MPITUNER" table "$SWEEP" --kind snippets --format csv
    run -0 "$MPITUNER" table "$SWEEP" --kind Algorithms --mpi last
    assert_contains 'needs timings of algorithms'
}

@test "the Markdown builds in MkDocs" {
    need mkdocs
    mkdir docs
    echo 'site_name: test' >mkdocs.yml
    "$MPITUNER" table "$SWEEP" >docs/index.md
    mkdocs build --strict --theme readthedocs
    assert_text_survives site/index.html
}

@test "the reStructuredText builds in docutils, with Sphinx's typography and warnings as errors" {
    need rst2html
    "$MPITUNER" table "$SWEEP" --format rst >page.rst
    rst2html --halt=warning --smart-quotes=yes page.rst page.html
    assert_text_survives page.html
}

@test "the HTML keeps text as text" {
    need python3
    "$MPITUNER" table "$SWEEP" --format html >page.html
    assert_text_survives page.html
}

@test "the LaTeX compiles, and keeps text as text" {
    need pdflatex pdftotext
    "$MPITUNER" table "$SWEEP" --format latex >page.tex
    printf '%s\n' '\documentclass{article}\usepackage{array,longtable}\begin{document}\input{page}\end{document}' \
        >main.tex
    TEXMFVAR=$PWD/fonts pdflatex -halt-on-error -interaction=nonstopmode main.tex
    run -0 pdftotext -raw main.pdf -
    assert_contains "$(tr -d ' \n' <<<"$output")" 'Note:=1+1<script>a</script>|b|'
    assert_contains "$(tr -d ' \n' <<<"$output")" '[i](j)--k\l%m$n{o}#p'
}

@test "a spreadsheet takes no text in the CSV for a formula" {
    need ssconvert
    ODD='=1+1' sweep_invent
    "$MPITUNER" table "$SWEEP" --format csv --kind libraries >table.csv
    ssconvert table.csv shown.csv
    assert_contains "$(<shown.csv)" '=1+1,0.9901,'
    # Without the guard it would be one.
    tr -d "'" <table.csv >bare.csv
    ssconvert bare.csv shown.csv
    assert_contains "$(<shown.csv)" $'\n2,0.9901,'
}
