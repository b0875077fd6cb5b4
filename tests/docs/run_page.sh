#!/usr/bin/env bash
# usage: run_page.sh ESPALIER PAGE.md
#
# Runs the commands that a page shows, in order, in a folder that holds only samples/.
#
# - An indented block is run if it calls espalier, unless it is a synopsis, with FILE in it, or
#   follows the line <!-- not run: WHY -->.
# - Each command must succeed. One that starts "$ " may fail instead, but must print the lines below
#   it, in their order; "..." stands for any text.
# - A fenced block is written to the file that the paragraph before names with: this as `NAME`.
set -uo pipefail
program=$1 page=$(readlink -f "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$(dirname "$(readlink -f "$0")")/../../samples" "$work"
cd "$work" || exit
commands=$("$program" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z-]*\) .*/\1/p')

# The program, with less time for timing and searching. The window only reads its arguments.
espalier() {
  local arguments=("$@") at
  for at in "${!arguments[@]}"; do
    [[ ${arguments[at]} == --budget ]] && arguments[at + 1]=8
  done
  if ! grep -qx -- "${1:-}" <<<"$commands"; then
    [[ ${1:--} == -* || -e $1 ]] && "$program" "$@" --help >/dev/null
  elif [[ $1 == run && " $* " != *" --seconds "* ]]; then
    "$program" run --seconds 0 "${@:2}"
  else
    "$program" "${arguments[@]}"
  fi
}

fail() {
  printf '%s: %s\n%s\n\n' "$page" "$1" "$(<"$work/.printed")"
  failed=1
}

expect() {
  local command=$1 line printed
  shift
  while IFS= read -r printed && (($#)); do
    while [[ $1 == ... || -z $1 ]] && (($# > 1)); do shift; done
    line=$(sed 's/[][\\*?]/\\&/g; s/\.\.\./*/g; s/[()]/\\&/g' <<<"$1")
    # shellcheck disable=SC2053 # It is a pattern.
    [[ $printed == $line ]] && shift
  done <"$work/.printed"
  [[ $* =~ ^[.\ ]*$ ]] || fail "\`$command\` does not print: $1"
}

run_block() {
  local command expected
  while (($#)); do
    command=$1
    shift
    while [[ $command == *\\ ]]; do command=${command%\\}$1 && shift; done
    expected=()
    while [[ $command == '$ '* && $# -gt 0 && $1 != '$ '* ]]; do expected+=("$1") && shift; done
    echo "$command"
    eval "${command#\$ }" &>"$work/.printed" </dev/null || [[ ${expected[*]} ]] ||
      fail "\`$command\` failed"
    expect "$command" "${expected[@]}"
  done
  cd "$work" || exit
}

failed=0 block=() skip= file= fenced=
while IFS= read -r line; do
  if [[ $fenced && $line != '```' ]]; then
    [[ -z $file ]] || printf '%s\n' "$line" >>"$file"
  elif [[ $line == '    '* || (-z $line && ${#block[@]} -gt 0) ]]; then
    block+=("${line#    }")
  elif [[ $line ]]; then
    if [[ -z $skip && ${block[*]} != *FILE* ]] &&
      printf '%s\n' "${block[@]}" | grep -E '^(\$ )?espalier( |$)' >/dev/null; then
      run_block "${block[@]}"
    fi
    block=() skip=
    [[ $line == '<!-- not run: '* ]] && skip=1
    [[ $line =~ this\ as\ \`([^\`]+)\` ]] && file=${BASH_REMATCH[1]} && : >"$file"
    if [[ $fenced ]]; then fenced= file=; elif [[ $line == '```'* ]]; then fenced=1; fi
  fi
done < <(cat "$page" && printf '\nThe end.\n')
exit "$failed"
