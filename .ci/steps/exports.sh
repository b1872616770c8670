# Exports every tool of a real catalog in each format, and checks the results against the providers' SDKs.
catalog=$ASF_SHARED/eval/tools/livemcpbench/catalog.jsonl.gz
if [ ! -f "$catalog" ]; then
  echo "skipped: no $catalog"
  exit
fi
source bindings/tools.sh
gunzip -c "$catalog" >"$ASF_TOOLS/livemcpbench.jsonl"
ASF_TEST_CATALOG=$ASF_TOOLS/livemcpbench.jsonl ASF_TEST_PYTHON=python cargo test --test export -- --ignored
