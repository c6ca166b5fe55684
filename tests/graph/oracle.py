"""The thesis's algorithms 3 to 7 and equations 3.1 to 4.1, as slowly and literally as it gives them."""

from collections import Counter, defaultdict
from itertools import pairwise
from math import log2, sqrt


class Graph:
    def __init__(self, sentences, kind="pri", max_gap=3):
        self.kind, self.max_gap = kind, max_gap
        self.positions = defaultdict(list)
        self.followers = defaultdict(set)
        self.edges = Counter()
        self.starts, self.ends = set(), set()
        for number, sentence in enumerate(sentences):
            for place, word in enumerate(sentence):
                self.positions[word].append((number, place))
                if place == 0:
                    self.starts.add(word)
                else:
                    self.followers[sentence[place - 1]].add(word)
                    self.edges[sentence[place - 1], word] += 1
                if place == len(sentence) - 1:
                    self.ends.add(word)
        self.sentences = {word: {number for number, _ in places} for word, places in self.positions.items()}

    def redundancy(self, path):
        if self.kind == "numeric":
            return self.edges[path[-2], path[-1]] if len(path) > 1 else len(self.positions[path[0]])
        if self.kind == "sentence":
            return len(set.intersection(*(self.sentences[word] for word in path)))
        reached = set(self.positions[path[0]])
        for word in path[1:]:
            reached = {
                (number, place)
                for number, place in self.positions[word]
                if any((number, place - gap) in reached for gap in range(1, self.max_gap + 1))
            }
        return len({number for number, _ in reached})

    def score(self, path, tfidf, weigh_first_pair=True):
        total = self.redundancy(path[:2])
        if weigh_first_pair:
            total = tfidf[path[0]] + total * tfidf[path[1]]
        for i in range(3, len(path) + 1):
            total += log2(i) * self.redundancy(path[:i]) * tfidf[path[i - 1]]
        return total / len(path)


def redundant_sequences(graph, tfidf, min_redundancy, restrict=False, max_length=20, distinct=True, **scoring):
    """{path: (redundancy, score)}"""
    found = {}

    def traverse(word, path, length_left):
        if length_left > 0 and not (distinct and word in path):
            path = (*path, word)
            redundancy = graph.redundancy(path)
            if redundancy >= min_redundancy:
                if len(path) > 1 and (not restrict or word in graph.ends):
                    found[path] = redundancy, graph.score(path, tfidf, **scoring)
                for follower in graph.followers[word]:
                    traverse(follower, path, length_left - 1)

    for word in graph.starts if restrict else list(graph.positions):
        traverse(word, (), max_length)
    return found


def cosine(one, other):
    one, other = Counter(one), Counter(other)
    squares = sum(n * n for n in one.values()) * sum(n * n for n in other.values())
    return sum(n * other[word] for word, n in one.items()) / sqrt(squares)


def top_sequences(scores, count, max_similarity=None):
    top = []
    for path in sorted(scores, key=lambda path: (-scores[path], -len(path))):
        if len(top) < count and (max_similarity is None or all(cosine(path, other) <= max_similarity for other in top)):
            top.append(path)
    return top


def local_alignment(a, b):
    cells = [[0] * (len(b) + 1) for _ in range(len(a) + 1)]
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            step = 2 if a[i - 1] == b[j - 1] else -1
            cells[i][j] = max(0, cells[i - 1][j - 1] + step, cells[i - 1][j] - 1, cells[i][j - 1] - 1)
    return max(map(max, cells)) / (2 * min(len(a), len(b))) if a and b else 0.0


def extract_sentences(sentences, scores, min_words):
    """{sentence: score}, from sentences as lists of words and {path: score}."""
    extracted = {}
    long_enough = [" ".join(words) for words in sentences if len(words) >= min_words]
    for path, score in scores.items():
        best = max(long_enough, key=lambda each: (local_alignment(" ".join(path), each), len(each.split())))
        extracted[best] = max(extracted.get(best, 0), score * local_alignment(" ".join(path), best))
    return extracted


def sentences_of(graph):
    """The input for `Graph`, from a `WordGraph`."""
    return [graph.nodes[first:last].tolist() for first, last in pairwise(graph.sentence_ends)]


def listed(paths):
    """A `PathSet` in the form that `redundant_sequences` gives."""
    rows = paths.valid.nonzero()[0].tolist()
    return {tuple(paths.nodes(row)): (paths.redundancies.item(row), paths.scores.item(row)) for row in rows}


def same_paths(found, expected):
    return found.keys() == expected.keys() and all(
        found[path][0] == redundancy and abs(found[path][1] - score) <= 1e-9 * abs(score)
        for path, (redundancy, score) in expected.items()
    )
