"""Packs the built Python package, libespalier and the worker as a wheel. Run by scripts/wheel."""

import argparse
import base64
import csv
import hashlib
import io
import sys
import sysconfig
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def record_of(files: dict[str, bytes], own_name: str) -> bytes:
    """The list of a wheel's files, with their hashes."""
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        rows.writerow([name, f"sha256={digest}", len(data)])
    rows.writerow([own_name, "", ""])
    return text.getvalue().encode()


def write_wheel(version: str, build: Path, module: Path, runtime: list[Path]) -> Path:
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    tag = f"{python}-{python}{sys.abiflags}-{sysconfig.get_platform().replace('-', '_')}"
    sources = [path for path in sorted((ROOT / "python/espalier").iterdir()) if path.is_file()]
    files = {f"espalier/{path.name}": path.read_bytes() for path in [*sources, module]}
    # These keep their places beside each other, as the library finds the worker from its own.
    programs = {f"espalier/runtime/{path.relative_to(build)}": path for path in runtime}
    files |= {name: path.read_bytes() for name, path in programs.items()}

    info = f"espalier-{version}.dist-info"
    files[f"{info}/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    files[f"{info}/METADATA"] = (
        f"Metadata-Version: 2.1\nName: espalier\nVersion: {version}\n"
        "Summary: Explore, check and time loop schedules\nRequires-Python: >=3.10\n"
        "Description-Content-Type: text/markdown\n\n"
    ).encode() + (ROOT / "docs/python.md").read_bytes()
    files[f"{info}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: espalier\nRoot-Is-Purelib: false\nTag: {tag}\n").encode()
    files[f"{info}/RECORD"] = record_of(files, f"{info}/RECORD")

    wheel = build / f"espalier-{version}-{tag}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name in programs else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--module", type=Path, required=True)
    parser.add_argument("--runtime", type=Path, nargs="+", required=True)
    print(write_wheel(**vars(parser.parse_args())))
