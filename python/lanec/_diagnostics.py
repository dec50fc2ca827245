"""What lanec says about an input, as values and as exceptions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Diagnostic:
    severity: Severity
    message: str
    file: str | None  # None where there is no place
    line: int  # from 1, or 0 where the file has no lines
    column: int  # in bytes
    line_text: str

    def __str__(self) -> str:
        if not self.line:
            return f"{self.file or 'lanec'}: {self.severity}: {self.message}"
        before = self.line_text.encode()[: self.column - 1].decode(errors="ignore")
        indent = "".join(character if character == "\t" else " " for character in before)
        return f"{self.file}:{self.line}:{self.column}: {self.severity}: {self.message}\n{self.line_text}\n{indent}^"


class Error(Exception):
    """A refused input or a faulting kernel. The message and the place are those of the first error."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics
        first = next(found for found in diagnostics if found.severity == "error")
        self.message, self.file, self.line, self.column = first.message, first.file, first.line, first.column

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class LanecWarning(UserWarning):
    """The category of the warnings from an operation that succeeds."""
