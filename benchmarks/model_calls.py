"""1,000 calls with photographs, to a scripted server on loopback that takes 200 ms for each."""

import multiprocessing
import sys
import tempfile
import time
from multiprocessing.queues import Queue
from pathlib import Path

from refexp.experiment import Asking, ModelSettings, create_study, listen

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.chat import ChatServer
from support.photographs import write_coco, write_outputs

CALLS, SYSTEMS, DELAY_S = 1000, 4, 0.2


def serve(addresses: Queue) -> None:
    server = ChatServer(lambda _: "10, 10", DELAY_S)
    addresses.put(server.address)
    server.serve_forever()


def main() -> None:
    addresses = multiprocessing.Queue()
    multiprocessing.Process(target=serve, args=(addresses,), daemon=True).start()
    address, pictures = addresses.get(), CALLS // SYSTEMS
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        items = [f"{n}2" for n in range(1, pictures + 1)]
        said = {f"s{n}": {item: f"cup {n} {item}" for item in items} for n in range(SYSTEMS)}
        corpus, outputs = (
            write_coco(folder / "coco", pictures),
            write_outputs(folder / "o.csv", said),
        )
        with create_study(folder / "s", corpus=corpus, outputs=[outputs], participants=20) as study:
            for concurrency in (8, 16, 32):
                model, start = (
                    ModelSettings(address=address, model=f"m{concurrency}"),
                    time.perf_counter(),
                )
                listen(study, model, asking=Asking(print, concurrency))
                taken, least = time.perf_counter() - start, -(-CALLS // concurrency) * DELAY_S
                print(
                    f"{concurrency} at once: {taken:.1f} s, {taken / least:.2f} times {least:.1f} s"
                )


if __name__ == "__main__":
    main()
