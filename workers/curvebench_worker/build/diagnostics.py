"""Reads what compilers and linkers print, and makes it fit for a log and a one-line cause."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

_MAX_LOG_CHARACTERS = 200_000
_MAX_DETAIL_CHARACTERS = 400


def readable_log(messages: bytes, products: Path, folders: Iterable[Path]) -> str:
    """Drop the paths that mean nothing to the reader, and cut what is too long."""
    log = messages[: 4 * _MAX_LOG_CHARACTERS].decode(errors="replace").replace("\0", "")
    log = re.sub(re.escape(str(products)) + r"/[0-9a-f]{64}/", "", log)
    for folder in folders:
        log = log.replace(f"{folder}/", "")
    log = re.sub(r"(?m)^(?:/\S*/ld: |\./)", "", log)
    return log if len(log) <= _MAX_LOG_CHARACTERS else log[:_MAX_LOG_CHARACTERS] + "\n[cut]\n"


def first_error(log: str, otherwise: str) -> str:
    lines = [line.strip() for line in log.splitlines() if not line.startswith("collect2")]
    pattern = r"\berror\b|undefined|multiple definition|cannot find"
    errors = [line for line in lines if re.search(pattern, line, re.IGNORECASE)]
    line = next(filter(None, errors or lines), otherwise)
    return "".join(filter(str.isprintable, line))[:_MAX_DETAIL_CHARACTERS]


def is_unprocessed(source: str, flags: Collection[str]) -> bool:
    """Whether it goes to the assembler without passing the preprocessor."""
    return source.endswith(".s") and not any("assembler-with-cpp" in flag for flag in flags)


def preprocessor_hint(source: Path, flags: Collection[str]) -> str:
    plain = is_unprocessed(source.name, flags)
    if plain and re.search(rb"(?m)^\s*#\s*(define|include|ifn?def)\b", source.read_bytes()):
        return '; to preprocess a .s file, add asflags = ["-x", "assembler-with-cpp"]'
    return ""


def overflow(log: str) -> str | None:
    """Say which memory a failed link found too small, if that was the reason."""
    gnu_or_llvm = r"region [`'](flash|ram)':? overflowed by (\d+) bytes"
    excess: dict[str, int] = {}
    for region, count in re.findall(gnu_or_llvm, log):
        excess[region] = max(excess.get(region, 0), int(count))
    if "PROGMEM data overflows" in log and not excess:
        return "PROGMEM data overflows the 64 KB that LPM can reach"
    names = {"flash": "flash", "ram": "RAM"}
    causes = [f"{count} bytes more {names[region]}" for region, count in excess.items()]
    return f"needs {' and '.join(causes)} than the chip has, with the harness" if causes else None


def prerequisites(rule: str) -> list[str]:
    """Return the files in the make rule that a compiler writes for `-M`."""
    first = rule.replace("\\\n", " ").partition("\n")[0]  # -MP adds further rules
    words = re.findall(r"(?:\\[ #]|\S)+", first.partition(":")[2])
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]
