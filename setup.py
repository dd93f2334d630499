"""Installs the core, every built-in plugin as a top-level package, and the configs."""

from pathlib import Path

from setuptools import find_packages, setup

ROOT = Path(__file__).parent
PLUGINS = sorted(path.parent.name for path in ROOT.glob("plugins/vsa_*/__init__.py"))
# What the main job does not import. `vsa.errors.EXTRAS` names the extra of each module.
EXTRAS = {
    "detection": ["pycocotools"],
    "digits": ["mlxtend"],
    "export": ["onnx", "onnxruntime", "onnxscript", "torch>=2.8"],
    "parsing": ["lark~=1.3"],  # readings.py reaches into its Earley parser
    "timm": ["timm>=1.0.26"],
}
ALL = [requirement for extra in EXTRAS.values() for requirement in extra]

setup(
    name="vsa",
    version="0.3.0",
    description="Perception that stays right when its training data is biased",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=[*find_packages(include=["vsa", "vsa.*"]), *find_packages("plugins"), "vsa_configs"],
    package_dir={
        "vsa": "vsa",
        "vsa_configs": "configs",
        **{plugin: f"plugins/{plugin}" for plugin in PLUGINS},
    },
    package_data={
        "": ["py.typed", "**/*.yaml", "**/*.lark", "**/*.jinja", "**/*.css", "assets/*"],
    },
    install_requires=[
        "filelock",
        "fvcore",
        "iopath>=0.1.9",
        "jinja2",
        "matplotlib>=3.8",
        "numba",
        "numpy",
        "pillow>=10.1",
        "pillow-heif",
        "platformdirs",
        "pluggy>=1.3",
        "pypdfium2>=5.0",
        "pyyaml",
        "rich>=14.1",
        "scikit-learn>=1.8",
        "scipy>=1.12",
        "sympy>=1.13",
        "tensorboard",
        "torch>=2.6",
        "torchvision",
        "transformers>=5.0",
        "yacs",
    ],
    extras_require={
        **EXTRAS,
        "all": ALL,
        "dev": [
            *ALL,
            "fairlearn",
            "import-linter",
            "mypy",
            "pandas",
            "pytest",
            "pytest-xdist",
            "ruff",
            "setuptools>=70.1",
            "types-PyYAML",
        ],
    },
    entry_points={
        "console_scripts": ["vsa = vsa.cli:main"],
        "vsa": ["vsa = vsa.builtin", *(f"{plugin} = {plugin}" for plugin in PLUGINS)],
    },
)
