# The source of Kokkos 3.4, taken from the distribution's source package of Trilinos.
# Debian's binary package has the Serial back end only.
# shellcheck shell=bash

kokkos_version=3.4.01
kokkos_source=${cache:?}/kokkos-$kokkos_version.tar.gz
trilinos_sha256=0ddb47784ba7b8a6b9a07a4822b33be508feb4ccd54301b2a5d10c9e54524b90

# Prints a deb-src line for the mirror that this machine takes its own release from.
source_package_line() {
  local release
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016  # apt expands these fields
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Identifier: Packages' "Release: $release" |
    awk '$3 == "main" || $3 == "universe" { print "deb-src", $0 }' | sort -u
}

# Leaves the packed source at $kokkos_source. Needs no root: apt keeps its state in $1.
fetch_kokkos_source() {
  local work=$1
  [[ -f $kokkos_source ]] && return
  have apt-get || die "no Kokkos found and no apt to fetch it: install Kokkos and set Kokkos_ROOT"
  say "Downloading the Kokkos source (166 MB, once)"
  mkdir -p "$work"/{lists/partial,cache,download,unpacked}
  source_package_line >"$work/sources.list"
  local apt=(apt-get -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o Acquire::Retries=3
    -o "APT::Sandbox::User=$(id -un)")
  quietly "${apt[@]}" update
  (cd "$work/download" && quietly "${apt[@]}" source --download-only --tar-only trilinos)

  local tarball=("$work"/download/trilinos_*.orig.tar.*)
  sha256sum --check --status <<<"$trilinos_sha256  ${tarball[0]}" ||
    die "${tarball[0]##*/} is not Debian 12's Trilinos 13.2: install Kokkos and set Kokkos_ROOT"
  tar -xf "${tarball[0]}" -C "$work/unpacked" --strip-components=2 --wildcards \
    --no-wildcards-match-slash '*/packages/kokkos'
  tar -czf "$work/kokkos.tar.gz" -C "$work/unpacked" kokkos
  mv "$work/kokkos.tar.gz" "$kokkos_source"
}
