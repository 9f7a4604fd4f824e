# The marks are described in ../marks.ts. Each function sets its own options, whatever the user's are.
typeset -g __pk_id= __pk_ended= __pk_pwd= __pk_c= __pk_changes= __pk_status=

__pk_mark() {
  if [[ -n $__pk_tty ]]; then
    \builtin printf '\033]%s;%s;%s\007' "$__pk_open" "$1" "$__pk_nonce" >>/dev/tty
  else
    \builtin printf '\033]%s;%s;%s\007' "$__pk_open" "$1" "$__pk_nonce"
  fi
}

# Begin: ID, the status to restore, whether to report state, and how the text comes.
__pk_b() {
  \builtin emulate -LR zsh
  __pk_id=$1 __pk_changes=$3 __pk_ended=
  case $4 in
    '') __pk_c=${"$(<$__pk_dir/command)"%$'\0'} ;;
    \=*) \builtin printf -v __pk_c %b "${4#\=}" ;;
    *) \builtin printf -v __pk_c %b "$(__pk_receive $4)" ;;
  esac
  (( $#__pk_c > 4096 )) || \builtin print -rs -- "$__pk_c"
  [[ $__pk_c != *trap*ERR* ]] || functions[trap]=$functions[__pk_trap]
  __pk_mark "B;$1"
  \builtin return $2
}

__pk_e() {
  \builtin local __pk_s=$?
  if [[ -n $__pk_id ]]; then __pk_finish $__pk_s; fi
  __pk_arm
}

__pk_finish() {
  \builtin emulate -LR zsh
  __pk_drain
  [[ $__pk_changes != 1 ]] || __pk_report
  __pk_mark "E;$1;$PWD"
  __pk_id= __pk_c= __pk_ended=1
}

# Input that the command never read would run at the next prompt.
__pk_drain() {
  \builtin local __pk_junk
  if \builtin read -s -t 0 -k 1 __pk_junk; then
    __pk_mark F
    \command /bin/sh -c $__pk_drain_script sh '' </dev/tty
  fi
}

__pk_report() {
  \builtin emulate -LR zsh
  \builtin local __pk_name __pk_text __pk_exports= __pk_variables= __pk_at
  \builtin local -a __pk_names
  for __pk_name in ${(k)parameters[(R)(scalar|integer|float)*-export*]}; do
    __pk_exports+="export $__pk_name=${(qqqq)${(P)__pk_name}}"$'\n'
  done
  # Names with a leading underscore are the caches of plugins, which run to megabytes.
  __pk_names=(${${(k)parameters[(R)(scalar|integer|float|array|association)(|-readonly|-unique)]}:#_*})
  (( ! $#__pk_names )) || __pk_variables=$(\builtin typeset -p -- $__pk_names)
  (( $#__pk_variables < __pk_most )) || __pk_variables=
  __pk_text=$__pk_exports$'\036'$__pk_variables$'\036'"${(k)functions} ${(k)aliases} ${(k)galiases}"
  if [[ -n $__pk_dir ]]; then
    __pk_names=(${${(k)functions}:#(_*|TRAP*)})
    {
      \builtin typeset -p fpath
      (( ! $#__pk_names )) || \builtin functions -- $__pk_names
      \builtin alias -L
    } >|$__pk_dir/functions
  fi
  # Pieces with no newline are one write each, so a background program's output cannot land inside one.
  \builtin setopt no_multibyte
  __pk_text=${__pk_text//$'\n'/$'\037'}
  __pk_mark 'S;'
  for ((__pk_at = 1; __pk_at <= $#__pk_text; __pk_at += 900)); do __pk_mark "+;$__pk_text[__pk_at,__pk_at+899]"; done
  __pk_mark .
}

# Leaves the command line, whatever the user's own trap would make of SIGINT.
__pk_abandon() {
  \builtin trap - INT
  \builtin kill -INT $$
}

__pk_on_stop() {
  if [[ -n $__pk_id ]]; then __pk_abandon; fi
}

# For a restart: what the command changed before it ended the shell.
__pk_on_exit() {
  if [[ -n $__pk_id && $__pk_changes == 1 ]] && (( ZSH_SUBSHELL == 0 )); then
    __pk_report
    __pk_mark "X;$PWD"
  fi 2>/dev/null
}

# Under errexit, a failure ends the command and not the shell.
__pk_on_error() {
  if [[ -o err_exit ]] && (( ZSH_SUBSHELL == 0 )); then
    __pk_changes=1
    if [[ -n $__pk_id ]]; then __pk_finish $1; else __pk_status=$1; fi
    \builtin return 0
  fi
  \builtin return 1
}

# Stands in for `trap` in a command whose own trap would replace ours.
__pk_trap() {
  \builtin setopt local_options posix_traps no_local_traps
  \builtin trap "$@" || \builtin return
  if [[ " ${*[2,-1]} " == *\ (|Z)ERR\ * ]]; then __pk_arm_error "${${1:#--}:#-}"; fi
}

__pk_return() { \builtin return $1; }

__pk_arm_error() {
  \builtin trap '{ __pk_failed=$?; __pk_return $__pk_failed && : } 2>/dev/null; '"${1-}"'
    { if __pk_on_error $__pk_failed; then \builtin set +e; __pk_abandon; fi } 2>/dev/null' ZERR
}

__pk_typed() {
  if [[ ${1-} != *__pk_b* ]]; then __pk_mark "T;${1-}"; fi
}

__pk_prompt() {
  \builtin local __pk_s=${__pk_status:-$?}
  \builtin emulate -LR zsh
  __pk_status=
  if [[ -z $__pk_ended ]]; then
    [[ -z $__pk_id ]] || __pk_drain
    __pk_id= __pk_c=
    __pk_report
    __pk_mark "D;$__pk_s;$PWD"
    __pk_arm
  elif [[ $PWD != $__pk_pwd ]]; then
    # Tools such as direnv export from their own prompt hook.
    __pk_report
  fi 2>/dev/null
  __pk_ended= __pk_pwd=$PWD
  [[ $PS1 == $__pk_ps_start*$__pk_ps_end ]] || PS1=$__pk_ps_start${${PS1//$__pk_ps_start}//$__pk_ps_end}$__pk_ps_end
  [[ $PS2 == *$__pk_ps_more ]] || PS2=${PS2//$__pk_ps_more}$__pk_ps_more
  [[ -z $RPS1 || $RPS1 == *$__pk_ps_end* ]] || RPS1=$__pk_ps_start$RPS1$__pk_ps_end
  [[ -z $RPROMPT || $RPROMPT == *$__pk_ps_end* ]] || RPROMPT=$__pk_ps_start$RPROMPT$__pk_ps_end
  \builtin typeset -g +x PS1 PS2
}

# Themes that build the prompt after every other hook drop our marks from it.
__pk_line_init() {
  if [[ $CONTEXT == start && $PS1 != *$__pk_ps_end ]]; then __pk_mark P; fi
}

# Puts back whatever a command or an rc file has replaced.
__pk_arm() {
  \builtin emulate -LR zsh
  \builtin unset HISTFILE
  [[ $functions[trap] != $functions[__pk_trap] ]] || \builtin unfunction trap
  [[ $precmd_functions[-1] == __pk_prompt ]] || precmd_functions=(${precmd_functions:#__pk_prompt} __pk_prompt)
  [[ $preexec_functions[-1] == __pk_typed ]] || preexec_functions=(${preexec_functions:#__pk_typed} __pk_typed)
}

__pk_install() {
  __pk_ps_start=$'%{\e]'"$__pk_open;A;$__pk_nonce"$'\a%}'
  __pk_ps_end=$'%{\e]'"$__pk_open;P;$__pk_nonce"$'\a%}'
  __pk_ps_more=$'%{\e]'"$__pk_open;C;$__pk_nonce"$'\a%}'
  # Without `rcs`, zsh reads no further start-up file, and saves no history.
  \builtin setopt no_rcs interactive_comments hist_ignore_space no_prompt_sp no_prompt_cr
  \builtin zmodload zsh/parameter
  if [[ -o zle ]]; then
    \builtin zmodload zsh/zle
    \builtin autoload -Uz add-zle-hook-widget
    add-zle-hook-widget line-init __pk_line_init 2>/dev/null
  fi
  \builtin trap '{ __pk_on_stop } 2>/dev/null' URG
  zshexit_functions+=(__pk_on_exit)
  __pk_arm_error
  __pk_arm
  __pk_mark "H;$$;$-;$HOST"
}
