# shellcheck shell=bash disable=SC1090
# Most profiles read ~/.bashrc themselves. A DEBUG trap sees that happen, so that it is read once.
__pk_see_rc() {
  if [[ ${BASH_SOURCE[1]-} == *bashrc && ${BASH_SOURCE[1]} -ef ~/.bashrc ]]; then
    __pk_rc_seen=1
    trap - DEBUG
    set +T
  fi
}
for __pk_file in ~/.bash_profile ~/.bash_login ~/.profile; do
  if [[ -r $__pk_file ]]; then
    set -T
    trap __pk_see_rc DEBUG
    . "$__pk_file"
    if [[ $(trap -p DEBUG) == "trap -- '__pk_see_rc' DEBUG" ]]; then
      trap - DEBUG
      set +T
    fi
    break
  fi
done
if [[ -z ${__pk_rc_seen-} && -r ~/.bashrc ]]; then . ~/.bashrc; fi
unset __pk_file __pk_rc_seen
