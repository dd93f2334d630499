import numpy as np
import pytest

from vsa_correctness.data import particles


def test_a_head_on_collision_worked_by_hand():
    # The gap of 29 closes at 20 a second, so they touch after 1 second and swap velocities.
    start, velocities = np.array([[10.0, 5], [39, 5]]), np.array([[8.0, 0], [-12, 0]])
    before, _ = particles.advance(start, velocities, 0.5)
    after, rebound = particles.advance(start, velocities, 2)
    np.testing.assert_allclose(before, [[14, 5], [33, 5]])
    np.testing.assert_allclose(after, [[6, 5], [35, 5]])
    np.testing.assert_allclose(rebound, velocities[::-1])


def test_momentum_and_energy_are_conserved_at_any_angle():
    rng, collisions = np.random.default_rng(0), 0
    for _ in range(200):
        start = np.array([[0, 0], [20, 0]]) + rng.uniform(-5, 5, (2, 2))
        before = np.array([[8, 0], [-8, 0]]) + rng.uniform(-4, 4, (2, 2))
        end, after = particles.advance(start, before, 2)
        np.testing.assert_allclose(after.sum(0), before.sum(0))
        assert (after**2).sum() == pytest.approx((before**2).sum())
        np.testing.assert_allclose(end.sum(0), start.sum(0) + 2 * before.sum(0))
        collisions += not np.allclose(after, before)
    assert 100 < collisions < 200


@pytest.mark.parametrize(
    ("simulate", "physical_share"), [(particles.physical_track, 1), (particles.mixed_track, 0.5)]
)
def test_tracks_stay_apart_and_in_view(simulate, physical_share):
    rng = np.random.default_rng(0)
    tracks = np.array([simulate(rng) for _ in range(300)])
    assert np.linalg.norm(tracks[:, :, 0] - tracks[:, :, 1], axis=-1).min() >= 9
    assert 4.5 <= tracks.min() <= tracks.max() <= 45.5
    acceleration = np.diff(tracks.mean(axis=2), n=2, axis=1)  # of the centre of mass
    share = np.isclose(acceleration, 0).all(axis=(1, 2)).mean()
    assert share == pytest.approx(physical_share, abs=0.08)
