"""Writes the completions of each shell."""

import re
from shlex import quote

from help_text import Command, Option


def _names(command: Command) -> str:
    return " ".join(name for option in command.options for name in option.names)


def for_bash(serac: Command) -> str:
    values = [
        f"    {command.name}:{name}) "
        + ("return ;;" if option.takes_path else f"words={quote(' '.join(option.choices))} ;;")
        for command in serac.commands
        for option in command.options
        for name in option.names
        if option.value
    ]
    options = [
        f"    {command.name}:*) [[ $current == -* ]] || return; words={quote(_names(command))} ;;"
        for command in serac.commands
    ]
    first_words = " ".join([*(command.name for command in serac.commands), _names(serac)])
    lines = [
        "_serac() {",
        "  local current=$2 previous=$3 command= words=",
        "  ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}",
        "  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}",
        "  case $command:$previous in",
        f"    :*) words={quote(first_words)} ;;",
        *values,
        *options,
        "  esac",
        "  compopt +o default 2>/dev/null",
        '  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")',
        "}",
        "complete -o default -F _serac serac",
    ]
    return "\n".join(lines) + "\n"


def _zsh_option(name: str, option: Option) -> str:
    description = re.sub(r"[][\\]", r"\\\g<0>", option.description)
    if not option.value:
        return quote(f"{name}[{description}]")
    choices = f"({' '.join(option.choices)})" if option.choices else " "
    action = "_files" if option.takes_path else choices
    joint = "=" if name.startswith("--") else "+"
    return quote(f"*{name}{joint}[{description}]:value:{action}")


def _zsh_options(command: Command) -> str:
    return " ".join(_zsh_option(name, each) for each in command.options for name in each.names)


def for_zsh(serac: Command) -> str:
    lines = [
        "#compdef serac",
        "local context state state_descr line",
        "local -A opt_args",
        "local -a subcommands=(",
        *(f"  {quote(f'{command.name}:{command.description}')}" for command in serac.commands),
        ")",
        f"_arguments {_zsh_options(serac)} '1: :->command' '*:: :->arguments' && return",
        "case $state:$words[1] in",
        "  command:*) _describe command subcommands ;;",
        *(
            f"  arguments:{command.name}) _arguments {_zsh_options(command)} '*:path:_files' ;;"
            for command in serac.commands
        ),
        "esac",
    ]
    return "\n".join(lines) + "\n"


def _fish_option(condition: str, option: Option) -> str:
    words = ["complete -c serac -n", quote(condition)]
    for name in option.names:
        words += ["-l" if name.startswith("--") else "-s", name.lstrip("-")]
    if option.value:
        words.append("-r -F" if option.takes_path else "-x")
    if option.choices:
        words += ["-a", quote(" ".join(option.choices))]
    return " ".join([*words, "-d", quote(option.description)])


def for_fish(serac: Command) -> str:
    first = "__fish_use_subcommand"
    lines = [_fish_option(first, option) for option in serac.options]
    for command in serac.commands:
        about = quote(command.description)
        lines.append(f"complete -c serac -n {first} -f -a {command.name} -d {about}")
        condition = f"contains -- {command.name} (commandline -opc)[2]"
        lines += [_fish_option(condition, option) for option in command.options]
    return "\n".join(lines) + "\n"
