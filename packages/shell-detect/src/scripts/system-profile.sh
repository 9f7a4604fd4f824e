# shellcheck shell=sh disable=SC1091
# Debian's profile replaces PATH. The caller's folders stay in front, and the profile's follow.
__pk_path=${PATH-}
if [ -r /etc/profile ]; then . /etc/profile; fi
__pk_rest=${PATH-}:
while [ -n "$__pk_rest" ]; do
  case :$__pk_path: in
    *:"${__pk_rest%%:*}":*) ;;
    *) __pk_path=${__pk_path:+$__pk_path:}${__pk_rest%%:*} ;;
  esac
  __pk_rest=${__pk_rest#*:}
done
export PATH="$__pk_path"
unset __pk_path __pk_rest
