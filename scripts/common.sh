# Shared by scripts/run, scripts/test and .ci/run. Source it from bash.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# To build Espalier, and for it to compile and run kernels with clang or gcc.
packages=(
  cmake ninja-build gcc libc6-dev
  clang-22 libclang-22-dev libclang-cpp22-dev llvm-22 llvm-22-dev libpolly-22-dev libomp-22-dev
  qt6-base-dev qt6-svg-dev qt6-qpa-plugins libgl-dev fonts-dejavu-core
  libisl-dev libyaml-cpp-dev nlohmann-json3-dev libcli11-dev libfmt-dev
  # To profile a project, and for the sample project and its patch.
  bear libgoogle-perftools4 make patch
)

is_installed() {
  dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -x installed >/dev/null
}

# Installs those of the given Debian packages that are missing.
install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian. Make sure that you have the like of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing missing packages: ${missing[*]}" >&2
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo. As root, run: apt-get update && apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  # One unreachable source need not matter; the installation tells.
  "${as_root[@]}" apt-get update -q >&2 </dev/null || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -q -y --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# Configures build/ if it is new, or if there are options for CMake.
configure() {
  if (($#)) || [[ ! -f $root/build/build.ninja ]]; then
    (cd "$root" && cmake --preset default "$@") >&2
  fi
}

# Builds the given targets, or all. A job may need a gigabyte, so memory limits them too.
build() {
  local jobs gigabytes
  jobs=$(nproc)
  gigabytes=$(awk '/^MemTotal/ { print int($2 / 1048576) }' /proc/meminfo)
  ((jobs <= gigabytes)) || jobs=$((gigabytes > 0 ? gigabytes : 1))
  cmake --build "$root/build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$jobs}" \
    --target "${@:-all}" >&2 </dev/null
}
