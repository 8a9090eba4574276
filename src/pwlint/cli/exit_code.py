"""How a run ends."""

from enum import IntEnum


class ExitCode(IntEnum):
    OK = 0
    FINDINGS = 1
    NOT_DONE = 2
    # What a shell reports for SIGINT and SIGPIPE.
    INTERRUPTED = 130
    PIPE_CLOSED = 141
