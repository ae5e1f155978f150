"""How numbers and axes are written, in figures and sentences alike."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, digits: int = 3) -> str:
    """1.23, 12,300 or 1.23×10⁻⁷."""
    if value == 0 or not math.isfinite(value):
        return f"{value:g}"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if -5 < int(exponent) < 5:
        return f"{value:,.0f}" if int(exponent) >= digits else f"{value:.{digits}g}"
    power = "10" + str(int(exponent)).translate(SUPERSCRIPTS)
    return f"{float(mantissa):g}×{power}".removeprefix("1×")


def rate(value: float) -> str:
    """A percentage, down to where its zeros get hard to count."""
    return f"{number(100 * value)}%" if value == 0 or value > 0.99e-5 else number(value)


def times(value: float) -> str:
    return f"{number(value)}×"


def count(value: float) -> str:
    """Exact: 20k, 1.5M or 262,144."""
    for unit, suffix in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if value >= unit and value % (unit // 10) == 0:
            return f"{value / unit:g}{suffix}"
    return f"{value:,.0f}" if value % 1 == 0 else number(value)


def size(num_bytes: float) -> str:
    power = min(int(math.log2(max(num_bytes, 1))) // 10, 4)
    return f"{number(num_bytes / 1024**power)} {('B', 'KiB', 'MiB', 'GiB', 'TiB')[power]}"


def span(values: Iterable[float], write: Callable[[float], str]) -> str:
    """1% to 2%, or just 1%."""
    ordered = sorted(values)
    return " to ".join(dict.fromkeys([write(ordered[0]), write(ordered[-1])]))


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listed(items: Iterable[str], most: int = 8) -> str:
    """a, b and c."""
    names = list(items)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


class Axis(NamedTuple):
    title: str
    value: Callable[[Any], str] = str
    phrase: str = "{}"  # Names one value where the title is not in sight.


AXES = {
    "k": Axis("K, bits set per key", count, "K = {}"),
    "n": Axis("N, keys inserted", count, "N = {}"),
    "memory": Axis("Filter size", size),
    "bits_per_key": Axis("M/N, bits per key", number, "{} bits per key"),
    "fpr_target": Axis("F sized for", rate, "sized for {}"),
    "hash_bits": Axis("Width of the hash, bits", count, "{}-bit hash"),
    "keys": Axis("Keys", str, "{} keys"),
    "key_bytes": Axis("Key length, bytes", count, "{}-byte keys"),
    "hit_rate": Axis("Hit rate", rate, "{} hits"),
    "threads": Axis("Threads", lambda value: counted(int(value), "thread")),
    "api": Axis("Calls", str, "{} calls"),
    "target": Axis("SIMD target"),
    "scheme": Axis("Scheme", str, "scheme {}"),
    "run": Axis("Run", str, "run {}"),
}
_NOUNS = {
    "k": "K",
    "n": "N",
    "bits_per_key": "M/N",
    "fpr_target": "the F sized for",
    "hash_bits": "hash width",
    "strategy": "hash",
    "target": "SIMD target",
    "op": "operation",
}


def axis(name: str) -> Axis:
    return AXES.get(name) or Axis(name.replace("_", " ").capitalize())


def noun(name: str) -> str:
    """The axis as a sentence names it."""
    return _NOUNS.get(name, name.replace("_", " "))


def phrase(name: str, value: Any) -> str:
    text = axis(name).phrase.format(axis(name).value(value))
    return text.replace("s per ", " per ") if value == 1 else text


def label(name: str, value: Any) -> str:
    """Names a series or a row, where names stand side by side and need no noun."""
    return str(value) if name in ("keys", "scheme") else phrase(name, value)


def conditions(values: Mapping[str, Any]) -> str:
    """classic, xxh3, N = 20k, 10 bits per key."""
    return ", ".join(
        phrase(name, value) for name, value in values.items() if value == value and value != ""
    )
