#!/usr/bin/env bash
# A tree of categories, named like paths, that workers keep built while edits
# arrive. A node's search type and required data are its own or, where null, its
# parent's; with "append", its required data follows the parent's. Its filter is
# the union of its own and its children's. Prints every node.
# shellcheck source=common.bash
source "$(dirname "$0")/common.bash"
state=@$tenant/categories

sample <<'EOF'
{"node": "shop", "search": "text", "required": ["price"], "filter": ["in stock"]}
{"node": "shop/phones", "required": ["brand"], "append": true, "filter": ["brand"]}
{"node": "shop/phones/cases", "search": "image", "filter": ["colour"]}
{"node": "shop/books", "required": ["isbn"]}
EOF

# jq writes these updates itself, as their shape depends on the data. So `key`
# makes outside text a plain key, by doubling a leading $.
key='def key: if startswith("$") then "$" + . else . end;'

# One document changes the node, links it to its ancestors, bumps its version
# and marks it dirty. A new ancestor is built once its child is.
edit='(.node | split("/")) as $parts | [range($parts | length) | $parts[:. + 1] | join("/")] as $line
  | {nodes: ([range($line | length) as $i | {($line[$i] | key): {
       "$value.default": {parent: (if $i > 0 then $line[$i - 1] else null end), own: {}, version: 0},
       children: {"$set.union": $line[$i + 1:$i + 2]}}}] | add),
     dirty: {"$set.add": .node}}
    * {nodes: {(.node | key): {own: (del(.node) | with_entries({key: (.key | key), value: {"$value.set": .value}})), version: {"$int.add": 1}}}}'

# From one snapshot, an update for each dirty node. It applies only if the node's
# version still stands; a changed result bumps and dirties the neighbours.
rebuild='.nodes as $nodes | .dirty[]? as $id | $nodes[$id] as $node | $node.own as $own
  | (if $node.parent then $nodes[$node.parent].built else null end) as $parent
  | {search: ($own.search // $parent.search),
     required: (if $own.append or $own.required == null then [$parent.required[]?, $own.required[]?] else $own.required end),
     filter: ([$own.filter[]?, $nodes[$node.children[]].built.filter[]?] | unique)} as $built
  | (if $built == $node.built then [] else [$node.parent // empty] + $node.children end) as $neighbours
  | {nodes: ({($id | key): {version: {"$if.eq": $node.version}, built: {"$value.set": $built}}}
       + ($neighbours | map({(key): {version: {"$int.add": 1}}}) | add)),
     dirty: {"$set.discard": $id, "$set.union": $neighbours}}'

work() {
  while [ ! -e "$scratch/edited" ] || stateup if.ne "$state" dirty '[]'; do
    stateup if.ne "$state" dirty '[]' --wait 0.1s || continue
    stateup get "$state" | jq -c "$key $rebuild" | stateup apply "$state" --skip-ok --quiet
  done
}

stateup apply "$state" '{"nodes": {}, "dirty": []}'
trap 'jobs -p | xargs kill 2>/dev/null || true; rm -rf "$scratch"' EXIT
work &
work &
jq -cn "$key inputs | $edit" "$events" | in_parallel one_by_one stateup apply "$state" --strict
touch "$scratch/edited"
# A worker holds nothing, so whatever a killed one had begun is still dirty.
wait
while :; do
  dirty=$(stateup len "$state" dirty)
  [ "$dirty" != 0 ] || break
  work &
  wait $! || [ $? -gt 128 ] # killed again, which is no error
done

stateup get "$state" nodes | jq -c 'to_entries | sort_by(.key)[] | {node: .key, own: .value.own, built: .value.built}'
