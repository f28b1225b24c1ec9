"""`claimbase train`: a large teacher learns the labels and labels more text, and a small student learns from both."""

import hashlib
import logging
import pickle
import shutil
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import torch
import transformers

from claimbase.extraction.model.confidence import Calibration
from claimbase.extraction.model.features import Features, featurize
from claimbase.extraction.model.outputs import Outputs
from claimbase.extraction.model.runtime import Model
from claimbase.extraction.model.screen import is_doubtful
from claimbase.extraction.model.usage import learn_usage
from claimbase.extraction.model.vocabulary import Vocabulary
from claimbase.plumbing.disk import replacing
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.text.normalize import normalize
from claimbase.training.calibration import calibrations
from claimbase.training.examples import (
    Example,
    LabelledPassage,
    by_itself,
    labelled_passages,
    make_example,
    partial_examples,
    unlabelled_fields,
)
from claimbase.training.export import write_network, write_settings
from claimbase.training.fitting import DEVICE, Schedule, fit, predict
from claimbase.training.invented import invented_abstracts
from claimbase.training.labels import LabelledAbstract, read_folder
from claimbase.training.network import Network, Shape, load_tokenizer
from claimbase.training.screening import write_screen
from claimbase.training.unlabelled import telling_passages, unlabelled_texts

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Learner:
    base: str
    layers: int
    schedule: Schedule
    shape: Shape = Shape()  # noqa: RUF009


@dataclass(frozen=True, slots=True)
class Recipe:
    student: Learner
    """As it is trained on labels alone."""
    teacher: Learner
    taught_schedule: Schedule
    """The student's when the teacher has labelled more."""
    vocabulary_size: int = 30_000
    teachers: int = 1
    """How many are trained, each with another seed. Their opinions are averaged."""


RECIPE = Recipe(
    student=Learner("sentence-transformers/all-MiniLM-L6-v2", 4, Schedule(8, 3e-4)),
    teacher=Learner("sentence-transformers/all-mpnet-base-v2", 10, Schedule(4, 8e-5), Shape(encodes_context=True)),
    taught_schedule=Schedule(3, 4e-4, batch_size=24),
)
_PASSAGES_FOR_SCREEN = 20_000
_HELD_OUT_ONE_IN = 10
_ALONE_ONE_IN = 10
"""Some sentences are also taught without their abstract, as users may give them."""
_REAL_PER_INVENTED = 8
"""Invented sentences are kept few, so that real ones set the conventions."""


@dataclass(frozen=True, slots=True)
class Material:
    vocabulary: Vocabulary
    labelled: list[Example]
    invented: list[Example]
    held_out: list[LabelledPassage]
    unlabelled: list[Features]

    @property
    def first_lessons(self) -> list[Example]:
        return self.labelled + self.invented


def train(labels: Path, out: Path, unlabelled: Sequence[str] = (), seed: int = 0, recipe: Recipe = RECIPE) -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_flush_denormal(True)
    torch.use_deterministic_algorithms(DEVICE == "cpu")
    torch.set_float32_matmul_precision("highest" if DEVICE == "cpu" else "high")
    material = gather(labels, unlabelled, seed, recipe)
    counts = {name: len(getattr(material, name)) for name in ("labelled", "invented", "held_out", "unlabelled")}
    logger.info("Passages: %s", ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items()))

    checkpoints, vocabulary = out / "unfinished", material.vocabulary
    checkpoints.mkdir(parents=True, exist_ok=True)
    student, examples = recipe.student, material.first_lessons
    if material.unlabelled:
        opinions = (opinion(recipe.teacher, material, seed + n, checkpoints) for n in range(recipe.teachers))
        taught = map(Example, material.unlabelled, agreed(opinions))
        examples = [*material.labelled, *material.first_lessons, *taught]  # real labels count twice
        student = replace(student, schedule=recipe.taught_schedule)
    network = fitted(student, examples, vocabulary, seed, checkpoints)

    passages = [example.features for example in examples]
    write_network(out, network, vocabulary, kept := _kept_pieces(vocabulary, passages, recipe.vocabulary_size))
    _write_screen(out, network, [passage for passage in passages if is_doubtful(passage)], kept)
    teacher = asdict(recipe.teacher) if material.unlabelled else None
    record = {"seed": seed, "passages": counts, "student": asdict(student), "teacher": teacher}
    record["teachers"] = recipe.teachers if teacher else 0
    unknown = unlabelled_fields(material.first_lessons)
    write_settings(out, Calibration(), record, unknown)
    of_readings, of_rows = calibrations(Model(out), material.held_out)
    write_settings(out, of_readings, record, unknown, of_rows)
    shutil.rmtree(checkpoints)


def _write_screen(out: Path, network: Network, doubtful: list[Features], kept: list[int]) -> None:
    doubtful = doubtful[:: 1 + len(doubtful) // _PASSAGES_FOR_SCREEN]
    chances = [outputs.is_claim for outputs in predict(network, doubtful)]
    write_screen(out, network.pieces.cpu().numpy(), kept, doubtful, chances)


def gather(labels: Path, unlabelled: Sequence[str], seed: int, recipe: Recipe) -> Material:
    logger.info("Reading abstracts")
    training, others = read_folder(labels)
    partial = [abstract for abstract in training if abstract.not_claims is not None]
    learned, held_out = split_passages([abstract for abstract in training if abstract.not_claims is None])
    if not any(label for _, found in chain(learned, *map(labelled_passages, partial)) for label in found):
        raise ClaimbaseError(f"{labels}: no label matches a number in its abstract, so there is nothing to learn")
    texts = list(unlabelled_texts(unlabelled, [*training, *others]))
    usage = learn_usage([*texts, *(normalize(abstract.abstract).text for abstract in training)])
    ids = load_tokenizer(recipe.student.base).get_vocab()
    vocabulary = Vocabulary(sorted(ids, key=ids.__getitem__), usage)
    invented = (
        found
        for abstract in invented_abstracts(len(learned) // _REAL_PER_INVENTED, usage, seed)
        for found in labelled_passages(abstract)
    )
    learned += [(by_itself(passage), found) for passage, found in learned[::_ALONE_ONE_IN]]
    passages = telling_passages(texts)
    passages += map(by_itself, passages[::_ALONE_ONE_IN])
    return Material(
        vocabulary,
        labelled=[
            *(make_example(*found, vocabulary) for found in learned),
            *(example for abstract in partial for example in partial_examples(abstract, vocabulary)),
        ],
        invented=[make_example(*found, vocabulary) for found in invented],
        held_out=held_out,
        unlabelled=[featurize(passage, vocabulary) for passage in passages],
    )


def opinion(teacher: Learner, material: Material, seed: int, checkpoints: Path) -> list[Outputs]:
    """The teacher's outputs for the unlabelled passages."""
    checkpoint = checkpoints / f"{_digest(teacher, seed, material.first_lessons, material.unlabelled)}.labels"
    if not checkpoint.exists():
        network = fitted(teacher, material.first_lessons, material.vocabulary, seed, checkpoints)
        logger.info("Labelling with %s", teacher.base)
        with replacing(checkpoint) as draft:
            draft.write_bytes(pickle.dumps(predict(network, material.unlabelled)))
    return pickle.loads(checkpoint.read_bytes())


def agreed(opinions: Iterable[list[Outputs]]) -> list[Outputs]:
    """The mean of the teachers' outputs, which says nothing of links to what is no claim."""
    mean: list[Outputs] = []
    for count, outputs in enumerate(opinions, 1):
        for total, one in zip(mean, outputs, strict=False):
            for sum_so_far, array in zip(total, one, strict=True):  # NumPy is slow on 16-bit numbers
                torch.from_numpy(sum_so_far).lerp_(torch.from_numpy(array), 1 / count)
        mean = mean or outputs
    for one in mean:
        one.links[:] *= (one.is_claim * (1 - np.eye(len(one.links))))[..., None]
    return mean


def split_passages(abstracts: Sequence[LabelledAbstract]) -> tuple[list[LabelledPassage], list[LabelledPassage]]:
    """Those to learn from, and those to calibrate on. An abstract's text decides, so more labels move no old one."""
    learned: list[LabelledPassage] = []
    held_out: list[LabelledPassage] = []
    for abstract in abstracts:
        is_held_out = not abstract.is_picked and zlib.crc32(abstract.abstract.encode()) % _HELD_OUT_ONE_IN == 0
        (held_out if is_held_out else learned).extend(labelled_passages(abstract))
    return learned, held_out


def fitted(learner: Learner, examples: list[Example], vocabulary: Vocabulary, seed: int, checkpoints: Path) -> Network:
    """An interrupted run goes on from the last epoch in `checkpoints`."""
    torch.manual_seed(seed)
    network = Network(learner.base, learner.layers, vocabulary, learner.shape)
    logger.info("Training %d layers of %s", learner.layers, learner.base)
    checkpoint = checkpoints / f"{_digest(learner, seed, examples)}.pt"
    fit(network, examples, learner.schedule, vocabulary.ids["[MASK]"], seed, checkpoint)
    return network


def _digest(learner: Learner, seed: int, examples: list[Example], unlabelled: Sequence[Features] = ()) -> str:
    digest = hashlib.sha256(repr((learner, seed)).encode())
    for arrays in (*((*example.features, *example.targets) for example in examples), *unlabelled):
        for array in arrays:
            digest.update(array.tobytes())
    return digest.hexdigest()[:16]


def _kept_pieces(vocabulary: Vocabulary, passages: list[Features], size: int) -> list[int]:
    """The pieces that training saw and those that spell any word, then the commonest. The table is half the file."""
    seen = set(np.concatenate([features.pieces for features in passages]).tolist())

    def rank(index: int) -> tuple[bool, int]:
        piece = vocabulary.pieces[index]
        is_needed = index in seen or piece == "[UNK]" or len(piece.removeprefix("##")) == 1
        return not is_needed, index

    useful = [index for index, piece in enumerate(vocabulary.pieces) if not piece.startswith("[unused")]
    return sorted(sorted(useful, key=rank)[:size])
