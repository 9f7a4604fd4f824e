# shellcheck shell=sh
# Drops the terminal's unread input, for shells that cannot read with a time limit. Prints $1 if there was any.
PATH=${PATH-}:/usr/bin:/bin
__pk_saved=$(stty -g) && stty -icanon min 0 time 0 || exit 0
if [ "$(dd bs=1 count=1 2>/dev/null | wc -c)" -gt 0 ]; then
  printf %s "$1" >&0
  stty time 1
  cat >/dev/null
fi
stty "$__pk_saved"
