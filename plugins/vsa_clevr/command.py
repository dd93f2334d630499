"""`vsa generate`: writes a rendered dataset in the official format."""

from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from vsa.errors import UserError, suggest
from vsa_clevr.layout import SplitFiles
from vsa_clevr.splits import RENDERED


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("generate", help="write a rendered dataset in CLEVR's format")
    parser.add_argument("name", metavar="NAME", help=f"one of {', '.join(RENDERED)}")
    parser.add_argument("--output", metavar="DIR", type=Path, required=True, help="the root folder")
    parser.add_argument("overrides", metavar="KEY VALUE", nargs="*", help="config overrides")
    parser.set_defaults(handler=run)


def run(arguments: Namespace) -> None:
    # Imported here, so that `vsa --help` does not wait for Numba.
    from vsa.config import get_cfg
    from vsa_clevr.generation import write_split
    from vsa_clevr.recipe import Recipe

    name, output = arguments.name, arguments.output.expanduser()
    if name not in RENDERED:
        raise UserError(f"Cannot generate {name!r}. {suggest(name, RENDERED)}")
    recipe = Recipe.from_config(get_cfg(None, arguments.overrides), name)
    official = RENDERED[name].stands_for
    targets = SplitFiles.official(output, official).paths
    for target in targets:
        if target.exists():
            raise UserError(f"{target} exists. Remove it, or choose another --output.")

    try:
        output.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partial-", dir=output) as partial:
            files = SplitFiles.official(Path(partial), official)
            write_split(recipe, files)
            for source, target in zip(files.paths, targets, strict=True):
                target.parent.mkdir(exist_ok=True)
                source.rename(target)
    except OSError as error:
        raise UserError(f"Cannot write to {output}: {error.strerror}.") from error
    print(f"Wrote {recipe.scenes:,} scenes. Read them as {official} with CLEVR.ROOT {output}")
