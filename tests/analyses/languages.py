"""A plain solver of context-free reachability, and seeded graphs and grammars to give it."""

from collections import defaultdict
from itertools import pairwise

import cugraphops as cgo

KINDS, INDICES = ["a", "b", "f_i", "g_i"], range(3)


def graph_of(n, edges):
    """Each edge is (tail, head, kind, index)."""
    tails, heads, kinds, indices = ([edge[i] for edge in edges] for i in range(4))
    return cgo.Graph.from_edges(tails, heads, n_nodes=n, kinds=kinds, kind_indices=indices)


def text_of(rules):
    return "\n".join(f"{head} -> {' '.join(body) or 'eps'}" for head, body in rules)


def steps(edges, barriers=()):
    """Every way to take an edge, as (tail, terminal, index, head)."""
    for u, v, kind, index in edges:
        bar = kind.replace("_i", "bar_i") if kind.endswith("_i") else f"{kind}bar"
        for tail, head, terminals in (u, v, [kind, "."]), (v, u, [f"^{kind}", bar, "^."]):
            if tail not in barriers:
                yield from ((tail, terminal, index, head) for terminal in terminals)


def solve(n, taken, rules):
    """Earley's worklist, with a copy of each rule for each index. The start is the first head."""

    def at(symbol, index):
        return symbol, index if symbol.endswith("_i") else None

    copies = list({(at(h, i), *(at(s, i) for s in body)) for h, body in rules for i in INDICES})
    known, waiting, seen = defaultdict(set), defaultdict(set), set()
    for tail, terminal, index, head in taken:
        known[at(terminal, index), tail].add(head)
    work = [(rule, 1, u, u) for rule in copies for u in range(n)]
    while work:
        if (item := work.pop()) in seen:
            continue
        seen.add(item)
        rule, dot, u, v = item
        if dot == len(rule):
            known[rule[0], u].add(v)
            work += [(*before, v) for before in waiting[rule[0], u]]
        else:
            waiting[rule[dot], v].add((rule, dot + 1, u))
            work += [(rule, dot + 1, u, w) for w in known[rule[dot], v]]
    return {(u, v) for (s, u), heads in known.items() if s[0] == rules[0][0] for v in heads}


def is_proof(nodes, terminals, edges, rules, barriers=()):
    """Whether the graph has these steps, and the grammar derives them."""
    taken, line = list(steps(edges, barriers)), []
    for place, ((u, v), written) in enumerate(zip(pairwise(nodes), terminals, strict=True)):
        if not (indices := [i for *step, i, head in taken if (*step, head) == (u, written, v)]):
            return False
        any_kind = "^." if written.startswith("^") else "."
        line += [(place, name, i, place + 1) for i in indices for name in (written, any_kind)]
    return (0, len(terminals)) in solve(len(nodes), line, rules)


def random_edges(random, n):
    kinds = KINDS + random.choices(KINDS, k=random.randrange(2 * n))
    return [(random.randrange(n), random.randrange(n), k, random.choice(INDICES)) for k in kinds]


def random_rules(random):
    """Ambiguous and recursive at either end, with empty, unit and indexed rules."""
    heads = random.sample(["S", "T", "U", "X_i", "Y_i"], random.randint(1, 4))
    terminals = [*KINDS, *KINDS, "^a", "bbar", "fbar_i", "^g_i", ".", "^."]
    rules = []
    for head in heads + random.choices(heads, k=random.randrange(7)):
        length = random.choice([0, 1, 1, 2, 2, 2, 3, 3, 4, 5])
        body = [random.choice(heads if random.random() < 0.4 else terminals) for _ in range(length)]
        rules.append((head, body))
    return rules
