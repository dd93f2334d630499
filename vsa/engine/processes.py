"""Starting and joining several training processes."""

import importlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import torch
import torch.distributed as dist

from vsa.config import CfgNode, require
from vsa.distributed import gather, is_main_process, world_size
from vsa.errors import UserError
from vsa.modeling import pick_device


def launch(cfg: CfgNode, processes: int, command: Sequence[str]) -> int:
    """Runs `vsa COMMAND` under torchrun on this machine, and returns its exit status."""
    require(processes > 0, "--num-gpus", "at least 1")
    gpus = torch.cuda.device_count()
    if cfg.MODEL.DEVICE != "cpu" and processes > gpus:
        raise UserError(
            f"--num-gpus is {processes}, but this machine has {gpus}. To start CPU processes "
            "instead, add MODEL.DEVICE cpu."
        )
    if processes > 1 and ":" in cfg.MODEL.DEVICE:
        raise UserError(
            f"MODEL.DEVICE {cfg.MODEL.DEVICE} would put all {processes} processes on one GPU. Use "
            "cuda, and choose the GPUs with CUDA_VISIBLE_DEVICES."
        )
    from torch.distributed import run as torchrun  # slow to import
    from torch.distributed.elastic.multiprocessing.errors import ChildFailedError

    loopback = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    arguments = [f"--nproc-per-node={processes}", *loopback, "-m", "vsa", *command]
    try:
        torchrun.run(torchrun.parse_args(arguments))
    except ChildFailedError as error:  # the process that failed has already said why
        return max(1, *(failure.exitcode for failure in error.failures.values()))
    return 0


@contextmanager
def join_processes(cfg: CfgNode) -> Iterator[bool]:
    """Joins the processes that torchrun started, if any. Yields whether this is the main one."""
    joining = int(os.environ.get("WORLD_SIZE", 1)) > 1 and not dist.is_initialized()
    if joining:
        device = pick_device(cfg)
        if device.type == "cuda":
            torch.cuda.set_device(device)
        # Imported later, as DistributedDataParallel would, it keeps the group in default arguments.
        # Gloo's threads then outlive the group's destruction, and may abort the process at exit.
        importlib.import_module("torch.distributed.nn")
        dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield is_main_process()
    finally:
        if joining:
            dist.destroy_process_group()


def share_buffers(model: torch.nn.Module) -> None:
    """Gives all processes the main one's BatchNorm statistics, so that they test one model."""
    for buffer in model.buffers() if world_size() > 1 else ():
        dist.broadcast(buffer, 0)


def on_main(action: Callable[[], None]) -> None:
    """Runs `action` in the main process. The others wait for it and share its `UserError`."""
    failure = None
    if is_main_process():
        try:
            action()
        except UserError as error:
            failure = error
    if shared := gather(failure)[0]:
        raise shared
