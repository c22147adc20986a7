"""Fine-tuning a pretrained encoder on each fold. The model keeps the mean of the folds' weights.

Networks tuned from one start can be averaged weight by weight (Wortsman et al., 2022, "Model soups"). The mean has
learned from every record, as an ensemble has, and takes the time and space of one network.
"""

import copy
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import islice, takewhile
from typing import Any, ClassVar

import numpy as np

from vaglio.archive import Meta, section
from vaglio.arrays import Floats, Ints
from vaglio.errors import UsageError, VaglioError
from vaglio.features.windows import Windows
from vaglio.learning import epochs
from vaglio.learning.calibration import probabilities
from vaglio.learning.encoder.heads import initial_heads, logits
from vaglio.learning.folds import Split
from vaglio.learning.learner import Examples, Fitted, Member, Soup
from vaglio.pretrained import Tensor, accelerator, lower_precision, torch
from vaglio.progress import Progress
from vaglio.records.labels import LabelSet
from vaglio.workers import ONE_CORE, Workers

_BASE_RATE, _BASE_WIDTH, _HIGHEST_RATE = 4e-5, 768, 1e-4
_HEADS_RATE = 1e-3
_WARM_UP = 0.1
_FEWEST_STEPS = 100
_USUAL_EPOCHS = 3
_MOST_WINDOWS = 8
"""Of one text in one step: the memory for a step grows with their number."""


@dataclass(frozen=True)
class FineTuning:
    """A setting that is None is suited to the encoder and the number of records."""

    name: ClassVar[str] = "encoder"
    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    top_layers: int | None = None
    """So many layers learn, and those below stay as they are. None is all."""

    def settings(self) -> Meta:
        return asdict(self)

    def fit(
        self, examples: Examples, splits: Sequence[Split], seed: int, workers: Workers, progress: Progress
    ) -> Fitted:
        if workers.local and accelerator():  # The folds take turns on it, and it does not survive a fork.
            workers = ONE_CORE
        tasks = [(split, [seed, n]) for n, split in enumerate(splits)]
        members = workers.map_tasks(partial(_fit_split, self, examples), tasks, progress)
        mean: dict[str, Any] = {
            name: np.mean([member.weights[name] for member in members], axis=0, dtype=np.float32)
            for name in members[0].weights
        }
        encoder = examples.extractor.encoder.with_weights(section(mean, "network"))
        return Fitted(members, {}, Soup(section(mean, "heads"), encoder))


def _fit_split(tuning: FineTuning, examples: Examples, task: tuple[Split, list[int]], progress: Progress) -> Member:
    split, seed = task
    fold = _Fold(examples, split.train, tuning.top_layers, np.random.default_rng(seed))
    size = tuning.batch_size or epochs.suited_batch_size(len(split.train))
    lengths = np.array([sum(map(len, text[:_MOST_WINDOWS])) for text in examples.features.take(split.train).of_texts])
    per_epoch = len(epochs.epoch(split.train, lengths, size, fold.random))
    steps = tuning.epochs * per_epoch if tuning.epochs else max(_USUAL_EPOCHS * per_epoch, _FEWEST_STEPS)
    # A wider encoder needs smaller steps.
    rate = tuning.learning_rate or min(_HIGHEST_RATE, _BASE_RATE * (_BASE_WIDTH / fold.encoder.width) ** 2)

    groups = [{"params": fold.tuned.values(), "lr": rate}, {"params": fold.heads.values(), "lr": _HEADS_RATE}]
    optimizer = torch.optim.AdamW(groups, fused=True)
    warm_up = math.ceil(_WARM_UP * steps)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda n: min((n + 1) / warm_up, 1 - n / (steps + 1)))
    for number, batch in enumerate(islice(epochs.endless_batches(split.train, lengths, size, fold.random), steps), 1):
        fold.find_gradients(batch, size)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        progress(number / steps)
    report = {"epochs": round(steps / per_epoch, 1), "batch_size": size, "learning_rate": rate}
    return Member(fold.weights(), report, split.tune, fold.scores(split.tune), fold.scores(split.held_out))


class _Fold:
    """A network of its own, but for the weights that stay as they are, which on a CPU the folds share."""

    def __init__(self, examples: Examples, train: Ints, top_layers: int | None, random: np.random.Generator) -> None:
        self.examples, self.random = examples, random
        self.encoder = examples.extractor.encoder
        self.labels = LabelSet((*examples.labels, *examples.aux_labels))
        self.device = accelerator() or torch.device("cpu")
        self.network = self._copy(self.encoder.network, top_layers).to(self.device)
        self.tuned = {name: weight for name, weight in self.network.named_parameters() if weight.requires_grad}
        initial = initial_heads(self.encoder.width, epochs.prior_logits(self.labels, examples.targets[train]))
        self.heads = {name: torch.tensor(v, device=self.device, requires_grad=True) for name, v in initial.items()}

    def find_gradients(self, batch: Ints, size: int) -> None:
        """The gradient of cross-entropy by the logits is the probabilities' error, and 0 where there is no label."""
        found = self._logits(Windows(list(map(self._some_windows, self.examples.features.take(batch).of_texts))))
        scores = found.detach().cpu().numpy()
        if not np.isfinite(scores).all():
            raise VaglioError("training diverged; lower --learning-rate")
        errors = np.nan_to_num(probabilities(self.labels, scores) - self.examples.targets[batch]) / size
        found.backward(torch.from_numpy(errors).to(found))
        torch.nn.utils.clip_grad_norm_(self.tuned.values(), 1.0)

    def scores(self, texts: Ints) -> Floats:
        with torch.no_grad():
            scores: Floats = self._logits(self.examples.features.take(texts)).cpu().numpy()
        return scores[:, : self.examples.labels.width]

    def weights(self) -> dict[str, Floats]:
        """Without the heads of the extra tasks."""
        width = self.examples.labels.width
        tensors = {f"network/{name}": weight.half() for name, weight in self.tuned.items()}
        tensors |= {f"heads/{name}": weight[..., :width] for name, weight in self.heads.items()}
        return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}

    def _logits(self, texts: Windows) -> Tensor:
        with lower_precision(self.device):
            return logits(self.network, self.heads, texts)

    def _some_windows(self, windows: list[list[int]]) -> list[list[int]]:
        if len(windows) <= _MOST_WINDOWS:
            return windows
        return [windows[n] for n in self.random.choice(len(windows), _MOST_WINDOWS, replace=False)]

    def _copy(self, network: Any, top_layers: int | None) -> Any:
        fixed = {id(weight): weight.requires_grad_(False) for weight in _fixed_weights(network, top_layers)}
        if self.device.type != "cpu":
            return copy.deepcopy(network)
        own = copy.deepcopy(network, fixed)
        own.set_attn_implementation("eager")  # On a CPU the fused attention's gradient is slow.
        return own


def _fixed_weights(network: Any, top_layers: int | None) -> list[Tensor]:
    """The pieces' embeddings, which are most of the weights, and all that comes before the top layers."""
    embeddings = [network.get_input_embeddings().weight]
    depth = getattr(network.config, "num_hidden_layers", None)
    if top_layers is None or (depth and top_layers >= depth):
        return embeddings
    stacks = (part for part in network.modules() if isinstance(part, torch.nn.ModuleList) and len(part) == depth)
    layers = next(stacks, None)
    if layers is None:
        raise UsageError("this encoder has no stack of separate layers; leave out --top-layers")
    first = next(layers[-top_layers].parameters())
    return [*embeddings, *takewhile(lambda weight: weight is not first, network.parameters())]
