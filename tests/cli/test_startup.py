import subprocess
import sys

SLOW_TO_IMPORT = {
    *("torch", "torchvision", "numpy", "scipy", "numba", "timm", "detectron2", "matplotlib"),
    *("PIL", "lark", "jinja2", "rich", "iopath", "yaml", "yacs"),
}
HELP = """
import sys
from vsa.cli import main
try:
    main(["--help"])
finally:
    print(*sys.modules, file=sys.stderr)
"""


def test_help_imports_nothing_slow():
    """To find who imports one: python -X importtime -m vsa --help"""
    done = subprocess.run([sys.executable, "-c", HELP], capture_output=True, text=True, check=True)
    modules = set(done.stderr.split())
    assert "new-plugin" in done.stdout and "vsa_clevr" in modules
    assert modules & SLOW_TO_IMPORT == set()
