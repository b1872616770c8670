# Unpacks the first 300 skills of the shared pool into the folder $1.
set -euo pipefail
rm -rf "$1"
python3 - "$ASF_SHARED/eval/pool.jsonl.gz" "$1.jsonl.gz" <<'PYTHON'
import gzip, itertools, sys
with gzip.open(sys.argv[1]) as pool, gzip.open(sys.argv[2], "wb") as first:
    first.writelines(itertools.islice(pool, 300))
PYTHON
python3 -B "$ASF_SHARED/eval/score.py" --unpack "$1.jsonl.gz" "$1"
