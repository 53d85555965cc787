# Bash completion for ppt. It asks the program for its commands, options and GPUs.
_ppt() {
  local program=$1 word=$2 before=$3 choices=
  [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]] || return 0  # the user's own program
  case $before in
    -c | --config | configs) choices=$("$program" configs | awk 'NR > 1 { print $1 }') ;;
    -g | --granularity) choices="1 2 3" ;;
    --launch) choices="isolated stream" ;;
    --csv-names) choices="ppt ncu" ;;
    --format) choices="native pptgpu flux" ;;
    --profile) choices="all block warp" ;;
    *)
      if [[ $word == -* ]]; then
        choices=$("$program" help "${COMP_WORDS[1]}" | grep -oE -- '--[a-z][a-z-]+' | sort -u)
      elif ((COMP_CWORD == 1)); then
        choices=$("$program" --help | sed -nE 's/^  ppt \[?([a-z]+).*/\1/p' | sort -u)
      fi
      ;;
  esac
  local choice
  COMPREPLY=()
  for choice in $choices; do
    [[ ${choice,,} != "${word,,}"* ]] || COMPREPLY+=("$choice")
  done
}
complete -o default -F _ppt ppt
