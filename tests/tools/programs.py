"""Runs lanec and LLVM's tools, and reads objects through llvm-readelf."""

import json
import os
import subprocess
from pathlib import Path

LANEC = Path(os.environ.get("LANEC", "build/lanec")).absolute()
INPUTS = Path(__file__).parent / "inputs"
HSA = "amdgcn-amd-amdhsa"


def run(*command, stdin="", status=0):
    result = subprocess.run([str(word) for word in command], input=stdin, capture_output=True, text=True, timeout=60)
    assert status in (None, result.returncode), result.stderr or result.stdout
    return result


def lanec(*words, **options):
    return run(LANEC, *words, **options)


def contents(path):
    """What a loader or linker would use: flags, loaded bytes, notes, global symbols and relocations."""
    flags = ["--elf-output-style=JSON", "--file-header", "--sections", "--section-data", "--section-relocations"]
    (file,) = json.loads(run("llvm-readelf-22", *flags, "--symbols", path).stdout)
    found = {"flags": file["ElfHeader"]["Flags"]["Value"], "abi": file["ElfHeader"]["Ident"]["ABIVersion"]}
    symbols = [entry["Symbol"] for entry in file["Symbols"]]
    for symbol in symbols:
        if symbol["Binding"]["Name"] != "Local" and not symbol["Name"]["Name"].startswith("llvm."):
            place = (symbol["Section"]["Name"], symbol["Value"], symbol["Size"])
            found[symbol["Name"]["Name"]] = (*place, symbol["Binding"], symbol["Type"], symbol["Other"]["Value"])
    for section in (entry["Section"] for entry in file["Sections"]):
        name, kind = section["Name"]["Name"], section["Type"]["Name"]
        if section["Size"] and kind in ("SHT_PROGBITS", "SHT_NOTE"):
            found[name] = bytes(section["SectionData"]["Bytes"])
        if section["Relocations"]:
            found[name] = sorted(relocation(entry["Relocation"], symbols) for entry in section["Relocations"])
    return found


def relocation(entry, symbols):
    """Assemblers may name a local place by its label or by its section."""
    symbol = symbols[entry["Symbol"]["Value"]]
    is_local = symbol["Binding"]["Name"] == "Local"
    base = symbol["Section"]["Name"] if is_local else symbol["Name"]["Name"]
    addend = (entry.get("Addend", 0) + (symbol["Value"] if is_local else 0)) % 2**64
    return entry["Offset"], entry["Type"]["Name"], base, addend


def run_for_word(program, kernel, *arguments):
    """Runs one work-item, whose first argument is a word of output."""
    lanec("run", program, kernel, "--grid=1", "--group=1", "out:4:word", *arguments)
    return int.from_bytes(Path("word").read_bytes(), "little")
