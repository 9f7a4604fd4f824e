# What a login zsh reads, in its order.
for __pk_file in zshenv zprofile zshrc zlogin; do
  if [[ $__pk_file != zshenv && -o global_rcs ]]; then
    if [[ -r /etc/zsh/$__pk_file ]]; then
      source /etc/zsh/$__pk_file
    elif [[ -r /etc/$__pk_file ]]; then
      source /etc/$__pk_file
    fi
  fi
  if [[ -r ${ZDOTDIR:-$HOME}/.$__pk_file ]]; then source "${ZDOTDIR:-$HOME}/.$__pk_file"; fi
done
unset __pk_file
