# The `git` on a hook's PATH. It sends commands for the project's repository to the private git folder, and leaves
# other repositories alone. Exporting GIT_DIR would do neither: lint-staged unsets it, and a test suite inherits it.

addressed_folder() {
  while [ $# -gt 1 ]; do
    case $1 in
    -C) CDPATH= cd "$2" || return; shift ;;
    -c) shift ;;
    --git-dir*) return ;;
    -*) ;;
    init | clone) return ;;
    *) break ;;
    esac
    shift
  done
  "$git" rev-parse --absolute-git-dir
}

unset GIT_OBJECT_DIRECTORY
addressed=$(addressed_folder "$@" '' 2>/dev/null)
if [ "$addressed" = "$git_dir" ]; then
  export GIT_DIR="$private" GIT_WORK_TREE="$root"
elif [ "${GIT_INDEX_FILE-}" = "$private/index" ]; then
  unset GIT_INDEX_FILE
fi
exec "$git" "$@"
