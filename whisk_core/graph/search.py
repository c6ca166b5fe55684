"""The compiled depth-first search. A path carries the tokens at which it ends, so a step reads only what follows them.

Nothing here allocates, which keeps compiling short and leaves the threads nothing to contend for.
"""

from typing import NamedTuple

import numpy as np

from whisk_core.graph.paths import BACK, LENGTH, NODE, REDUNDANCY, SQUARES
from whisk_core.jit import kernel

PRI, SENTENCE, NUMERIC = range(3)

# A step on the stack has the columns of a path's row, with its parent's row in place of BACK, and these.
FIRST, LAST, ASKED, STEP_COLUMNS = range(5, 9)  # it ends at the tokens `pool[FIRST:LAST]`; it has a query word
PARENT = BACK
# What is tallied for each node that could come next.
SENTENCES, TOKENS, LATEST, PLACE, TALLY_COLUMNS = range(5)

PATH_COST = 32  # in tokens read


class Rules(NamedTuple):
    kind: int
    min_redundancy: int
    max_gap: int
    max_length: int
    distinct: bool
    weigh_first_pair: bool
    effort: int  # tokens that the search from a node may read for each time the node occurs
    spare_effort: int  # and beyond that
    max_paths: int  # from one node


@kernel
def search(
    roots: np.ndarray,
    graph: tuple[np.ndarray, ...],
    rules: Rules,
    weights: np.ndarray,
    asked: np.ndarray,
    leads: np.ndarray,
    scratch: tuple[np.ndarray, ...],
    sums: np.ndarray,
    rows: np.ndarray,
    scores: np.ndarray,
    valid: np.ndarray,
) -> tuple[int, int, bool]:
    """Search from `roots` while the output has room. Returns roots done, rows written, and whether none was narrowed.

    Until a path has an `asked` node it may only cross `leads` nodes, and is not valid. A root that runs out of effort
    is searched again, narrowly: past its second node, a path only takes its best next step.
    """
    nodes, sentence, sentence_ends, occurrence_ends, occurrences, edge_ends, targets, edge_weights = graph
    stack, tally, pool, path, seen = scratch
    done = written = 0
    narrow, complete = False, True
    while done < len(roots) and written + rules.max_paths <= len(rows):
        root = roots[done]
        count = occurrence_ends[root + 1] - occurrence_ends[root]
        for index in range(count):
            pool[index] = occurrences[occurrence_ends[root] + index]
        stack[0, NODE], stack[0, PARENT], stack[0, LENGTH], stack[0, REDUNDANCY] = root, written, 1, 0
        stack[0, SQUARES], stack[0, FIRST], stack[0, LAST], stack[0, ASKED] = 1, 0, count, asked[root]
        top, row = 1, written
        effort = rules.effort * count + rules.spare_effort

        while top and effort > 0 and row - written < rules.max_paths:
            # Write down the path on top of the stack, with its score.
            top -= 1
            node, length, redundancy = stack[top, NODE], stack[top, LENGTH], stack[top, REDUNDANCY]
            squares, first, last, has_asked = (
                stack[top, SQUARES],
                stack[top, FIRST],
                stack[top, LAST],
                stack[top, ASKED],
            )
            path[length - 1] = node
            if length > 2:
                sums[length] = sums[length - 1] + np.log2(np.float64(length)) * redundancy * weights[node]
            elif rules.weigh_first_pair:
                sums[length] = weights[root] + redundancy * weights[node]
            else:
                sums[length] = redundancy
            rows[row, NODE], rows[row, BACK], rows[row, LENGTH] = node, row - stack[top, PARENT], length
            rows[row, REDUNDANCY], rows[row, SQUARES] = redundancy, squares
            scores[row], valid[row] = sums[length] / length, has_asked > 0 and length > 1
            row += 1
            effort -= PATH_COST
            if length == rules.max_length:
                continue

            # Tally the nodes that could come next.
            if rules.kind == NUMERIC:
                found = 0
                for edge in range(edge_ends[node], edge_ends[node + 1]):
                    if edge_weights[edge] >= rules.min_redundancy:
                        seen[found], tally[targets[edge], SENTENCES] = targets[edge], edge_weights[edge]
                        found += 1
                read = np.int64(edge_ends[node + 1] - edge_ends[node])
            else:
                found, read = _read_on(nodes, sentence, sentence_ends, rules, pool, first, last, tally, seen, False)
            effort -= read

            # Stack those that keep the rules, each with room in the pool for its tokens.
            bottom, free, best_gain = top, last, -np.inf
            for index in range(found):
                follower = seen[index]
                support = tally[follower, SENTENCES]
                if support < rules.min_redundancy or not (has_asked or leads[follower]):
                    continue
                repeats = 0
                for place in range(length):
                    repeats += path[place] == follower
                if repeats and rules.distinct:
                    continue
                low, high = edge_ends[node], edge_ends[node + 1]
                while low < high:
                    middle = (low + high) >> 1
                    if targets[middle] < follower:
                        low = middle + 1
                    else:
                        high = middle
                if low == edge_ends[node + 1] or targets[low] != follower:
                    continue
                if narrow and length > 1:
                    if support * weights[follower] <= best_gain:
                        continue
                    if top > bottom:
                        tally[stack[bottom, NODE], PLACE] = 0
                    top, free, best_gain = bottom, last, support * weights[follower]
                stack[top, NODE], stack[top, PARENT], stack[top, LENGTH] = follower, row - 1, length + 1
                stack[top, REDUNDANCY], stack[top, SQUARES] = support, squares + 2 * repeats + 1
                stack[top, FIRST], stack[top, ASKED] = free, has_asked or asked[follower]
                tally[follower, PLACE] = free
                free += tally[follower, TOKENS]
                stack[top, LAST] = free
                top += 1
            if free > last:
                _read_on(nodes, sentence, sentence_ends, rules, pool, first, last, tally, seen, True)
            for index in range(found):
                for column in range(TALLY_COLUMNS):
                    tally[seen[index], column] = 0

        if top and not narrow:
            narrow, complete = True, False
        else:
            narrow, done = False, done + 1
            written = row if row > written + 1 else written
    return done, written, complete


@kernel
def _read_on(
    nodes: np.ndarray,
    sentence: np.ndarray,
    sentence_ends: np.ndarray,
    rules: Rules,
    pool: np.ndarray,
    first: int,
    last: int,
    tally: np.ndarray,
    seen: np.ndarray,
    collect: bool,
) -> tuple[int, int]:
    """Read, once each, the tokens that may follow `pool[first:last]`. Returns how many nodes and tokens there were.

    Either tally them and list their nodes in `seen`, or `collect` the tokens of the nodes that were given a PLACE.
    """
    found = read = reached = 0
    for index in range(first, last):
        token = pool[index]
        here = sentence[token] + 1
        start, stop = sentence_ends[here - 1], sentence_ends[here]
        if rules.kind == PRI:
            start = token + 1
            stop = start + rules.max_gap if start + rules.max_gap < stop else stop
        start = reached if reached > start else start
        read += stop - start
        reached = stop
        for following in range(start, stop):
            node = nodes[following]
            if collect:
                if tally[node, PLACE]:
                    pool[tally[node, PLACE]] = following
                    tally[node, PLACE] += 1
            else:
                seen[found] = node
                found += tally[node, TOKENS] == 0
                tally[node, TOKENS] += 1
                tally[node, SENTENCES] += tally[node, LATEST] != here
                tally[node, LATEST] = here
    return found, read
