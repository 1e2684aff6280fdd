import os

from spack_repo.builtin.build_systems.autotools import AutotoolsPackage

from spack.package import *


class Mpituner(AutotoolsPackage):
    """MPI benchmarks, and advice on launch settings.

    Spack takes the tarball of `make dist` from the working directory, or from a mirror.
    """

    url = f"file://{os.getcwd()}/mpituner-0.2.0.tar.gz"
    manual_download = True

    # This file is inside the tarball, so it cannot hold its checksum. Add sha256= for your copy.
    version("0.2.0")

    variant("ucx", default=False, description="Vary UCX's settings, with Spack's ucx_info")

    depends_on("c", type="build")
    # mpituner compiles its benchmark and its profiler on demand, so these two must stay.
    depends_on("mpi@3:", type=("build", "link", "run"))
    depends_on("cjson@1.7:", type=("build", "link", "run"))
    depends_on("hwloc@2:")
    depends_on("ucx", type=("build", "run"), when="+ucx")

    requires("platform=linux")

    sanity_check_is_file = ["bin/mpituner", "bin/mpituner-bench"]

    def configure_args(self):
        spec = self.spec
        return [
            f"MPICC={spec['mpi'].mpicc}",
            f"--with-cjson={spec['cjson'].prefix}",
            f"--with-hwloc={spec['hwloc'].prefix}",
            *([f"--with-ucx={spec['ucx'].prefix}"] if spec.satisfies("+ucx") else []),
        ]
