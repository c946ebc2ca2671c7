# The PyTorch side of BenchmarkAgainstTorch. Each line of input names some work and how
# often to do it, and is answered when the GPU has finished.
import sys

import torch

torch.backends.cuda.matmul.allow_tf32 = False  # both sides multiply in float32
n, side = int(sys.argv[1]), int(sys.argv[2])
a, b, c = (torch.rand(n, device="cuda") for _ in range(3))
out = torch.empty_like(a)
m = torch.rand(side, side, device="cuda")
work = {
    "scale": lambda: torch.mul(a, 2, out=out),
    "sum": lambda: a.sum().item(),
    "five": lambda: ((a * b + c) * a - b) * 0.5,
    "matmul": lambda: m @ m,
}
for line in sys.stdin:
    name, times = line.split()
    for _ in range(int(times)):
        work[name]()
    torch.cuda.synchronize()
    print("done", flush=True)
