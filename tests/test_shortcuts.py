import numpy as np
import pytest

LAYERS = {
    "lstm": lambda k: k.LSTM(2, return_sequences=True),
    "gru": lambda k: k.GRU(3, return_sequences=True),
    "last state": lambda k: k.LSTM(2),
    "blstm": lambda k: k.Bidirectional(k.LSTM(2, return_sequences=True)),
    "bgru": lambda k: k.Bidirectional(k.GRU(2, return_sequences=True)),
    "wide blstm": lambda k: k.Bidirectional(k.LSTM(13)),
    "wide bgru": lambda k: k.Bidirectional(k.GRU(13)),
    "odd kernel": lambda k: k.Conv1D(4, 3, padding="same", activation="relu"),
    "even kernel": lambda k: k.Conv1D(2, 4, padding="same"),
}
UNUSUAL = {
    "backwards": lambda k: k.LSTM(2, go_backwards=True),
    "other activation": lambda k: k.GRU(2, activation="relu"),
    "reset before": lambda k: k.GRU(2, reset_after=False),
    "dropout": lambda k: k.LSTM(2, dropout=0.5),
    "summed": lambda k: k.Bidirectional(k.LSTM(2), merge_mode="sum"),
    "mixed": lambda k: k.Bidirectional(k.LSTM(2), backward_layer=k.GRU(2, go_backwards=True)),
    "dilated": lambda k: k.Conv1D(4, 3, padding="same", dilation_rate=2),
    "softmax": lambda k: k.Conv1D(4, 3, padding="same", activation="softmax"),
}


@pytest.fixture
def twin_of(keras):
    from splicezoo.training.shortcuts import with_shortcuts

    return lambda network: with_shortcuts(network, fixed_shapes=True)


@pytest.mark.parametrize("name", LAYERS)
def test_a_shortcut_gives_the_outputs_and_gradients_of_keras(keras, twin_of, name):
    import tensorflow as tf

    rng, inputs = np.random.default_rng(0), keras.Input((11, 5))
    network = keras.Model(inputs, LAYERS[name](keras.layers)(inputs))
    network.set_weights([rng.normal(0, 0.6, weights.shape) for weights in network.get_weights()])
    twin = twin_of(network)
    x = tf.constant(rng.normal(0, 3, (37, 11, 5)), "float32")
    importance = rng.normal(size=(37, *network.output_shape[1:]))
    results = []
    for model in (network, twin):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = model(x)
            loss = tf.reduce_sum(y * importance)
        results.append([y, *tape.gradient(loss, [x, *network.trainable_weights])])
    assert twin is not network
    for expected, found in zip(*results, strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("name", UNUSUAL)
def test_other_settings_are_left_to_keras(keras, twin_of, name):
    network = keras.Sequential([keras.Input((11, 5)), UNUSUAL[name](keras.layers)])
    assert twin_of(network) is network


def test_masks_and_initial_states_are_left_to_keras(keras, twin_of):
    tokens, state = keras.Input((11,), dtype="int32"), keras.Input((2,))
    masked = keras.layers.LSTM(2)(keras.layers.Embedding(5, 3, mask_zero=True)(tokens))
    primed = keras.layers.GRU(2)(keras.layers.Embedding(5, 3)(tokens), initial_state=state)
    network = keras.Model([tokens, state], [masked, primed])
    assert twin_of(network) is network
