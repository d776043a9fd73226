#!/bin/sh
# Stands before node or Python on PATH, for a script that sets their variable anew and would so drop our part of it.
here=${0%/*}
others=$(printf %s ":$PATH:" | awk -v RS=: -v ORS=: -v here="$here" '$0 != here && $0 != ""')
others=${others%:}
case ${0##*/}:$NODE_OPTIONS in
  node:*"$AGENTFORGE_NODE_OPTIONS"*) ;;
  node:*) export NODE_OPTIONS="$NODE_OPTIONS $AGENTFORGE_NODE_OPTIONS" ;;
  *) export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}${here%/*}" ;;
esac
# A version manager that finds no version of its own comes back here, in the same process.
[ "$AGENTFORGE_LAUNCHED" = $$ ] && PATH=$others
export AGENTFORGE_LAUNCHED=$$
program=$(PATH=$others command -v "${0##*/}") || { echo "${0##*/}: not found" >&2; exit 127; }
exec "$program" "$@"
