# Sourced by the scripts that set themselves up.

# need PACKAGE... installs those of the Debian packages that are missing, and says so.
need() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so nothing is installed. This step needs: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing missing Debian packages: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need_toolchain stops unless there is a compiler and a CMake. The build checks their versions.
need_toolchain() {
  command -v "${CXX:-c++}" >/dev/null && command -v cmake >/dev/null && return
  echo "hinge needs GCC 16 and CMake 4.4 on the PATH. If your system's are older, conda-forge has" \
    "both, as gxx and cmake." >&2
  return 1
}
