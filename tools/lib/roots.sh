# Debian roots for tools/debian and tools/guest. They are kept outside the checkout, and made again
# when their list of packages changes.

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${PIPETOP_ROOTS:-${XDG_CACHE_HOME:-$HOME/.cache}/pipetop}

library_packages="libc6-dev libglib2.0-dev libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev
  libncurses-dev libjansson-dev zlib1g-dev libgraphviz-dev libdw-dev libprotobuf-c-dev libcmocka-dev"
test_packages="gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-good
  gstreamer1.0-plugins-ugly gstreamer1.0-libav gir1.2-gstreamer-1.0 gir1.2-gst-plugins-base-1.0
  python3-gi gnuradio graphviz tmux procps linux-perf binutils ncurses-term"

die() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

need() {
  command -v "$1" >/dev/null || die "$1 is missing; install the package $2"
}

# make_root DIRECTORY SUITE PACKAGES [MMDEBSTRAP OPTION...]
make_root() {
  local root=$1 suite=$2 packages mirror
  packages=$(echo $3)
  shift 3
  [ "$(id -u)" = 0 ] || die "making and entering a root needs root; use sudo"
  [ "$(cat "$root.packages" 2>/dev/null)" = "$packages" ] && return
  need mmdebstrap mmdebstrap
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
  [ -n "$mirror" ] || die "apt knows no Debian mirror; run apt-get update on a Debian machine"
  rm -rf --one-file-system "$root" "$root".*
  mkdir -p "$cache"
  mmdebstrap --mode=root ${packages:+--include="$packages"} --dpkgopt=force-unsafe-io \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    "$@" "$suite" "$root" "deb $mirror $suite main"
  echo "$packages" >"$root.packages"
}

# enter ROOT SOURCE TARGET COMMAND...: runs COMMAND in TARGET, where the folder SOURCE is mounted.
# The mounts are private, and whatever COMMAND leaves running ends with it.
enter() {
  unshare --mount --pid --fork --kill-child bash -ec '
    mount --bind "$1" "$1"
    mkdir -p "$1$3"
    mount --bind "$2" "$1$3"
    mount --rbind /dev "$1/dev"
    mount --rbind /sys "$1/sys"
    mount -t proc proc "$1/proc"
    cd "$1" && mount --move . /
    chroot . env -i -C "$3" PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root LANG=C.UTF-8 \
      TERM="${TERM:-xterm}" "${@:4}"
    exit' enter "$@"
}
