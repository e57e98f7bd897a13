# Completion of xbench for fish. The program says what may come next, for the recipe at hand.

function __xbench_complete
    set -l words (commandline -opc | string replace -r '^~/' "$HOME/")
    set -l typed (commandline -ct | string unescape)
    set -l answer ($words[1] --internal-complete $words[2..] "$typed" 2>/dev/null)
    string join \n -- $answer[2..]

    set -l kept (string match -r -- '^[^=]*=' "$typed")
    set -l start (string replace -r -- '^[^=]*=' '' "$typed")
    switch "$answer[1]"
        case recipes
            __fish_complete_path "$start" | string match -r -- '^[^\t]*(?:/|\.ya?ml)(?=\t|$)'
        case folders
            printf '%s\n' "$kept"(__fish_complete_path "$start" | string match -r -- '^[^\t]*/(?=\t|$)')
        case files
            printf '%s\n' "$kept"(__fish_complete_path "$start")
    end
end

complete --command xbench --no-files --arguments '(__xbench_complete)'
