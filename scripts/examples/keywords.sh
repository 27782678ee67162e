#!/usr/bin/env bash
# Article clicks count towards each user's keywords, beside a capped history.
# Prints each user's top three keywords and last five articles.
# shellcheck source=common.bash
source "$(dirname "$0")/common.bash"
state=@$tenant/keywords

sample <<'EOF'
{"user": "u1", "article": 1, "keywords": ["node.js", "c#"]}
{"user": "u1", "article": 2, "keywords": ["node.js", "$AAPL"]}
{"user": "u2", "article": 2, "keywords": ["node.js", "$AAPL"]}
{"user": "u1", "article": 3, "keywords": ["node.js", "$AAPL", "go"]}
EOF

for_each '{user, word: .keywords[]}' '{"users": {"{{user}}": {"keywords": {"{{word}}": {"$int.add": 1}}}}}'
for_each . '{"users": {"{{user}}": {"keywords": {}, "history": {"$list.append": "{{article}}", "$list.trim": -5}}}}'

stateup get "$state" users --default '{}' | jq 'keys[]' | while IFS= read -r user; do
  top=$(stateup top "$state" 'users.{{user}}.keywords' -n 3 --json --argjson user="$user")
  history=$(stateup get "$state" 'users.{{user}}.history' --argjson user="$user")
  jq -cn --argjson user "$user" --argjson top "$top" --argjson history "$history" '{$user, $top, $history}'
done
