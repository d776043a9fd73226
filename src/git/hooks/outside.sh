# Git starts this in place of a hook: outside.sh HOOK ARGUMENT…
# It runs unconfined, so it opens no path that a hook can write. What the hook made comes back as bytes, on
# descriptors 3 (object names), 4 (a pack) and 5 (the commit message).

own_git() { "$git" -c core.hooksPath=/dev/null -c core.fsmonitor=false "$@"; }

returned=$(mktemp -d "$folder/returned-XXXXXX") || exit
"$folder/confined" "$folder/inside" "$@" 3>"$returned/names" 4>"$returned/pack" 5>"$returned/message" || exit

if [ -s "$returned/names" ]; then
  if grep -qv '^[0-9a-f]\{40,64\}$' "$returned/names"; then exit 1; fi
  own_git unpack-objects -q --strict <"$returned/pack" || exit
fi

case $1 in
pre-commit) if read -r tree <"$returned/names"; then own_git read-tree --reset -i "$tree"; fi ;;
prepare-commit-msg | commit-msg) cat "$returned/message" >"$2" ;;
stashes) while read -r stash; do own_git stash store -q -m "$2" "$stash" || exit; done <"$returned/names" ;;
esac
