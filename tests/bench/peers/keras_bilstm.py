"""Keras' Bidirectional(LSTM), with the size and heads of vaglio's default network, on ready features.

keras_bilstm.py train FEATURES EPOCHS; keras_bilstm.py predict FEATURES OUTPUT

Recurrent dropout is left out, since it would slow Keras down. So is loading weights, whose values do not affect time.
"""

import sys

import keras
import numpy as np
import tensorflow as tf
from buckets import FOLDS, LABELS, UNITS, WORD_WIDTH, WORDS, Features
from keras import layers, ops


def network(width):
    inputs = keras.Input((None, width)), keras.Input((None,), dtype="int64"), keras.Input((None,), dtype="bool")
    vectors, words, mask = inputs
    tokens = layers.Dropout(0.4)(layers.Concatenate()([vectors, layers.Embedding(WORDS, WORD_WIDTH)(words)]))
    states = layers.Bidirectional(layers.LSTM(UNITS, return_sequences=True))(tokens, mask=mask)
    padding = ops.where(mask[..., None], 0.0, -1e9)
    attention = ops.softmax(layers.Dense(LABELS)(states) + padding, axis=1)
    means = ops.sum(attention * layers.Dense(LABELS)(states), axis=1)
    return keras.Model(inputs, layers.Dense(LABELS)(ops.max(states + padding, axis=1)) + means)


def signature(width):
    shapes = ((None, None, width), tf.float32), ((None, None), tf.int64), ((None, None), tf.bool)
    return tuple(tf.TensorSpec(*shape) for shape in shapes)


def train(features, epochs):
    width = features.vectors.shape[1]

    def dataset(batches):
        pairs = [(tuple(inputs), features.targets[texts]) for *inputs, texts in batches]
        spec = signature(width), tf.TensorSpec((None, LABELS))
        generated = tf.data.Dataset.from_generator(lambda: iter(pairs), output_signature=spec)
        return generated.apply(tf.data.experimental.assert_cardinality(len(pairs))).cache().prefetch(2)

    for batches, tuning in features.folds():
        model = network(width)
        model.compile(keras.optimizers.Adam(0.003), keras.losses.BinaryCrossentropy(from_logits=True))
        model.fit(dataset(batches), validation_data=dataset(tuning), epochs=int(epochs), shuffle=False, verbose=0)


def predict(features, output):
    width = features.vectors.shape[1]
    members = [network(width) for _ in range(FOLDS)]

    @tf.function(input_signature=signature(width))
    def ensemble(*inputs):
        return tf.reduce_mean([tf.sigmoid(member(inputs)) for member in members], axis=0)

    probabilities = np.empty((len(features.lengths), LABELS), np.float32)
    for *inputs, texts in features.batches(np.arange(len(probabilities)), 256, 32_768):
        probabilities[texts] = ensemble(*inputs)
    np.save(output, probabilities)


if __name__ == "__main__":
    {"train": train, "predict": predict}[sys.argv[1]](Features(sys.argv[2]), sys.argv[3])
