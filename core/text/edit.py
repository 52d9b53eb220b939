"""A replacement of some text in a file."""

from typing import NamedTuple

LINE_END = 100_000_000  # the column of an edit that runs to the end of its line


class Edit(NamedTuple):
    """One replacement. Lines and columns count from 1, in characters; the end is exclusive."""

    file: str
    start_line: int
    start_column: int
    end_line: int
    end_column: int
    text: str
    byte_columns: bool = False  # reviewdog counts UTF-8 bytes, which only the file can convert

    @property
    def ends(self) -> tuple[tuple[int, int], tuple[int, int]]:
        """The line and column of its start, and of its end."""
        return (self.start_line, self.start_column), (self.end_line, self.end_column)
