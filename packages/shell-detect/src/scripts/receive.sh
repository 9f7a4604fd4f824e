# shellcheck shell=sh
# Prints the $1 lines that are typed once the R mark is out, joined. No line editor sees them, and nothing echoes.
__pk_receive() (
  case $- in *r*) ;; *) PATH=${PATH-}:/usr/bin:/bin ;; esac
  __pk_modes=$(\command stty -g)
  # In canonical mode, sshd fakes the missing echo with packets that are too large for ssh2.
  \command stty -echo -icanon min 1 time 0
  __pk_mark R >&2
  \command head -n "$1" | \command tr -d '\n'
  \command stty "$__pk_modes"
)
