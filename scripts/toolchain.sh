# shellcheck shell=bash
# Installs environment.yml into the user's cache. This runs before there is a Python, so it is shell.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/lazaret
toolchain=$cache/toolchain
# Written last, so an interrupted installation starts again.
toolchain_stamp=$toolchain/installed.yml

# For a mirror, set the address. For another release, set both.
micromamba_url=${LAZARET_DEV_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0/micromamba-linux-64}
micromamba_sha256=${LAZARET_DEV_MICROMAMBA_SHA256:-366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3}

die() {
  echo "./dev: $*" >&2
  exit 1
}

pins() { grep -v '^ *#' environment.yml; }

is_installed() { [[ -f $toolchain_stamp && $(pins) == "$(<"$toolchain_stamp")" ]]; }

download() {
  if command -v curl >/dev/null; then
    curl --fail --location --silent --show-error --output "$2" "$1"
  elif command -v wget >/dev/null; then
    wget --no-verbose --output-document "$2" "$1"
  else
    die "install curl or wget, or put micromamba, mamba or conda on PATH"
  fi
}

# Sets $installer.
find_installer() {
  local name actual
  for name in micromamba mamba conda; do
    installer=$(command -v "$name") && return
  done

  installer=$cache/micromamba-${micromamba_sha256:0:12}/micromamba
  export MAMBA_ROOT_PREFIX=$cache/mamba
  [[ -x $installer ]] && return
  echo "Downloading $micromamba_url" >&2
  mkdir -p "${installer%/*}"
  download "$micromamba_url" "$installer.partial" ||
    die "could not download $micromamba_url; put micromamba, mamba or conda on PATH, or set LAZARET_DEV_MICROMAMBA_URL"
  read -r actual _ < <(sha256sum <"$installer.partial")
  if [[ $actual != "$micromamba_sha256" ]]; then
    rm "$installer.partial"
    die "$micromamba_url has the checksum $actual, not $micromamba_sha256; it was deleted without being run"
  fi
  chmod +x "$installer.partial"
  mv "$installer.partial" "$installer"
}

install_toolchain() {
  is_installed && return
  [[ $(uname -sm) == "Linux x86_64" ]] || die "the toolchain is for Linux on x86-64; see docs/development.md for plain CMake"
  mkdir -p "$cache"
  (
    flock 9
    is_installed && exit
    find_installer
    echo "Installing the toolchain (about 3 GB) into $toolchain" >&2
    rm -rf "$toolchain"
    PIP_ROOT_USER_ACTION=ignore "$installer" env create --yes --quiet --prefix "$toolchain" --file environment.yml >&2 ||
      die "$installer could not install environment.yml"
    pins >"$toolchain_stamp"
  ) 9>"$toolchain.lock"
}

enter_toolchain() {
  export PATH=$toolchain/bin:$PATH JAVA_HOME=$toolchain/lib/jvm PYTHONPATH=$PWD
  # mold cannot read the linker script by which GCC adds libatomic, and nothing here needs that.
  export CXX=$toolchain/bin/g++ LDFLAGS='-fuse-ld=mold -fno-link-libatomic' CMAKE_PREFIX_PATH=$toolchain
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
}
