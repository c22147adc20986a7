"""The training of keras_bilstm.py on PyTorch's nn.LSTM: torch_bilstm.py FEATURES EPOCHS

The LSTM reads the padding too: packed sequences would be exact, and slower.
"""

import sys

import torch
from buckets import LABELS, UNITS, WORD_WIDTH, WORDS, Features
from torch import nn


class Network(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.words, self.dropout = nn.Embedding(WORDS, WORD_WIDTH), nn.Dropout(0.4)
        self.lstm = nn.LSTM(width + WORD_WIDTH, UNITS, batch_first=True, bidirectional=True)
        self.head, self.value, self.attention = (nn.Linear(2 * UNITS, LABELS) for _ in range(3))

    def forward(self, vectors, words, mask):
        states, _ = self.lstm(self.dropout(torch.cat([vectors, self.words(words)], 2)))
        padding = torch.where(mask[..., None], 0.0, -1e9)
        means = ((self.attention(states) + padding).softmax(1) * self.value(states)).sum(1)
        return self.head((states + padding).amax(1)) + means


def main(features, epochs):
    def loss(model, batch):
        *inputs, texts = batch
        logits = model(*map(torch.from_numpy, inputs))
        return nn.functional.binary_cross_entropy_with_logits(logits, torch.from_numpy(features.targets[texts]))

    for batches, tuning in features.folds():
        model = Network(features.vectors.shape[1])
        optimizer = torch.optim.Adam(model.parameters(), 0.003, fused=True)
        for _ in range(epochs):
            model.train()
            for batch in batches:
                optimizer.zero_grad()
                loss(model, batch).backward()
                optimizer.step()
            with torch.no_grad():
                sum(loss(model.eval(), batch) for batch in tuning)


if __name__ == "__main__":
    main(Features(sys.argv[1]), int(sys.argv[2]))
