"""Waiting for a state instead of for a time."""

import time

# Generous, because it only costs time when a test fails, and a loaded machine must not fail one.
PATIENCE = 60


def wait_until(condition, what="", timeout=PATIENCE, interval=0.05):
    """Returns the first true value of condition(). `what` is text, or a function that describes the last state."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up after {timeout} s waiting for {what() if callable(what) else what}")
        time.sleep(interval)
    return value


def wait_for(read, expected, timeout=PATIENCE):
    """Waits until read() == expected, and shows both if it never is."""
    __tracebackhide__ = True
    wait_until(lambda: read() == expected, lambda: f"{expected!r}; it is {read()!r}", timeout)


def holds(condition, seconds, what=""):
    """Asserts that condition() stays true for a while: the only way to see that something does not happen."""
    __tracebackhide__ = True
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        assert condition(), f"no longer true: {what}"
        time.sleep(0.05)
