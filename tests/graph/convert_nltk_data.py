"""Make the models for these tests from conda-forge's `nltk_data`, where NLTK's own server cannot be reached.

That package holds the same two models as pickles, which today's NLTK no longer reads.

    python tests/graph/convert_nltk_data.py PREFIX/lib/nltk_data ~/nltk_data
"""

import json
import pickle
import sys
from pathlib import Path

import nltk
from nltk.tokenize.punkt import save_punkt_params


def convert(source, target):
    name = "averaged_perceptron_tagger"
    weights, tagdict, classes = pickle.loads((source / "taggers" / name / f"{name}.pickle").read_bytes())
    folder = target / "taggers" / f"{name}_eng"
    folder.mkdir(parents=True, exist_ok=True)
    for part, content in {"weights": weights, "tagdict": tagdict, "classes": sorted(classes)}.items():
        (folder / f"{name}_eng.{part}.json").write_text(json.dumps(content))

    splitter = pickle.loads((source / "tokenizers/punkt/PY3/english.pickle").read_bytes())
    folder = target / "tokenizers/punkt_tab"
    folder.mkdir(parents=True, exist_ok=True)
    nltk.data.path.append(str(target))
    save_punkt_params(splitter._params, str(folder / "english"))


if __name__ == "__main__":
    convert(*(Path(argument).resolve() for argument in sys.argv[1:]))
