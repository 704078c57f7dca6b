# Debian roots for tools/debian, tools/guest and tools/tarball. They are kept outside the checkout,
# and made again when they lack a package.

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${PIPETOP_ROOTS:-${XDG_CACHE_HOME:-$HOME/.cache}/pipetop}

die() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# The packages of these groups in tools/packages.txt, one a line, as Debian 12 names them.
listed() {
  local group
  for group in "$@"; do sed -n "s/^$group //p" "$checkout/tools/packages.txt"; done |
    tr ' ' '\n' | cut -d '|' -f 1
}

# make_root DIRECTORY SUITE PACKAGES [MMDEBSTRAP OPTION...]
make_root() {
  local root=$1 suite=$2 packages=$3 mirror
  shift 3
  if [ -e "$root.packages" ] && ! printf '%s\n' $packages | grep -qvxFf "$root.packages"; then
    return
  fi
  [ "$(id -u)" = 0 ] || die "making a Debian root needs root; use sudo"
  "$checkout/tools/packages" mmdebstrap
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  [ -n "$mirror" ] || die "apt knows no Debian mirror; run apt-get update on a Debian machine"
  rm -rf --one-file-system "$root" "$root".*
  mkdir -p "$cache"
  mmdebstrap --mode=root --include="$(echo $packages)" --dpkgopt=force-unsafe-io \
    "$@" "$suite" "$root" "deb $mirror $suite main"
  printf '%s\n' $packages >"$root.packages"
}

# make_sysroot DIRECTORY SUITE ARCHITECTURE PACKAGES: a root to link against. Its packages are only
# unpacked, since their scripts would take long under emulation.
make_sysroot() {
  make_root "$1" "$2" "$4" --variant=extract --architectures="$3" --skip=check/qemu
  # The linker must stay inside the root when it follows a link.
  find "$1"/usr/lib/*-linux-* "$1"/usr/lib/gcc "$1"/lib* -maxdepth 3 -lname '/*' -printf '%l %p\n' |
    while read -r target link; do ln -sfrn "$1$target" "$link"; done
}

# sysroot_cross_file ROOT TRIPLET COMPILER...: prints what to add to a file of cross/ to use ROOT.
sysroot_cross_file() {
  local root=$1 triplet=$2
  shift 2
  cat <<EOT
[binaries]
c = [$(printf "'%s', " $(command -v ccache) "$@")'--sysroot=$root']
pkgconfig = 'pkg-config'
[properties]
sys_root = '$root'
pkg_config_libdir = ['$root/usr/lib/$triplet/pkgconfig', '$root/usr/share/pkgconfig']
EOT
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
