# shellcheck shell=bash disable=SC2034,SC2154
# Installs what the commands of ./dev need. The caller sets $root.

build_packages=(g++ cmake ninja-build ccache libhwy-dev libboost-dev libboost-context-dev nlohmann-json3-dev libsleef-dev
  librandom123-dev libopenblas-openmp-dev liblapacke-dev libzip-dev libcsv-dev patchelf)
test_packages=(libgtest-dev libgmock-dev python3-numpy junit5 pkg-config)
bench_packages=(libeigen3-dev)
lint_packages=(clang-format-19 clang-tidy-19 libomp-19-dev shellcheck)

# Whether a system without Debian's packages has the equivalent of one.
has_equivalent() {
  has_header() { echo "#include <$1>" | c++ -std=c++20 -E -x c++ - >/dev/null 2>&1; }
  case $1 in
    ccache | libomp-19-dev) true ;;
    g++) command -v c++ ;;
    ninja-build) command -v ninja ;;
    libhwy-dev) has_header hwy/base.h ;;
    libboost-dev) has_header boost/version.hpp ;;
    libboost-context-dev) has_header boost/context/fiber.hpp ;;
    libzip-dev) has_header zip.h ;;
    libcsv-dev) has_header csv.h ;;
    libsleef-dev) has_header sleef.h ;;
    librandom123-dev) has_header Random123/philox.h ;;
    libopenblas-openmp-dev) has_header cblas.h || has_header openblas/cblas.h ;;
    liblapacke-dev) has_header lapack.h || has_header openblas/lapack.h ;;
    nlohmann-json3-dev) has_header nlohmann/json.hpp ;;
    default-jdk-headless) command -v javac ;;
    junit5) [[ -e ${JUNIT_HOME:-/usr/share/java}/junit-platform-console.jar ]] ;;
    libgtest-dev) has_header gtest/gtest.h ;;
    libgmock-dev) has_header gmock/gmock.h ;;
    libeigen3-dev) has_header eigen3/Eigen/Core ;;
    python3-numpy) python3 -c 'import numpy' ;;
    python3-dev) python3-config --includes ;;
    python3-venv) python3 -c 'import ensurepip, venv' ;;
    *) command -v "$1" ;;
  esac >/dev/null 2>&1
}

# Installs the missing ones of these Debian packages; on other systems it names them.
need_packages() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    for package; do has_equivalent "$package" || missing+=("$package"); done
    [[ ${#missing[@]} -eq 0 ]] && return
    echo "./dev: install your system's equivalents of these Debian packages: ${missing[*]}" >&2
    exit 1
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  [[ ${#missing[@]} -eq 0 ]] && return
  if [[ $EUID -ne 0 ]]; then
    as_root=(sudo)
    if ! command -v sudo >/dev/null; then
      echo "./dev: as root, run: apt-get install ${missing[*]}" >&2
      exit 1
    fi
  fi
  echo "./dev: installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get -qq update >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends install "${missing[@]}" >&2
}

# Any JDK from 17 on will do, however it was installed.
need_java() {
  [[ $("${JAVA_HOME:+$JAVA_HOME/bin/}javac" -version 2>&1) =~ javac\ ([0-9]+) && ${BASH_REMATCH[1]} -ge 17 ]] ||
    need_packages default-jdk-headless
}

# Makes build/NAME-venv hold what a folder's requirements.txt lists. Usage: need_venv NAME [FOLDER PYTHON]
need_venv() {
  local venv=$root/build/$1-venv requirements=$root/${2:-$1}/requirements.txt
  cmp -s "$requirements" "$venv/requirements.txt" && return
  need_packages python3-venv
  echo "./dev: installing ${2:-$1}/requirements.txt into build/$1-venv" >&2
  "${3:-python3}" -m venv "$venv"
  "$venv/bin/pip" install --quiet --requirement "$requirements" >&2
  cp "$requirements" "$venv/requirements.txt"
}

# build/abi3-venv is as build/python-venv, with a Python whose modules have the stable ABI: 3.12 or newer.
need_abi3_venv() {
  local python own=$root/build/python3.12
  for python in "$own/bin/python" python3.12 python3.13 python3.14 python3; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 12))' 2>/dev/null; then
      need_venv abi3 python "$python"
      return
    fi
  done
  if ! command -v micromamba >/dev/null; then
    echo "./dev: this needs Python 3.12 or newer on PATH, or micromamba to install one" >&2
    exit 1
  fi
  echo "./dev: installing Python 3.12 from conda-forge into build/python3.12" >&2
  micromamba create --quiet --yes --prefix "$own" --channel conda-forge python=3.12 >&2
  need_venv abi3 python "$own/bin/python"
}
