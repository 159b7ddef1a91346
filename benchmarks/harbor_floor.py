"""The baseline of ingesting Harbor's results: read and parse each trial's file, and keep nothing.

Usage: harbor_floor.py JOBS, where trials lie at JOBS/job/trial/result.json.
"""

import json
import sys
from pathlib import Path

for file in Path(sys.argv[1]).glob("*/*/result.json"):
    json.loads(file.read_bytes())
