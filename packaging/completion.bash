# shellcheck shell=bash
# Completion for boinc-replay. Commands and options come from --help, and tasks from `list`.

_boinc_replay_offer() {
    local word
    while IFS= read -r word; do
        [[ $word != "$1"* ]] || COMPREPLY+=("$word")
    done
}

_boinc_replay_tasks() {
    local i place=()
    for ((i = 1; i < COMP_CWORD - 1; i++)); do
        [[ ${COMP_WORDS[i]} != --data-dir ]] || place=(--data-dir "${COMP_WORDS[i + 1]/#\~/$HOME}")
    done
    # A name that the shell would act on is left out.
    "$1" list "${place[@]}" 2>/dev/null | sed -n '$d; s/^\([[:alnum:]_.+-]*\)  .*/\1/p'
}

_boinc_replay_scenarios() {
    "$1" stress --help | sed -n '/^Scenarios:/,/^$/s/^  \([a-z-]*\) .*/\1/p'
}

_boinc_replay() {
    local program=${1/#\~/$HOME} typed=$2 before=$3 commands command=run i
    COMPREPLY=()
    for ((i = 1; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        ((i + 1 < COMP_CWORD)) || _boinc_replay_offer "$typed" < <(compgen -c -- "$typed")
        return
    done
    commands=$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    ! grep -qxF -e "${COMP_WORDS[1]}" <<<"$commands" || command=${COMP_WORDS[1]}
    if [[ $typed == -* ]]; then
        _boinc_replay_offer "$typed" < <("$program" "$command" --help |
            sed -n 's/^  \(-[a-z-]*\) .*/\1/p')
    elif ((COMP_CWORD == 1)); then
        _boinc_replay_offer "$typed" <<<"$commands"
    elif [[ $before == --scenario ]]; then
        _boinc_replay_offer "$typed" < <(_boinc_replay_scenarios "$program")
    elif [[ $before == --wu ]]; then
        compopt -o filenames 2>/dev/null
        _boinc_replay_offer "$typed" < <(_boinc_replay_tasks "$program" && compgen -f -- "$typed")
    fi
}

complete -o default -F _boinc_replay boinc-replay
