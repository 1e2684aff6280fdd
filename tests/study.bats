#!/usr/bin/env bats
# Scaling studies, from a plan to a job script, on this machine and on a real Slurm. No GPU is real.
# shellcheck disable=SC2016 # jq and inner shells expand these

load helper
load cluster

setup_file() {
    quicken_builds
    printf 'Name=gpu File=/dev/%s\n' null zero >"$BATS_FILE_TMPDIR/gres.conf"
    TESTBED_GRES=$BATS_FILE_TMPDIR/gres.conf TESTBED_CONF=GresTypes=gpu \
        TESTBED_SHAPE="Sockets=1 CoresPerSocket=2 Gres=gpu:2" cluster_up 2
}

teardown_file() {
    cluster_down
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    login scancel --user=root
    wait_until queue_is_empty
}

# study_plan JQ_FILTER COMMAND...
study_plan() {
    jq --null-input --arg mpicc "$MPICC_MPICH" '{mpi: [{mpicc: $mpicc}], vary: {}, ranks_per_node: [1],
        application: {command: $ARGS.positional, repeats: 1}} | '"$1" --args -- "${@:2}" >plan.json
}

# assert_script_runs OUTPUT: the job script that scale prints for ./sweep, whatever the efficiency, prints this.
assert_script_runs() {
    "$MPITUNER" scale sweep --weak --min-efficiency 0 --format sbatch >job.sh
    login sbatch --quiet --output=job.log job.sh
    wait_until queue_is_empty
    assert_contains "$(<job.log)" "$1"
}

@test "a threaded program without MPI goes from a plan to a job that runs" {
    study_plan '.threads_per_rank = [1, 2] | .slurm.partition = "debug"' \
        "$(compile_once integral_app threaded -fopenmp -Wl,--as-needed)" 200
    run -0 login "$MPITUNER" submit plan.json -o sweep --wait
    assert_contains "Strong scaling of"
    assert_contains "$(login "$MPITUNER" status sweep)" "Next: mpituner scale sweep"
    assert_contains "#SBATCH --partition=debug"
    assert_contains "$(<sweep/jobs/1-nodes.sbatch)" "#SBATCH --cpus-per-task=2"
    assert_script_runs "pi is 3.14159 on 1 ranks"
    assert_contains "$(<job.sh)" $'#SBATCH --ntasks-per-node=1\n#SBATCH --cpus-per-task=2'
    assert_contains "$(<job.sh)" "export OMP_NUM_THREADS=2"
    run -1 "$MPITUNER" recommend sweep
    assert_contains "mpituner scale sweep"
}

@test "an MPI program goes from a plan to a job that runs" {
    study_plan '.nodes = [1, 2]' "$(compile_once integral_app parallel -fopenmp -DWITH_MPI)" '{ranks}0'
    login "$MPITUNER" submit plan.json -o sweep --wait
    "$MPITUNER" scale sweep --weak --format json >scale.json
    assert_json scale.json '[.rows[].nodes] == [1, 2], .rows[0].too_short, any(.notes[]; contains("start-up"))'
    assert_script_runs "pi is 3.14159 on 2 ranks"
    assert_contains "$(<job.sh)" "parallel 20"
}

@test "each layout that fills a node gets its cores, threads and GPUs" {
    study_plan 'del(.ranks_per_node) | .threads_per_rank = [1, 2] | .cores_per_node = 2 | .gpus_per_node = [1, 2] | .slurm.exclusive = false' \
        sh -c 'echo {ranks} $OMP_NUM_THREADS $(grep Cpus_allowed_list /proc/self/status | cut -f2) $CUDA_VISIBLE_DEVICES >>runs'
    run -0 login "$MPITUNER" submit plan.json -o sweep --wait
    assert_contains "$("$MPITUNER" scale sweep --strong)" "GPU-hours"
    assert_contains "$(<sweep/jobs/1-nodes.sbatch)" "#SBATCH --gres=gpu:2"
    assert_equal "$(sort runs)" $'1 2 0-1 0\n1 2 0-1 0,1\n2 1 0 0\n2 1 0 0,1\n2 1 1 0\n2 1 1 0,1'
}

@test "without srun, a shape sees only its own GPUs, and a rate stands for speed" {
    study_plan '.gpus_per_node = [1, 2] | .application += {metric: "rate (.*)", better: "higher"}' \
        sh -c 'echo $CUDA_VISIBLE_DEVICES >>runs; echo rate $((10 + 40 * {gpus}))'
    assert_contains "$(login "$MPITUNER" sweep plan.json --here --dry-run)" "40 * 2"
    rm runs
    CUDA_VISIBLE_DEVICES=5,3,7 login "$MPITUNER" sweep plan.json -o sweep --here
    "$MPITUNER" scale sweep --strong --format json >scale.json
    assert_equal "$(<runs)" $'5\n5,3'
    assert_json scale.json '.recommended | .gpus == 2, .metric == 90, .efficiency == 0.9, (.too_short | not)'
    CUDA_VISIBLE_DEVICES=5 run -2 login "$MPITUNER" sweep plan.json -o other --here
    assert_contains "gpus_per_node is 2, but CUDA_VISIBLE_DEVICES names 1"
}

@test "the queue favours the job that can start, and a size that Slurm refuses is not advised" {
    printf 'nodes,ntasks,time\n1,2,600\n2,4,300\n4,8,150\n' >times.csv
    login sbatch --quiet --exclusive --time=30 --output=/dev/null --wrap='sleep 100'
    wait_until eval '[[ -n $(login squeue --noheader --states=running) ]]'
    login "$MPITUNER" scale times.csv --queue --format json >scale.json
    assert_json scale.json '.recommended.cores == 2, .rows[0].wait_s < 60, (.rows[1].wait_s | . > 1700 and . < 1900),
        any(.notes[]; contains("would refuse 8 cores")), any(.notes[]; contains("snapshot"))'
    run -1 login env SBATCH_PARTITION=absent "$MPITUNER" scale times.csv --queue
    assert_contains "invalid partition"
}
