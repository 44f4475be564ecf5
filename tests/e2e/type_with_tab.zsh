# Starts the shell $1 on a terminal and has it run $2, which binds Ctrl-T to append the line being
# edited to the file `lines`. Then types each line of input after "groundwork", with Tab and Ctrl-T.
zmodload zsh/zpty zsh/zselect

await() {
    until eval $1; do
        zpty -rt shell seen && screen+=$seen || zselect -t 1
    done
}

: >lines
TERM=dumb zpty -b shell $1
zpty -w shell "$2; PS1=re''ady"
await '[[ $screen == *ready* ]]'
while read -r line; do
    zpty -wn shell "groundwork $line"$'\t\C-t'
    ((count += 1))
    await '(($(wc -l <lines) == count))'
done
zpty -d shell
