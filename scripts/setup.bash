# Installing packages and configuring a build, for the scripts that source this file.
# It moves to the top of the source tree, and prints only to standard error.

cd -P "$(dirname "${BASH_SOURCE[0]}")/.." || exit
export MPITUNER_BUILD=${MPITUNER_BUILD:-build}

# Debian's packages, by what they are needed for.
declare -A packages=(
    [build]="gcc libc6-dev make mpich libmpich-dev ucx-utils libucx-dev libhwloc-dev libcjson-dev"
    [test]="libcmocka-dev bats jq gdb strace valgrind hwloc procps openmpi-bin libopenmpi-dev environment-modules
        clang man-db gfortran lammps lammps-examples hpcc scalapack-mpi-test python3-mpi4py
        slurmctld slurmd slurm-client munge iproute2 libpmi2-0 slurmdbd slurm-wlm-mysql-plugin mariadb-server
        gridengine-master gridengine-exec gridengine-client mailutils
        mkdocs python3-docutils texlive-latex-base poppler-utils gnumeric libsimgrid-dev chromium"
    [lint]="git autoconf clang-format clang-tidy shellcheck"
    [fuzz]="clang libclang-rt-dev"
)

say() {
    printf '%s\n' "$@" >&2
}

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]
}

# install_packages GROUP...: where it cannot, it says so and goes on, since modules may provide the same.
install_packages() {
    local group package missing=() as_root=(env) apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    # Elsewhere than on Debian, configure and the tests name what is missing.
    command -v apt-get >/dev/null || return 0
    for group; do
        for package in ${packages[$group]}; do
            is_installed "$package" || missing+=("$package")
        done
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        if ! sudo -n true 2>/dev/null; then
            say "Some packages are not installed. Unless modules provide them (module avail), run:" \
                "    sudo apt-get install ${missing[*]}"
            return 0
        fi
        as_root=(sudo -n) apt=(sudo -n "${apt[@]}")
    fi
    say "Installing ${missing[*]}"
    # Grid Engine is to get no cell and start no daemon. (Beside mailutils, it brings no mail server either.)
    if [[ ${missing[*]} == *gridengine-master* && ! -e /etc/default/gridengine ]]; then
        "${as_root[@]}" debconf-set-selections <<<'gridengine-common shared/gridengineconfig boolean false' || true
        printf 'SGE_START_%s=no\n' MASTERD EXECD | "${as_root[@]}" tee /etc/default/gridengine >/dev/null || true
    fi
    "${apt[@]}" update </dev/null >&2 || say "Could not update the package lists; trying with those at hand."
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" </dev/null >/dev/null ||
        say "Could not install them; going on without."
}

# earlier_arguments: what the main build was last configured with, less what the environment now replaces.
earlier_arguments() {
    local argument name
    [[ -x $MPITUNER_BUILD/config.status ]] || return 0
    eval "set -- $("$MPITUNER_BUILD/config.status" --config)"
    for argument; do
        name=${argument%%=*}
        [[ $name == MPIEXEC && -n ${MPICC-} ]] && continue
        [[ $name =~ ^[A-Z]+$ && -n ${!name+set} ]] || printf '%s\n' "$argument"
    done
}

# configure_build DIRECTORY [ARGUMENT...]: runs each time, to notice new packages and modules.
configure_build() {
    local arguments source
    if ! command -v make >/dev/null; then
        say "GNU make was not found. Install make, or load its module."
        return 1
    fi
    mapfile -t arguments < <(earlier_arguments)
    mkdir -p "$1"
    # A relative path keeps any spaces above the source tree away from make.
    source=$(realpath --relative-to="$1" .)
    (cd -P "$1" && "$source/configure" --quiet ${arguments[@]+"${arguments[@]}"} "${@:2}" >&2)
}

# make_build DIRECTORY [ARGUMENT...]
make_build() {
    make --silent --no-print-directory --jobs="$(nproc)" -C "$@" >&2
}
