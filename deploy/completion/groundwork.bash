# Completion for bash. The program supplies the words.
# shellcheck shell=bash

_groundwork() {
    local line=${COMP_LINE:0:COMP_POINT} words offers offer
    # COMP_WORDS is also split at each '=', so the line is read afresh. The mark keeps an empty last word.
    # shellcheck disable=SC2162 # a backslash keeps a space within its word
    read -a words <<<"$line."
    words[-1]=${words[-1]%.}
    mapfile -t offers < <("${1/#\~/$HOME}" help --complete -- "${words[@]:1}" 2>/dev/null)

    # Bash replaces only $2, which is what follows the last '='.
    local kept=${words[-1]%"$2"}
    COMPREPLY=()
    for offer in "${offers[@]:1}"; do
        offer=${offer%%$'\t'*}
        COMPREPLY+=("${offer#"$kept"}")
    done
    if [ "${offers[0]-}" != files ]; then
        [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
    elif [ ${#COMPREPLY[@]} = 0 ]; then
        compopt -o default
    else
        compopt -o filenames
        mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -- "$2")
    fi
}

complete -F _groundwork groundwork
