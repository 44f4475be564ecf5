# Completion for fish. The program supplies the words.

function __groundwork_complete
    set --local words (commandline --current-process --tokenize --cut-at-cursor)
    set --local typed (commandline --current-token --cut-at-cursor)
    set --local offers ($words[1] help --complete -- $words[2..] "$typed" 2>/dev/null)
    string join \n -- $offers[2..]
    if test "$offers[1]" = files
        set --local parts (string match --regex -- '^(--[^=]*=|)(.*)' "$typed")
        for path in (__fish_complete_path "$parts[3]")
            echo -- "$parts[2]$path"
        end
    end
end

complete --command groundwork --no-files --arguments '(__groundwork_complete)'
