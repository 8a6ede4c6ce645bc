"""A reader's numbered cases. The number alone decides the damage."""

import random
import zipfile

from tests.stress.mutations import damaged, members_of, zipped
from tests.stress.readers import READERS
from tractiondiag_core.errors import UserError


class Cases:
    def __init__(self, name, folder):
        self.name, self._reader, self._seeds = name, READERS[name], []
        for index, (file_name, write) in enumerate(self._reader.seeds.items()):
            (home := folder / f"{name}-{index}").mkdir()
            write(path := home / file_name)
            self._seeds.append((path, {file: _steady(file.read_bytes()) for file in sorted(home.iterdir())}))
            self._reader.read(path)  # a seed that is refused would test nothing

    def write(self, number):
        path, files = self._seeds[number % len(self._seeds)]
        dice = random.Random(f"{self.name} {number}")
        victim = dice.choice(list(files))
        for file, content in files.items():
            file.write_bytes(damaged(content, dice) if file == victim else content)
        return path

    def is_read(self, number):
        """False for a clear refusal. Anything else that goes wrong is raised."""
        path = self.write(number)
        try:
            self._reader.read(path)
        except UserError:
            return False
        return True


def _steady(content):
    """Without the time at which the seed was written."""
    if content.startswith(b"MATLAB 5"):
        return b"MATLAB 5.0 MAT-file".ljust(116) + content[116:]
    if content.startswith(b"PK"):
        members = {name: member for name, member in members_of(content).items() if name != "docProps/core.xml"}
        return zipped(members, zipfile.ZIP_DEFLATED)
    return content
