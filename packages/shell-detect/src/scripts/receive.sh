# shellcheck shell=sh
# Prints the $1 lines that are typed once the R mark is out, joined. No line editor sees them, and nothing echoes.
__pk_receive() (
  case $- in *r*) ;; *) PATH=${PATH-}:/usr/bin:/bin ;; esac
  __pk_tty=$(\command stty -g)
  \command stty -echo icanon
  __pk_mark R
  \command head -n "$1" | \command tr -d '\n'
  \command stty "$__pk_tty"
)
