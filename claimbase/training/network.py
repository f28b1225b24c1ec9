"""The network: an encoder reads the sentence once, then a small BiLSTM reads it again for each number.

graph.py holds the same network for ONNX Runtime. Change the two together.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from claimbase.extraction.model.features import PAIR_OFFSETS, WORD_OFFSETS
from claimbase.extraction.model.outputs import CHOICE_COLUMNS, CHOICE_COUNT, INSIDE
from claimbase.extraction.model.vocabulary import Vocabulary
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.claim import PHRASES

WIDTH = 192
_DROPOUT = 0.1
_NEVER = -1e4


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


class Network(nn.Module):
    def __init__(self, base: str, layers: int, vocabulary: Vocabulary) -> None:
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
        tokenizer = load_tokenizer(base)
        ids = tokenizer.get_vocab() | {"[CLS]": tokenizer.cls_token_id, "[MASK]": tokenizer.mask_token_id}
        # Frozen, the words that training never saw stay near those that it did.
        table = self.encoder.get_input_embeddings().requires_grad_(False).weight
        self.pieces = nn.Parameter(table[[ids[piece] for piece in vocabulary.pieces]], requires_grad=False)
        size = table.shape[1]
        self.piece_features = nn.Embedding(int(WORD_OFFSETS[-1]), size)
        self.word_features = nn.Embedding(int(WORD_OFFSETS[-1]), WIDTH)
        self.pair_features = nn.Embedding(int(PAIR_OFFSETS[-1]), WIDTH)
        nn.init.normal_(self.piece_features.weight, std=0.003)
        nn.init.normal_(self.word_features.weight, std=0.2)
        nn.init.normal_(self.pair_features.weight, std=0.2)
        self.dropout = nn.Dropout(_DROPOUT)
        self.word = nn.Linear(size, WIDTH)
        self.spelling = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, WIDTH))
        self.number = nn.Linear(2 * size, WIDTH)
        self.norm = nn.LayerNorm(WIDTH)
        self.sweeps = nn.ModuleList(_BothWays() for _ in range(2))
        self.is_claim = nn.Sequential(nn.GELU(), nn.Linear(WIDTH, 1))
        self.pointers = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, 3 * len(PHRASES)))
        self.attention = nn.Linear(WIDTH, 2)
        self.mixed_choices = nn.Sequential(nn.Linear(7 * WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, CHOICE_COUNT))
        self.plain_choices = nn.Linear(7 * WIDTH, CHOICE_COUNT)

    def forward(self, batch: Batch, rows: Tensor | slice = slice(None)) -> tuple[Tensor, Tensor, Tensor]:
        """Logits in the order of `Outputs`. Only the candidates in `rows` get choices and pointers."""
        embedded = self.pieces[batch.pieces]
        is_piece = torch.arange(batch.pieces.shape[1]) < batch.piece_counts[:, None]
        # Where the processor has bfloat16, it more than doubles the encoder's speed.
        with torch.autocast("cpu", torch.bfloat16, enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16"))):
            states = self.encode(embedded, batch, is_piece.long())
        return self.read(embedded, states.float(), batch, rows)

    def encode(self, embedded: Tensor, batch: Batch, mask: Tensor) -> Tensor:
        """One state for each word of each passage."""
        marked = embedded + self.piece_features(batch.piece_features).sum(2)
        return _at(self.encoder(inputs_embeds=marked, attention_mask=mask).last_hidden_state, batch.word_starts)

    def read(
        self, embedded: Tensor, states: Tensor, batch: Batch, rows: Tensor | slice
    ) -> tuple[Tensor, Tensor, Tensor]:
        states = self.dropout(states)
        number = self.number(states[batch.passage_of[:, None], batch.numbers].flatten(1))
        passage_of = batch.passage_of[rows]
        positions, counts = torch.arange(states.shape[1]), batch.word_counts[passage_of, None]
        is_padding = (positions >= counts)[..., None]
        backwards = torch.where(is_padding[..., 0], positions, counts - 1 - positions)

        # Each word as it is by itself, which the encoder's state blurs.
        bare = self.spelling(_at(embedded, batch.word_starts))
        bare = bare + self.word_features(_at(batch.piece_features, batch.word_starts)).sum(2)
        words = (self.word(states) + 0.5 * bare)[passage_of] + number[rows, None]
        words = self.norm(words + self.pair_features(batch.pair_features[rows]).sum(2))
        for sweep in self.sweeps:
            words = sweep(words, backwards)
        pointers = self.pointers(words).masked_fill(is_padding, _NEVER)

        # Family and direction hang on the metric, so its words are summed up beside those that attention picks.
        in_metric = pointers[..., INSIDE : INSIDE + 1].detach().sigmoid()
        picked = self.attention(words).masked_fill(is_padding, _NEVER).softmax(1)
        weights = torch.cat([in_metric / (0.1 + in_metric.sum(1, keepdim=True)), picked], 2).transpose(1, 2)
        summary = [_at(words, batch.numbers[rows][:, :1]), weights @ words, weights @ bare[passage_of]]
        claim = self.dropout(torch.cat(summary, 1).flatten(1))
        choices = self.mixed_choices(claim) + 0.5 * self.plain_choices(claim)
        return self.is_claim(number)[:, 0], choices, pointers.reshape(words.shape[0], -1, len(PHRASES), 3)


class _BothWays(nn.Module):
    """A residual BiLSTM that padding cannot reach. PyTorch's packed sequences do the same, but slowly."""

    def __init__(self) -> None:
        super().__init__()
        self.ahead, self.back = (nn.LSTM(WIDTH, WIDTH // 2, batch_first=True) for _ in range(2))
        self.norm = nn.LayerNorm(WIDTH)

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


def probabilities(is_claim: Tensor, choices: Tensor, pointers: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    return (
        is_claim.sigmoid(),
        torch.cat([choices[:, columns].softmax(1) for columns in CHOICE_COLUMNS.values()], 1),
        torch.cat([pointers[..., :INSIDE].softmax(1), pointers[..., INSIDE:].sigmoid()], 3),
    )
