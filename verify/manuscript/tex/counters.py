"""Counters: how they are made, stepped, reset and printed, and how a number is read."""

import re

from verify.manuscript.tex.definitions import command_argument
from verify.manuscript.tex.machine import Commands, Counter, Machine, Macro
from verify.manuscript.tex.tokens import Token, lex, written

COMMANDS = Commands[Machine]()
ROMAN = {
    "m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40,
    "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1,
}  # fmt: skip
LARGEST = 2**31 - 1


def counter(machine: Machine, name: str) -> Counter:
    """Return a counter. One that is not known is taken to come from a package, and is made."""
    found = machine.meanings.get(rf"\c@{name}")
    return found if isinstance(found, Counter) else new_counter(machine, name)


def new_counter(machine: Machine, name: str) -> Counter:
    machine.define(rf"\c@{name}", made := Counter(), everywhere=True)
    print_as(machine, name, rf"\arabic{{{name}}}")
    return made


def print_as(machine: Machine, name: str, form: str) -> None:
    """Set the LaTeX with which a counter is printed."""
    machine.define(rf"\the{name}", Macro(tuple(lex(form, machine.site))), everywhere=True)


def number_within(machine: Machine, name: str, parent: str) -> None:
    """Reset a counter with its parent, and print it after the parent's number."""
    counter(machine, parent).resets.append(counter(machine, name))
    print_as(machine, name, rf"\csname the{parent}\endcsname.\arabic{{{name}}}")


def alias(machine: Machine, name: str, other: str) -> None:
    """Make `name` another name of the counter `other`."""
    machine.define(rf"\c@{name}", counter(machine, other), everywhere=True)
    machine.define(rf"\the{name}", machine.meanings.get(rf"\the{other}"), everywhere=True)


def step(machine: Machine, name: str) -> str:
    """Add one to a counter, reset all that lie under it, and return it as it is printed."""
    stepped = counter(machine, name)
    stepped.value += 1
    seen, waiting = {stepped}, list(stepped.resets)
    while waiting:
        if (lower := waiting.pop()) not in seen:
            lower.value = 0
            seen.add(lower)
            waiting += lower.resets
    machine.charge(len(seen))
    return printed(machine, name)


def printed(machine: Machine, name: str) -> str:
    """Return a counter's value as it is printed."""
    return machine.text_of([machine.site.renamed(rf"\the{name}")._replace(depth=1)])


def read_number(machine: Machine) -> int | None:
    """Take an integer from the stream, or return None if what stands there is not known."""
    sign, digits = 1, ""
    while token := machine.take_expanded():
        meaning = machine.meanings.get(token.name)
        if token.name in "0123456789":
            digits += token.name
        elif digits:
            machine.push([] if token.name == " " else [token])
            break
        elif isinstance(meaning, Counter):
            return sign * meaning.value
        elif token.name == r"\numexpr":
            with machine.nested():
                total = read_sum(machine)
            return None if total is None else sign * total
        elif token.name in "+- ":
            sign *= -1 if token.name == "-" else 1
        else:
            return None
        if digits and machine.stream.peek() in (r"\else", r"\fi", r"\or"):
            break
    return sign * min(int(digits[:11]), LARGEST) if digits else None


def read_sum(machine: Machine) -> int | None:
    """Take a sum of integers and counters from the stream; None if a term is not known."""
    total = read_number(machine)
    while total is not None and machine.stream.peek_past_space() in ("+", "-"):
        term = read_number(machine)
        total = None if term is None else total + term
    machine.stream.accept(r"\relax")
    return total


def evaluate(machine: Machine, tokens: list[Token]) -> int | None:
    """Return the value of a sum of integers and counters."""
    with machine.aside(tokens):
        value = read_sum(machine)
        return None if machine.stream.peek_past_space() else value


def formatted(value: int, style: str) -> str:
    """Write a number in a style such as `alph` or `Roman`."""
    if style.lower() == "alph":
        text = chr(ord("a") + value - 1) if 1 <= value <= 26 else ""
    elif style.lower().startswith("roman") and value < 10_000:
        text = ""
        for letters, worth in ROMAN.items():
            count, value = divmod(max(value, 0), worth)
            text += letters * count
    else:
        text = str(value)
    return text.upper() if style[0].isupper() else text


@COMMANDS("arabic alph Alph roman Roman", expands=True)
def _print_counter(machine: Machine, at: Token) -> None:
    text = formatted(counter(machine, machine.name_argument()).value, at.name[1:])
    machine.push([at.renamed(character) for character in text])


@COMMANDS("@arabic @alph @Alph @roman @Roman number romannumeral the", expands=True)
def _print_number(machine: Machine, at: Token) -> None:
    value = evaluate(machine, machine.stream.argument()) if "@" in at.name else read_number(machine)
    text = "" if value is None else formatted(value, at.name.lstrip("\\@"))
    machine.push([at.renamed(character) for character in text])


@COMMANDS("value", expands=True)
def _value(machine: Machine, at: Token) -> None:
    counter(machine, name := machine.name_argument())
    machine.push([at.renamed(rf"\c@{name}")])


@COMMANDS("newcounter @definecounter")
def _newcounter(machine: Machine, at: Token) -> None:
    made = counter(machine, machine.name_argument())
    if parent := machine.stream.optional():
        counter(machine, written(parent).strip()).resets.append(made)


@COMMANDS("newcount")
def _newcount(machine: Machine, at: Token) -> None:
    machine.define(command_argument(machine) or at.name, Counter(), everywhere=True)


@COMMANDS("newaliascnt")
def _newaliascnt(machine: Machine, at: Token) -> None:
    alias(machine, machine.name_argument(), machine.name_argument())


@COMMANDS("setcounter addtocounter")
def _setcounter(machine: Machine, at: Token) -> None:
    changed = counter(machine, name := machine.name_argument())
    if (value := evaluate(machine, machine.stream.argument())) is not None:
        changed.value = min(value + changed.value * (at.name == r"\addtocounter"), LARGEST)
    elif not at.place.in_style and name != "page":
        message = f"The value for the counter {name} is not known, so later numbers may be wrong."
        machine.warn(machine.site.place, message)


@COMMANDS("@assign advance")
def _assign(machine: Machine, at: Token) -> None:
    token = machine.take_expanded()
    if token and isinstance(changed := machine.meanings.get(token.name), Counter):
        is_advance = at.name == r"\advance"
        for character in "by" if is_advance else "=":
            machine.stream.accept(character)
        if machine.stream.peek_past_space() != "}" and (value := read_number(machine)) is not None:
            changed.value = min(value + changed.value * is_advance, LARGEST)


@COMMANDS("stepcounter")
def _stepcounter(machine: Machine, at: Token) -> None:
    step(machine, machine.name_argument())


@COMMANDS("numberwithin counterwithin counterwithout @addtoreset @removefromreset")
def _within(machine: Machine, at: Token) -> None:
    keeps_form = machine.stream.accept("*") or "@" in at.name
    style = written(machine.stream.optional() or []) or r"\arabic"
    name, parent = machine.name_argument(), machine.name_argument()
    lower, upper = counter(machine, name), counter(machine, parent)
    machine.charge(len(upper.resets))
    upper.resets = [each for each in upper.resets if each is not lower]
    form = f"{style}{{{name}}}"
    if not re.search("without|remove", at.name):
        upper.resets.append(lower)
        form = rf"\csname the{parent}\endcsname.{form}"
    if not keeps_form:
        print_as(machine, name, form)
