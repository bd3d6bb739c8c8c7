"""`memflush doctor`."""

from textwrap import indent
from typing import TYPE_CHECKING

import click

from memflush.frontends.cli.common import BAD_INPUT, FAILED, Call, command

if TYPE_CHECKING:
    from memflush.doctor.check import Check

_MARGIN = " " * 21


@command
@click.argument("fact", nargs=-1, metavar='["FACT"]')
def doctor(call: Call, fact: tuple[str, ...]) -> int:
    """Check the set-up, and give the fix for each fault. With a fact: why is it not remembered?

    Exits with 1 on a fault, or 2 on one in the settings. It changes no note and no setting.
    """
    if fact:
        with call.memory() as memory:
            diagnosis = memory.inquire(" ".join(fact))
    else:
        from memflush.memory import Memory

        diagnosis = Memory.checkup(call.workspace, config=call.config, agent=call.agent)
    diagnosis = call.invocation.complete_fixes(diagnosis)
    call.show(diagnosis, "\n".join(map(_lines, diagnosis.checks)))
    if diagnosis.ok:
        return 0
    return BAD_INPUT if diagnosis.has_bad_settings else FAILED


def _lines(check: "Check") -> str:
    level = check.level.upper() if check.level == "fault" else check.level
    text = f"{check.found}\nFix: {check.fix}" if check.fix else check.found
    return f"{level:8}{check.name:13}{indent(text, _MARGIN).lstrip()}"


COMMANDS = [doctor]
