# Bash completion. Options and names come from the program, so that they cannot fall behind it.
_halotone() {
  local program=$1 current=$2 previous=$3 command="" words=""
  case ${COMP_WORDS[1]} in render | bench | kernel | palette | list | info) ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]} ;; esac
  case $previous in
    --look | looks) words=$("$program" list looks | sed 's/  .*//') ;;
    --palette | palette) words=$("$program" list palettes | cut -d ' ' -f 1) ;;
    --chain | --compare | --sweep | --radii) words=$("$program" list filters | grep -o '^[a-z]*') ;;
    --background) words=$'blur\ntransparent' ;;
    --format) words=$("$program" render --help | grep -E 'Write \.' | grep -oE '\.[a-z0-9]+' | tr -d .) ;;
    kernel) words=$'new\ncheck' ;;
    new) words=$("$program" kernel new --help | tr -s ' \n' ' ' | grep -oP 'One of \K\w+(, \w+)*' | tr -s ', ' '\n') ;;
    list) words=$'cameras\nfilters\npalettes\nlooks' ;;
    -*) words=$("$program" ${command:+"$command"} --help | sed -n "s/^ *$previous [^{]*{\([a-z0-9,]*\)}.*/\1/p" | tr , '\n') ;;
    *) ((COMP_CWORD == 1)) && words=$'render\nbench\nkernel\npalette\nlist\ninfo\ndemo' ;;
  esac 2>/dev/null
  [[ $current == -* ]] && words=$("$program" ${command:+"$command"} --help | grep -oE -- '--[a-z][a-z-]+')
  # Not compgen -W, which would expand a saved look's name as shell text.
  local word
  COMPREPLY=()
  while read -r word; do
    [[ -n $word && $word == "$current"* ]] && COMPREPLY+=("$word")
  done <<<"$words"
  [[ $current == -* || $previous == list ]] || mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
}
complete -o filenames -F _halotone halotone
