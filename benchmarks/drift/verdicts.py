"""How often each depth says "drift", in seeded simulations: python -m benchmarks.drift.verdicts"""

from contextecho_drift.choices import Depth
from tests.drift.simulation import verdict_shares

RUNS = 2000
CASES = {
    "No drift": (0, 0),
    "No drift, uneven": (0, 0.7),
    "Moderate drift": (0.6, 0),
    "Strong drift": (1.2, 0),
}

if __name__ == "__main__":
    print(f"| Truth | Mean gap | {' | '.join(depth.value for depth in Depth)} | Calls of quick | Coverage of quick |")
    for name, (shift, uneven) in CASES.items():
        found = [verdict_shares(depth, shift, uneven, RUNS) for depth in Depth]
        cells = (f"{shares['drift']:.1%} / {shares['no_drift']:.1%}" for shares in found)
        quick = f"{found[0]['calls']:.0f} | {found[0]['covered']:.1%}"
        print(f"| {name} | {found[0]['gap']:.2f} | {' | '.join(cells)} | {quick} |", flush=True)
