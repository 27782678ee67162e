#!/usr/bin/env bash
# Likes and comments make a post trend, until three days after it was posted.
# Favourites, posts, comments and mentions make a user's interest in its tags,
# for good. Prints the top trending posts, and the most relevant for a user: the
# second argument, or that of the first event.
# shellcheck source=common.bash
source "$(dirname "$0")/common.bash"
state=@$tenant/recommender

[ $# -gt 0 ] || export STATEUP_NOW=2027-01-02T12:00:00Z
sample <<'EOF'
{"type": "post", "user": "u1", "post": "p1", "posted": "2027-01-01T09:00:00Z", "tags": ["go", "json"]}
{"type": "like", "user": "u2", "post": "p1", "posted": "2027-01-01T09:00:00Z", "tags": ["go", "json"]}
{"type": "comment", "user": "u2", "post": "p2", "posted": "2027-01-02T08:00:00Z", "tags": ["c#"]}
{"type": "mention", "user": "u1", "post": "p2", "posted": "2027-01-02T08:00:00Z", "tags": ["c#"]}
{"type": "like", "user": "u2", "post": "p0", "posted": "2026-12-24T18:00:00Z", "tags": ["go"]}
{"type": "favourite", "user": "u1", "post": "p0", "posted": "2026-12-24T18:00:00Z", "tags": ["go"]}
EOF

for_each . '{"post_tags": {"{{post}}": {"$set.union": "{{tags}}"}}}'

for_each '.points = ({like: 1, comment: 3}[.type] // empty)
  | .deadline = (.posted | sub("[.][0-9]+"; "") | fromdate + 3 * 86400 | todate)' \
  '{"trending": {"{{post}}": {"$int.add": "{{points}}", "$ttl.set": "{{deadline}}"}}}'

for_each '{user, tag: .tags[], points: ({favourite: 5, post: 4, comment: 2, mention: 1}[.type] // empty)}' \
  '{"tag_users": {"{{tag}}": {"{{user}}": {"$int.add": "{{points}}"}}}}'

echo trending
stateup get "$state" trending --default '{}' | stateup top - -n 5

user=${2:-$(jq -rs '.[0].user' "$events")}
echo "for $user"
stateup get "$state" | jq --arg user "$user" '.tag_users as $users
  | .post_tags // {} | map_values([$users[.[]][$user]] | add // 0)' | stateup top - -n 5
