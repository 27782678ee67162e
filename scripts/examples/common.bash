# shellcheck shell=bash
# What the five shell examples share. Each takes a file of events, one JSON object to
# a line, and has a few of its own. STATEUP_STORE picks the store.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export STATEUP_STORE=${STATEUP_STORE:-$scratch/store}
# A tenant for this run, so that a shared store's other states are safe.
tenant=example-$$-$RANDOM
events=${1:-$scratch/events}

# In a checkout, build stateup if it is not installed.
if ! command -v stateup >/dev/null; then
  (cd "$(dirname "${BASH_SOURCE[0]}")/../.." && go build -o "$scratch/bin/" .)
  PATH=$scratch/bin:$PATH
fi

# sample: standard input is the events, unless a file was given.
sample() { cat >"$scratch/events"; }

# in_parallel COMMAND...: four writers run the command at once, each on its share
# of the lines of standard input.
in_parallel() {
  local writer writers=()
  cat >"$scratch/lines"
  for writer in 0 1 2 3; do
    awk "NR % 4 == $writer" "$scratch/lines" >"$scratch/share$writer"
    [ -s "$scratch/share$writer" ] || continue
    "$@" <"$scratch/share$writer" &
    writers+=($!)
  done
  for writer in ${writers[@]+"${writers[@]}"}; do wait "$writer"; done
}

# one_by_one COMMAND...: runs the command with each line as its last argument.
one_by_one() {
  local line
  while IFS= read -r line; do "$@" "$line" </dev/null; done
}

# for_each FILTER UPDATE [FLAG...]: jq turns the events into records, and stateup
# fills the update with each, always as data. A bad event ends the run.
for_each() {
  jq -cn "inputs | $1" "$events" | in_parallel stateup apply "${state:?}" "${@:2}" --each json --strict
}
