#!/usr/bin/env bash
# Functions of different tenants put, get, delete and add to each other's named
# states, and one drains another's counter. Prints what was got, then each state.
# shellcheck source=common.bash
source "$(dirname "$0")/common.bash"

sample <<'EOF'
{"op": "add", "state": "acme/shop/counters", "key": "orders", "value": 5}
{"op": "put", "state": "acme/shop/settings", "key": "currency", "value": "EUR"}
{"op": "get", "state": "billing/usage/plans", "key": "acme"}
{"op": "delete", "state": "acme/shop/settings", "key": "theme"}
{"op": "drain", "state": "acme/shop/counters", "key": "orders", "into": "billing/usage/totals", "id": "d1"}
EOF

# Two states cannot share a commit. So the count is first set aside under the
# drain's id. Both states remember that id, so a drain is safe to run again,
# whether it was cut short or not.
drain() {
  local from=$1 into=$2 count
  shift 2
  count=$(stateup apply "$from" --skip-ok --strict --print 'drain {{id}}' "$@" '{
    "drained": {"$if.lacks": "{{id}}", "$set.add": "{{id}}"},
    "$if.has": "{{key}}", "$dict.rename": ["{{key}}", "drain {{id}}"]}')
  [ "$count" != null ] || return 0
  stateup apply "$into" '{"drains": {"$if.lacks": "{{id}}", "$set.add": "{{id}}"}, "{{key}}": {"$int.add": "{{count}}"}}' \
    --skip-ok --strict --argjson count="$count" "$@"
  stateup value.delete "$from" 'drain {{id}}' "$@"
}

handle() {
  local op state key value into id
  eval "$(jq -r '@sh "op=\(.op) state=\(.state) key=\(.key) value=\(.value | tojson) into=\(.into) id=\(.id)"' <<<"$1")"
  set -- --arg key="$key" --argjson value="$value"
  case $op in
    put) stateup value.set "@$tenant.$state" '{{key}}' '"{{value}}"' "$@" >/dev/null ;;
    add) stateup int.add "@$tenant.$state" '{{key}}' '"{{value}}"' "$@" >/dev/null ;;
    get) echo "got $state $key $(stateup get "@$tenant.$state" '{{key}}' --default null "$@")" ;;
    delete) stateup value.delete "@$tenant.$state" '{{key}}' "$@" ;;
    drain) drain "@$tenant.$state" "@$tenant.$into" --arg id="$id" "$@" ;;
    *) echo "unknown op: $op" >&2 && return 1 ;;
  esac
}

jq -c . "$events" | in_parallel one_by_one handle

stateup ls "$tenant." | while read -r name; do echo "${name#*.} $(stateup get "$name")"; done
