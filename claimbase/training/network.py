"""The network: an encoder reads the sentence once, then a small BiLSTM reads it again for each number.

A student skims the rest of the abstract with another small BiLSTM, and a teacher gives that to its encoder too.
graph.py holds the student for ONNX Runtime. Change the two together.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from claimbase.extraction.model.features import CONTEXT_OFFSETS, PAIR_OFFSETS, WORD_OFFSETS
from claimbase.extraction.model.outputs import CHOICE_COLUMNS, CHOICE_COUNT, INSIDE
from claimbase.extraction.model.vocabulary import Vocabulary
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.claim import DISTANT_PHRASES, PHRASES

WIDTH = 192
CONTEXT_WIDTH = 128
KEY_WIDTH = 32
_DROPOUT = 0.1
_NEVER = -1e4
_LAST_POSITION = 511
OUT_OF_REACH = [0 if phrase in DISTANT_PHRASES else _NEVER for phrase in PHRASES]


class Batch(NamedTuple):
    """The `Features` of several passages, padded, with the candidates of all in one dimension."""

    pieces: Tensor
    piece_features: Tensor
    word_starts: Tensor
    numbers: Tensor
    pair_features: Tensor
    passage_of: Tensor
    piece_counts: Tensor
    word_counts: Tensor
    context_pieces: Tensor = torch.empty(0)
    context_features: Tensor = torch.empty(0)
    context_counts: Tensor = torch.empty(0)
    number_words: Tensor = torch.empty(0)  # [passage, candidate]


@dataclass(frozen=True, slots=True)
class Shape:
    encodes_context: bool = False
    """True for a teacher."""
    inner_size: int | None = None
    """How many units each feed-forward block of the encoder keeps; by default all."""
    sweeps: int = 2


class Network(nn.Module):
    def __init__(self, base: str, layers: int, vocabulary: Vocabulary, shape: Shape = Shape()) -> None:
        """Takes the first `layers` of `base`, whose word pieces must include the vocabulary's."""
        super().__init__()
        self.encoder = _download(
            AutoModel,
            base,
            num_hidden_layers=layers,
            add_pooling_layer=False,
            attn_implementation="eager",  # the fused kernel's backward pass is slow on a CPU
            attention_probs_dropout_prob=0.0,
            hidden_dropout_prob=_DROPOUT,
        )
        for layer in self.encoder.encoder.layer if shape.inner_size else ():
            _narrow(layer.intermediate.dense, layer.output.dense, shape.inner_size or 0)
        tokenizer = load_tokenizer(base)
        ids = tokenizer.get_vocab() | {"[CLS]": tokenizer.cls_token_id, "[MASK]": tokenizer.mask_token_id}
        # Frozen, the words that training never saw stay near those that it did.
        table = self.encoder.get_input_embeddings().requires_grad_(False).weight
        self.pieces = nn.Parameter(table[[ids[piece] for piece in vocabulary.pieces]], requires_grad=False)
        size = table.shape[1]
        self.piece_features = _Summed(WORD_OFFSETS[-1], size, 0.003)
        self.word_features = _Summed(WORD_OFFSETS[-1], WIDTH, 0.2)
        self.pair_features = _Summed(PAIR_OFFSETS[-1], WIDTH, 0.2)
        self.context_features = _Summed(CONTEXT_OFFSETS[-1], CONTEXT_WIDTH, 0.2)
        self.encodes_context = shape.encodes_context
        if shape.encodes_context:
            self.context_marks = _Summed(CONTEXT_OFFSETS[-1], size, 0.003)
            self.last_piece = _silent(size, size)
        else:
            self.skim, self.mentions = _BothWays(CONTEXT_WIDTH), _silent(CONTEXT_WIDTH, size)
        self.context_word = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, CONTEXT_WIDTH))
        self.context_norm = nn.LayerNorm(CONTEXT_WIDTH)
        self.dropout = nn.Dropout(_DROPOUT)
        self.word = nn.Linear(size, WIDTH)
        self.spelling = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, WIDTH))
        self.number = nn.Linear(2 * size, WIDTH)
        self.glance, self.seen = nn.Linear(WIDTH, CONTEXT_WIDTH), nn.Linear(CONTEXT_WIDTH, WIDTH)
        self.norm = nn.LayerNorm(WIDTH)
        self.sweeps = nn.ModuleList(_BothWays(WIDTH) for _ in range(shape.sweeps))
        self.is_claim = nn.Sequential(nn.GELU(), nn.Linear(WIDTH, 1))
        self.pointers = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, 3 * len(PHRASES) + 2))
        self.attention = nn.Linear(WIDTH, 2)
        self.mixed_choices = nn.Sequential(nn.Linear(7 * WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, CHOICE_COUNT))
        self.plain_choices = nn.Linear(7 * WIDTH, CHOICE_COUNT)
        self.keys = nn.Sequential(nn.Linear(CONTEXT_WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, KEY_WIDTH))
        self.queries = nn.Linear(WIDTH, KEY_WIDTH * 3 * len(PHRASES))
        self.out_of_reach = nn.Buffer(torch.tensor(OUT_OF_REACH)[:, None], persistent=False)

    def forward(self, batch: Batch, rows: Tensor | slice = slice(None)) -> tuple[Tensor, ...]:
        """Logits in the order of `Outputs`. Only the candidates in `rows` get more than the first."""
        embedded = self.pieces[batch.pieces]
        # Where the processor has bfloat16, it more than doubles the encoder's speed.
        has_bfloat16 = embedded.is_cuda or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        context = self.pieces[batch.context_pieces]
        if not self.encodes_context:
            context = self._context_words(self.context_word(context).sum(2), batch)
            context = self.skim(context, _backwards(batch.context_counts, context.shape[1]))
        with torch.autocast(embedded.device.type, torch.bfloat16, enabled=has_bfloat16):
            states = self.encode(embedded, batch, _is_real(batch.piece_counts, embedded.shape[1]), context).float()
        if self.encodes_context:
            context = self._context_words(self.context_word(states[:, embedded.shape[1] :]), batch)
        return self.read(embedded, _at(states, batch.word_starts), batch, rows, context)

    def _context_words(self, states: Tensor, batch: Batch) -> Tensor:
        return self.context_norm(self.dropout(states) + self.context_features(batch.context_features))

    def encode(self, embedded: Tensor, batch: Batch, mask: Tensor, context: Tensor = torch.empty(0)) -> Tensor:  # noqa: B008
        """One state for each piece of each passage. A teacher goes on with one for each word of the context."""
        marked = embedded + self.piece_features(batch.piece_features)
        in_context = _is_real(batch.context_counts, context.shape[1])
        if not self.encodes_context:
            # What the abstract says around a word's other mentions, as of which arm is the control.
            same = ((batch.pieces[..., None] == batch.context_pieces[:, None, :, 0]) & in_context[:, None]).float()
            marked = marked + self.mentions(same / (0.5 + same.sum(2, keepdim=True)) @ context)
            return self.encoder(inputs_embeds=marked, attention_mask=mask.long()).last_hidden_state
        words = context[:, :, 0] + self.last_piece(context[:, :, 1]) + self.context_marks(batch.context_features)
        mask = torch.cat([mask, in_context], 1).long()
        positions = (1 + mask.cumsum(1)).clamp(max=_LAST_POSITION)
        both = torch.cat([marked, words], 1)
        return self.encoder(inputs_embeds=both, attention_mask=mask, position_ids=positions).last_hidden_state

    def read(
        self,
        embedded: Tensor,
        states: Tensor,
        batch: Batch,
        rows: Tensor | slice,
        context: Tensor = torch.empty(0),  # noqa: B008
    ) -> tuple[Tensor, ...]:
        states = self.dropout(states)
        number = self.number(states[batch.passage_of[:, None], batch.numbers].flatten(1))
        is_beyond = ~_is_real(batch.context_counts, context.shape[1])[batch.passage_of]
        around = context[batch.passage_of]
        glances = (around @ self.glance(number)[..., None])[..., 0] / CONTEXT_WIDTH**0.5
        number = number + self.seen(glances.masked_fill(is_beyond, _NEVER).softmax(1)[:, None] @ around)[:, 0]
        passage_of = batch.passage_of[rows]
        is_padding = ~_is_real(batch.word_counts[passage_of], states.shape[1])[..., None]
        backwards = _backwards(batch.word_counts[passage_of], states.shape[1])

        # Each word as it is by itself, which the encoder's state blurs.
        bare = self.spelling(_at(embedded, batch.word_starts))
        bare = bare + self.word_features(_at(batch.piece_features, batch.word_starts))
        words = (self.word(states) + 0.5 * bare)[passage_of] + number[rows, None]
        words = self.norm(words + self.pair_features(batch.pair_features[rows]))
        for sweep in self.sweeps:
            words = sweep(words, backwards)
        pointers, links = self.pointers(words).masked_fill(is_padding, _NEVER).split([3 * len(PHRASES), 2], 2)

        # Family and direction hang on the metric, so its words are summed up beside those that attention picks.
        in_metric = pointers[..., INSIDE : INSIDE + 1].detach().sigmoid()
        picked = self.attention(words).masked_fill(is_padding, _NEVER).softmax(1)
        weights = torch.cat([in_metric / (0.1 + in_metric.sum(1, keepdim=True)), picked], 2).transpose(1, 2)
        summary = [_at(words, batch.numbers[rows][:, :1]), weights @ words, weights @ bare[passage_of]]
        claim = self.dropout(torch.cat(summary, 1).flatten(1))
        mixed = self.mixed_choices[:2](claim)
        choices = self.mixed_choices[2](mixed) + 0.5 * self.plain_choices(claim)

        distant = self.keys(context)[passage_of] @ self.queries(mixed).unflatten(1, (KEY_WIDTH, -1))
        distant = distant.masked_fill(is_beyond[rows, :, None], _NEVER).unflatten(2, (-1, 3)) + self.out_of_reach
        pointers = torch.cat([pointers.unflatten(2, (-1, 3)), distant], 1)
        return self.is_claim(number)[:, 0], choices, pointers, _at(links, batch.number_words[passage_of])


class _Summed(nn.Module):
    """The sum of several features' embeddings, as a product, whose gradient is far quicker than that of a look-up."""

    def __init__(self, count: Any, width: int, spread: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(spread * torch.randn(int(count), width))

    def forward(self, features: Tensor) -> Tensor:
        return self.weight.new_zeros(*features.shape[:-1], len(self.weight)).scatter_(-1, features, 1) @ self.weight


def _silent(inputs: int, outputs: int) -> nn.Linear:
    """A layer that adds nothing at first, so the pretrained encoder starts from what it knows."""
    layer = nn.Linear(inputs, outputs)
    layer.weight.data.zero_()
    layer.bias.data.zero_()
    return layer


def _narrow(widening: nn.Linear, narrowing: nn.Linear, size: int) -> None:
    """Keeps the units with the largest weights."""
    kept = (widening.weight.norm(dim=1) * narrowing.weight.norm(dim=0)).argsort(descending=True)[:size]
    widening.weight, widening.bias = nn.Parameter(widening.weight[kept]), nn.Parameter(widening.bias[kept])
    narrowing.weight = nn.Parameter(narrowing.weight[:, kept])


def _is_real(counts: Tensor, length: int) -> Tensor:
    return torch.arange(length, device=counts.device) < counts[:, None]


def _backwards(counts: Tensor, length: int) -> Tensor:
    """The positions of each row in reverse, with the padding left at the end."""
    positions = torch.arange(length, device=counts.device)
    return torch.where(positions < counts[:, None], counts[:, None] - 1 - positions, positions)


class _BothWays(nn.Module):
    """A residual BiLSTM that padding cannot reach. PyTorch's packed sequences do the same, but slowly."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.ahead, self.back = (nn.LSTM(width, width // 2, batch_first=True) for _ in range(2))
        self.norm = nn.LayerNorm(width)

    def forward(self, words: Tensor, backwards: Tensor) -> Tensor:
        both = [self.ahead(words)[0], _at(self.back(_at(words, backwards))[0], backwards)]
        return self.norm(words + 2 * torch.cat(both, 2))


def load_tokenizer(base: str) -> Any:
    return _download(AutoTokenizer, base)


def _download(kind: Any, base: str, **options: object) -> Any:
    try:
        return kind.from_pretrained(base, **options)
    except OSError as error:
        raise ClaimbaseError(f"Cannot load the pretrained encoder {base}: {error}") from error


def _at(states: Tensor, positions: Tensor) -> Tensor:
    return states.gather(1, positions[..., None].expand(-1, -1, states.shape[2]))


def probabilities(is_claim: Tensor, choices: Tensor, pointers: Tensor, *links: Tensor) -> tuple[Tensor, ...]:
    return (
        is_claim.sigmoid(),
        torch.cat([choices[:, columns].softmax(1) for columns in CHOICE_COLUMNS.values()], 1),
        torch.cat([pointers[..., :INSIDE].softmax(1), pointers[..., INSIDE:].sigmoid()], 3),
        *(logits.softmax(2) for logits in links),
    )
