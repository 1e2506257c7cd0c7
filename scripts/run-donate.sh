#!/bin/sh
# Installs contextecho-donate into one folder of your cache, and runs it with the arguments given.
# It needs no sudo, and changes neither PATH nor any shell file. For macOS, Linux, WSL and Git Bash.
#
# The braces make the shell read the whole script before it runs any of it, so a cut download does nothing.
{
set -eu

default_spec='' # PUBLISHER: the git URL or path to install from
default_relay='' # PUBLISHER: the relay's address, if there is one

pythons='>=3.10,<3.15'
# Not every dependency is built for Windows on Arm, which runs a Python for x86-64 too.
case ${PROCESSOR_IDENTIFIER:-} in ARM*) pythons=cpython-3.13-windows-x86_64-none ;; esac
uv_installer='https://astral.sh/uv/install.sh'

say() { printf '%s\n' "$@" >&2; }
stop() { code=$1; shift; say "$@"; exit "$code"; }
have() { command -v "$1" >/dev/null 2>&1; }

choose_folders() {
  bin=bin
  case $(uname -s) in
    Darwin) cache=${XDG_CACHE_HOME:-$HOME/Library/Caches}/contextecho-donate ;;
    MINGW* | MSYS* | CYGWIN*) cache=$(cygpath -m "$LOCALAPPDATA")/contextecho-donate/Cache bin=Scripts ;;
    *) cache=${XDG_CACHE_HOME:-$HOME/.cache}/contextecho-donate ;;
  esac
  root=${CONTEXTECHO_CACHE_DIR:-$cache}/install
  case $root in /* | ?:*) ;; *) root=$PWD/$root ;; esac
  program=$root/env/$bin/contextecho-donate
}

run_from_file() { [ -f "$0" ] && [ "${0##*/}" = run-donate.sh ]; }

choose_spec() {
  spec=${CONTEXTECHO_DONATE_SPEC:-}
  if [ -z "$spec" ] && run_from_file; then
    clone=$(dirname -- "$0")/..
    if grep -qs '^name = "contextecho-donate"' "$clone/pyproject.toml"; then spec=$clone; fi
  fi
  spec=${spec:-$default_spec}
  [ -n "$spec" ] || stop 2 "This copy of the script does not say where to install from." \
    "Set CONTEXTECHO_DONATE_SPEC to the project's git URL, or to the path of a clone, and run it again."
  if [ -d "$spec" ]; then
    spec=$(CDPATH='' cd -- "$spec" && pwd)
  elif [ -f "$spec" ]; then
    spec=$(CDPATH='' cd -- "$(dirname -- "$spec")" && pwd)/${spec##*/}
  else
    case $spec in
      git+*://* | file://* | https://*.whl | https://*.tar.gz | https://*.zip) ;;
      https://* | ssh://*) spec=git+$spec ;;
      # Anything else would be looked up on a package index, where this project's name is not ours.
      *) stop 2 "CONTEXTECHO_DONATE_SPEC is neither a path that exists nor a git URL." \
        "Set it to a clone, a wheel, or an address like git+https://example.org/contextecho-donate.git" ;;
    esac
  fi
}

# Prints something that changes when the source does. Fails if the source is out of reach.
source_state() {
  if [ -d "$spec" ]; then
    (cd "$spec" && find pyproject.toml requirements.lock ./*/contextecho_* -type f ! -name '*.pyc' -exec cksum {} +)
  elif [ -f "$spec" ]; then
    cksum <"$spec"
  elif [ "${spec#git+}" != "$spec" ]; then
    repository=$(printf '%s' "${spec#git+}" | sed -e 's/#.*//' -e 's|\(://[^/]*/[^@]*\)@.*|\1|')
    GIT_TERMINAL_PROMPT=0 git ls-remote --heads --tags "$repository"
  else
    date +%Y-%m-%d
  fi
}

uv_from_pip() {
  for python in python3 python py; do
    have "$python" || continue
    # Without the developer tools, macOS's python3 only opens a dialog.
    if [ "$(command -v "$python")" = /usr/bin/python3 ] && have xcode-select; then
      xcode-select -p >/dev/null 2>&1 || continue
    fi
    if ! "$python" -m pip --version >/dev/null 2>&1; then
      "$python" -m venv --clear "$root/pip" >/dev/null 2>&1 || continue
      python=$root/pip/$bin/python
    fi
    say "Fetching uv, the installer, with pip."
    PIP_USER=0 PIP_REQUIRE_VIRTUALENV=0 PIP_ROOT_USER_ACTION=ignore "$python" -m pip install --quiet --no-cache-dir \
      --disable-pip-version-check --only-binary :all: --upgrade --target "$root/uv" uv && return
  done
  return 1
}

uv_from_its_installer() {
  say "Fetching uv, the installer, from $uv_installer"
  if have curl; then
    curl --proto '=https' -fsSL -o "$root/install-uv.sh" "$uv_installer" || return
  else
    wget -q -O "$root/install-uv.sh" "$uv_installer" || return
  fi
  UV_UNMANAGED_INSTALL=$root/uv/bin UV_NO_MODIFY_PATH=1 sh "$root/install-uv.sh" --quiet
}

find_uv() {
  for uv in uv "$root/uv/bin/uv" "$root/uv/Scripts/uv"; do
    if "$uv" --version >/dev/null 2>&1; then return; fi
  done
  return 1
}

# A subshell, so that its folder and variables do not reach the program.
install() (
  say "Installing contextecho-donate and the packages it needs, with Python too if you have none from 3.10 to 3.14." \
    "  from: $(printf '%s' "$spec" | sed 's|://[^/]*@|://|')" "  into: $root" \
    "To run it later: '$program'" "To remove it all: rm -rf '$root'"
  umask 077
  mkdir -p "$root" && cd "$root" || exit # away from any project whose settings would steer uv
  find_uv || { uv_from_pip && find_uv; } || { uv_from_its_installer && find_uv; } ||
    stop 1 "Could not get uv. Install it (https://docs.astral.sh/uv/) and run this again."
  export UV_CACHE_DIR="${UV_CACHE_DIR:-$root/downloads}" UV_PYTHON_INSTALL_DIR="${UV_PYTHON_INSTALL_DIR:-$root/python}"
  rm -f installed
  if ! "env/$bin/python" -c '' 2>/dev/null; then
    rm -rf env
    "$uv" venv --quiet --no-project --python "$pythons" env || exit
  fi
  "$uv" pip install --quiet --python "$root/env" --no-deps --reinstall-package contextecho-donate -- "$spec" || exit
  if "env/$bin/python" -I -c 'import contextecho_donate.machine' 2>/dev/null; then
    "env/$bin/python" -I -m contextecho_donate.machine || exit # says why this machine will not do, or writes both lists
    "$uv" pip install --quiet --python "$root/env" --only-binary :all: --constraint locked.txt -r needed.txt || exit
  else # an early release, which does not carry its versions
    "$uv" pip install --quiet --python "$root/env" -- "$spec" || exit
  fi
  printf '%s\n' "$spec_id" "$state_id" >installed
)

up_to_date() {
  [ -f "$root/installed" ] && [ -x "$root/env/$bin/python" ] || return
  { read -r installed_spec && read -r installed_state; } <"$root/installed" || return
  [ "$installed_spec" = "$spec_id" ] || return
  [ "$installed_state" = "$state_id" ] || { [ -z "$state_id" ] && say "Could not look for a newer version."; }
}

choose_folders
choose_spec
spec_id=$(printf '%s' "$spec" | cksum)
if state=$(source_state 2>/dev/null </dev/null); then state_id=$(printf '%s' "$state" | sort | cksum); else state_id=; fi
up_to_date || install </dev/null >&2 ||
  stop 1 "The installation failed, for the reason above. Nothing outside $root was changed."

if [ -z "${CONTEXTECHO_RELAY_URL:-}" ] && [ -n "$default_relay" ]; then
  export CONTEXTECHO_RELAY_URL="$default_relay"
fi
if ! run_from_file && [ ! -t 0 ]; then
  # Standard input is this script. Give the program the keyboard instead: by its own name where that can be opened,
  # as macOS cannot poll /dev/tty.
  for keyboard in "$(tty <&2 || true)" /dev/tty /dev/null; do
    if (: <"$keyboard") 2>/dev/null; then exec "$program" "$@" <"$keyboard"; fi
  done
fi
exec "$program" "$@"
}
