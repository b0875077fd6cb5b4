#!/bin/bash
# Checks the verdicts of `run --explain` on loops whose bound is known. It needs an idle machine.
#
#     tests/benchmarks/bounds.sh build/bin/espalier [OPTIONS OF RUN]
set -u
espalier=$1
shift
options=("$@")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
status=0

# check NAME BOUND N LOOPS [OPTIONS]
check() {
  echo "void f(int n, double A[n][n], double B[n][n], double C[n][n], double s[1]) {
$4
}" >"$folder/$1.c"
  local found
  found=$("$espalier" run "$folder/$1.c" --explain --seconds 0.3 --threads 1 --param "n=$3" \
    "${@:5}" "${options[@]}" | sed -n '/^After$/,$p' | grep -A3 'Bound by')
  printf '%s, expected %s\n%s\n' "$1" "$2" "$found"
  [[ $found == *"Bound by $2."* ]] || { echo "  WRONG"; status=1; }
}

rows='for (int i = 0; i < n; i++)
for (int j = 0; j < n; j++)
'
check copy memory 3000 "$rows A[i][j] = B[i][j];"
check triad memory 2500 "$rows A[i][j] = B[i][j] + 3 * C[i][j];"
check sum latency 3000 "$rows s[0] += B[i][j];"
check sum_in_cache latency 200 "$rows s[0] += B[i][j];"
check column_walk memory 3000 "$rows A[j][i] = 2 * B[j][i];"
check column_sum memory 4096 "$rows s[0] += B[j][i];"
check product compute 600 "$rows for (int k = 0; k < n; k++)
C[i][j] += A[i][k] * B[k][j];" -e optimize
exit $status
