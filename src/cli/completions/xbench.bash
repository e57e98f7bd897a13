# Completion of xbench for bash. The program says what may come next, for the recipe at hand.
# shellcheck shell=bash

# Sets `words` to those before the cursor, less their quotes. COMP_WORDS will not do, since it is split at = and :.
_xbench_split() {
    local line=${COMP_LINE:0:COMP_POINT} word='' started='' quote='' character i
    for ((i = 0; i < ${#line}; i++)); do
        character=${line:i:1}
        if [[ $character == "$quote" ]]; then
            quote=
        elif [[ $character == "\\" && $quote != "'" ]]; then
            word+=${line:(++i):1}
        elif [[ ! $quote && $character == [\"\'] ]]; then
            quote=$character
        elif [[ ! $quote && $character == [[:space:]] ]]; then
            [[ ! $started ]] || words+=("${word/#\~\//$HOME/}")
            word='' started=''
            continue
        else
            word+=$character
        fi
        started=yes
    done
    words+=("$word")
}

_xbench_paths() {
    local kind=$1 typed=$2 path
    while IFS= read -r path; do
        if [[ $kind == files || -d ${path/#\~\//$HOME/} ]] ||
            [[ $kind == recipes && ($path == *.yaml || $path == *.yml) ]]; then
            COMPREPLY+=("$path")
        fi
    done < <(compgen -f -- "$typed")
}

_xbench() {
    local words=() paths=none word
    _xbench_split
    # Readline replaces only what follows the last = or :.
    local typed=${words[-1]}
    local kept=${typed%"${typed##*[=:]}"}
    COMPREPLY=()
    {
        read -r paths
        while IFS=$'\t' read -r word _; do
            COMPREPLY+=("${word#"$kept"}")
        done
    } < <("${1/#\~\//$HOME/}" --internal-complete "${words[@]:1}" 2>/dev/null)
    local offered=${#COMPREPLY[@]}
    [[ ${paths:-none} == none ]] || _xbench_paths "$paths" "${typed#"$kept"}"
    if ((${#COMPREPLY[@]} > offered)); then
        compopt -o filenames
    elif ((offered == 1)); then
        [[ ${COMPREPLY[0]} != *= ]] || compopt -o nospace
        [[ ${COMPREPLY[0]} != *[![:alnum:],=_.-]* ]] || printf -v 'COMPREPLY[0]' %q "${COMPREPLY[0]}"
    fi
}

complete -F _xbench xbench
