# shellcheck shell=sh
# Prints the path of the program $1, looked up on the PATH $2. If it may be a shell, runs the question $3 in it.
case $1 in
  */*) path=$1 ;;
  *)
    path=
    set -f
    IFS=:
    for folder in $2; do
      if [ -f "$folder/$1" ] && [ -x "$folder/$1" ]; then
        path=$folder/$1
        break
      fi
    done
    unset IFS
    ;;
esac
[ -f "$path" ] && [ -x "$path" ] || exit 0
printf '%s\0' "$path"

# `-c` means something else to other programs, and a script would run twice. So only a file
# that is named like a shell, holds a shell's own words, or hands over to one is asked.
PATH=$2:/usr/bin:/bin
case ${path##*/} in
  sh | ash | dash | bash | zsh | fish | ksh | mksh | busybox) ;;
  *)
    case $(head -c 2 "$path") in
      '#!') grep -qE '^[[:space:]]*exec .*sh .*"\$@"' "$path" ;;
      *) LC_ALL=C grep -qE 'OPTIND|fish_prompt' "$path" ;;
    esac || exit 0
    ;;
esac

# No start-up file may run, and no inherited value may pass for a version.
unset BASH_ENV ENV BASH_VERSION ZSH_VERSION FISH_VERSION KSH_VERSION BB_ASH_VERSION
export ZDOTDIR=/dev/null XDG_CONFIG_HOME=/dev/null XDG_DATA_HOME=/dev/null XDG_CACHE_HOME=/dev/null
case ${path##*/} in
  bash | zsh | fish | dash) ;;
  # Only recent builds of busybox give their shell a version of its own.
  *) BB_ASH_VERSION=$(LC_ALL=C grep -aom 1 'BusyBox v[0-9][0-9.]*' "$path" | head -n 1) && export BB_ASH_VERSION ;;
esac
case ${path##*/} in
  busybox) exec "$path" sh -c "$3" ;;
  *) exec "$path" -c "$3" ;;
esac
