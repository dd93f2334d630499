import pytest

from vsa import UserError, get_cfg
from vsa.data import Feed
from vsa.data.loaders import evaluation_batches, shuffled_draws


def test_an_epoch_holds_each_sample_once_and_any_step_can_be_the_first():
    draws = list(shuffled_draws(10, 4, seed=0, first_step=3, steps=range(3, 8)))
    samples = [index for _, batch in draws for index in batch]
    assert sorted(samples[:10]) == sorted(samples[10:]) == list(range(10))
    assert samples[:10] != samples[10:]
    assert list(shuffled_draws(10, 4, seed=0, first_step=3, steps=range(6, 8))) == draws[3:]


class Unreadable(Feed):
    def __len__(self):
        return 1

    def sample(self, index, rng):
        raise UserError("Mend a.png.")


def test_a_user_error_leaves_a_worker_without_a_traceback():
    with pytest.raises(UserError, match=r"^Mend a\.png\.$"):
        list(evaluation_batches(get_cfg(None, ["DATALOADER.NUM_WORKERS", 1]), Unreadable()))
