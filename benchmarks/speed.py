"""The speed benchmarks, for a quiet machine with a display. --long adds scale and memory."""

import subprocess
import sys
from pathlib import Path

parts = ["speed_python", "speed_commands", "speed_window", "speed_field"]
for part in parts + ["scale", "memory"] * ("--long" in sys.argv):
    print(f"\n{part}", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{part}.py")], check=True)
