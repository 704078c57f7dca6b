# bash completion for pipetop. Commands and options come from its --help.

_pipetop() {
  local cur prev words cword split index command='' help value
  _init_completion -s || return

  for ((index = 1; index < COMP_CWORD; index++)); do
    if [[ ${COMP_WORDS[index]} == -- ]]; then
      _command_offset $((index + 1))
      return
    fi
  done

  ((cword > 1)) && [[ ${words[1]} != -* ]] && command=${words[1]}
  help=$(LC_ALL=C "${1/#\~\//$HOME/}" $command --help 2>/dev/null)
  [[ $prev =~ ^-[-a-z]+$ ]] &&
    value=$(sed -nE "s/^  ($prev, --[-a-z]+|(-., )?$prev)=([A-Z|]+).*/\3/p" <<<"$help")

  case ${value:-} in
  FILE) _filedir ;;
  PID*) if [[ $cur == [0-9]* ]]; then _pids; else _pnames -s; fi ;;
  ?*) ;;
  *)
    if [[ $cur == -* ]]; then
      COMPREPLY=($(compgen -W "$(sed -nE 's/^  (-., )?(--[-a-z]+).*/\2/p' <<<"$help")" -- "$cur"))
    elif ((cword == 1)); then
      COMPREPLY=($(compgen -W "$(sed -nE '/^Commands/,/^$/s/^  ([a-z]+) .*/\1/p' <<<"$help")" -- "$cur"))
    elif [[ $command == diff ]]; then
      _filedir
    fi
    ;;
  esac
} && complete -F _pipetop pipetop
