# shellcheck shell=sh disable=SC1090,SC1091,SC2154
if [ -r "${HOME-}/.profile" ]; then . "$HOME/.profile"; fi
case ${ENV:+set}:$__pk_kind in
  set:*) eval "__pk_file=\"$ENV\"" ;;
  :ksh | :mksh) __pk_file=${HOME-}/.${__pk_kind}rc ;;
  *) __pk_file= ;;
esac
if [ -r "$__pk_file" ]; then . "$__pk_file"; fi
unset __pk_file
