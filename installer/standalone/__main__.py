"""`python installer/run.py build SYSTEM`."""

import argparse
import sys

from installer.standalone import archives, linux, windows
from installer.standalone.tools import BuildError

BUILDS = {"linux": linux.build, "windows": windows.build}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="run.py build", description="Build, check and pack the program into dist.")
    parser.add_argument("system", choices=BUILDS, help="the system that it is to run on")
    system = parser.parse_args(arguments).system
    try:
        files = BUILDS[system]()
    except BuildError as error:
        print(error, file=sys.stderr)
        return 1
    for path in files:
        archives.write_checksum(path)
        print(f"{path}  {path.stat().st_size / 1e6:.1f} MB")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
