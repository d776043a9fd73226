# Runs a hook in the sandbox: inside.sh HOOK ARGUMENT…
# The real git folder is read-only here. The hook's git works on a private one, which borrows the real objects.

real_git() { "$git" --git-dir="$git_dir" "$@"; }
private_git() { "$git" --git-dir="$private" --work-tree="$root" -c core.hooksPath=/dev/null -c core.fsmonitor=false "$@"; }
send_objects() { tee "$private/sent" | private_git pack-objects -q --revs --local --stdout >&4 && cat "$private/sent" >&3; }

create_private_folder() {
  "$git" init -q --bare --template= --object-format="$object_format" "$private"
  private_git config core.bare false
  private_git config --add include.path "$common_dir/config"
  private_git config --add include.path "$git_dir/config.worktree"
  printf '%s\n' "$common_dir/objects" >"$private/objects/info/alternates"
  ln -s "$common_dir/hooks" "$private/hooks"
  for path in "$common_dir/info" "$common_dir/shallow"; do
    if [ -e "$path" ]; then cp -R "$path" "$private"; fi
  done
}

# HEAD and the index move between one hook and the next. The user's stashes stay out of reach.
copy_state() {
  real_git for-each-ref --format='%(objectname) %(refname)' | sed '/ refs\/stash$/d' >"$private/packed-refs"
  if branch=$(real_git symbolic-ref -q HEAD); then echo "ref: $branch"; else real_git rev-parse HEAD; fi >"$private/HEAD"
  for path in "$git_dir"/sharedindex.*; do
    if [ -e "$path" ]; then cp "$path" "$private"; fi
  done
  # Git compares the index's own time with those of the files in it.
  if [ -e "$index" ]; then cp -p "$index" "$private/index"; fi
}

set -e
hook=$1
shift
index=${GIT_INDEX_FILE:-$git_dir/index}
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE

if [ "$hook" = stashes ]; then
  private_git log --walk-reflogs --format=%H refs/stash -- | sed '1!G;h;$!d' | send_objects
  exit
fi

if [ ! -e "$private/config" ]; then GIT_DEFAULT_REF_FORMAT=files create_private_folder; fi
copy_state
case $hook in
pre-commit) before=$(private_git write-tree) ;;
prepare-commit-msg | commit-msg)
  cp "$1" "$private/COMMIT_EDITMSG"
  shift
  set -- "$private/COMMIT_EDITMSG" "$@"
  ;;
esac

export NODE_OPTIONS="$node_options ${NODE_OPTIONS-}"
# With these two variables, even a git that is called by its full path can stage files.
GIT_INDEX_FILE=$private/index GIT_OBJECT_DIRECTORY=$private/objects PATH=$folder/bin:$PATH \
  "$hooks/$hook" "$@" 3>&- 4>&- 5>&-

case $hook in
pre-commit)
  after=$(private_git write-tree)
  if [ "$after" != "$before" ]; then echo "$after" | send_objects; fi
  ;;
prepare-commit-msg | commit-msg) cat "$private/COMMIT_EDITMSG" >&5 ;;
esac
