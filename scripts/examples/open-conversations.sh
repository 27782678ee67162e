#!/usr/bin/env bash
# The open conversations of each support channel, as a set whose size is the
# count. Events may be repeated or out of order. Prints each channel's count.
# shellcheck source=common.bash
source "$(dirname "$0")/common.bash"
state=@$tenant/conversations

sample <<'EOF'
{"conversation": "c1", "version": 1, "channel": "email", "status": "open"}
{"conversation": "c2", "version": 2, "channel": "email", "status": "closed"}
{"conversation": "c2", "version": 1, "channel": "email", "status": "open"}
{"conversation": "c3", "version": 1, "channel": "email", "status": "open"}
{"conversation": "c3", "version": 2, "channel": "chat", "status": "open"}
{"conversation": "c1", "version": 1, "channel": "email", "status": "open"}
EOF

# Only a newer version gets past the guard. It leaves every channel first, since
# it may have been moved.
for_each '.open = [select(.status == "open").conversation]' '{
  "versions": {"{{conversation}}": {"$value.default": -1, "$if.lt": "{{version}}", "$value.set": "{{version}}"}},
  "open": {"$dict.each": {"$set.discard": "{{conversation}}"}, "{{channel}}": {"$set.union": "{{open}}"}}
}' --skip-ok

jq -rn '[inputs.channel] | unique[]' "$events" | while IFS= read -r channel; do
  echo "$channel $(stateup len "$state" 'open.{{channel}}' --arg channel="$channel")"
done
