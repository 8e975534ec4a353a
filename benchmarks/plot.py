#!/usr/bin/env python3
"""Draws the rows that cpu.py and gpu.py saved: plot.py OUT.png JSON..."""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

PANELS = {
    "labelling, 1 thread: cc3d": ("Labelling 512³, one thread", "cc3d"),
    "whole process, 2 cores: cc3d": ("File to file, 512³, two cores", "h5py + cc3d"),
    "labelling 1024³: CuPy": ("Labelling 1024³, GPU", "CuPy"),
}


def speed_up(ratio: float) -> str:
    return f"{ratio:.{1 if ratio < 10 else 0}f}× as fast"


def main(output: str, *files: str) -> None:
    rows = [row for file in files for row in json.loads(Path(file).read_text())["rows"]]
    figure, panels = plt.subplots(
        1, len(PANELS), figsize=(12, 3.6), sharey=True, layout="constrained"
    )
    for panel, (what, (title, peer)) in zip(panels, PANELS.items(), strict=True):
        chosen = [row for row in rows if row["what"] == what]
        at = np.arange(len(chosen))
        panel.barh(
            at + 0.2, [row["theirs"] * 1e3 for row in chosen], 0.4, color="#b8bec6", label=peer
        )
        bars = panel.barh(at - 0.2, [row["ours"] * 1e3 for row in chosen], 0.4, label="voxspan")
        panel.bar_label(bars, [speed_up(row["ratio"]) for row in chosen], padding=3, size=8)
        panel.set(title=title, xlabel="ms", yticks=at, yticklabels=[row["case"] for row in chosen])
        panel.spines[["top", "right"]].set_visible(False)
        panel.legend(frameon=False, loc="upper right")
    panels[0].invert_yaxis()
    figure.savefig(output, dpi=90)


if __name__ == "__main__":
    main(*sys.argv[1:])
