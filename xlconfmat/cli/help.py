"""--help, in the user's language."""

import textwrap
from collections import defaultdict
from typing import Any

from xlconfmat.text.language import Language

_NAME_WIDTH = 30


def help_text(command: Any, path: str, language: Language, width: int) -> str:
    """The command's own text, with its options or subcommands set after the first paragraph."""
    summary, *details = language.template(command.help).strip().split("\n\n")
    entries: dict[str, list[tuple[str, str]]] = defaultdict(list)
    usage = [path]
    for name, subcommand in getattr(command, "commands", {}).items():
        entries["commands"].append(
            (name, language.template(subcommand.help).strip().split("\n\n")[0])
        )
    for param in command.params:
        placeholder = _placeholder(param.metavar or "", language)
        if param.param_type_name == "argument":
            usage.append((placeholder or param.name.upper()) + "..." * (param.nargs == -1))
        elif param.help:
            flags = ", ".join((*param.opts, *param.secondary_opts))
            name = flags if param.is_flag else f"{flags} {placeholder}"
            entries[param.rich_help_panel or "options"].append(
                (name, language.template(param.help))
            )
    usage.append(
        language("cli.placeholders.command" if "commands" in entries else "cli.any_options")
    )

    parts = [language("cli.usage", line=" ".join(usage)), _fill(summary, width)]
    for heading, lines in entries.items():
        room = min(_NAME_WIDTH, max(len(name) for name, _ in lines)) + 4
        rows = (_row(name, text, room, width) for name, text in lines)
        parts.append("\n".join([language(f"cli.headings.{heading}"), *rows]))
    # Indented lines are examples, to be copied as they stand.
    parts += [text if "\n " in f"\n{text}" else _fill(text, width) for text in details]
    return "\n\n".join(parts)


def _placeholder(name: str, language: Language) -> str:
    known: dict[str, str] = language.entry("cli.placeholders")
    return known.get(name, name)


def _row(name: str, text: str, room: int, width: int) -> str:
    body = _fill(text, width, " " * room)
    return f"  {name}\n{body}" if len(name) + 4 > room else f"  {name}".ljust(room) + body[room:]


def _fill(text: str, width: int, indent: str = "") -> str:
    return textwrap.fill(
        text, width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
