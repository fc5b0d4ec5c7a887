"""Ships configs/, tools/ and model-index.yml inside the package, in the .mim folder where mim looks."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent


class BuildWithMimFolder(build_py):
    def run(self) -> None:
        super().run()
        folder = (ROOT if self.editable_mode else Path(self.build_lib)) / "uav_mmyolo" / ".mim"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for name in ("configs", "tools", "model-index.yml"):
            if self.editable_mode:
                (folder / name).symlink_to(Path("..", "..", name), (ROOT / name).is_dir())
            elif (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(ROOT / name, folder)


setup(cmdclass={"build_py": BuildWithMimFolder})
