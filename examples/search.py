"""usage: python3 search.py FILE

Times each legal order of a perfect loop nest, plain and in tiles, and prints the fastest.
"""

import itertools
import sys

import espalier

if len(sys.argv) != 2:
    sys.exit(__doc__)
start = espalier.load(sys.argv[1])
start.configure(seconds=0.2)
loops = [loop.target for loop in start.loops]
best, fastest = start, 1.0

for order, size in itertools.product(itertools.permutations(loops), (0, 32)):
    s = start.copy()
    try:
        legal = s.permute(*order) and (not size or s.tile(order[0], *[size] * len(order)))
    except espalier.Error as error:  # The step does not apply, as to a nest that is not perfect.
        print(error, file=sys.stderr)
        continue
    if legal:
        result = s.measure()
        print(f"{result.speedup:6.2f}  {'; '.join(s.steps)}", file=sys.stderr)
        if result.verified and result.speedup_low > fastest:
            best, fastest = s, result.speedup_low

print(f"# At least {fastest:.2f} times as fast as the original.")
print(best.export("recipe"), end="")
