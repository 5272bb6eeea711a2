"""`rank`: the nodes in the order of a measure."""

from inspect import signature
from typing import Any

import numpy as np

import cugraphops as cgo

from .._base.messages import Message, Option, message_of
from .._model.graph import views_of
from .._scan import names
from . import destination
from .arguments import Options
from .commands import read, weights_in_words
from .formats import FORMATS, Report
from .measures import MEASURES
from .terminal import is_watched, say, stage

_DIGITS = 10  # Beyond these, rounding errors would part equal nodes, differently on each backend.


def _refuse_idle_flags(options: Options) -> None:
    if options.sample is not None and "betweenness" not in options.by:
        raise ValueError("only betweenness takes a sample; add it to --by, or leave --sample out")
    if options.seed is not None and options.sample is None:
        raise ValueError("--seed draws a sample; add --sample, or leave it out")


def _asking_flags(options: Options) -> list[str]:
    """To pick the weights' column is to ask for them."""
    given = {"--weighted": options.weighted, "--weight-column": type(options.weight) in (int, str)}
    return [flag for flag, is_given in given.items() if is_given]


def _use_of_weights(name: str, options: Options) -> str:
    """As in Python, only PageRank reads them unasked."""
    return MEASURES[name].weights if _asking_flags(options) or name == "pagerank" else "ignored"


def _note_on_weights(uses: dict[str, str], description: dict[str, str]) -> str:
    users: dict[str, list[str]] = {}
    for name, use in uses.items():
        users.setdefault(use, []).append(name)
    note = "; ".join(f"{use} for {', '.join(each)}" for use, each in users.items())
    if unasked := [name for name, use in uses.items() if use != MEASURES[name].weights]:
        note += f" (add --weighted for {', '.join(unasked)})"
    return f"{weights_in_words(description)} are {note}"


def _sample(n_nodes: int, options: Options) -> np.ndarray | None:
    if options.sample is None or options.sample >= n_nodes:
        return None
    return np.random.default_rng(options.seed or 0).choice(n_nodes, options.sample, replace=False)


def _scores(graph: cgo.Graph, name: str, weighted: bool, options: Options) -> np.ndarray:
    function = getattr(cgo.network, MEASURES[name].function)
    offered: dict[str, Any] = {"weighted": weighted, "progress": is_watched(), "device": False}
    offered |= {"sources": _sample(graph.n_nodes, options), "max_iter": options.max_iter}
    taken = signature(function).parameters
    given = {key: value for key, value in offered.items() if key in taken and value is not None}
    try:
        with stage(f"Measuring {name}"):
            return function(graph, **given)
    except ValueError as error:
        if not (flags := " and ".join(_asking_flags(options))):
            raise
        # `weighted=False` reads as --no-weights, which does not go with those flags.
        unweighted = Option("weighted", False)
        instead = unweighted + f" in place of {flags}"
        parts = (instead if part == unweighted else part for part in message_of(error).parts)
        raise ValueError(Message(*parts)) from error
    except RuntimeError as error:
        if "max_iter" not in taken or type(error) is not RuntimeError:  # CUDA's derive from it.
            raise
        remedy = "raise --max-iter"
        if name == "eigenvector" and graph.directed:
            remedy += " or, if the graph has no cycle, pass --undirected or rank by pagerank"
        raise ValueError(f"{name} has not converged; {remedy}") from error


def _rounded(scores: np.ndarray) -> np.ndarray:
    if scores.dtype.kind != "f":
        return scores
    scale = 10 ** (_DIGITS - 1 - np.floor(np.log10(scores.clip(1e-290, 1e290))))
    return (scores * scale).round() / scale


def _shown(scores: np.ndarray) -> np.ndarray:
    """`_rounded` is fast, but may miss the float that prints with the fewest digits."""
    if scores.dtype.kind != "f":
        return scores
    return np.array([float(f"{score:.{_DIGITS}g}") for score in scores.tolist()])


def rank(options: Options) -> None:
    _refuse_idle_flags(options)
    uses = {name: _use_of_weights(name, options) for name in options.by}
    needed = {use for use in uses.values() if options.weighted or use != "ignored"}
    graph, description = read(options, needed)
    has_weights = views_of(graph).stored.weights is not None
    if options.weighted and not has_weights:
        remedy = "leave it out, or pick their column with --weight-column"
        raise ValueError(f"--weighted needs weights, and none were read; {remedy}")
    scores = {
        name: _rounded(_scores(graph, name, has_weights and use != "ignored", options))
        for name, use in uses.items()
    }
    keys = [each if options.ascending else -each for each in reversed(scores.values())]
    order = np.lexsort(keys)[: options.top]  # It is stable, so ties keep the nodes' order.
    columns = {name: _shown(each[order]) for name, each in scores.items()}
    report = Report({"node": names.node_ids(graph)[order], **columns})
    destination.write(FORMATS[options.output_format](report), options.output)
    if has_weights:
        say(_note_on_weights(uses, description))
