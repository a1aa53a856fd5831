"""Times each command and library call on a tiny, a usual and a ten-times-usual input.

Run it with a Python that has mindfa, pandas and scikit-learn. It builds the Rust side, and prints a Markdown table of
milliseconds with peak megabytes. It needs GNU time, and `cadical` to solve a formula for `decode`.
"""

import argparse
import functools
import os
import pathlib
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import mindfa

ROOT = pathlib.Path(__file__).resolve().parents[1]
TARGET = "--states 8 --symbols 3 --seed 77"

# The file, and how `generate` makes it.
SAMPLES = {
    "s.txt": f"{TARGET} --target model.json",
    "s.csv": TARGET,
    "noisy.txt": f"{TARGET} --noise 2",
    "moore.csv": f"{TARGET} --kind moore --outputs 5",
    "mealy.tsv": f"{TARGET} --kind mealy --outputs 4 --walks",
    "long.txt": "--states 4 --seed 78 --max-length 200",
    "wide.txt": "--states 3 --symbols 40 --seed 79 --walks --max-length 6",
}

LEARNERS = ("likely", "rpni", "edsm", "data-driven", "beam", "annealing", "mdl", "k-testable", "tabu", "ga", "ostia")
COMMANDS = (
    "solve s.txt",
    "solve s.csv",
    "solve repeats.csv",
    "solve --positive words.txt",
    "solve long.txt",
    "solve wide.txt",
    "solve s.txt --engine csp --heuristics none",
    "solve s.txt --engine sat",
    "solve s.txt --engine sat --backend varisat",
    "solve s.txt --engine sat --backend splr",
    "solve s.txt --solver-command cadical",
    "solve s.txt --count --next-word",
    "solve s.txt --all --limit 100",
    "solve noisy.txt --max-errors 2",
    "solve noisy.txt --tradeoff --max-states 3",
    "solve moore.csv --kind moore",
    "solve mealy.tsv --kind mealy",
    "solve s.txt -o best.json --certificate proof.json",
    "check s.txt best.json --certificate proof.json",
    *(f"learn s.txt --algorithm {name}" for name in LEARNERS),
    "learn noisy.txt",
    "learn mealy.tsv --kind mealy -o mealy.json",
    "suggest s.txt",
    "suggest mealy.tsv --kind mealy",
    "compare s.txt --html report.html",
    "generate --states 4,8 --words WORDS --seed 1-5 -o grid/",
    "compare grid --algorithms rpni,edsm --html grid.html",
    "generate --stamina --states 50 --symbols 10 --words WORDS -o walks.txt --test test.txt",
    "run model.json words.txt",
    "diff model.json best.json --sample s.txt",
    "encode s.txt --states 8 -o f.cnf",
    "encode s.txt --states 8 --encoding dag --symmetry bfs --stats",
    "decode f.cnf answer.txt",
    "split s.txt --states 3 -o cubes",
    "solve s.txt --cube cubes/000000.json",
    "join s.txt results.jsonl",
    "generate --model model.json --words WORDS -o new.txt --test test.txt",
    "convert s.txt -o copy.csv",
    "convert model.json -o model.svg",
    "convert model.json --sample s.txt -o model.html",
    "convert model.json -o model.regex",
)

# The calls of examples/timed_call.rs, and of `python_call`.
SHARED_CALLS = ("read", "solve", "solve from strings", "solve again", "count", "verify", "learn", "compare", "encode")
RUST_CALLS = (*SHARED_CALLS, "split", "run on each word")
PYTHON_CALLS = (*SHARED_CALLS, "solve from lists", "run on each word", "predict", "read a frame", "fit", "tiny solves")


def python_call(name: str) -> Callable[[], object]:
    sample, model = mindfa.read_sample("s.txt"), mindfa.Model.load("model.json")
    accepting, rejecting = ([word for word, label in sample if label == wanted] for wanted in (True, False))
    lists = [[list(map(int, word)) for word in words] for words in (accepting, rejecting)]
    if name == "read a frame":
        import pandas

        events = [(number, symbol, label) for number, (word, label) in enumerate(sample) for symbol in word]
        return functools.partial(mindfa.read_sample, pandas.DataFrame(events, columns=["id", "event", "label"]))
    if name == "fit":
        from mindfa.sklearn import AutomatonClassifier

        return functools.partial(AutomatonClassifier().fit, *zip(*sample, strict=True))
    if name == "tiny solves":
        # As many samples as the sample has words, of up to 8 short words each.
        dice, short = random.Random(1), [format(number, "b")[1:] for number in range(1, 32)]
        tiny = [dice.sample(short, dice.randint(2, 8)) for _ in range(len(sample))]
        return lambda: [mindfa.solve(accepting=words[::2], rejecting=words[1::2]) for words in tiny]
    solver = mindfa.Incremental()
    if name == "solve again":
        for word, label in sample:
            solver.add(word, label)
        solver.solve()
    calls: dict[str, Callable[[], object]] = {
        "read": lambda: mindfa.read_sample("s.txt"),
        "solve": lambda: mindfa.solve(sample),
        "solve from strings": lambda: mindfa.solve(accepting=accepting, rejecting=rejecting),
        "solve from lists": lambda: mindfa.solve(accepting=lists[0], rejecting=lists[1]),
        "solve again": solver.solve,
        "count": lambda: mindfa.count_minima(sample),
        "verify": lambda: mindfa.verify(sample, pathlib.Path("proof.json").read_text()),
        "learn": lambda: mindfa.learn(sample, "edsm"),
        "compare": lambda: mindfa.compare(sample),
        "encode": lambda: mindfa.encode(sample, states=8, path="g.cnf"),
        "run on each word": lambda: list(map(model, accepting + rejecting)),
        "predict": lambda: model.predict(accepting + rejecting),
    }
    return calls[name]


def run(*arguments: str) -> tuple[str, float, float]:
    """What a program prints, with its milliseconds and peak megabytes."""
    start = time.perf_counter()
    ran = subprocess.run(["time", "--format=%M", "--output=memory", *arguments], capture_output=True, text=True)
    milliseconds = 1000 * (time.perf_counter() - start)
    # 4 is a proof that nothing fits, and 10 a solver's "satisfiable". Models that differ give 1.
    if ran.returncode not in (0, 4, 10) and (ran.returncode != 1 or "diff" not in arguments or not ran.stdout):
        sys.exit(f"{' '.join(arguments)}: {ran.stderr}")
    return ran.stdout, milliseconds, int(pathlib.Path("memory").read_text().split()[-1]) / 1024


def measure(built: pathlib.Path, words: int) -> dict[str, str]:
    program = str(built / "mindfa")
    for name, shape in SAMPLES.items():
        run(program, "generate", *shape.split(), "--words", str(words), "-o", name)
    pathlib.Path("words.txt").write_text("".join(f"{word or 'λ'}\n" for word, _ in mindfa.read_sample("s.txt")))
    pathlib.Path("repeats.csv").write_text("ab,1\nba,0\n" * (words // 2))
    cells = {}
    for line in COMMANDS:
        if line.startswith("decode"):
            pathlib.Path("answer.txt").write_text(run("cadical", "-q", "f.cnf")[0])
        if line.startswith("join"):
            results = (
                run(program, "solve", "s.txt", "--cube", str(cube))[0] for cube in pathlib.Path().glob("cubes/*")
            )
            pathlib.Path("results.jsonl").write_text("".join(results))
        _, milliseconds, megabytes = run(program, *line.replace("WORDS", str(words)).split())
        cells[f"`{line}`"] = f"{milliseconds:.0f} ({megabytes:.0f})"
    for language, names, caller in (
        ("Rust", RUST_CALLS, [str(built / "examples/timed_call")]),
        ("Python", PYTHON_CALLS, [sys.executable, str(ROOT / "benches/timings.py"), "--call"]),
    ):
        for name in names:
            printed, _, megabytes = run(*caller, name)
            cells[f"{language}: {name}"] = f"{float(printed):.1f} ({megabytes:.0f})"
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, nargs="+", default=[40, 2_000, 20_000], help="the sizes of the inputs")
    parser.add_argument("--debug", action="store_true", help="use the debug build, to see only that all of it runs")
    parser.add_argument("--call", choices=PYTHON_CALLS, help="time one Python call on the files in this folder")
    arguments = parser.parse_args()
    if arguments.call:
        call, start = python_call(arguments.call), time.perf_counter()
        call()
        return print(1000 * (time.perf_counter() - start))
    profile = [] if arguments.debug else ["--release"]
    subprocess.run(["cargo", "build", "--locked", "--bins", "--examples", *profile], cwd=ROOT, check=True)
    built = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / ("debug" if arguments.debug else "release")
    columns = []
    for words in arguments.words:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            columns.append(measure(built, words))
    print("| |", " | ".join(f"{words:,} words" for words in arguments.words), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(column[name] for column in columns), "|")


if __name__ == "__main__":
    main()
