#!/usr/bin/env bash
# usage: growth.sh ESPALIER
#
# Processor time and peak memory of whole commands, worker included, at a usual size and at ten
# times that. It needs the package "time".
set -euo pipefail
espalier=$(readlink -f "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export LC_ALL=C

# A chain of stencil statements, each reading what the one before wrote: in one nest, or in one each.
kernel() {
  local k nest='for (int i = 1; i < n; i++) for (int j = 1; j < n; j++)' outer= inner=
  if [[ $2 == one ]]; then outer=$nest; else inner=$nest; fi
  for ((k = 0; k <= $1; k++)); do echo "double A$k[999][999];"; done
  echo "void kernel(int n) { $outer {"
  for ((k = 1; k <= $1; k++)); do
    echo "$inner A$k[i][j] = A$((k - 1))[i][j] + A$((k - 1))[i - 1][j];"
  done
  echo "} }"
}

# Legal steps for any such kernel, which leave the tree about as large as it was.
recipe() {
  local k steps=('interchange S0:0 S0:1' 'shift S0:0 1' 'skew S0:1 S0:0 1' 'skew S0:1 S0:0 -1')
  for ((k = 0; k < $1; k++)); do echo "${steps[k % 4]}"; done
}

# Prints a row for the command, in which @ stands for the size.
row() {
  local title=$1 size figures=()
  for size in 20 200; do
    command time -f '%U %S %M' -o figures "$espalier" "${@:2}" --time-limit 100 \
      $(sed "s/@/$size/g" <<<"$inputs") >/dev/null
    figures+=("$(<figures)")
  done
  awk -v title="$title" '{ printf "| %s | %.2f s | %.2f s | %.0f MB | %.0f MB |\n", title,
                           $1 + $2, $4 + $5, $3 / 1024, $6 / 1024 }' <<<"${figures[*]}"
}

kernel 5 one >small.c
for size in 20 200; do
  recipe "$size" >"$size.recipe"
  "$espalier" export small.c --recipe "$size.recipe" --format workspace -o "steps$size.espalier"
  for nests in one each; do
    kernel "$size" "$nests" >"$nests$size.c"
    "$espalier" export "$nests$size.c" --format workspace -o "$nests$size.espalier"
  done
done

echo "| job | time for 20 | for 200 | memory for 20 | for 200 |"
echo "| --- | --- | --- | --- | --- |"
for nests in one each; do
  [[ $nests == one ]] && what="statements in one nest" || what="nests"
  inputs=$nests@.c row "$what: read C, analyse, save" export --format workspace
  inputs=$nests@.espalier row "$what: open, analyse, tile" export -e 'tile S0:0 8 8' --format recipe
  inputs=$nests@.espalier row "$what: that, with tree and code" show -e 'tile S0:0 8 8'
  inputs=$nests@.espalier row "$what: that, exported as source" export -e 'tile S0:0 8 8' --format source
done
inputs="small.c --recipe @.recipe" row "steps: read C, judge each, save" export --format workspace
inputs=steps@.espalier row "steps: open, replay, tree and code" show
