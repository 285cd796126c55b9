"""Our five text metrics beside pycocoevalcap's three, on the same made-up phrases."""

import argparse
import contextlib
import io
import random
import time
from itertools import accumulate
from string import ascii_lowercase

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from refexp.generation import score_texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phrases", type=int, default=50_000)
    size, rng = parser.parse_args().phrases, random.Random(1)
    words = ["".join(rng.choices(ascii_lowercase, k=rng.randint(2, 8))) for _ in range(5000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def phrase(longest: int) -> str:
        return " ".join(rng.choices(words, cum_weights=weights, k=rng.randint(2, longest)))

    for longest, each in ((6, 3), (15, 3), (15, 1)):
        said = {str(item): [phrase(longest)] for item in range(size)}
        references = {item: [phrase(longest) for _ in range(each)] for item in said}
        start = time.perf_counter()
        score_texts([(item, text) for item, (text,) in said.items()], references)
        ours, start = time.perf_counter() - start, time.perf_counter()
        with contextlib.redirect_stdout(io.StringIO()):
            for metric in (Bleu(), Rouge(), Cider()):
                metric.compute_score(references, said)
        theirs = time.perf_counter() - start
        print(
            f"2 to {longest} words, {each} reference(s): {ours:.1f} s, "
            f"pycocoevalcap {theirs:.1f} s, {theirs / ours:.1f} times"
        )


if __name__ == "__main__":
    main()
