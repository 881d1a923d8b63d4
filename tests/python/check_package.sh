#!/usr/bin/env bash
# Uses the package outside the checkout, in a fresh environment: the README's commands, the manual's
# samples and the tests of files. It may load no library of the system's but those of manylinux.
# usage: check_package.sh [WHEEL]
# Without a wheel, pip builds the last commit from its git URL, as on a machine with just a compiler.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
wheel=${1:+$(realpath "$1")}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH LD_LIBRARY_PATH
export PIP_DISABLE_PIP_VERSION_CHECK=1

fail() { printf 'check_package.sh: %s\n' "$*" >&2; exit 1; }

"${PYTHON:-python3}" -m venv fresh
if [[ $wheel ]]; then
  fresh/bin/pip install --quiet --no-compile "$wheel" pytest scipy
else
  # CLI11 alone would be downloaded, so a copy of the system's stands in for it.
  mkdir cli11
  dpkg --listfiles libcli11-dev | grep -E '\.(hpp|cmake)$' | xargs cp --parents -t cli11
  export CMAKE_ARGS="${CMAKE_ARGS-} -DCMAKE_IGNORE_PREFIX_PATH=/;/usr;/usr/local"
  CMAKE_ARGS+=" -DCMAKE_PREFIX_PATH=$work/cli11/usr -DTETREFINE_CLI11_URL=file://$work/absent"
  fresh/bin/pip install --quiet --no-compile pytest scipy \
    "git+file://$root@$(git -C "$root" rev-parse HEAD)"
fi

fresh/bin/python - <<'END'
import importlib.metadata, importlib.resources, sys, tetrefine
assert tetrefine.__file__.startswith(sys.prefix)
assert tetrefine.__version__ == importlib.metadata.version("tetrefine")
assert (importlib.resources.files("tetrefine") / "py.typed").is_file()
END

[[ -f fresh/share/tetrefine/tetrefine_plugin.py ]] || fail "the plug-in for ParaView is missing"
package=$(echo "$work"/fresh/lib/*/site-packages/tetrefine)
ldd "$package"/{*.so,refine} >libraries
if grep -F '=>' libraries | grep -vF "=> $work/fresh/" |
  grep -vE '^\s*lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+|z|expat)\.so'; then
  fail "the package needs these libraries of the system's"
fi
if [[ $wheel ]]; then
  grep -q libvtk libraries || fail "the wheel has no VTK"
  [[ $wheel == *-abi3-manylinux* ]] || fail "the wheel is not tagged abi3 and manylinux"
  (($(stat --format=%s "$wheel") < 42000000)) || fail "the wheel is well over 40 MB"
else
  ! grep libvtk libraries || fail "the build found VTK, which was to be hidden"
  export TETREFINE_WITHOUT_VTK=1
fi

TETREFINE_REFINE=$work/fresh/bin/refine PYTHONDONTWRITEBYTECODE=1 fresh/bin/python -m pytest --quiet \
  "$root"/tests/python/test_{docs,files,command}.py -k 'not links'
