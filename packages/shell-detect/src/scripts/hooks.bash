# shellcheck shell=bash disable=SC2154,SC2034
# Works from bash 3.2, and under any of `set -aeux`. The marks are described in ../marks.ts.
# bash copies a function's whole body at each call, so what is rare stands apart from what every command runs.
__pk_id='' __pk_ended='' __pk_pwd='' __pk_int='' __pk_c='' __pk_was='' __pk_changes=''
__pk_hook='{ __pk_prompt || :; } 2>&-'
__pk_version=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))

__pk_mark() {
  if [[ $__pk_tty ]]; then
    \builtin printf '\033]%s;%s;%s\007' "$__pk_open" "$1" "$__pk_nonce" >/dev/tty
  else
    \builtin printf '\033]%s;%s;%s\007' "$__pk_open" "$1" "$__pk_nonce"
  fi
}

# Readline takes a typed line a byte at a time, so the wrapper has aliases: for its fixed half, and for all
# of it when the command is in the file. State reports show whether they are there, else it is typed in full.
__pk_arm_alias() {
  if \builtin shopt -q expand_aliases; then
    # shellcheck disable=SC2139
    \builtin alias __pk_r="$__pk_wrapper" __pk_q="__pk_b&&:;$__pk_wrapper"
  else
    __pk_drop_alias
  fi
}

__pk_drop_alias() {
  \builtin unalias __pk_q 2>&- || :
  if \builtin unalias __pk_r 2>&-; then __pk_report; fi
}

__pk_return() { \builtin return "$1"; }

# Begin: ID, the status to restore, whether to report state, and how the text comes. The file has its own.
__pk_b() {
  if [[ ${4-} ]]; then
    __pk_take_typed "$@"
  else
    __pk_id='' __pk_was='' __pk_c=''
    { IFS=' ' \builtin read -r __pk_id __pk_was __pk_changes && IFS='' \builtin read -r -d '' __pk_c; } <"$__pk_dir/command"
  fi
  __pk_id=${1-$__pk_id} __pk_ended=''
  # The real command takes the wrapper's place in the history.
  if ((${#__pk_c} < 4096)); then \builtin history -s -- "$__pk_c"; else \builtin history -s '#'; fi
  if [[ $- == *[ax]* || $__pk_c == *trap* ]]; then __pk_prepare; fi
  __pk_mark "B;$__pk_id"
  \builtin return "${__pk_was:-0}"
}

__pk_take_typed() {
  __pk_was=$2 __pk_changes=$3
  case $4 in
    =*) \builtin printf -v __pk_c %b "${4#=}" ;;
    *) \builtin printf -v __pk_c %b "$(__pk_receive "$4")" ;;
  esac
}

__pk_prepare() {
  if [[ $- == *a* ]]; then \builtin export -n __pk_c __pk_id __pk_was __pk_changes __pk_ended __pk_pwd __pk_int; fi
  if [[ $- == *x* ]]; then
    # Tracing resumes inside the eval, so that the wrapper is not traced.
    __pk_c="{ \\builtin set -x; __pk_return $__pk_was && :; } 2>&-"$'\n'$__pk_c
    \builtin set +x
  fi
  # A trap of the user's own would replace the one that keeps errexit from ending the shell.
  if [[ $__pk_c == *trap*ERR* && $__pk_c != *RETURN* && $__pk_c != *DEBUG* ]]; then
    __pk_wraps_trap=1
    # shellcheck disable=SC2317,SC2064
    function trap { \builtin trap "$@" && __pk_arm_error; }
  fi
}

__pk_e() {
  \builtin local __pk_s=$?
  if [[ $__pk_id ]]; then __pk_finish "$__pk_s"; fi
  \builtin return "$__pk_s"
}

__pk_finish() {
  [[ $__pk_dir && -s $__pk_dir/untyped ]] || __pk_drain
  if [[ $__pk_changes == 1 ]]; then
    __pk_arm
    __pk_report
  fi
  __pk_mark "E;$1;${PWD-}"
  __pk_id='' __pk_c='' __pk_ended=1
}

# Input that the command never read would run at the next prompt.
__pk_drain() {
  if \builtin read -rt 0 </dev/tty; then
    __pk_mark F
    \builtin local __pk_junk
    while \builtin read -rs -t 0.1 -n 4096 -d '' __pk_junk </dev/tty || [[ $__pk_junk ]]; do __pk_junk=''; done
  fi
}

# For jobs. Only in a subshell, since it drops our own functions, each line of which would be a write.
# A NUL ends the text, since emptying the file first makes ext4 wait for the disk.
__pk_save_functions() {
  [[ $__pk_dir && $- != *r* ]] || \builtin return 0
  __pk_forget_own
  {
    \builtin shopt -p extglob globstar nullglob dotglob
    \builtin declare -f
    \builtin alias -p
    \builtin printf '\0'
  } 1<>"$__pk_dir/functions"
}

__pk_report() {
  \builtin local __pk_text __pk_at
  __pk_text=$(\builtin unset __pk_c; \builtin declare -p; \builtin printf '\036'; \builtin compgen -A function -a || :; __pk_save_functions || :)
  if ((${#__pk_text} > __pk_most)); then __pk_text=$(\builtin export -p); fi
  # Pieces with no newline are one write each, so a background program's output cannot land inside one.
  \builtin local LC_ALL=C
  __pk_text=${__pk_text//$'\n'/$'\037'}
  __pk_mark 'S;'
  for ((__pk_at = 0; __pk_at < ${#__pk_text}; __pk_at += 900)); do __pk_mark "+;${__pk_text:__pk_at:900}"; done
  __pk_mark .
}

# Leaves the command line, whatever the user's own trap would make of SIGINT.
__pk_abandon() {
  # Before 5.1, removing the trap from in here would leave SIGINT fatal.
  if ((__pk_version >= 501)); then
    __pk_int=$(\builtin trap -p INT)
    \builtin trap - INT
  fi
  \builtin kill -INT $$
}

__pk_on_stop() {
  if [[ $__pk_id ]]; then __pk_abandon; fi
}

# For a restart: what the command changed before it ended the shell. A trap of the user's own takes its place.
__pk_on_exit() {
  if [[ $__pk_id && $__pk_changes == 1 ]]; then
    __pk_report
    __pk_mark "X;${PWD-}"
  fi
}
if [[ $__pk_dir ]]; then \builtin trap '{ __pk_on_exit || :; } 2>&-' EXIT; fi

# Under errexit, a failure ends the command and not the shell.
__pk_on_error() {
  if [[ $- == *e* && $BASH_SUBSHELL == 0 ]]; then
    # Where the line cannot be left, the shell's end is what keeps the rest from running.
    if ((__pk_version < 501)) && [[ $(\builtin trap -p INT) ]]; then \builtin return 0; fi
    \builtin set +e
    __pk_changes=1
    if [[ $__pk_id ]]; then __pk_finish "$1"; else __pk_status=$1; fi
    __pk_abandon
  fi
}

__pk_keep_status() {
  \builtin local __pk_s=$?
  __pk_status=${__pk_status:-$__pk_s}
  \builtin return "$__pk_s"
}

__pk_prompt() {
  # shellcheck disable=SC2319
  \builtin local __pk_s=${__pk_status:-$?}
  if [[ $__pk_int || -z $__pk_ended || ${PWD-} != "$__pk_pwd" ]]; then __pk_catch_up "$__pk_s"; fi
  __pk_status='' __pk_ended='' __pk_pwd=${PWD-}
  # A prompt hook of the user's own may have removed them.
  [[ ${PROMPT_COMMAND[*]-} == "$__pk_hook" ]] || __pk_arm_alias
  [ "${PS0-}${PS1-}${PS2-}" = "${__pk_prompts-}" ] || __pk_mark_prompts
}

# After a line that was typed or abandoned, or that changed the folder.
__pk_catch_up() {
  __pk_status=''
  if [[ $__pk_int ]]; then
    \builtin eval "$__pk_int"
    __pk_int=''
  fi
  if [[ -z $__pk_ended ]]; then
    if [[ $__pk_id ]]; then __pk_drain; fi
    __pk_id='' __pk_c=''
    __pk_arm
    __pk_report
    __pk_mark "D;$1;${PWD-}"
  elif [[ ${PWD-} != "$__pk_pwd" ]]; then
    # Tools such as direnv export from their own prompt hook.
    __pk_report
  fi
}

__pk_mark_prompts() {
  PS0=${PS0-} PS1=${PS1-} PS2=${PS2-}
  PS1=${PS1//"$__pk_ps_start"/}
  PS1=$__pk_ps_start${PS1//"$__pk_ps_end"/}$__pk_ps_end
  PS0=${PS0//"$__pk_ps_typed"/}$__pk_ps_typed
  PS2=${PS2//"$__pk_ps_more"/}$__pk_ps_more
  __pk_prompts=$PS0$PS1$PS2
  \builtin export -n PS0 PS1 PS2 __pk_prompts
}

# Puts back whatever a command or an rc file has replaced.
__pk_arm() {
  # Audited machines make these two read-only, and a plain assignment would then end this function.
  \builtin printf -v HISTFILE %s '' 2>&- || :
  if ((__pk_version >= 501)); then
    \builtin printf -v 'PROMPT_COMMAND[7373]' %s "$__pk_hook" 2>&- || :
  elif [[ ${PROMPT_COMMAND[0]-} != *"$__pk_hook" ]]; then
    \builtin local __pk_theirs=${PROMPT_COMMAND[0]-}
    \builtin printf -v PROMPT_COMMAND '__pk_keep_status && :\n%s\n%s' "${__pk_theirs//"$__pk_hook"/:}" "$__pk_hook" 2>&- || :
  fi
  if [[ ${__pk_wraps_trap-} ]]; then \builtin unset __pk_wraps_trap && \builtin unset -f trap; fi
  __pk_arm_error
  __pk_arm_alias
}

__pk_arm_error() {
  # Without errtrace, a failure inside a function would end the shell unseen.
  \builtin set -E
  \builtin local __pk_trap
  __pk_trap=$(\builtin trap -p ERR)
  if [[ $__pk_trap != *__pk_on_error* ]]; then
    \builtin eval "__pk_trap=($__pk_trap)"
    # shellcheck disable=SC2064
    \builtin trap -- "{ __pk_failed=\$?; __pk_return \$__pk_failed && :; } 2>&-; ${__pk_trap[2]-}"$'\n''{ __pk_on_error $__pk_failed; } 2>&-' ERR
  fi
}

__pk_install() {
  __pk_ps_start='\[\e]'"$__pk_open;A;$__pk_nonce"'\a\]'
  __pk_ps_end='\[\e]'"$__pk_open;P;$__pk_nonce"'\a\]'
  __pk_ps_more='\[\e]'"$__pk_open;C;$__pk_nonce"'\a\]'
  __pk_ps_typed='\e]'"$__pk_open;T;$__pk_nonce"'\a'
  \builtin export -n HISTFILE
  \builtin trap '{ __pk_on_stop; } 2>&-' URG
  __pk_arm
  __pk_mark "H;$$;$-;${HOSTNAME-}"
  if [[ ${PROMPT_COMMAND[*]-} != *__pk_prompt* ]]; then __pk_prompt; fi
}
