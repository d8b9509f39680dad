import os
import subprocess
import sys

import jax
import numpy as np
import pytest

from retailcausal import InputError
from retailcausal.network.flipout import gaussian_kl
from retailcausal.network.layers import DenseFlipout, keras

MEAN, SD = np.array([[1.0, -2.0], [0.5, 0.0]]), np.array([[0.3, 0.1], [0.2, 0.6]])
ROW = np.array([2.0, -1.0])


def built(**options):
    layer = DenseFlipout(2, **options)
    layer.build((None, 2))
    layer.set_weights([MEAN, np.log(np.expm1(SD)), np.array([0.0, 3.0])])
    return layer


def test_outputs_have_the_closed_form_moments_and_rows_are_uncorrelated():
    layer, x = built(kl_weight=1.0, seed=0), np.float32([ROW, ROW])
    weights = [variable.value for variable in layer.trainable_variables]
    seeds = np.random.default_rng(0).integers(2**31, size=(20_000, 2), dtype=np.uint32)
    call = jax.jit(jax.vmap(lambda seed: layer.stateless_call(weights, [seed], x)[0]))
    outputs = np.asarray(call(seeds))
    assert outputs[:, 0].mean(axis=0) == pytest.approx(ROW @ MEAN + [0, 3], abs=0.02)
    assert outputs[:, 0].var(axis=0) == pytest.approx(ROW**2 @ SD**2, rel=0.04)
    between_rows = np.corrcoef(outputs[:, 0, 0], outputs[:, 1, 0])[0, 1]
    assert between_rows == pytest.approx(0, abs=0.04)


def test_the_layer_adds_its_weighted_closed_form_kl():
    layer = built(kl_weight=0.1, prior_sd=2.0)
    layer(np.ones((3, 2)))
    exact = np.sum(np.log(2 / SD) + (SD**2 + MEAN**2) / 8 - 0.5)
    assert float(layer.kl()) == pytest.approx(exact, rel=1e-5)
    assert float(sum(layer.losses)) == pytest.approx(0.1 * exact, rel=1e-5)
    assert float(gaussian_kl(0.0, 1.0)) == 0


def test_the_kl_weight_must_be_given():
    with pytest.raises(InputError, match="number of training rows"):
        DenseFlipout(2)(np.ones((3, 2)))


def test_like_layers_share_their_randomness_only_if_given_one_seed():
    def start(**options):
        layer = DenseFlipout(2, **options)
        layer.build((None, 2))
        return layer.get_weights()[0]

    assert not np.array_equal(start(), start())
    assert np.array_equal(start(seed=3), start(seed=3))


# Keras's saving code makes an array in a way that NumPy 2 has deprecated.
@pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")
def test_an_ordinary_keras_model_learns_saves_and_loads(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 2))
    y = x @ [2.0, -1.0] + rng.normal(0, 0.5, 200)
    model = keras.Sequential([keras.Input((2,)), DenseFlipout(1, kl_weight=1 / 200)])
    model.compile(keras.optimizers.Adam(0.05), "mse")
    model.fit(x, y, batch_size=50, epochs=40, verbose=0, shuffle=False)
    assert model.layers[0].kernel_mean.numpy().ravel() == pytest.approx([2, -1], abs=0.15)
    model.save(tmp_path / "model.keras")
    again = keras.saving.load_model(tmp_path / "model.keras")
    assert float(again.layers[0].kl()) == float(model.layers[0].kl())
    assert again.layers[0].kl_weight == 1 / 200


def test_the_backend_needs_no_setting_and_prints_nothing():
    code = "from retailcausal.network.layers import keras; print(keras.backend.backend())"
    environment = {k: v for k, v in os.environ.items() if k != "KERAS_BACKEND"}
    command = [sys.executable, "-W", "default::DeprecationWarning", "-c", code]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("jax\n", "")


def test_another_backend_is_met_with_the_remedy():
    command = [sys.executable, "-c", "import retailcausal.network.layers"]
    environment = os.environ | {"KERAS_BACKEND": "tensorflow"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert "Set KERAS_BACKEND=jax" in done.stderr and "No module" not in done.stderr
