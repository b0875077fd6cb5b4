# Shared by the scripts and .ci. Source it from bash.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# The version of LLVM: that which build/ was configured for, or else the default.
llvm=$(sed -n 's/^ESPALIER_LLVM_VERSION:.*=//p' "$root/build/CMakeCache.txt" 2>/dev/null || true)
: "${llvm:=$(sed -n 's/^set(ESPALIER_LLVM_VERSION \([0-9]*\).*/\1/p' "$root/CMakeLists.txt")}"
for argument in "$@"; do
  [[ $argument != -DESPALIER_LLVM_VERSION=* ]] || llvm=${argument#*=}
done

# To build Espalier, and for it to compile and run kernels with clang or gcc.
packages=(
  cmake ninja-build gcc libc6-dev
  "clang-$llvm" "libclang-$llvm-dev" "libclang-cpp$llvm-dev" "llvm-$llvm" "llvm-$llvm-dev"
  "libpolly-$llvm-dev" "libomp-$llvm-dev"
  qt6-base-dev qt6-svg-dev qt6-qpa-plugins libgl-dev fonts-dejavu-core
  libisl-dev libyaml-cpp-dev nlohmann-json3-dev libcli11-dev libfmt-dev
  # To profile a project, and for the sample project and its patch.
  bear make patch
)
case $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release 2>/dev/null) in
bookworm) packages+=(libgoogle-perftools4) ;;
*) packages+=(libgoogle-perftools4t64 qt6-svg-plugins) ;;
esac
python_packages=(python3-dev pybind11-dev python3-numpy)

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
  installed_packages=yes
}

# Configures build/ if it is new, if packages were just installed, or if there are options for CMake.
configure() {
  if (($#)) || [[ -v installed_packages || ! -f $root/build/build.ninja ]]; then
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
